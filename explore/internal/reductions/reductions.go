// Package reductions is the one list of the reductions that the state search and DPOR use.
// To add one, write a package that implements guess.Reduction and attaches itself to steps.Hooks.
// Put it in Names, and in New after those that it asks. List its side conditions in
// explore/testdata/conditions.txt.
//
// # Why they compose
//
// Each works on what the one before it leaves, and claims only that its own input and output
// have the same failures, deadlocks, livelocks and ends.
//
//  1. robustness replaces the runs of release/acquire by interleavings, or by views.
//  2. fusion and retry replace operations by steps. Their moves keep every read and the order of
//     all conflicts that the memory model can see, because it tells fusion which those are.
//  3. symmetry replaces states by their classes, which is a bisimulation of the steps.
//  4. stubborn leaves out moves of that quotient. It learns footprints by class, so the set that it
//     picks is stubborn in whichever member of the class the search happens to hold.
//
// timing merges states that differ only in times, in place of 3 and 4. projection changes no
// move. The guesses are checked together, by one induction: see package
// guess. Tests hold the searches to plain enumeration with each reduction off,
// and with fusion, symmetry and stubborn sets alone.
package reductions

import (
	"pepcheck/explore/internal/fusion"
	"pepcheck/explore/internal/guess"
	"pepcheck/explore/internal/lifetimes"
	"pepcheck/explore/internal/lockset"
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/projection"
	"pepcheck/explore/internal/retry"
	"pepcheck/explore/internal/robustness"
	"pepcheck/explore/internal/settled"
	"pepcheck/explore/internal/stubborn"
	"pepcheck/explore/internal/symmetry"
	"pepcheck/explore/internal/timing"
	"pepcheck/explore/internal/tuning"
	"pepcheck/explore/search"
	"pepcheck/internal/ir"
	"pepcheck/sched"
)

// Names are the names by which tuning.Tuning knows the reductions.
var Names = []string{"symmetry", "coherence", "dataflow", "tracking", "fusion", "retry", "stubborn", "projection", "timing"}

// A Set is the reductions of one search, with what they have learnt in all its attempts.
type Set struct {
	guess.Facts
	Symmetry *symmetry.Reduction
	Memory   *robustness.Reduction
}

// New returns the most hopeful guesses for a task. A stateless search, which is DPOR, tells
// threads apart, picks its own moves, and checks for stale reads itself.
func New(space *parts.Space, task *search.Task, t tuning.Tuning, stateless bool) *Set {
	level := func(name string, applies bool) tuning.Level {
		if !applies {
			return tuning.Off
		}
		return t.Of(name)
	}
	reads := task.Program.ReadsClock
	stalls := task.Config.Clock != sched.AnyClock && task.Config.Clock != sched.IdleClock && task.Program.Uses(ir.TimerNew)
	s, locksets := &Set{}, lockset.New()
	threads := lifetimes.New(&s.Facts, space)
	s.Symmetry = symmetry.New(space, threads, level("symmetry", !stateless && task.Monitor == nil && !reads))
	s.Memory = robustness.New(&s.Facts, locksets, threads, s.Symmetry, robustness.Options{
		Sequential: task.Config.Memory == sched.Sequential, SelfChecked: stateless,
		Coherence: t.Of("coherence"), Dataflow: t.Of("dataflow"), Tracking: t.Of("tracking"),
	})
	fusing := fusion.Options{Level: t.Of("fusion"), Gated: stateless}
	if t.Of("retry") != tuning.Off {
		fusing.Extend = retry.Pure
	}
	s.List = []guess.Reduction{
		locksets,
		threads,
		settled.New(&s.Facts, space, threads),
		s.Symmetry,
		s.Memory,
		fusion.New(space, locksets, s.Memory, fusing),
		stubborn.New(&s.Facts, s.Symmetry.Class, level("stubborn", !stateless && !task.Outcomes && task.Monitor == nil && !reads)),
		projection.New(level("projection", !reads && !stalls), func() bool { return s.Memory.Tier() == robustness.Coherence }),
		timing.New(&s.Facts, task.Outcomes || t.Of("timing") == tuning.Off),
	}
	return s
}
