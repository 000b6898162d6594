package safety

import (
	"maps"

	"pepcheck/compiler/internal/tree"
	"pepcheck/compiler/types"
	"pepcheck/internal/source"
)

// A walker makes one pass over one function.
type walker struct {
	*analysis
	fn *function

	variables map[*types.Local]variable // those in scope that are not thread-safe
	scope     []*types.Local            // all in scope, in the order of declaration
	now       age
	returns   []returned
	mayKeep   []*types.Local // the function values that have been used other than to be called
	header    types.Expr     // the scope of the with block being entered

	flow  flow
	loops map[*types.While]*loop

	errors []source.Diagnostic
}

type variable struct {
	value value
	age   age
}

// A flow is what is known at one point of the code.
type flow struct {
	moved       map[*types.Local]source.Span // the variables that may be empty, and their moves
	unreachable bool
}

func (f flow) fork() flow { return flow{maps.Clone(f.moved), f.unreachable} }

// merge adds another way of getting here, and reports whether it empties more variables.
func (f *flow) merge(other flow) (grew bool) {
	if other.unreachable {
		return false
	}
	if f.unreachable {
		*f = flow{}
	}
	for local, at := range other.moved {
		if _, ok := f.moved[local]; !ok {
			f.empty(local, at)
			grew = true
		}
	}
	return grew
}

func (f *flow) empty(local *types.Local, at source.Span) {
	if f.moved == nil {
		f.moved = map[*types.Local]source.Span{}
	}
	f.moved[local] = at
}

// A loop keeps its head between the passes over an enclosing loop, so that the
// number of passes does not multiply with depth.
type loop struct{ head, again, exit flow }

func (a *analysis) newWalker(fn *function) *walker {
	last := len(a.spare) - 1
	if last < 0 {
		return &walker{analysis: a, fn: fn, variables: map[*types.Local]variable{}}
	}
	w := a.spare[last]
	a.spare = a.spare[:last]
	*w = walker{analysis: a, fn: fn, variables: w.variables, scope: w.scope, returns: w.returns[:0]}
	return w
}

// retire gives w's tables to a later walker.
func (w *walker) retire() {
	w.leave(0)
	w.spare = append(w.spare, w)
}

func (w *walker) declare(local *types.Local, v value) {
	delete(w.flow.moved, local)
	if earlier, ok := w.variables[local]; ok { // bound by several patterns of one arm
		v.each(func(r *region) { earlier.value.each(func(e *region) { unite(e, r) }) })
		return
	}
	w.scope = append(w.scope, local)
	if isConfined(local.Type) {
		w.hold(local, variable{v, w.now})
	}
}

// hold makes a variable refer to a value.
func (w *walker) hold(local *types.Local, v variable) {
	if v.value.isSafe() {
		v.value.region = newRegion()
	}
	w.variables[local] = v
	v.value.each(func(r *region) {
		r.age = min(r.age, v.age)
		if local.Name != "" {
			r.holders++
		}
	})
}

func (w *walker) letGo(local *types.Local) {
	if local.Name != "" {
		w.variables[local].value.each(func(r *region) { r.holders-- })
	}
	delete(w.variables, local)
}

// leave ends the scope that began when w.scope had this length.
func (w *walker) leave(length int) {
	for _, local := range w.scope[length:] {
		w.letGo(local)
		delete(w.flow.moved, local)
	}
	w.scope = w.scope[:length]
}

func (w *walker) block(b *types.Block) {
	if b == nil {
		return
	}
	defer w.leave(len(w.scope))
	for _, s := range b.Stmts {
		w.stmt(s)
	}
}

// visit walks a node whose value, if it has one, goes nowhere.
func (w *walker) visit(n tree.Node) {
	if x, ok := n.(types.Expr); ok {
		w.eval(x)
	} else {
		w.stmt(n.(types.Stmt))
	}
}

