package dpor

import (
	"slices"

	"pepcheck/explore/internal/conflict"
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
	"pepcheck/sched"
	"pepcheck/sched/vm/machine"
)

// A clock gives, for each thread, how far into the execution its latest known
// step is: the step's depth plus one.
type clock []int32

func (c clock) join(other clock) {
	for i, at := range other[:len(c)] {
		c[i] = max(c[i], at)
	}
}

// An access is a touch in the current execution.
type access struct {
	conflict.Touch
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

func (c *clocks) lastAccess(slot parts.Slot) int32 {
	if int(slot) < len(c.last) {
		return c.last[slot] - 1
	}
	return -1
}

func (c *clocks) lastWrite(slot parts.Slot) int32 {
	if i := c.lastAccess(slot); i >= 0 {
		return c.accesses[i].written
	}
	return -1
}

// touchesOf returns what a step touches, until the next call.
func (r *worker) touchesOf(step *steps.Step) []conflict.Touch {
	touches := r.touches[:0]
	for t := range conflict.Touches(step.Detail) {
		if known := slices.IndexFunc(touches, func(other conflict.Touch) bool { return other.Slot == t.Slot }); known >= 0 {
			touches[known].Writes = touches[known].Writes || t.Writes
		} else {
			touches = append(touches, t)
		}
	}
	// What is printed before a thread can exit is in every outcome.
	if r.pool.Task.Outcomes && !slices.Contains(step.Detail.Touched, parts.OutputSlot) &&
		slices.ContainsFunc(append(step.Changes[:len(step.Changes):len(step.Changes)], steps.Change{Part: step.Thread}), r.exits) {
		touches = append(touches, conflict.Touch{Slot: parts.OutputSlot, Writes: true})
	}
	r.touches = touches
	return touches
}

func (r *worker) exits(c steps.Change) bool { return r.Space.Part(c.Part).Status == parts.Exiting }

// knows reports whether a clock includes the step at a depth.
func (r *worker) knows(c clock, depth int32) bool { return c[r.frames[depth].thread] > depth }

// record adds a step to the execution, and plans the reversal of each race that it ends.
func (r *worker) record(f *frame, step *steps.Step, touches []conflict.Touch) error {
	o, depth := step.Detail, r.depth
	f.accesses, f.previous = len(r.accesses), r.latest[f.thread]
	r.ordered = append(r.ordered[:depth*r.width], r.of(r.ordered, f.previous)...)
	ordered := r.of(r.ordered, depth)
	for _, slot := range o.Joins {
		ordered.join(r.of(r.ordered, r.latest[r.indexOf(slot)]))
	}
	if o.Gate != parts.NoSlot {
		r.raceAtGate(f.thread, o.Gate)
		if i := r.lastAccess(o.Gate); i >= 0 {
			ordered.join(r.of(r.ordered, int(r.accesses[i].depth)))
		}
	}
	if r.pool.Task.Config.Memory != sched.Sequential && r.Histories == nil {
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
				r.reverse(int(a.depth), f.thread, alone && !r.readSince(t.Slot, a))
			}
		}
	}
	for _, t := range touches {
		for a := range r.conflicting(t) {
			ordered.join(r.of(r.ordered, int(a.depth)))
		}
		for int(t.Slot) >= len(r.last) {
			r.last = append(r.last, 0)
		}
		update := !slices.ContainsFunc(o.Events, func(e parts.Effect) bool { return e.Slot == t.Slot && e.Access == machine.Write })
		written := r.lastWrite(t.Slot)
		if t.Writes {
			written = int32(len(r.accesses))
		}
		r.accesses = append(r.accesses, access{t, int32(depth), r.last[t.Slot] - 1, written, update})
		r.last[t.Slot] = int32(len(r.accesses))
	}
	ordered[f.thread], r.latest[f.thread] = int32(depth+1), depth

	for i := range o.Events {
		if e := &o.Events[i]; e.Kind == parts.Spawns {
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

func (r *worker) undo(f *frame) {
	for n := len(r.spawns); n > 0 && r.spawns[n-1].depth == r.depth; n-- {
		r.latest[r.spawns[n-1].thread], r.spawns = r.spawns[n-1].latest, r.spawns[:n-1]
	}
	for _, a := range r.accesses[f.accesses:] {
		r.last[a.Slot] = a.earlier + 1
	}
	r.accesses, r.latest[f.thread] = r.accesses[:f.accesses], f.previous
}

// conflicting visits the accesses that t would directly follow: the reads since
// the latest write if t writes and there are any, or else that write.
func (r *worker) conflicting(t conflict.Touch) func(func(*access) bool) {
	return func(visit func(*access) bool) {
		i, written := r.lastAccess(t.Slot), r.lastWrite(t.Slot)
		if !t.Writes || i == written {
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
func (r *worker) readSince(slot parts.Slot, a *access) bool {
	return !a.Writes && &r.accesses[r.lastAccess(slot)] != a
}

// raceAtGate reverses the next step of thread with the latest access to the lock
// or cell that it can wait for, among those before which it need not have waited.
func (r *worker) raceAtGate(thread int, gate parts.Slot) {
	before, now, slot := r.of(r.ordered, r.latest[thread]), &r.frames[r.depth].State, r.ThreadSlots[thread]
	for i := r.lastAccess(gate); i >= 0 && !r.knows(before, r.accesses[i].depth); i = r.accesses[i].earlier {
		depth := r.accesses[i].depth
		r.probe.CopyFrom(now)
		r.probe.Set(gate, r.frames[depth].At(gate))
		if r.Passes(&r.probe, slot) {
			r.reverse(int(depth), thread, false)
			return
		}
	}
}

// raceSinceSpin reverses the next step of a thread that has been spinning with
// every access since, as it may be stuck just before the latest but not earlier.
func (r *worker) raceSinceSpin(thread int, touches []conflict.Touch) {
	before := r.of(r.ordered, r.latest[thread])
	for _, t := range touches {
		for i := r.lastAccess(t.Slot); i >= 0 && int(r.accesses[i].depth) > r.latest[thread]; i = r.accesses[i].earlier {
			if a := &r.accesses[i]; a.Writes && !r.knows(before, a.depth) {
				r.reverse(int(a.depth), thread, false)
			}
		}
	}
}

// reverse makes sure that the search will try the next step of thread before the
// step at a depth. It needs one thread that can start the steps in between which
// do not depend on that one. The racing thread itself can only if there are no
// such steps, or if it is known to be independent of them.
func (r *worker) reverse(depth, thread int, independent bool) {
	f := &r.frames[depth]
	if f.asleep&(1<<thread) == 0 {
		r.races = append(r.races, depth)
	}
	var starters, seen steps.ThreadSet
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
