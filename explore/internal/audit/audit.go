// Package audit checks a search against itself.
//
// A proof rests on the memo, on projection, on shortcuts in saving parts, and on dead registers
// really being dead. An audit finds some moves again with none of those, and with junk in the
// dead registers. A difference is a fault in pepcheck, so it ends the run without a verdict.
package audit

import (
	"fmt"
	"slices"

	"pepcheck/explore/internal/attempt"
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
)

// An Auditor checks one expander.
type Auditor struct {
	attempt  *attempt.Attempt
	x, fresh *steps.Expander
	due      int // moves until the next audit
}

// movesPerWork is how many moves must be found to pay for a nanosecond of audit. A move
// takes 25 or more, so audits take at most a hundredth of the time.
const movesPerWork = 4

// New returns an auditor for x.
func New(a *attempt.Attempt, x *steps.Expander) Auditor { return Auditor{attempt: a, x: x} }

// Sample now and then checks the moves that have just been found: those of one thread, or
// of all for NoSlot.
func (a *Auditor) Sample(thread parts.Slot, moves []steps.Move) {
	if a.due -= 1 + len(moves); a.due < 0 {
		a.check(thread, moves)
	}
}

func (a *Auditor) check(thread parts.Slot, moves []steps.Move) {
	if a.x.Limit != nil {
		return
	}
	if a.fresh == nil {
		a.fresh = a.attempt.NewExpander()
		a.fresh.Halves, a.fresh.Watchers, a.fresh.OnNotify = nil, nil, nil
		a.fresh.Stepper.M.Options.Poison = true
	}
	f := a.fresh
	f.Settings, f.Work = a.x.Settings, 0
	if f.EmptyMemo(); thread == parts.NoSlot {
		f.ExpandOnly(a.x.From)
	} else {
		f.ExpandThread(a.x.From, thread)
	}
	if a.due = 0; !a.attempt.Options.Tuning.AuditAll {
		a.due = movesPerWork * f.Work
	}
	same := func(m, n steps.Move) bool { return m.Thread == n.Thread && m.Hash == n.Hash }
	if f.Limit == nil && (!slices.EqualFunc(moves, f.Moves, same) || !slices.Equal(a.x.BlockedThreads(), f.BlockedThreads())) {
		panic(fmt.Sprintf("audit: the search found %d moves from a state, and they are not the %d that it has", len(moves), len(f.Moves)))
	}
}
