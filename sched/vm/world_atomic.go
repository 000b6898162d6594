package vm

import (
	"slices"

	"pepcheck/sched"
	"pepcheck/sched/ra"
	"pepcheck/sched/vm/machine"
)

// Under release/acquire an atomic holds its newest value, and the tokens in its
// history are the heap offsets of copies of it.

func (w *World) locationOf(atomic word) ra.Location {
	number := w.number(atomic)
	return w.objects[number].location
}

// visible returns how many of an atomic's writes the running thread may read.
func (w *World) visible(atomic word) int {
	x := w.locationOf(atomic)
	if x == noLocation {
		return 1
	}
	return w.memory.Visible(w.number(w.m.Thread), x)
}

// allowsAge reports whether the pending operation may use a visible write.
func (w *World) allowsAge(atomic word, age int32) bool {
	if age == 0 {
		return true
	}
	source := w.m.Host.Source(atomic, age)
	if access := w.m.AccessOf(w.m.ValueAt(source)); !access.Writes() {
		return access == machine.Glance || !w.m.Destroyed(source)
	}
	return w.memory.Open(w.locationOf(atomic), int(age))
}

func (w worldHost) Source(atomic word, age int32) word {
	if age == 0 {
		return atomic
	}
	return w.memory.Value(w.locationOf(atomic), int(age))
}

func (w worldHost) Accessed(atomic word, age int32, access machine.Access, value []word) {
	if w.tracer != nil {
		w.tracer.accessed(w.World, atomic, age, access, value)
	}
	if w.weak() {
		w.remember(atomic, int(age), access, value)
	}
	if age == 0 {
		copy(w.m.ValueAt(atomic), value)
	} else {
		w.log.stale = true
	}
}

func (w *World) remember(atomic word, age int, access machine.Access, value []word) {
	x, t := w.locationOf(atomic), w.number(w.m.Thread)
	if x == noLocation {
		if !access.Writes() {
			return
		}
		x = w.locations
		w.locations++
		w.objects[w.number(atomic)].location = x
		w.memory.Create(x, w.pastValue(atomic, w.m.ValueAt(atomic)))
	}
	if access != machine.Write {
		w.memory.Read(t, x, age, access.Order()&machine.Acquire != 0)
	}
	if access.Writes() {
		token := w.memory.Value(x, age)
		if !slices.Equal(w.m.ValueAt(token), value) { // equal values need equal tokens to merge
			token = w.pastValue(atomic, value)
		}
		w.memory.Write(t, x, age, token, access != machine.Write)
	}
}

func (w *World) pastValue(atomic word, value []word) word {
	past := w.m.Allocate(w.m.LayoutAt(atomic).Past)
	copy(w.m.ValueAt(past), value)
	return past
}

// Unmerged returns an enabled step as a schedule must record it. That differs
// only in a World that has been through Snapshot, which merges some writes.
func (w *World) Unmerged(step sched.Step) sched.Step {
	if step.Op <= sched.CompareExchange && step.Choice > 0 {
		w.focus(step.Thread)
		step.Choice = int32(w.memory.ScheduleAge(w.locationOf(w.m.Target()), int(step.Choice)))
	}
	return step
}
