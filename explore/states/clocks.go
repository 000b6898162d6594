package states

import (
	"slices"

	"pepcheck/sched/vm"
)

// A clock gives, for each thread, how far into the execution its latest known
// step is: the step's depth plus one.
type clock []int32

func (c clock) join(other clock) {
	for i, at := range other[:len(c)] {
		c[i] = max(c[i], at)
	}
}

// A touch is a step's use of a shared object.
type touch struct {
	slot   vm.Slot
	writes bool
}

func (t touch) conflicts(other touch) bool { return t.slot == other.slot && (t.writes || other.writes) }

// An access is a touch in the current execution.
type access struct {
	touch
	depth   int32
	earlier int32 // the access to the same object before it, or -1
	written int32 // the latest write to it up to this one, or -1
	update  bool  // it writes directly after what it read
}

// clocks tracks two orders on the steps of an execution. Conflict order has an
// edge wherever two steps touch one object and one of them writes; it is what
// the reduction may not change. Happens-before has only the edges that pass views.
type clocks struct {
	width    int
	ordered  []int32 // a clock for each depth
	acquired []int32 // likewise, for happens-before
	accesses []access
	released []int32 // a clock for each access: the view that its object then passes on
	last     []int32 // by slot: the latest access plus one
	latest   []int   // by thread: the depth of its latest step or its spawn; -1 if none
	spawns   []spawn
	blank    clock
}

type spawn struct{ depth, thread, latest int }

func (c *clocks) init(width int) {
	c.width, c.blank, c.latest = width, make(clock, width), slices.Repeat([]int{-1}, width)
}

func (c *clocks) of(all []int32, index int) clock {
	if index < 0 {
		return c.blank
	}
	return all[index*c.width:][:c.width]
}

func (c *clocks) lastAccess(slot vm.Slot) int32 {
	if int(slot) < len(c.last) {
		return c.last[slot] - 1
	}
	return -1
}

func (c *clocks) lastWrite(slot vm.Slot) int32 {
	if i := c.lastAccess(slot); i >= 0 {
		return c.accesses[i].written
	}
	return -1
}

// touchesOf returns what a step touches, until the next call.
func (r *reduction) touchesOf(step *step) []touch {
	touches := r.touches[:0]
	for _, slot := range step.detail.Touched {
		touches = append(touches, touch{slot, true})
	}
	for i := range step.detail.Events {
		if e := &step.detail.Events[i]; e.Kind == vm.Accesses {
			if known := slices.IndexFunc(touches, func(t touch) bool { return t.slot == e.Slot }); known >= 0 {
				touches[known].writes = touches[known].writes || e.Access.Writes()
			} else {
				touches = append(touches, touch{e.Slot, e.Access.Writes()})
			}
		}
	}
	// What is printed before a thread can exit is in every outcome.
	if r.guess.Outputs && !slices.Contains(step.detail.Touched, vm.OutputSlot) &&
		slices.ContainsFunc(append(step.changes[:len(step.changes):len(step.changes)], change{part: step.thread}), r.exits) {
		touches = append(touches, touch{vm.OutputSlot, true})
	}
	r.touches = touches
	return touches
}

func (r *reduction) exits(c change) bool { return r.space.Part(c.part).Status == vm.Exiting }

// knows reports whether a clock includes the step at a depth.
func (r *reduction) knows(c clock, depth int32) bool { return c[r.frames[depth].thread] > depth }

