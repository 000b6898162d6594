// Package projection lets threads that differ only in their loop counters share memoised steps.
// It leaves out no state or move: it saves computing them.
//
// A thread that does the same thing many times differs from pass to pass only in its counters,
// which its shared operations seldom read. Yet each pass is another part, so its step is
// computed anew against every state of the objects.
//
// # Claim
//
// A thread's projection is the thread with some numbers on its stack, the passive ones, set to
// zero. The head of its step runs on a copy of the code in which every instruction that reads or
// writes a passive register is a trap, and so is a return to a frame that has any. So the head
// cannot depend on them, and it stops at the first trap. The tail puts the real values back and
// runs on. If it is only local code, head and tail together are exactly the whole step, from memo
// entries that grow as a sum instead of a product. This is program slicing (Weiser 1981), with
// the trap in place of a dependence analysis.
//
// # Assumptions
//
// None is guessed: any choice of passive registers is sound, and where a condition fails the
// step is taken whole. A pointer to a register is made only to pass a [Value] receiver, and the
// call counts as a use of that register. So a method that has such a receiver projects only its
// own frame. The head must name no new shared object, and the tail must drop none.
//
// # What it needs of the others
//
// Fusion must say that the head is past its non-mover, and that the whole step would have ended
// where the tail does. The later tiers of package robustness identify a step by its real parts, so
// it is off when one of them runs, and where times are part of the state (package timing).
package projection

import (
	"pepcheck/explore/internal/guess"
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
	"pepcheck/explore/internal/tuning"
	"pepcheck/sched/vm/mem"
)

type word = mem.Word

// A Reduction decides when to project.
type Reduction struct {
	guess.None
	level   tuning.Level
	applies func() bool
}

// New returns the reduction, which is used in the attempts for which applies is true.
func New(level tuning.Level, applies func() bool) *Reduction {
	return &Reduction{level: level, applies: applies}
}

// Attach implements guess.Reduction.
func (r *Reduction) Attach(x *steps.Expander) {
	if r.level != tuning.Off && r.applies() {
		x.Halves = &projector{Stepper: x.Stepper, level: r.level, plans: map[int32]*plan{}}
	}
}

// Project implements steps.Halves. It waits until the memo has missed often, and then
// until it has for this thread a few times.
func (s *projector) Project(thread *parts.Part, misses int32, allMisses uint64) (*parts.Part, bool) {
	const missesBefore = 3
	switch {
	case s.level != tuning.Eager && allMisses < uint64(tuning.Pick(s.level == tuning.Hasty, 1<<11, 6)):
		return nil, false
	case s.level != tuning.Eager && misses != missesBefore:
		return nil, true
	}
	return s.project(thread), true
}
