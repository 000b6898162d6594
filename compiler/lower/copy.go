package lower

import (
	"slices"

	"pepcheck/compiler/types"
	"pepcheck/internal/ir"
)

// followsCopy reports whether t is a weak reference whose target a copy duplicates.
func followsCopy(t *types.Type) bool { return isBuiltin(t, "__weak") && !t.Args[0].ThreadSafe() }

// isDuplicated reports whether a deep copy of a t is more than another reference
// to the same things. A thread-safe text is frozen, and so needs no copy.
func isDuplicated(t *types.Type) bool {
	if t.Kind == types.Builtin {
		return t.Name == "__buffer"
	}
	return t.Kind != types.Function && !t.ThreadSafe()
}

// copy lowers `copy(e)`.
func (f *function) copy(e types.Expr) ir.Operand {
	if !isDuplicated(e.Type()) {
		return f.given(e)
	}
	depth := f.open()
	v := f.keep(f.eval(e))
	f.beginCopy()
	made := f.duplicate(v.op, v.t)
	f.endCopy()
	f.close(depth)
	return made
}

// duplicate gives a deep copy of x.
func (f *function) duplicate(x ir.Operand, t *types.Type) ir.Operand {
	switch {
	case isBuiltin(t, "__text"):
		return f.builtin(ir.TextSlice, ir.Basic(ir.Text), x, integer(ir.U64, 0), f.builtin(ir.TextSize, ir.Basic(ir.U64), x))
	case isDuplicated(t):
		return f.call(f.copier(f.layoutOf(t)), nil, x)
	}
	f.retain(x, t)
	return x
}

func (l *lowerer) copier(shape *layout) *ir.Func {
	if l.copiers[shape] == nil {
		l.copiers[shape] = l.generate("copy "+shape.ir.Name, []*ir.Type{shape.ir}, shape.ir, func(f *function) { f.copyBody(shape) })
		l.copiers[shape].Short = "copy"
	}
	return l.copiers[shape]
}

func (f *function) copyBody(shape *layout) {
	x, t := f.fn.Params[0], shape.source
	if shape.ir.Kind.IsReference() {
		f.whenCopied(x, shape, f.ret)
	}
	switch {
	case t != nil && t.Uncopyable != "":
		f.fail(text(t.Uncopyable), false)
	case t != nil && t.CopyHook != nil:
		f.ret(f.callCopyHook(x, t))
	case shape.ir.Kind == ir.Any:
		for _, implementer := range t.Implementers {
			if object := f.objectOf(implementer); implementer.Value || isDuplicated(implementer) {
				f.when(f.is(x, object.ir), func() { f.ret(f.convert(f.call(f.copier(object), nil, f.convert(x, object.ir)), x.Type)) })
			}
		}
		f.retain(x, t)
		f.ret(x)
	case shape.ir.Kind == ir.Buffer:
		f.ret(f.copyBuffer(x, t.Args[0]))
	case shape.ir.Kind == ir.Record:
		f.deepen(x, f.copiedParts(shape))
		f.ret(x)
	default:
		f.ret(f.copyObject(x, shape))
	}
}

// whenCopied runs then, which must leave, with an owned copy of the reference x
// if none has to be made.
func (f *function) whenCopied(x ir.Operand, shape *layout, then func(ir.Operand)) {
	f.when(f.isNull(x), func() { then(x) })
	if shape.ir.Kind != ir.Object {
		return
	}
	f.whenStatic(x, shape, func() { then(x) })
	found := f.builtin(ir.CopyFind, shape.ir, x)
	f.when(f.notNull(found), func() {
		if shape.ir.Counted {
			f.emit(&ir.Retain{At: f.here(), X: found})
		}
		then(found)
	})
}

func (f *function) callCopyHook(x *ir.Local, t *types.Type) ir.Operand {
	hook := f.function(t.CopyHook)
	if t.CopyHook.Mutates {
		f.retain(x, t)
		made := f.call(hook, &ir.Place{Local: x})
		f.release(x, t)
		return made
	}
	made := f.call(hook, nil, x)
	if t.IsReference() {
		f.builtin(ir.CopyRecord, nil, x, made)
	}
	return made
}

func (f *function) copyBuffer(x *ir.Local, elem *types.Type) ir.Operand {
	made := f.construct(x.Type)
	f.eachElement(x, func(index ir.Selector) {
		f.builtin(ir.BufferPush, nil, made, f.duplicate(f.load(extend(f.root(x), index)), elem))
	})
	return made
}

// copiedParts lists the fields for which the bits alone are no copy.
func (f *function) copiedParts(shape *layout) []leaf {
	return f.leaves(shape,
		func(t *types.Type) bool { return isDuplicated(t) || f.counted(t) || isBuiltin(t, "__text") },
		func(t *types.Type) bool { return t.CopyHook != nil || t.Uncopyable != "" || !isDuplicated(t) })
}

