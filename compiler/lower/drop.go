package lower

import (
	"slices"

	"pepcheck/internal/ir"
)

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
// that a linked object dies once its parent is gone. It follows them in a loop.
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
	if len(links) > 0 {
		f.dropLinked(shape, parts, links)
		return
	}
	f.destroy(f.fn.Params[0], shape, parts)
	f.scrub(f.fn.Params[0], shape)
}

// dropLinked destroys a list or tree depth first, in constant space. A destroyed
// object that still has links to follow waits on a stack, which is threaded
// through the first link of each.
func (f *function) dropLinked(shape *layout, parts, links []leaf) {
	this, last := f.fn.Params[0], len(links)-1
	link := func(object *ir.Local, i int) ir.Place { return ir.Place{Local: object, Path: links[i].path} }
	if shape.countMatters() {
		f.when(f.exchange(f.handOver(), boolean(false)), func() { f.ret(nil) })
	}
	next, waiting := f.snapshot(zero(shape.ir)), f.snapshot(zero(shape.ir))
	f.loop(func(*label) {
		f.destroy(this, shape, parts)
		f.move(next, f.exchange(link(this, 0), waiting))
		f.move(waiting, this)
		f.loop(func(search *label) {
			f.releaseLink(next, shape, func() { f.jump(search) })
			f.when(f.isNull(waiting), func() { f.ret(nil) })
			f.move(next, zero(shape.ir))
			for i := 1; i < last; i++ {
				f.when(f.isNull(next), func() { f.move(next, f.take(link(waiting, i))) })
			}
			f.when(f.isNull(next), func() {
				done := f.snapshot(waiting)
				f.move(waiting, f.take(link(done, 0)))
				f.move(next, f.take(link(done, last)))
				f.scrub(done, shape)
			})
		})
		f.move(this, next)
		if last == 0 { // nothing is left to follow in a list's node
			f.scrub(waiting, shape)
			f.move(waiting, zero(shape.ir))
		}
	})
}

// countMatters reports whether the count of a dying object must reach zero: a weak
// reference can tell, and threads synchronise by each Release.
func (shape *layout) countMatters() bool { return shape.weak || shape.ir.Shared }

// handOver returns the flag by which dropLinked asks the Drop of a link to leave
// the object to it. That Drop clears the flag.
func (l *lowerer) handOver() ir.Place {
	if l.handingOver == nil {
		l.handingOver = &ir.Global{ID: len(l.program.Globals) + 1, Name: "handing over", Type: ir.Basic(ir.Bool), ThreadLocal: true}
	}
	return ir.Place{Global: l.handingOver}
}

// releaseLink gives up the reference x. If that was the last, it leaves the object
// whole and runs last, which must jump.
func (f *function) releaseLink(x *ir.Local, shape *layout, last func()) {
	if shape.countMatters() {
		f.store(f.handOver(), boolean(true))
		f.release(x, shape.source)
		f.ifElse(f.exchange(f.handOver(), boolean(false)), nil, last)
		return
	}
	f.block(func(end *label) {
		f.jumpIf(f.isNull(x), true, end)
		f.whenStatic(x, shape, func() { f.jump(end) })
		f.when(f.compare(ir.Eq, f.builtin(ir.RefCount, ir.Basic(ir.U32), x), integer(ir.U32, 1)), last)
	})
	f.release(x, shape.source)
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
}

// scrub zeroes a dead object that weak references may still point to. What it
// held would make states differ that nothing can tell apart.
func (f *function) scrub(dead *ir.Local, shape *layout) {
	if shape.weak {
		for i, part := range shape.ir.Fields {
			f.store(field(f.root(dead), i), zero(part.Type))
		}
	}
}
