package types

import (
	"slices"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// A `static` block mixes two kinds of code. What evaluate can work out runs here, in
// the checker: such variables are Locals that have a value and no storage, such an `if`
// keeps one branch, and such a loop is unrolled. The rest is checked like any other
// code, once for each time that it is met, with those values as literals.

const maxStaticPasses = 100_000

// A staticBlock is the state of running one block.
type staticBlock struct {
	*syntax.StaticDecl
	emitting int            // how many run-time statements are open; -1 at module scope
	jump     *syntax.Branch // being taken
	target   int            // of jump, in body.loops
	current  syntax.Stmt    // the innermost that is being checked
}

func (b *body) staticBlock(s *syntax.StaticDecl) {
	if b.dry {
		return // what it emits depends on the type arguments
	}
	for _, name := range s.Captures {
		if b.names[name.Text] == nil && b.outerName(&syntax.Name{Extent: name.Extent, Text: name.Text}, false) == nil {
			b.errorf(name.At, "use of undeclared identifier '%s'", name.Text)
		}
	}
	leave := b.enterStatic(s)
	b.add(b.block(s.Body))
	leave()
}

func (b *body) enterStatic(s *syntax.StaticDecl) (leave func()) {
	static, e := b.static, b.env
	b.static, b.env = &staticBlock{StaticDecl: s}, e.bind(nil, nil)
	if b.names == nil {
		b.names = map[string]*Local{}
	}
	b.env.reflected = b.names
	return func() { b.static, b.env = static, e }
}

// checkCaptured holds a block's use of a run-time variable to its capture list. The list
// only decides which statements are emitted, and those may use any variable.
func (b *body) checkCaptured(l *Local, at source.Span) {
	if l.Name != "this" && !b.static.captures(l) && !b.usesCapture(b.static.current) {
		b.errorf(at, "'%s' is a runtime value; add it to the static block's capture list", l.Name)
	}
}

// captures reports whether l is a run-time variable that the block lists or declares.
func (s *staticBlock) captures(l *Local) bool {
	listed := func(name syntax.Ident) bool { return name.Text == l.Name }
	return l.known == nil && (l.Span.Start >= s.At.Start || slices.ContainsFunc(s.Captures, listed))
}

// usesCapture reports whether node names a captured variable, outside the statements within it.
func (b *body) usesCapture(node syntax.Node) bool {
	if name, ok := node.(*syntax.Name); ok {
		return b.names[name.Text] != nil && b.static.captures(b.names[name.Text])
	}
	return slices.ContainsFunc(syntax.Children(node), func(child syntax.Node) bool {
		_, isExpr := child.(syntax.Expr)
		return isExpr && b.usesCapture(child)
	})
}

// staticConstant returns the value of a constant that a block at module scope declares.
func (b *body) staticConstant(s *syntax.Var) Expr {
	if value := b.runModuleBlock(s.Block)[s.Name.Text]; value != nil {
		return b.literalOf(value, s.Name.At)
	}
	return bad(s.Name.At)
}

// runModuleBlock runs a block at module scope, once, and returns its variables.
func (b *body) runModuleBlock(s *syntax.StaticDecl) map[string]staticValue {
	values, ran := b.moduleBlocks[s]
	if ran {
		return values
	}
	values = map[string]staticValue{}
	b.moduleBlocks[s] = values
	leave, mark := b.enterStatic(s), b.open(s.At)
	b.static.emitting = -1
	var emitted []Stmt
	b.stmts(s.Body.Stmts, &emitted)
	for _, l := range b.declared[mark.declared:] {
		values[l.Name] = l.known
	}
	b.close(mark)
	leave()
	return values
}

// staticStmt runs a statement of a block, or emits it.
func (b *body) staticStmt(s syntax.Stmt) {
	block, outer := b.static, b.static.current
	block.current = s
	defer func() { block.current = outer }()
	if b.static.jump != nil || !b.spend(1, s.Span()) || b.runs(s) {
		return
	}
	switch s.(type) {
	case *syntax.Block, *syntax.Branch:
		b.plainStmt(s)
		return
	}
	if b.static.emitting < 0 {
		b.errorf(s.Span(), "a module-scope 'static' block cannot emit code; declare a 'const' with what it computes")
		return
	}
	b.static.emitting++
	b.plainStmt(s)
	b.static.emitting--
}

// runs carries out s if it is for compile time, and reports whether it is.
func (b *body) runs(s syntax.Stmt) bool {
	switch s := s.(type) {
	case *syntax.Var:
		value := b.evaluate(s.Value)
		if value != nil && s.Type != nil {
			value = b.staticAs(value, b.resolve(b.env, s.Type))
		}
		if value != nil {
			b.declareKnown(s.Name, value, s.Const)
		}
		return value != nil
	case *syntax.ExprStmt:
		return b.updates(s.X) || b.evaluate(s.X) != nil
	case *syntax.If:
		holds, known := b.decide(s.Cond)
		switch {
		case !known || isBad(holds):
		case holds.Bits != 0:
			b.add(b.block(s.Then))
		case s.Else != nil:
			b.stmt(s.Else)
		}
		return known
	case *syntax.While:
		holds, known := b.decide(s.Cond)
		for n := 0; known && holds != nil && holds.Bits != 0 && b.pass(s.Label, s.Body, n, s.At); n++ {
			holds, _ = b.decide(s.Cond)
		}
		return known
	case *syntax.For:
		items := b.evaluate(s.X)
		list, known := items.(staticList)
		for n, more := 0, true; n < len(list) && more; n++ {
			mark := b.open(s.Body.At)
			b.declareKnown(s.Binder.Name, list[n], true)
			more = b.pass(s.Label, s.Body, n, s.At)
			b.close(mark)
		}
		return known || failed(items)
	}
	return false
}

func (b *body) declareKnown(name syntax.Ident, value staticValue, isConst bool) {
	l := &Local{Name: name.Text, Span: name.At, Type: invalid, Const: isConst}
	l.known = value
	b.declare(l)
}

// pass emits the nth copy of an unrolled loop's body, and reports whether the loop goes on.
func (b *body) pass(label syntax.Ident, s *syntax.Block, n int, at source.Span) bool {
	if n == maxStaticPasses {
		b.errorf(at, "this compile-time loop has made %d passes, and is taken to be endless", n)
		return false
	}
	static, depth := b.static, len(b.loops)
	b.loops = append(b.loops, loop{label: label.Text, emitting: static.emitting})
	if block := b.block(s); len(block.Stmts) > 0 {
		b.add(block)
	}
	b.loops = b.loops[:depth]
	jump := static.jump
	if jump != nil && static.target == depth {
		static.jump = nil
		return jump.Continue
	}
	return jump == nil && !b.halted
}

// leaveUnrolled takes a `break` or `continue` whose loop, b.loops[i], is being unrolled.
func (b *body) leaveUnrolled(s *syntax.Branch, i int) {
	if b.loops[i].emitting != b.static.emitting {
		b.errorf(s.At, "a jump in run-time code cannot leave a compile-time loop; the condition is not known while compiling")
		return
	}
	b.static.jump, b.static.target = s, i
}

// updates carries out x if it assigns a compile-time variable, and reports whether it does.
func (b *body) updates(x syntax.Expr) bool {
	var place, value syntax.Expr
	switch x := x.(type) {
	case *syntax.Assign:
		if place, value = x.Target, x.Value; x.Op.Text != "=" {
			value = &syntax.Binary{Extent: x.Extent, Op: ident(x.Op.Text[:len(x.Op.Text)-1], x.Op.At), X: place, Y: value}
		}
	case *syntax.IncDec:
		place, value = x.X, &syntax.Binary{Extent: x.Extent, Op: ident(x.Op.Text[:1], x.Op.At), X: x.X, Y: &syntax.IntLit{Extent: x.Extent, Value: 1}}
	}
	name, _ := place.(*syntax.Name)
	if name == nil || b.names[name.Text] == nil || b.names[name.Text].known == nil {
		return false
	}
	l, next := b.names[name.Text], b.evaluate(value)
	if old, typed := l.known.(*Const); typed && next != nil {
		next = b.staticAs(next, old.T)
	}
	switch {
	case l.Const:
		b.errorf(name.At, "cannot assign to "+constVariable, l.Name)
	case next == nil:
		b.errorf(x.Span(), "'%s' is a compile-time variable, and cannot take this value", l.Name).
			note(source.Span{}, "for a run-time value, declare it before the block and add it to the capture list")
	default:
		l.known = next
	}
	return true
}

// isReflective reports whether x starts from `reflect` or a compile-time variable.
func (b *body) isReflective(x syntax.Expr) bool {
	switch x := x.(type) {
	case *syntax.Name:
		if l := b.names[x.Text]; l != nil {
			return l.known != nil
		}
		return x.Text == "reflect"
	case *syntax.Member:
		return b.isReflective(x.X)
	case *syntax.Call:
		return b.isReflective(x.Fun)
	case *syntax.Index:
		return b.isReflective(x.X)
	}
	return false
}

// emitted returns what x stands for in emitted code if reflection gives it its meaning, or nil.
func (b *body) emitted(x syntax.Expr) Expr {
	if b.static == nil || !b.isReflective(x) {
		return nil
	}
	if value := b.evaluate(x); value != nil {
		return b.literalOf(value, x.Span())
	}
	switch x := x.(type) {
	case *syntax.Name:
		b.errorf(x.At, "'reflect' can only be called, with compile-time arguments")
		return bad(x.At)
	case *syntax.Member:
		switch owner := b.evaluate(x.X).(type) {
		case *reflectedCase:
			if x.Name.Text == "get" {
				return b.overloads(b.member(owner.owner, owner.Name).methods, nil, x.At)
			}
		case *reflectedFunc:
			if x.Name.Text == "call" {
				return b.overloads([]*template{owner.decl.function()}, nil, x.At)
			}
		}
	case *syntax.Call:
		if method, ok := x.Fun.(*syntax.Member); ok {
			return b.emittedAccess(b.evaluate(method.X), method.Name.Text, x)
		}
	}
	return nil
}

// emittedAccess expands the calls that reach into a run-time value, and returns nil for others.
func (b *body) emittedAccess(owner staticValue, method string, x *syntax.Call) Expr {
	subject := func(t *Type) Expr { return b.initial(b.operand(x.Args[0].Value), t, "parameter", "value") }
	holds := func(e Expr, k *Case) Expr { return &Is{Typed{x.At, basic[Bool]}, e, &Parts{Case: k}} }
	if k, ok := owner.(*reflectedCase); ok && method == "matches" && len(x.Args) == 1 {
		return holds(subject(k.owner), k.Case)
	}
	m, ok := owner.(*reflectedMember)
	switch {
	case !ok:
	case m.field != nil && m.field.Case != nil:
		if method == "get" && len(x.Args) == 1 {
			var stmts []Stmt
			whole := b.stable(subject(m.owner), &stmts)
			message := b.textConst("the value does not hold the case '"+m.field.Case.Name+"'", x.At)
			check := &Cond{Typed{x.At, basic[Void]}, holds(whole(), m.field.Case), b.zero(basic[Void], x.At), b.callLibrary("__fail", x.At, message)}
			return sequence(append(stmts, b.eval(check)), b.fieldOf(whole(), m.field, x.At), x.At)
		}
	case method == "get" && len(x.Args) == 1:
		return b.load(b.selectPart(subject(m.owner), m.member, ident(m.name, x.At), x.At))
	case method == "set" && len(x.Args) == 2:
		place := b.target(b.selectPart(subject(m.owner), m.member, ident(m.name, x.At), x.At), false)
		return place.wrap(place.set(b.operand(x.Args[1].Value)))
	}
	return nil
}

// literalOf writes a compile-time value into emitted code.
func (b *body) literalOf(value staticValue, at source.Span) Expr {
	switch value := value.(type) {
	case *Const:
		return &Const{Typed{at, value.T}, value.Bits, "", value.origin}
	case staticText:
		return &pendingString{untyped(at), string(value)}
	case staticType:
		return typeNamed(value.Type, nil, at)
	}
	b.errorf(at, "'%s' exists only while compiling, and cannot be used so", at.Text())
	return bad(at)
}
