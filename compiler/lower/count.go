package lower

import (
	"slices"

	"pepcheck/compiler/ir"
	"pepcheck/compiler/types"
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

// addDrop gives a counted type its Drop, if its death has any effect.
func (l *lowerer) addDrop(shape *layout) {
	t := shape.ir
	hasDestructor := shape.source != nil && shape.source.Destructor != nil
	switch {
	case !t.Counted:
	case t.Kind == ir.Buffer:
		t.Drop = l.generate("drop "+t.Name, []*ir.Type{t}, nil, func(f *function) {
			buffer := f.fn.Params[0]
			f.eachElement(buffer, func(index ir.Selector) {
				f.release(f.take(extend(f.root(buffer), index)), shape.source.Args[0])
			})
		})
	case t.Kind == ir.Object && (hasDestructor || shape.weak || slices.ContainsFunc(shape.fields, l.reachesCounted)):
		t.Drop = l.generate("drop "+t.Name, []*ir.Type{t}, nil, func(f *function) { f.dropObject(shape) })
	}
}

// dropObject releases the links to objects of the same type after all else, so
// that a linked object dies once its parent is gone.
//
// It follows the last link in a loop, which destroys an object that has no other
// reference without counting it down. A weak reference could tell, and a Shared
// object needs its Release to synchronise, so those recurse.
func (f *function) dropObject(shape *layout) {
	var parts, links []leaf
	all := f.leaves(shape, f.reachesCounted, nil)
	// Fields go from last to first, but the parts of an inline one from first to last.
	slices.SortStableFunc(all, func(a, b leaf) int { return b.path[0].Field - a.path[0].Field })
	for _, part := range all {
		if part.t == shape.source {
			links = append(links, part)
		} else {
			parts = append(parts, part)
		}
	}
	parts = append(parts, links...)
	this := f.fn.Params[0]
	if len(links) == 0 || shape.weak || shape.ir.Shared {
		f.destroy(this, shape, parts)
		return
	}
	last := len(parts) - 1
	f.loop(func(*label) {
		f.destroy(this, shape, parts[:last])
		f.move(this, f.take(extend(f.root(this), parts[last].path...)))
		stop := func() {
			f.release(this, shape.source)
			f.ret(nil)
		}
		f.when(f.isNull(this), func() { f.ret(nil) })
		f.whenStatic(this, shape, stop)
		f.when(f.compare(ir.Ne, f.builtin(ir.RefCount, ir.Basic(ir.U32), this), integer(ir.U32, 1)), stop)
	})
}

// whenStatic runs then if the object x is a case without a payload.
func (f *function) whenStatic(x ir.Operand, shape *layout, then func()) {
	if shape.source == nil {
		return
	}
	for _, c := range shape.source.Cases {
		if len(c.Fields) == 0 {
			f.when(f.hasCase(f.root(x), c.Value), then)
		}
	}
}

func (f *function) destroy(this *ir.Local, shape *layout, parts []leaf) {
	if shape.source != nil && shape.source.Destructor != nil {
		f.call(f.function(shape.source.Destructor), nil, this)
	}
	for _, part := range parts {
		p := ir.Place{Local: this, Path: part.path}
		if !ownsValue(part.t) {
			f.release(f.take(p), part.t)
		} else if len(part.path) == 1 { // a guard inside the object owns nothing
			owner, elem := f.take(p), part.t.Args[0]
			f.when(f.notNull(owner), func() { f.release(f.builtin(ir.Contents, f.typeOf(elem), owner), elem) })
		}
	}
	if shape.weak {
		// What the object held would make states differ that nothing can tell apart.
		for i, part := range shape.ir.Fields {
			f.store(field(f.root(this), i), zero(part.Type))
		}
	}
}
