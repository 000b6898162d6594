// Package rounds proves a program by proving one in which some loops are not counted.
//
// Threads that each do something a thousand times have a state for every combination
// of their counters, although no pass differs from the last. If a loop uses its
// counter for nothing but counting, the counter can stand still while a choice at the
// head of the loop decides whether to go on. That choice is limited in one of two ways.
//
//   - A pooled loop keeps only the sum of what its threads have left to do, so they
//     make the right number of passes between them, shared out in any way.
//   - A free loop keeps nothing, so it makes any number. That suits a loop whose
//     passes change nothing, such as one that checks an invariant.
//
// Every run of the program is then a run of the new one, so if that has no bug,
// neither has the program. A bug in it may be one that the real counts rule out, and
// is not reported.
//
// That argument covers livelock only if no cycle of the program passes the head of
// such a loop, since leaving early might be a way out of the cycle. Every pass raises
// the real counter, so such a cycle must leave the loop. Each leaving is tallied in
// the state: a cycle with one would make the states infinite, and there would be no
// proof. A loop that can also be left by a break or a return, which nothing tallies,
// stays counted.
package rounds

import (
	"context"
	"errors"
	"slices"

	"pepcheck/explore"
	"pepcheck/sched/vm"
)

// ErrNoProof says that this way of proving does not apply, or found a possible bug.
var ErrNoProof = errors.New("the program needs its loops' exact counts")

// Options are the settings of a search.
type Options struct {
	// Search is run on each new program, as its own task. It should give up past
	// mostStates, since leaving loops uncounted helps only if it leaves few states.
	Search func(ctx context.Context, task *explore.Task, mostStates int64) error

	// Turn, if set, is the claim to a core that Search spends too.
	Turn *explore.Turn

	// Uncounted, if set, receives the loops that a proof left uncounted.
	Uncounted *[]vm.Loop
}

const (
	fewStates     = 1 << 19
	statesPerPass = 1 << 10 // of a pooled loop

	// A pool that has passed the probe is likely to win, by far, so it is worth a whole core.
	pooledWeight = 4
)

// Search returns a search that proves, or else reports nothing.
func Search(options Options) explore.Search {
	return func(ctx context.Context, task *explore.Task) error {
		if task.Outcomes {
			return ErrNoProof
		}
		loops, passes := choose(ctx, task, options.Turn)
		if pooled := func(l vm.Loop) bool { return l.Pooled }; slices.ContainsFunc(loops, pooled) {
			weight := options.Turn.SetWeight(pooledWeight)
			if options.proves(ctx, task, loops, fewStates+statesPerPass*passes) {
				return nil
			}
			options.Turn.SetWeight(weight)
			loops = slices.DeleteFunc(loops, pooled)
		}
		if len(loops) > 0 && ctx.Err() == nil && options.proves(ctx, task, loops, fewStates) {
			return nil
		}
		return ErrNoProof
	}
}

func (o Options) proves(ctx context.Context, task *explore.Task, loops []vm.Loop, mostStates int64) bool {
	program, err := vm.CompileVariant(task.Program.Source, vm.Variant{Loops: loops, Coverage: task.Program.Variant.Coverage})
	if err != nil {
		return false
	}
	uncounted := &explore.Task{Program: program, Config: task.Config, MaxHeap: task.MaxHeap, Claim: task.Claim}
	if o.Search(ctx, uncounted, mostStates) != nil || len(uncounted.Waiting()) > 0 {
		return false
	}
	if o.Uncounted != nil {
		*o.Uncounted = loops
	}
	return true
}
