package dpor

import (
	"slices"

	"pepcheck/explore/internal/conflict"
	"pepcheck/explore/internal/parts"
	"pepcheck/sched/vm/machine"
)

// watch extends happens-before by a step, and checks that none of its accesses
// could have gone another way under release/acquire. One could if the newest write
// comes before it in conflict order but not in happens-before, and there is an
// older write that it may use instead (Lahav and Margalit 2019).
func (r *worker) watch(f *frame, o *parts.Outcome, touches []conflict.Touch, before clock) {
	r.acquired = append(r.acquired[:r.depth*r.width], r.of(r.acquired, f.previous)...)
	acquired := r.of(r.acquired, r.depth)
	acquired[f.thread] = int32(r.depth + 1)
	for _, slot := range o.Joins {
		acquired.join(r.of(r.acquired, r.latest[r.indexOf(slot)]))
	}
	r.released = r.released[:len(r.accesses)*r.width]
	for _, t := range touches {
		r.released = append(r.released, r.of(r.released, int(r.lastAccess(t.Slot)))...)
	}
	for i := range o.Events {
		e := &o.Events[i]
		if e.Kind != parts.Synchronises && e.Kind != parts.Accesses {
			continue
		}
		view := r.of(r.released, len(r.accesses)+slices.IndexFunc(touches, func(t conflict.Touch) bool { return t.Slot == e.Slot }))
		order := e.Order
		if e.Kind == parts.Accesses {
			if r.couldLag(f, e, o.Touched, before, acquired) {
				r.pool.Reductions.Memory.Stale()
			}
			if order = e.Access.Order(); e.Access == machine.Write {
				clear(view)
			}
		}
		if order&machine.Acquire != 0 {
			acquired.join(view)
		}
		if order&machine.Release != 0 {
			view.join(acquired)
		}
	}
}

func (r *worker) couldLag(f *frame, e *parts.Effect, touched []parts.Slot, before, acquired clock) bool {
	newest := true
	for i := r.lastAccess(e.Slot); i >= 0; i = r.accesses[i].earlier {
		a := &r.accesses[i]
		if r.knows(acquired, a.depth) {
			return false // it has seen this write, or a read of it
		}
		if !a.Writes {
			continue
		}
		if newest && !r.orderedBefore(a.depth, before, touched) {
			return false // an interleaving puts the access first
		}
		newest = false
		switch {
		case !a.update || !e.Compares && e.Access == machine.Read:
			return true
		case e.Compares && r.failsOn(f, e.Slot, r.frames[a.depth].At(e.Slot)):
			return true
		}
	}
	return false
}

func (r *worker) orderedBefore(depth int32, before clock, touched []parts.Slot) bool {
	return r.knows(before, depth) || slices.ContainsFunc(touched, func(slot parts.Slot) bool {
		i := r.lastAccess(slot)
		return i >= 0 && r.knows(r.of(r.ordered, int(r.accesses[i].depth)), depth)
	})
}

// failsOn reports whether the step from f has a failed compare_exchange, or
// cannot be told not to, if an atomic holds an older value.
func (r *worker) failsOn(f *frame, atomic parts.Slot, old parts.PartID) bool {
	r.probe.CopyFrom(&f.State)
	r.probe.Set(atomic, old)
	o := r.Probe(&r.probe, r.ThreadSlots[f.thread])
	return o.Limit != nil || slices.ContainsFunc(o.Events, func(e parts.Effect) bool { return e.Slot == atomic && e.Access == machine.Glance })
}
