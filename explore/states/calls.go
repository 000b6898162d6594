package states

import (
	"cmp"
	"slices"

	"pepcheck/sched"
	"pepcheck/sched/ra"
	"pepcheck/sched/vm"
)

// With a Task.Monitor, OutputSlot holds the monitor's state, so two runs merge only
// if no later call can tell their histories apart.
//
// Below viewsTier every run has an interleaving with the same results, whose order
// in time includes happens-before, so the interleavings are all there is to check.
// With views, calls are ordered by happens-before alone: each return leaves a mark,
// which the views carry to the calls after it.

func (x *expander) history(s *state) sched.History {
	return sched.History(x.stepper.Number(x.space.Part(s.at(vm.OutputSlot))))
}

// endsHistory reports whether the monitor lets no run go on from x.from.
func (x *expander) endsHistory() bool {
	x.illegal, x.limit = x.task.Monitor.Illegal(x.history(x.from))
	x.ending = x.illegal
	return x.illegal || x.limit != nil
}

// excuses reports whether the calls that are open in s are right to wait for ever.
func (x *expander) excuses(s *state) (bool, error) {
	if x.task.Monitor == nil {
		return false, nil
	}
	return x.task.Monitor.Excuses(x.history(s))
}

// logLine shows the monitor a line that thread logs on the way to x.next.
func (x *expander) logLine(thread vm.Slot, e *vm.Effect) {
	line := sched.Logged{Thread: sched.ThreadID(thread), Stream: e.Stream, Text: e.Text}
	if x.guess.tier == viewsTier {
		m := &x.views.after
		marks := x.views.all(m)[len(x.views.racing):]
		if line.Weak = true; e.Stream == sched.CallStream {
			line.Seen = m.Seen(ra.Holder(thread), marks)
		} else if e.Stream == sched.ReturnStream && len(marks) < sched.MaxMarks {
			m.Mark(ra.Holder(thread), ra.Location(m.Locations()))
		}
	}
	x.put(vm.OutputSlot, x.stepper.Numbered(int32(x.task.Monitor.Next(x.history(&x.next), line))))
}

// logLines is logLine for each line of a step.
func (x *expander) logLines(thread vm.Slot, o *vm.Outcome) {
	for i := range o.Events {
		if e := &o.Events[i]; e.Kind == vm.Logs {
			x.logLine(thread, e)
		}
	}
}

func logs(o *vm.Outcome) bool {
	return slices.ContainsFunc(o.Events, func(e vm.Effect) bool { return e.Kind == vm.Logs })
}

// all returns the locations of m, until the next call: the racing atomics, and
// then the marks, by thread so that the order of unrelated returns does not count.
func (v *views) all(m *ra.Memory) []ra.Location {
	v.ordered = append(v.ordered[:0], v.locations...)
	for x := len(v.locations); x < m.Locations(); x++ {
		v.ordered = append(v.ordered, ra.Location(x))
	}
	slices.SortStableFunc(v.ordered[len(v.locations):], func(x, y ra.Location) int { return cmp.Compare(m.Value(x, 0), m.Value(y, 0)) })
	return v.ordered
}
