package lower

import (
	"pepcheck/compiler/types"
	"pepcheck/internal/ir"
)

// A hold says who keeps alive the counted references in a value.
type hold uint8

const (
	free     hold = iota // there are none
	fresh                // whoever gets the value
	lasting              // something that cannot change before the current scope ends
	anchored             // a variable, until it is assigned
	fleeting             // storage that any call may change
)

// A value is the result of an expression. Its operand is nil if it is void.
type value struct {
	op   ir.Operand
	t    *types.Type
	hold hold
}

func (f *function) value(op ir.Operand, t *types.Type, h hold) value {
	if _, constant := op.(*ir.Const); constant || !f.counted(t) {
		h = free
	}
	return value{op, t, h}
}

// own returns v with a reference that the caller must pass on or release.
func (f *function) own(v value) ir.Operand {
	if v.hold > fresh {
		f.retain(v.op, v.t)
	}
	return v.op
}

// borrow has a fresh value released when the current scope ends.
func (f *function) borrow(v value) value {
	if v.hold == fresh {
		local := f.root(f.settle(v.op)).Local
		f.releaseLater(local, v.t)
		v.op, v.hold = local, lasting
	}
	return v
}

// keep makes v last until the current scope ends.
func (f *function) keep(v value) value {
	if v.hold > lasting {
		v.op, v.hold = f.own(v), fresh
	}
	return f.borrow(v)
}

// settle returns an operand with x's present value, whatever is assigned later.
func (f *function) settle(x ir.Operand) ir.Operand {
	if local, ok := x.(*ir.Local); ok && f.assigned[local] {
		return f.snapshot(x)
	}
	return x
}

// given evaluates e to an owned value, and releases its temporaries.
func (f *function) given(e types.Expr) ir.Operand {
	depth := f.open()
	x := f.own(f.eval(e))
	f.close(depth)
	return x
}

func (f *function) releaseLater(local *ir.Local, t *types.Type) {
	f.cleanups = append(f.cleanups, cleanup{owner: local, run: func() { f.release(local, t) }})
}

func (f *function) retain(x ir.Operand, t *types.Type) {
	for _, p := range f.references(x, t) {
		f.emit(&ir.Retain{At: f.here(), X: f.load(p)})
	}
}

func (f *function) release(x ir.Operand, t *types.Type) {
	for _, p := range f.references(x, t) {
		f.emit(&ir.Release{At: f.here(), X: f.load(p)})
	}
}

// references returns the places of the counted references in x.
func (f *function) references(x ir.Operand, t *types.Type) []ir.Place {
	local, ok := x.(*ir.Local)
	if !ok || !f.counted(t) {
		return nil
	}
	if !t.Value {
		return []ir.Place{{Local: local}}
	}
	var places []ir.Place
	for _, part := range f.leaves(f.layoutOf(t), f.counted, nil) {
		places = append(places, ir.Place{Local: local, Path: part.path})
	}
	return places
}

// replace stores the owned value x in p, and then releases what was there.
func (f *function) replace(p ir.Place, x ir.Operand, t *types.Type) {
	if f.counted(t) {
		f.release(f.exchange(p, x), t)
	} else {
		f.store(p, x)
	}
}
