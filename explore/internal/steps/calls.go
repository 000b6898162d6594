package steps

import (
	"pepcheck/explore/internal/parts"
	"pepcheck/sched"
)

// With a Monitor, OutputSlot holds the monitor's state, so two runs merge only if no later
// call can tell their histories apart.
//
// Without Histories every run has an interleaving with the same results, whose order in
// time includes happens-before, so the interleavings are all there is to check. With them,
// calls are ordered by happens-before alone.

func (x *Expander) history(s *State) sched.History {
	return sched.History(x.Stepper.Number(x.Space.Part(s.At(parts.OutputSlot))))
}

// endsHistory reports whether the monitor lets no run go on from From.
func (x *Expander) endsHistory() bool {
	x.Illegal, x.Limit = x.Monitor.Illegal(x.history(x.From))
	x.Ending = x.Illegal
	return x.Illegal || x.Limit != nil
}

// Excuses reports whether the calls that are open in s are right to wait for ever.
func (x *Expander) Excuses(s *State) (bool, error) {
	if x.Monitor == nil {
		return false, nil
	}
	return x.Monitor.Excuses(x.history(s))
}

// Log shows the monitor a line that is logged on the way to Next.
func (x *Expander) Log(line sched.Logged) {
	x.Put(parts.OutputSlot, x.Stepper.Numbered(int32(x.Monitor.Next(x.history(&x.Next), line))))
}

func (x *Expander) logLines(thread parts.Slot, o *parts.Outcome) {
	for i := range o.Events {
		if e := &o.Events[i]; e.Kind == parts.Logs {
			x.Log(sched.Logged{Thread: sched.ThreadID(thread), Stream: e.Stream, Text: e.Text})
		}
	}
}
