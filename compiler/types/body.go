package types

import (
	"strings"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// A body is the state of checking one function, closure or initialiser.
type body struct {
	*checker
	fn      *Func
	env     *env
	written syntax.Type // the result type in the source, if any
	wraps   wraps

	outer    *body // of a closure
	captured map[*Local]*Local
	captures []Expr

	names    map[string]*Local // shared with the closures inside
	declared []*Local          // in scope, oldest first
	level    int32             // of the innermost scope
	scope    source.Span       // likewise
	loops    []loop

	code     []Stmt     // of the block at hand, so far; `?` adds to it ahead of its statement
	sawCall  bool       // the statement at hand has made a call, which `?` must not overtake
	barrier  string     // where the expression at hand is, if `?` cannot be hoisted from there
	bindable *syntax.Is // the condition that may bind names

	static     *staticBlock // nil outside one
	defaultFor source.Span  // the call whose default argument is at hand, if any
}

// localState is what only the checker knows of a local.
type localState struct {
	defaulting bool // its default is being checked
	snapshot   bool // a temporary whose changes would be lost
	level      int32
	owner      *body
	shadows    *Local
	written    syntax.Type // its type in the source, if any
	labels     *labelling
	held       *Let        // of a temporary
	source     *Local      // the variable that a capture copies
	assigned   *LocalRef   // its first assignment
	captured   *LocalRef   // its first use in a closure
	known      staticValue // of a compile-time variable
}

// wraps says which arithmetic checks [Unsafe] has dropped.
type wraps struct{ overflow, shift bool }

func unsafeChecks(attrs syntax.Attributes) (w wraps) {
	if a := attrs.Find("Unsafe"); a != nil {
		for name := range strings.SplitSeq(stringArg(a, 0), ",") {
			name = strings.TrimSpace(name)
			w.overflow = w.overflow || name == "overflow" || name == "all"
			w.shift = w.shift || name == "shift" || name == "all"
		}
	}
	return w
}

func (c *checker) newBody(f *Func, e *env) *body {
	last := len(c.spareBodies) - 1
	if last < 0 {
		return &body{checker: c, fn: f, env: e}
	}
	b := c.spareBodies[last]
	c.spareBodies = c.spareBodies[:last]
	*b = body{checker: c, fn: f, env: e, names: b.names, declared: b.declared, loops: b.loops}
	return b
}

// retire gives b's tables to a later body. Nothing that b checked may be pending.
func (b *body) retire() {
	b.close(scopeMark{})
	b.spareBodies = append(b.spareBodies, b)
}

// root returns the body of the function that holds b.
func (b *body) root() *body {
	for b.outer != nil {
		b = b.outer
	}
	return b
}

type scopeMark struct {
	declared int
	scope    source.Span
}

func (b *body) open(extent source.Span) scopeMark {
	mark := scopeMark{len(b.declared), b.scope}
	b.level++
	b.scope = extent
	return mark
}

func (b *body) close(mark scopeMark) {
	for i := len(b.declared) - 1; i >= mark.declared; i-- {
		b.names[b.declared[i].Name] = b.declared[i].shadows
	}
	b.declared, b.scope = b.declared[:mark.declared], mark.scope
	b.level--
}

// declare brings a local into the innermost scope.
func (b *body) declare(l *Local) {
	if b.names == nil {
		b.names = map[string]*Local{}
	}
	old := b.names[l.Name]
	if old != nil && old.owner == b && old.level == b.level && l.Name != "_" {
		b.errorf(l.Span, "redefinition of '%s'", l.Name).note(old.Span, "'%s' is first declared here", l.Name)
	}
	l.owner, l.level, l.shadows = b, b.level, old
	if !l.Scope.IsValid() {
		l.Scope = l.Span.To(b.scope)
	}
	b.names[l.Name] = l
	b.declared = append(b.declared, l)
}

func (b *body) add(s Stmt) { b.code = append(b.code, s) }

// bad stands for an expression whose error has been reported.
func bad(at source.Span) Expr { return &Const{Typed: Typed{at, invalid}} }

func isBad(e Expr) bool { return e.Type().Kind == Invalid }

func temporary(t *Type, at source.Span) *Local { return &Local{Type: t, Span: at} }

func ref(l *Local, at source.Span) Expr { return &LocalRef{Typed{at, l.Type}, l} }

func refs(locals []*Local, at source.Span) []Expr {
	list := make([]Expr, len(locals))
	for i, l := range locals {
		list[i] = ref(l, at)
	}
	return list
}

// hold adds to stmts a temporary that holds e.
func hold(stmts *[]Stmt, e Expr) *Local {
	l := temporary(e.Type(), e.Pos())
	l.held = &Let{At{e.Pos()}, l, e}
	*stmts = append(*stmts, l.held)
	return l
}

func sequence(stmts []Stmt, value Expr, at source.Span) Expr {
	if len(stmts) == 0 || isBad(value) {
		return value
	}
	return &Seq{Typed{at, value.Type()}, stmts, value}
}

func assign(target, value Expr, at source.Span) Expr {
	return &Assign{Typed{at, target.Type()}, target, value}
}

// eval makes the statement that evaluates e for its effects.
func (b *body) eval(e Expr) Stmt {
	e = b.settle(e)
	discard(e)
	return &Eval{At{e.Pos()}, e}
}

// discard marks an assignment whose value nothing uses.
func discard(e Expr) {
	switch e := e.(type) {
	case *Assign:
		e.T = basic[Void]
	case *Seq:
		discard(e.Value)
		e.T = e.Value.Type()
	}
}

func (c *checker) fieldOf(x Expr, f *Field, at source.Span) Expr {
	return &FieldRef{Typed{at, c.fieldType(x.Type(), f)}, x, f}
}
