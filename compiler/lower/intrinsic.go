package lower

import (
	"slices"
	"strings"

	"pepcheck/compiler/types"
	"pepcheck/internal/ir"
)

// intrinsic lowers the call of an [__Intrinsic] function.
func (f *function) intrinsic(e *types.Call) (ir.Operand, hold) {
	switch e.Func.Name {
	case "assert":
		f.assert(e)
	case "panic":
		f.fail(f.message(e.Args[0]), false)
	case "__fail":
		f.fail(f.eval(e.Args[0]).op, false)
	case "move":
		if arg := e.Args[0]; e.T.Kind == types.Void || !isPlace(arg) && intrinsicName(arg) != "__buffer_get" {
			return f.given(arg), fresh
		}
		p, _ := f.place(e.Args[0])
		return f.take(p), fresh
	case "__exit":
		if !f.mustPanic {
			return f.kernelCall(e)
		}
		f.failWithoutPanic()
	case "__once":
		return f.given(e.Args[0]), fresh
	case "copy":
		return f.copy(e.Args[0]), fresh
	case "register_copy":
		if args := f.arguments(e.Arguments, always(inspected)); e.Args[0].Type().IsReference() {
			f.builtin(ir.CopyRecord, nil, args...)
		}
	case "__copy_begin":
		f.beginCopy()
	case "__copy_end":
		f.endCopy()
	case "__default":
		return f.defaultValue(e.T), free
	case "__counted":
		return boolean(f.counted(e.Func.TypeArgs[0])), free
	case "__forget":
		f.given(e.Args[0])
	case "__buffer_new":
		return f.construct(f.typeOf(e.T)), fresh
	case "__buffer_get":
		return f.read(e)
	case "__buffer_set":
		args := f.arguments(e.Arguments, givenAt(2))
		if args[2] != nil {
			f.replace(extend(f.root(args[0]), ir.Selector{Index: args[1]}), args[2], e.Args[2].Type())
		}
	case "__weak_new":
		return f.borrow(f.eval(e.Args[0])).op, free
	case "__weak_upgrade":
		return f.builtin(ir.Upgrade, f.typeOf(e.T), f.eval(e.Args[0]).op), fresh
	case "__weak_expired":
		return f.expired(e.Args[0]), free
	case "__release_thread_locals":
		f.releaseThreadLocals()
	default:
		return f.kernelCall(e)
	}
	return nil, free
}

func givenAt(index int) func(int) passing {
	return func(i int) passing {
		if i == index {
			return given
		}
		return inspected
	}
}

// takenOperand returns the index of the operand whose reference op takes, or -1.
func takenOperand(op ir.Intrinsic) int {
	switch op {
	case ir.AtomicNew, ir.LockNew, ir.CellNew, ir.Spawn, ir.SpawnBeside, ir.FiberNew:
		return 0
	case ir.BufferPush, ir.AtomicStore, ir.AtomicExchange, ir.LockSwap:
		return 1
	case ir.CompareExchange:
		return 2
	}
	return -1
}

// kernelCall emits an ir.Builtin, with the counting that it implies.
func (f *function) kernelCall(e *types.Call) (ir.Operand, hold) {
	op := ir.Intrinsic(strings.TrimPrefix(e.Func.Name, "__"))
	args := f.arguments(e.Arguments, givenAt(takenOperand(op)))
	for i := range args {
		if args[i] == nil {
			args[i] = boolean(false)
		}
	}
	switch op {
	case ir.AtomicStore:
		if t := e.Args[1].Type(); holdsReference(args[1].OperandType()) {
			f.release(f.builtin(ir.AtomicReplace, f.typeOf(t), args...), t)
			return nil, free
		}
	case ir.Note:
		if e.Args[0].Type().Kind == types.Void {
			return nil, free
		}
	case ir.RefCount:
		if !args[0].OperandType().Counted {
			return integer(ir.U32, 0), free
		}
	case ir.IdentityHash:
		if !args[0].OperandType().Kind.IsReference() {
			return integer(ir.U64, 0), free
		}
	}
	result := f.builtin(op, f.typeOf(e.T), args...)
	switch op {
	case ir.CompareExchange:
		if t := e.Args[1].Type(); f.counted(t) {
			f.ifElse(result, func() { f.release(args[1], t) }, func() { f.release(args[2], t) })
		}
	case ir.Enter, ir.Peek:
		// A cell keeps one value for life, and an action must not count it.
		return result, lasting
	case ir.LockValue:
		return result, fleeting
	}
	return result, fresh
}

func holdsReference(t *ir.Type) bool {
	return t.Kind.IsReference() || slices.ContainsFunc(t.Fields, func(part ir.Field) bool { return holdsReference(part.Type) })
}

func (f *function) expired(weak types.Expr) ir.Operand {
	target, t := f.eval(weak).op, weak.Type().Args[0]
	if object := target.OperandType(); object.Kind != ir.Object || object.Shared {
		// Other threads change this count, so reading it has to be a step.
		strong := f.builtin(ir.Upgrade, object, target)
		gone := f.isNull(strong)
		f.release(strong, t)
		return gone
	}
	gone := f.snapshot(f.isNull(target))
	f.ifElse(gone, nil, func() {
		f.move(gone, f.compare(ir.Eq, f.builtin(ir.RefCount, ir.Basic(ir.U32), target), integer(ir.U32, 0)))
	})
	return gone
}

func (f *function) releaseThreadLocals() {
	for _, g := range slices.Backward(f.program.Globals) {
		if g.ThreadLocal && f.used[g] && f.counted(g.Type) {
			f.release(f.take(ir.Place{Global: f.globals[g]}), g.Type)
		}
	}
}
