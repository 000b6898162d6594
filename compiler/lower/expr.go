package lower

import (
	"cmp"
	"fmt"
	"slices"

	"pepcheck/compiler/types"
	"pepcheck/internal/ir"
)

// eval emits e. Temporaries that the value borrows from join the current scope.
func (f *function) eval(e types.Expr) value {
	if x, ok := f.early[e]; ok {
		return value{x, e.Type(), free}
	}
	outer := f.locate(e.Pos())
	op, h := f.expr(e)
	f.at = outer
	return f.value(op, e.Type(), h)
}

func (f *function) expr(e types.Expr) (ir.Operand, hold) {
	switch e := e.(type) {
	case *types.Const:
		if e.Bits == 0 && e.Text == "" {
			return f.defaultValue(e.T), free
		}
		return &ir.Const{Type: f.typeOf(e.T), Bits: e.Bits, Text: e.Text}, free
	case *types.LocalRef:
		if local := f.local(e.Local); f.lastUse[local] {
			return f.take(f.root(local)), fresh
		}
		return f.read(e)
	case *types.GlobalRef, *types.FieldRef:
		return f.read(e)
	case *types.Make:
		return f.make(e), fresh
	case *types.Call:
		if e.Func.Intrinsic {
			return f.intrinsic(e)
		}
		return f.callFunc(e.Func, e.Arguments), fresh
	case *types.New:
		return f.callFunc(e.Constructor, e.Arguments), fresh
	case *types.Dispatch:
		return f.dispatch(e), fresh
	case *types.Invoke:
		return f.invoke(e), fresh
	case *types.Closure:
		return f.closure(e)
	case *types.Convert:
		return f.conversion(e)
	case *types.Unary:
		x := f.eval(e.X).op
		if c, ok := x.(*ir.Const); ok && e.Op == ir.Not {
			return boolean(c.Bits == 0), free
		}
		f.locate(e.OpSpan)
		f.hookArithmetic(e.Op, e.T, x, x, e.Wrap)
		return f.define(f.typeOf(e.T), &ir.Unary{At: f.here(), Op: e.Op, X: x, Wrap: e.Wrap}), free
	case *types.Binary:
		args := f.arguments(types.Arguments{Args: []types.Expr{e.X, e.Y}}, always(inspected))
		if known := compareConstants(e.Op, args[0], args[1]); known != nil {
			return known, free
		}
		f.locate(e.OpSpan)
		f.hookArithmetic(e.Op, e.T, args[0], args[1], e.Wrap)
		return f.define(f.typeOf(e.T), &ir.Binary{At: f.here(), Op: e.Op, X: args[0], Y: args[1], Wrap: e.Wrap}), free
	case *types.Assign:
		return f.assign(e), fleeting
	case *types.Seq:
		depth := f.open()
		f.stmts(e.Stmts)
		x := f.result(e.Value, depth)
		f.cleanups = f.cleanups[:depth]
		return x, fresh
	case *types.Cond:
		return f.joined(e.T, func(dst *ir.Local) {
			f.choose(e.If, func() { f.yield(dst, e.Then) }, func() { f.yield(dst, e.Else) })
		}), fresh
	case *types.Is:
		return f.joined(e.T, func(dst *ir.Local) {
			f.choose(e, func() { f.move(dst, boolean(true)) }, func() { f.move(dst, boolean(false)) })
		}), free
	case *types.MatchExpr:
		return f.joined(e.T, func(dst *ir.Local) {
			f.match(e.Subject, e.Arms, true, func(arm *types.Arm) { f.yield(dst, arm.Value) })
		}), fresh
	}
	panic(fmt.Sprintf("lower: unexpected expression %T", e))
}

// yield moves the value of one arm of an expression to dst. The move is placed
// in the arm, so that coverage has something to record of one that is a constant.
func (f *function) yield(dst *ir.Local, arm types.Expr) {
	x, outer := f.given(arm), f.at
	if at := arm.Pos(); at.File == outer.File && outer.Start <= at.Start && at.End <= outer.End {
		f.at = at
	}
	f.move(dst, x)
	f.at = outer
}

// compareConstants returns the result of comparing two constant integers, or nil
// for any other operation. The type checker has folded their arithmetic.
func compareConstants(op ir.Operator, x, y ir.Operand) *ir.Const {
	a, _ := x.(*ir.Const)
	b, _ := y.(*ir.Const)
	if a == nil || b == nil || !a.Type.Kind.IsInteger() || op < ir.Eq || op > ir.Ge {
		return nil
	}
	order := cmp.Compare(a.Bits, b.Bits)
	if a.Type.Kind.IsSigned() {
		order = cmp.Compare(int64(a.Bits), int64(b.Bits))
	}
	return boolean([...]bool{ir.Eq: order == 0, ir.Ne: order != 0, ir.Lt: order < 0, ir.Le: order <= 0, ir.Gt: order > 0, ir.Ge: order >= 0}[op])
}

// joined returns a temporary that each path through body assigns.
func (f *function) joined(t *types.Type, body func(dst *ir.Local)) ir.Operand {
	dst := f.temp(f.typeOf(t))
	body(dst)
	if dst == nil {
		return nil
	}
	return dst
}

// discard evaluates e for its effects.
func (f *function) discard(e types.Expr) {
	depth := f.open()
	if v := f.eval(e); v.hold == fresh {
		f.release(v.op, v.t)
	}
	f.close(depth)
}