// record adds a step to the execution, and plans the reversal of each race that it ends.
func (r *reduction) record(f *frame, step *step, touches []touch) error {
	o, depth := step.detail, r.depth
	f.accesses, f.previous = len(r.accesses), r.latest[f.thread]
	r.ordered = append(r.ordered[:depth*r.width], r.of(r.ordered, f.previous)...)
	ordered := r.of(r.ordered, depth)
	for _, slot := range o.Joins {
		ordered.join(r.of(r.ordered, r.latest[r.indexOf(slot)]))
	}
	if o.Gate != vm.NoSlot {
		r.raceAtGate(f.thread, o.Gate)
		if i := r.lastAccess(o.Gate); i >= 0 {
			ordered.join(r.of(r.ordered, int(r.accesses[i].depth)))
		}
	}
	if !r.guess.sequential && r.guess.tier == interleavingTier {
		r.watch(f, o, touches, ordered)
	}

	if r.spun[f.thread] != 0 {
		r.raceSinceSpin(f.thread, touches)
	}
	// Only a lone atomic operation is sure to touch the same objects once reversed.
	alone := len(touches) == 1 && len(o.Touched) == 0 && len(o.Joins) == 0
	for _, t := range touches {
		for a := range r.conflicting(t) {
			if !r.knows(ordered, a.depth) {
				r.reverse(int(a.depth), f.thread, alone && !r.readSince(t.slot, a))
			}
		}
	}
	for _, t := range touches {
		for a := range r.conflicting(t) {
			ordered.join(r.of(r.ordered, int(a.depth)))
		}
		for int(t.slot) >= len(r.last) {
			r.last = append(r.last, 0)
		}
		update := !slices.ContainsFunc(o.Events, func(e vm.Effect) bool { return e.Slot == t.slot && e.Access == vm.Write })
		written := r.lastWrite(t.slot)
		if t.writes {
			written = int32(len(r.accesses))
		}
		r.accesses = append(r.accesses, access{t, int32(depth), r.last[t.slot] - 1, written, update})
		r.last[t.slot] = int32(len(r.accesses))
	}
	ordered[f.thread], r.latest[f.thread] = int32(depth+1), depth

	for i := range o.Events {
		if e := &o.Events[i]; e.Kind == vm.Spawns {
			child := r.indexOf(e.Slot)
			if before := r.latest[child]; before >= 0 && !r.knows(ordered, int32(before)) {
				return ErrUnsuited // the clocks would put the slot's two threads in order
			}
			r.spawns = append(r.spawns, spawn{depth, child, r.latest[child]})
			r.latest[child] = depth
		}
	}
	return nil
}

func (r *reduction) undo(f *frame) {
	for n := len(r.spawns); n > 0 && r.spawns[n-1].depth == r.depth; n-- {
		r.latest[r.spawns[n-1].thread], r.spawns = r.spawns[n-1].latest, r.spawns[:n-1]
	}
	for _, a := range r.accesses[f.accesses:] {
		r.last[a.slot] = a.earlier + 1
	}
	r.accesses, r.latest[f.thread] = r.accesses[:f.accesses], f.previous
}

// conflicting visits the accesses that t would directly follow: the reads since
// the latest write if t writes and there are any, or else that write.
func (r *reduction) conflicting(t touch) func(func(*access) bool) {
	return func(visit func(*access) bool) {
		i, written := r.lastAccess(t.slot), r.lastWrite(t.slot)
		if !t.writes || i == written {
			_ = written < 0 || visit(&r.accesses[written])
			return
		}
		for i != written && visit(&r.accesses[i]) {
			i = r.accesses[i].earlier
		}
	}
}

// readSince reports whether an object has other reads that a reversed step,
// which may turn from a read into a write, would have to follow.
func (r *reduction) readSince(slot vm.Slot, a *access) bool {
	return !a.writes && &r.accesses[r.lastAccess(slot)] != a
}

// raceAtGate reverses the next step of thread with the latest access to the lock
// or cell that it can wait for, among those before which it need not have waited.
func (r *reduction) raceAtGate(thread int, gate vm.Slot) {
	before, now, slot := r.of(r.ordered, r.latest[thread]), &r.frames[r.depth].state, r.threadSlots[thread]
	for i := r.lastAccess(gate); i >= 0 && !r.knows(before, r.accesses[i].depth); i = r.accesses[i].earlier {
		depth := r.accesses[i].depth
		r.probe.copyFrom(now)
		r.probe.set(gate, r.frames[depth].at(gate))
		if r.passes(&r.probe, slot) {
			r.reverse(int(depth), thread, false)
			return
		}
	}
}

// raceSinceSpin reverses the next step of a thread that has been spinning with
// every access since, as it may be stuck just before the latest but not earlier.
func (r *reduction) raceSinceSpin(thread int, touches []touch) {
	before := r.of(r.ordered, r.latest[thread])
	for _, t := range touches {
		for i := r.lastAccess(t.slot); i >= 0 && int(r.accesses[i].depth) > r.latest[thread]; i = r.accesses[i].earlier {
			if a := &r.accesses[i]; a.writes && !r.knows(before, a.depth) {
				r.reverse(int(a.depth), thread, false)
			}
		}
	}
}

// passes reports whether a thread gets through its gate in a state that is made
// up for the purpose. Nothing is learnt from it.
func (r *reduction) passes(s *state, slot vm.Slot) bool {
	r.begin(s)
	at := r.threads[s.parts[slot]].root
	if at.index > 0 && at.slot != vm.NoSlot {
		if at = r.find(edgeKey(at, s.at(at.slot))).to; at.index < 0 {
			return !r.steps[-at.index-1].detail.Blocked
		}
	}
	r.path = r.path[:0]
	o := r.stepper.Step(r.space.Part(s.parts[slot]), r.expander)
	r.work += missWork
	return !o.Blocked
}

