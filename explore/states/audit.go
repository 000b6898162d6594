package states

import (
	"fmt"
	"slices"

	"pepcheck/sched/vm"
)

// A proof rests on the memo, on cores, and on dead registers really being dead. An audit
// finds some moves again with none of those, and with junk in the dead registers. A
// difference is a fault in pepcheck, so it ends the run without a verdict.

// An auditor is an expander's means to check itself.
type auditor struct {
	fresh *expander
	due   int // moves until the next audit
}

// auditPrice is how many nanoseconds of audit each move that is found pays for.
const auditPrice = 0.25

// audit now and then checks the moves from x.from that start at an index: those of one
// thread, or of all for NoSlot.
func (x *expander) audit(thread vm.Slot, start int) {
	if x.auditor.due -= 1 + len(x.moves) - start; x.auditor.due < 0 && x.limit == nil {
		x.auditNow(thread, x.moves[start:])
	}
}

func (x *expander) auditNow(thread vm.Slot, moves []move) {
	if x.auditor.fresh == nil {
		x.auditor.fresh = x.newExpander()
	}
	f := x.auditor.fresh
	f.stepper.Poison()
	f.keepDetails, f.keepSlots, f.keepTwins, f.flows, f.audits = x.keepDetails, x.keepSlots, x.keepTwins, false, true
	f.empty()
	f.forget()
	if f.work = 0; thread == vm.NoSlot {
		f.expand(x.from)
	} else {
		f.expandThread(x.from, thread)
	}
	if x.auditor.due = 0; !x.options.AuditAll {
		x.auditor.due = int(float64(f.work) / auditPrice)
	}
	if f.limit == nil && !slices.EqualFunc(moves, f.moves, func(a, b move) bool { return a.thread == b.thread && a.hash == b.hash }) ||
		f.limit == nil && !slices.Equal(x.blockedThreads(), f.blockedThreads()) {
		panic(fmt.Sprintf("states: an audit found other moves than the search did (%d and %d)", len(f.moves), len(moves)))
	}
}
