package lower

import (
	"slices"

	"pepcheck/compiler/internal/tree"
	"pepcheck/compiler/types"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
)

// A function is the state of lowering one body.
type function struct {
	*lowerer
	builder
	source  *types.Func // nil if it is generated
	library bool

	locals   map[*types.Local]*ir.Local
	assigned map[*ir.Local]bool // variables that change after they are declared
	lastUse  map[*ir.Local]bool // variables whose one use takes their reference
	loops    map[*types.While]*label
	early    map[types.Expr]ir.Operand // parts of an expression that have been evaluated ahead of it

	name string // where the value being computed goes, for labels
}

func (l *lowerer) newFunction(fn *ir.Func) *function {
	return &function{lowerer: l, builder: builder{fn: fn, at: fn.Span, blockEnd: fn.Span}, library: fn.Library}
}

// later queues the building of the body.
func (f *function) later(body func()) {
	f.queue = append(f.queue, func() {
		body()
		if f.fn.Result == nil {
			f.ret(nil)
		}
		f.fn.Body = f.out
	})
}

// function returns the IR function for fn. A constructor makes its object and
// returns it. A closure's first parameter is the object that holds its captures.
func (l *lowerer) function(fn *types.Func) *ir.Func {
	if out := l.funcs[fn]; out != nil {
		return out
	}
	f := l.newFunction(&ir.Func{Name: fn.String(), Short: fn.Name, Span: fn.Span, Library: fn.Library})
	f.source = fn
	l.funcs[fn] = f.fn
	f.fn.Result = l.typeOf(resultOf(fn))
	switch fn.Kind {
	case types.Method, types.Destructor:
		f.local(fn.This).ByRef = fn.Mutates
	case types.Lambda, types.Adapter:
		f.temp(l.closures[fn].ir)
	}
	for _, p := range fn.Params {
		f.local(p)
	}
	f.fn.Params = slices.Clone(f.fn.Locals)
	f.later(f.body)
	return f.fn
}

func resultOf(fn *types.Func) *types.Type {
	if fn.Kind == types.Constructor {
		return fn.This.Type
	}
	return fn.Result
}

// takes reports whether callers give fn their reference to its parameter i.
func takes(fn *types.Func, i int) bool {
	return fn.Params[i].Move && fn.Kind != types.Lambda && fn.Kind != types.Adapter
}

// local returns the IR's local for v, or nil if v is void.
func (f *function) local(v *types.Local) *ir.Local {
	local := f.locals[v]
	if local == nil && v.Type.Kind != types.Void {
		local = f.temp(f.typeOf(v.Type))
		local.Name, local.Scope = v.Name, v.Scope
		put(&f.locals, v, local)
	}
	return local
}

// put adds an entry to a map that most functions never need.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// study finds the variables that body changes.
func (f *function) study(body tree.Node) {
	tree.Walk(body, func(n tree.Node) {
		if v := changedLocal(n); v != nil && v.Type.Kind != types.Void {
			put(&f.assigned, f.local(v), true)
		}
	})
}

func (f *function) body() {
	fn := f.source
	f.study(fn.Body)
	switch fn.Kind {
	case types.Constructor:
		f.allocate(fn.This)
		f.seals = f.fn.Result.Shared || f.fn.Result.Counted
	case types.Lambda, types.Adapter:
		f.loadCaptures()
	}
	for i, p := range fn.Params {
		switch local := f.local(p); {
		case !f.counted(p.Type):
		case takes(fn, i):
			f.adopt(p)
		case f.assigned[local] || f.countsExactly():
			f.retain(local, p.Type)
			f.releaseLater(local, p.Type)
		}
	}
	f.braced(fn.Body, func() { f.leave(nil) })
}

func (f *function) countsExactly() bool { return f.exact && !f.library }

func closingBrace(block source.Span) source.Span {
	block.Start = max(block.Start, block.End-1)
	return block
}

func (f *function) allocate(this *types.Local) {
	local := f.local(this)
	if this.Type.IsReference() {
		f.emit(&ir.New{At: f.here(), Dst: local})
	} else {
		f.move(local, zero(local.Type))
	}
	f.storeDefaults(local, this.Type)
}

func (f *function) loadCaptures() {
	slot := 0
	for _, capture := range f.source.Captures {
		local := f.local(capture)
		if local == nil {
			continue
		}
		f.emit(&ir.Load{At: f.here(), Dst: local, Place: field(ir.Place{Local: f.fn.Params[0]}, slot)})
		slot++
		if f.funcFacts[f.source].once && f.counted(capture.Type) {
			f.adopt(capture)
		}
	}
}

// adopt takes over the reference in a variable that the function was given. If
// the library uses it once, it passes the reference on and keeps none.
func (f *function) adopt(v *types.Local) {
	f.releaseLater(f.local(v), v.Type)
	if !f.library || f.assigned[f.local(v)] {
		return
	}
	uses := 0
	count := func(n tree.Node) {
		if ref, ok := n.(*types.LocalRef); ok && ref.Local == v {
			uses++
		}
	}
	tree.Walk(f.source.Body, func(n tree.Node) {
		count(n)
		if loop, ok := n.(*types.While); ok {
			tree.Walk(loop, count)
		}
	})
	put(&f.lastUse, f.local(v), uses == 1)
}

// leave returns from the function with the value of e, or the default if e is nil.
func (f *function) leave(e types.Expr) {
	if f.dead {
		return
	}
	shared := f.padFor(exit{}) != nil
	var result ir.Operand
	switch {
	case shared && e != nil:
		result = f.given(e)
	case shared:
		result = f.defaultValue(f.source.Result)
	case e != nil:
		f.copies += f.open()
		result = f.result(e, 0)
	default:
		f.copies += f.open()
		f.unwind(0, nil)
		result = f.defaultValue(f.source.Result)
	}
	if f.source.Kind == types.Constructor {
		result = f.local(f.source.This)
	}
	if shared {
		f.depart(exit{}, result)
	} else {
		f.ret(result)
	}
}

// result gives the value of e, and then unwinds the cleanups above depth. A
// variable that ends there hands over its reference.
func (f *function) result(e types.Expr, depth int) ir.Operand {
	if ref, ok := e.(*types.LocalRef); ok && f.counted(ref.T) {
		local := f.local(ref.Local)
		if slices.ContainsFunc(f.cleanups[depth:], func(c cleanup) bool { return c.owner == local }) {
			f.unwind(depth, local)
			return local
		}
	}
	x := f.given(e)
	f.unwind(depth, nil)
	return x
}