// reverse makes sure that the search will try the next step of thread before the
// step at a depth. It needs one thread that can start the steps in between which
// do not depend on that one. The racing thread itself can only if there are no
// such steps, or if it is known to be independent of them.
func (r *reduction) reverse(depth, thread int, independent bool) {
	f := &r.frames[depth]
	if f.asleep&(1<<thread) == 0 {
		r.races = append(r.races, depth)
	}
	var starters, seen threadSet
	for d := depth + 1; d < r.depth; d++ {
		other := r.frames[d].thread
		if seen&(1<<other) != 0 {
			continue
		}
		seen |= 1 << other
		first := true
		for i, at := range r.of(r.ordered, d) {
			if int(at) > depth && i != other {
				first = false
				break
			}
		}
		if first && other != f.thread {
			if starters |= 1 << other; (f.backtrack|f.asleep)&starters != 0 {
				return
			}
		}
	}
	if starters == 0 || starters&(1<<thread) != 0 || independent && r.latest[thread] < depth {
		starters = 1 << thread
	}
	f.backtrack |= starters & -starters
}

// watch extends happens-before by a step, and checks that none of its accesses
// could have gone another way under release/acquire. One could if the newest write
// comes before it in conflict order but not in happens-before, and there is an
// older write that it may use instead (Lahav and Margalit 2019).
func (r *reduction) watch(f *frame, o *vm.Outcome, touches []touch, before clock) {
	r.acquired = append(r.acquired[:r.depth*r.width], r.of(r.acquired, f.previous)...)
	acquired := r.of(r.acquired, r.depth)
	acquired[f.thread] = int32(r.depth + 1)
	for _, slot := range o.Joins {
		acquired.join(r.of(r.acquired, r.latest[r.indexOf(slot)]))
	}
	r.released = r.released[:len(r.accesses)*r.width]
	for _, t := range touches {
		r.released = append(r.released, r.of(r.released, int(r.lastAccess(t.slot)))...)
	}
	for i := range o.Events {
		e := &o.Events[i]
		if e.Kind != vm.Synchronises && e.Kind != vm.Accesses {
			continue
		}
		view := r.of(r.released, len(r.accesses)+slices.IndexFunc(touches, func(t touch) bool { return t.slot == e.Slot }))
		order := e.Order
		if e.Kind == vm.Accesses {
			if r.couldLag(f, e, o.Touched, before, acquired) {
				r.facts.learn(func() bool { return raise(&r.facts.stale) })
			}
			if order = e.Access.Order(); e.Access == vm.Write {
				clear(view)
			}
		}
		if order&vm.Acquire != 0 {
			acquired.join(view)
		}
		if order&vm.Release != 0 {
			view.join(acquired)
		}
	}
}

func (r *reduction) couldLag(f *frame, e *vm.Effect, touched []vm.Slot, before, acquired clock) bool {
	newest := true
	for i := r.lastAccess(e.Slot); i >= 0; i = r.accesses[i].earlier {
		a := &r.accesses[i]
		if r.knows(acquired, a.depth) {
			return false // it has seen this write, or a read of it
		}
		if !a.writes {
			continue
		}
		if newest && !r.orderedBefore(a.depth, before, touched) {
			return false // an interleaving puts the access first
		}
		newest = false
		switch {
		case !a.update || !e.Compares && e.Access == vm.Read:
			return true
		case e.Compares && r.failsOn(f, e.Slot, r.frames[a.depth].at(e.Slot)):
			return true
		}
	}
	return false
}

func (r *reduction) orderedBefore(depth int32, before clock, touched []vm.Slot) bool {
	return r.knows(before, depth) || slices.ContainsFunc(touched, func(slot vm.Slot) bool {
		i := r.lastAccess(slot)
		return i >= 0 && r.knows(r.of(r.ordered, int(r.accesses[i].depth)), depth)
	})
}

// failsOn reports whether the step from f has a failed compare_exchange, or
// cannot be told not to, if an atomic holds an older value.
func (r *reduction) failsOn(f *frame, atomic vm.Slot, old vm.PartID) bool {
	r.probe.copyFrom(&f.state)
	r.probe.set(atomic, old)
	r.begin(&r.probe)
	r.path = r.path[:0]
	o := r.stepper.Step(r.space.Part(f.parts[r.threadSlots[f.thread]]), r.expander)
	return o.Limit != nil || slices.ContainsFunc(o.Events, func(e vm.Effect) bool { return e.Slot == atomic && e.Access == vm.Glance })
}