func (f *function) defaultValue(t *types.Type) ir.Operand {
	if t.Kind == types.Void {
		return nil
	}
	if first := f.firstCase(t); first != nil {
		return first
	}
	if !t.Value || len(f.nonZeroDefaults(t)) == 0 {
		return zero(f.typeOf(t))
	}
	local := f.snapshot(zero(f.typeOf(t)))
	f.storeDefaults(local, t)
	return local
}

func (f *function) storeDefaults(local *ir.Local, t *types.Type) {
	for _, part := range f.nonZeroDefaults(t) {
		f.store(ir.Place{Local: local, Path: part.path}, f.firstCase(part.t))
	}
}

func (f *function) read(e types.Expr) (ir.Operand, hold) {
	p, h := f.place(e)
	if e.Type().Kind == types.Void {
		return nil, free
	}
	return f.load(p), h
}

// place evaluates e as far as the storage that holds its value, and says how that
// storage holds it. For a void expression there is none.
func (f *function) place(e types.Expr) (ir.Place, hold) {
	if _, done := f.early[e]; !done {
		switch e := e.(type) {
		case *types.LocalRef:
			return ir.Place{Local: f.local(e.Local)}, f.holdOf(e.Local)
		case *types.GlobalRef:
			if e.Global.ThreadLocal {
				return ir.Place{Global: f.globals[e.Global]}, fleeting
			}
			return ir.Place{Global: f.globals[e.Global]}, lasting
		case *types.FieldRef:
			p, h := f.place(e.X)
			if owner := e.X.Type(); owner.IsReference() && !f.isFixed(owner, e.Field) {
				h = fleeting
			}
			return field(p, f.layoutOf(e.X.Type()).slot(e.Field)), h
		}
	}
	if intrinsicName(e) == "__buffer_get" {
		return f.element(e.(*types.Call).Args), fleeting
	}
	v := f.borrow(f.eval(e))
	if v.op == nil {
		return ir.Place{}, free
	}
	return f.root(v.op), max(v.hold, lasting)
}

// element evaluates a buffer and an index.
func (f *function) element(args []types.Expr) ir.Place {
	x := f.arguments(types.Arguments{Args: args[:2]}, always(inspected))
	return extend(f.root(x[0]), ir.Selector{Index: x[1]})
}

func (f *function) holdOf(v *types.Local) hold {
	switch local := f.local(v); {
	case local == nil:
		return free
	case local.ByRef:
		return fleeting
	case f.assigned[local]:
		return anchored
	case !f.library && f.source != nil && f.source.Kind == types.Method && v == f.source.This && !v.Type.ThreadSafe():
		// Nobody has retained it, and the method may unlink its own object.
		return fleeting
	}
	return lasting
}

// isFixed reports whether a field of an object keeps its value from now on.
func (f *function) isFixed(owner *types.Type, member *types.Field) bool {
	building := f.source != nil && f.source.Kind == types.Constructor && f.source.This.Type == owner
	return owner.Kind == types.Enum || member.Const && !building
}

func (f *function) assign(e *types.Assign) ir.Operand {
	outer := f.name
	f.name = nameOf(e.Target)
	v := f.eval(e.Value)
	f.name = outer
	x := f.own(v)
	if e.T.Kind != types.Void || changesLocals(e.Target) {
		x = f.settle(x)
	}
	if p, _ := f.place(e.Target); x != nil {
		f.replace(p, x, v.t)
	}
	if e.T.Kind == types.Void {
		return nil
	}
	return x
}

func (f *function) make(e *types.Make) ir.Operand {
	shape := f.layoutOf(e.T)
	args := f.arguments(e.Arguments, always(given))
	if e.Case == nil {
		return f.construct(shape.ir, withoutVoid(args)...)
	}
	if len(args) == 0 && !e.T.Value {
		return &ir.Const{Type: shape.ir, Bits: uint64(e.Case.Value), Static: shape.ir}
	}
	if len(args) == 0 && e.Case.Value == 0 {
		return zero(shape.ir)
	}
	fields := make([]ir.Operand, len(shape.fields))
	for i, part := range shape.ir.Fields {
		fields[i] = zero(part.Type)
	}
	fields[tagSlot] = integer(ir.I32, e.Case.Value)
	for i, slot := range shape.slots[e.Case.Index] {
		if slot != erased {
			fields[slot] = args[i]
		}
	}
	return f.construct(shape.ir, fields...)
}

func withoutVoid(args []ir.Operand) []ir.Operand {
	args = slices.DeleteFunc(args, func(x ir.Operand) bool { return x == nil })
	if len(args) == 0 {
		return nil
	}
	return args
}

func (f *function) closure(e *types.Closure) (ir.Operand, hold) {
	object, t := f.closureOf(e.Func).ir, f.typeOf(e.T)
	captures := withoutVoid(f.arguments(types.Arguments{Args: e.Captures}, always(given)))
	if captures == nil {
		return &ir.Const{Type: t, Static: object}, free
	}
	return f.erase(f.construct(object, captures...), t)
}

// erase converts a new object to an Any or Function.
func (f *function) erase(object ir.Operand, t *ir.Type) (ir.Operand, hold) {
	if object.OperandType().Counted {
		return f.convert(object, t), fresh
	}
	return f.convert(object, t), free
}

func (f *function) conversion(e *types.Convert) (ir.Operand, hold) {
	v, t := f.eval(e.X), f.typeOf(e.T)
	if e.T.Kind == types.Trait && v.t.Value {
		return f.erase(f.construct(f.objectOf(v.t).ir, f.own(v)), t)
	}
	if t == nil {
		f.borrow(v)
		return nil, free
	}
	return f.convert(v.op, t), v.hold
}
