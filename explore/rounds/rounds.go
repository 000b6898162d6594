// Package rounds proves a program by proving one in which some loops may make any
// number of passes.
//
// A thread that checks something a thousand times has a thousand times the
// states, although no pass differs from the last. If a loop uses its counter for
// nothing but counting, the counter can stand still while a free choice after
// each pass decides whether that was the last. Every run of the program is then a
// run of the new one, so if that has no bug, neither has the program. A bug in it
// may be one that the real count rules out, and is not reported.
//
// That argument covers livelock only if no cycle of the program leaves such a
// loop, since leaving early might be a way out of the cycle. So each leaving is
// tallied in the state: a cycle with one would make the states infinite, and
// there would be no proof. A loop that can also be left by a break or a return,
// which nothing tallies, is not freed.
package rounds

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"pepcheck/compiler/ir"
	"pepcheck/compiler/source"
	"pepcheck/explore"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// ErrNoProof says that this way of proving does not apply, or found a possible bug.
var ErrNoProof = errors.New("the program needs its loops' exact counts")

// Options are the settings of a search.
type Options struct {
	// Search is run on the new program, as its own task.
	Search explore.Search

	// Freed, if set, receives the loops that a proof holds for at any count.
	Freed *[]source.Span

	// Every frees each loop that it is sound to free, not only those that it may
	// help to: for tests.
	Every bool
}

// Search returns a search that proves, or else reports nothing.
func Search(options Options) explore.Search {
	return func(ctx context.Context, task *explore.Task) error {
		counters := findCounters(task.Program.Source)
		if len(counters) > 0 && !options.Every {
			counters = quiet(ctx, task, counters)
		}
		if len(counters) == 0 || task.Outcomes {
			return ErrNoProof
		}
		program, err := vm.CompileVariant(task.Program.Source, vm.Variant{Freed: counters, Coverage: task.Program.Variant.Coverage})
		if err != nil {
			return err
		}
		free := &explore.Task{Program: program, Config: task.Config, MaxHeap: task.MaxHeap, Claim: task.Claim}
		if options.Search(ctx, free) != nil || len(free.Waiting()) > 0 {
			return ErrNoProof
		}
		if options.Freed != nil {
			for increment := range counters {
				*options.Freed = append(*options.Freed, increment.Span)
			}
			slices.SortFunc(*options.Freed, func(a, b source.Span) int { return cmp.Compare(a.Position().String(), b.Position().String()) })
		}
		return nil
	}
}

// The probe follows one run for this many steps, and one pass for this many.
const (
	probeSteps = 20000
	passSteps  = 500
)

// quiet keeps the counters of the loops in which a pass, run without
// interruption, leaves the whole state as it was. Freeing any other would only
// add states.
func quiet(ctx context.Context, task *explore.Task, counters map[*ir.Binary]*ir.Const) map[*ir.Binary]*ir.Const {
	program, err := vm.CompileVariant(task.Program.Source, vm.Variant{Freed: counters})
	if err != nil {
		return nil
	}
	world, err := vm.NewWorld(program, task.Options(ctx))
	if err != nil {
		return nil
	}
	isQuiet := map[source.Span]bool{}
	for steps, turn := 0, 0; steps < probeSteps && !world.Stalled() && len(isQuiet) < len(counters); turn++ {
		threads := world.Threads()
		thread := threads[turn%len(threads)]
		for run := 0; run < passSteps; run++ {
			steps++
			next, ok := plainStep(world, thread)
			if !ok {
				break
			}
			if next.Op == sched.Choose {
				if at := world.Describe(thread).Span; !isQuiet[at] {
					isQuiet[at] = passIsQuiet(world, thread, at)
				}
				moves := world.Moves(nil, thread)
				next = moves[len(moves)-1] // leave the loop
			}
			if world.Step(next) != nil {
				return nil
			}
		}
	}
	kept := maps.Clone(counters)
	maps.DeleteFunc(kept, func(increment *ir.Binary, _ *ir.Const) bool { return !isQuiet[increment.Span] })
	return kept
}

// plainStep returns a thread's first step, unless it is blocked or would end the run.
func plainStep(world *vm.World, thread sched.ThreadID) (sched.Step, bool) {
	if !world.Ready(thread) {
		return sched.Step{}, false
	}
	step := world.Moves(nil, thread)[0]
	return step, step.Op != sched.Exit && step.Op != sched.Fail
}

// passIsQuiet runs a thread from the choice at the end of one pass to the next,
// and then puts the world back.
func passIsQuiet(world *vm.World, thread sched.ThreadID, choice source.Span) bool {
	defer world.Restore(world.Snapshot())
	before := world.Fingerprint()
	for range passSteps {
		next, ok := plainStep(world, thread)
		if !ok || next.Op == sched.Finish || world.Step(next) != nil {
			return false
		}
		if o := world.Describe(thread); o.Op == sched.Choose && o.Span == choice {
			return world.Fingerprint() == before
		}
	}
	return false
}