// deepen replaces parts of a shallow copy by their own copies.
func (f *function) deepen(made *ir.Local, parts []leaf) {
	for _, part := range parts {
		p := ir.Place{Local: made, Path: part.path}
		f.store(p, f.duplicate(f.load(p), part.t))
	}
}

// shallowCopy makes and records an object with the fields of x, uncounted.
func (f *function) shallowCopy(x ir.Operand, shape *layout) ir.Operand {
	var fields []ir.Operand
	for i := range shape.fields {
		fields = append(fields, f.load(field(f.root(x), i)))
	}
	made := f.construct(shape.ir, fields...)
	if fields == nil && shape.ir.Counted {
		f.emit(&ir.Seal{At: f.here(), X: made})
	}
	f.builtin(ir.CopyRecord, nil, x, made)
	f.relinkLater(made, shape.source)
	return made
}

// copyObject follows the last link to an object of the same type in a loop.
func (f *function) copyObject(x *ir.Local, shape *layout) ir.Operand {
	first := f.shallowCopy(x, shape)
	made, parts := f.snapshot(first), f.copiedParts(shape)
	for i, link := range slices.Backward(parts) {
		if link.t != shape.source {
			continue
		}
		f.loop(func(loop *label) {
			f.deepen(made, slices.Concat(parts[:i], parts[i+1:]))
			p := ir.Place{Local: made, Path: link.path}
			next := f.load(p)
			f.whenCopied(next, shape, func(found ir.Operand) {
				f.store(p, found)
				f.jump(loop)
			})
			next = f.shallowCopy(next, shape)
			f.store(p, next)
			f.move(made, next)
		})
		return first
	}
	f.deepen(made, parts)
	return first
}

// A relinker points copied weak references at the copies of their targets. It
// waits for the outermost copy to end, since a target may be copied last.
type relinker struct {
	depth   *ir.Global
	pending map[*types.Type]*ir.Global // for each weak holder, a buffer of the copies made
	end     *ir.Func
}

func (l *lowerer) relinking() *relinker {
	if l.relinker != nil {
		return l.relinker
	}
	next := len(l.globals)
	global := func(name string, t *ir.Type) *ir.Global {
		next++
		return &ir.Global{ID: next, Name: name, Type: t, ThreadLocal: true}
	}
	l.relinker = &relinker{depth: global("__copy_depth", ir.Basic(ir.I32)), pending: map[*types.Type]*ir.Global{}}
	for _, t := range l.weakHolders {
		list := &ir.Type{Kind: ir.Buffer, Name: "copies of " + t.String(), Elem: l.typeOf(t), Library: true}
		l.relinker.pending[t] = global("__copies", list)
	}
	l.relinker.end = l.generate("copy", nil, nil, func(f *function) {
		f.when(f.compare(ir.Eq, f.addCopyDepth(-1), integer(ir.I32, 0)), func() {
			for _, t := range l.weakHolders {
				f.relink(t)
			}
		})
	})
	return l.relinker
}

func (f *function) addCopyDepth(change int64) ir.Operand {
	depth := ir.Place{Global: f.relinking().depth}
	sum := f.define(depth.Type(), &ir.Binary{At: f.here(), Op: ir.Add, X: f.load(depth), Y: integer(ir.I32, change)})
	f.store(depth, sum)
	return sum
}

func (f *function) beginCopy() {
	f.builtin(ir.CopyBegin, nil)
	if len(f.weakHolders) > 0 {
		f.addCopyDepth(1)
	}
}

func (f *function) endCopy() {
	if len(f.weakHolders) > 0 {
		f.call(f.relinking().end, nil)
	}
	f.builtin(ir.CopyEnd, nil)
}

func (f *function) relinkLater(made ir.Operand, t *types.Type) {
	if !slices.Contains(f.weakHolders, t) {
		return
	}
	list := ir.Place{Global: f.relinking().pending[t]}
	f.when(f.isNull(f.load(list)), func() { f.store(list, f.construct(list.Type())) })
	f.builtin(ir.BufferPush, nil, f.load(list), made)
}

func (f *function) relink(t *types.Type) {
	list := f.take(ir.Place{Global: f.relinker.pending[t]})
	f.when(f.notNull(list), func() {
		f.eachElement(list, func(index ir.Selector) {
			for _, weak := range f.leaves(f.layoutOf(t), followsCopy, nil) {
				p := extend(extend(f.root(list), index), weak.path...)
				target := f.load(p)
				f.when(f.notNull(target), func() { f.store(p, f.builtin(ir.CopyFind, target.OperandType(), target)) })
			}
		})
	})
}