func (w *walker) stmt(s types.Stmt) {
	switch s := s.(type) {
	case *types.Block:
		w.block(s)
	case *types.Let:
		if _, unset := s.Value.(*types.Const); unset {
			w.checkGuard(s.Value, s.Local.Span)
		}
		w.declare(s.Local, w.eval(s.Value))
	case *types.If:
		outer := len(w.scope)
		w.eval(s.Cond)
		w.either(func() { w.block(s.Then); w.leave(outer) }, func() { w.block(s.Else) })
	case *types.While:
		w.while(s)
	case *types.Break:
		w.jump(&w.loops[s.Loop].exit)
	case *types.Continue:
		w.jump(&w.loops[s.Loop].again)
	case *types.Return:
		if s.Value != nil {
			w.giveBack(s.Value)
		}
		w.flow = flow{unreachable: true}
	case *types.Match:
		w.arms(s.Subject, s.Arms, s.Subject.Type().Kind != types.Trait)
	case *types.With:
		w.with(s)
	default:
		tree.Children(s, w.visit)
	}
}

func (w *walker) either(first, second func()) {
	other := w.flow.fork()
	first()
	w.flow, other = other, w.flow
	second()
	w.flow.merge(other)
}

func (w *walker) jump(target *flow) {
	target.merge(w.flow)
	w.flow = flow{unreachable: true}
}

func (w *walker) while(s *types.While) {
	if w.loops == nil {
		w.loops = map[*types.While]*loop{}
	}
	if w.loops[s] == nil {
		w.loops[s] = &loop{head: flow{unreachable: true}}
	}
	l, outer := w.loops[s], len(w.scope)
	l.head.merge(w.flow)
	for again := true; again; again = l.head.merge(w.flow) {
		w.flow, l.again, l.exit = l.head.fork(), flow{unreachable: true}, flow{unreachable: true}
		w.eval(s.Cond)
		if constant, ok := s.Cond.(*types.Const); !ok || constant.Bits == 0 {
			l.exit.merge(w.flow)
		}
		w.block(s.Body)
		w.flow.merge(l.again)
		w.leave(outer)
	}
	w.flow = l.exit
}

func (w *walker) giveBack(x types.Expr) {
	v := w.callIn(w.eval(x), x)
	if r := v.find(isLocked); r != nil {
		w.reportReturn(x, r.lock)
	} else if !v.isSafe() {
		w.returns = append(w.returns, returned{v, x.Pos()})
	}
}

// arms walks a match and returns its value, if it is an expression.
func (w *walker) arms(subject types.Expr, arms []*types.Arm, exhaustive bool) (result value) {
	v := w.eval(subject)
	after := flow{unreachable: true}
	for _, arm := range arms {
		outer := len(w.scope)
		for _, p := range arm.Patterns {
			w.bind(p, v)
		}
		if arm.Guard != nil {
			w.eval(arm.Guard)
		}
		unmatched := w.flow.fork()
		if w.block(arm.Body); arm.Value != nil {
			result = w.link(result, w.eval(arm.Value), arm.Value, nil)
		}
		w.leave(outer)
		after.merge(w.flow)
		w.flow = unmatched
	}
	if !exhaustive {
		after.merge(w.flow)
	}
	w.flow = after
	return result
}

func (w *walker) bind(p types.Pattern, v value) {
	switch p := p.(type) {
	case *types.Bind:
		if p.Local != nil {
			w.declare(p.Local, v)
		}
		if p.Test != nil {
			w.eval(p.Test)
		}
	case *types.Parts:
		for i, field := range p.Fields {
			w.bind(field, v.part(i))
		}
	case *types.Downcast:
		w.bind(p.Then, v)
	}
}

func (w *walker) with(s *types.With) {
	outer := len(w.scope)
	w.header = s.Init
	w.declare(s.Scope, w.eval(s.Init))
	bound := w.eval(s.Enter)
	if s.Scope.Type.Isolated {
		bound = w.lockedValue(describeLock(s.Init))
	}
	w.declare(s.Bound, bound)
	if s.Else == nil {
		w.block(s.Body)
	} else {
		w.either(func() { w.block(s.Body) }, func() { w.block(s.Else) })
	}
	w.leave(outer)
}

// lockedValue starts a lock body.
func (w *walker) lockedValue(name string, at source.Span) value {
	w.now++
	return value{region: &region{age: w.now, lock: &lock{name, at, w.now}}}
}
