// Package abstract proves a program by proving one that keeps track of less, and so has
// fewer states. Every run of the program is a run of the new one, so if that has no bug,
// neither has the program. A bug in it may be one that the real program rules out, and
// is not reported.
//
// # Values that are only printed
//
// These are made zero; see Printed. No branch depends on them, so only the output changes.
//
// # Selects
//
// Each is one step, which fires any arm that is ready; see WholeSelects.
//
// # Loops that only count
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
// That covers livelock only if no cycle of the program passes the head of
// such a loop, since leaving early might be a way out of the cycle. Every pass raises
// the real counter, so such a cycle must leave the loop. Each leaving is tallied in
// the state: a cycle with one would make the states infinite, and there would be no
// proof. A loop that can also be left by a break or a return, which nothing tallies,
// stays counted.
package abstract

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"pepcheck/explore/search"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/bytecode"
)

// ErrNoProof says that this way of proving does not apply, or found a possible bug.
var ErrNoProof = errors.New("the program has no proof that keeps track of less")

// Options are the settings of a search.
type Options struct {
	// Search is run on each new program, as its own task. It should give up past mostStates.
	Search func(ctx context.Context, task *search.Task, mostStates int64) error

	// Turn, if set, is the claim to a core that Search spends too.
	Turn *search.Turn

	// Proof, if set, receives what a proof did without.
	Proof *Proof
}

// A Proof is what a proof did not keep track of.
type Proof struct {
	Loops   []bytecode.Loop
	Printed []string // the names of values that are only printed
	Selects bool     // the order in which a Select looks at its arms
}

const (
	// An uncounted loop can make the states infinite, so it gets only so many.
	fewStates     = 1 << 19
	statesPerPass = 1 << 14 // of a pooled loop

	// The share of the cores once there is something to try, as that tends to win by far.
	hopefulWeight = 3
)

// Search returns a search that proves, or else reports nothing.
func Search(options Options) search.Func {
	return func(ctx context.Context, task *search.Task) error {
		if task.Outcomes || task.Monitor != nil {
			return ErrNoProof
		}
		replaced, printed := Printed(task.Program.Source)
		selects := WholeSelects(task)
		proves := func(loops []bytecode.Loop, whole bool, mostStates int64) bool {
			variant := vm.Variant{Loops: loops, Replaced: replaced}
			if whole {
				maps.Copy(selects, replaced)
				variant.Replaced = selects
			}
			proved := ctx.Err() == nil && options.proves(ctx, task, variant, whole, mostStates)
			if proved && options.Proof != nil {
				*options.Proof = Proof{loops, printed, whole}
			}
			return proved
		}
		loops, passes := choose(ctx, task, replaced, options.Turn)
		free := slices.DeleteFunc(slices.Clone(loops), func(l bytecode.Loop) bool { return l.Pooled })
		options.Turn.SetWeight(hopefulWeight)
		if len(loops) > len(free) && proves(loops, false, fewStates+statesPerPass*passes) || len(free) > 0 && proves(free, false, fewStates) ||
			selects != nil && proves(nil, true, math.MaxInt64) || len(printed) > 0 && proves(nil, false, math.MaxInt64) {
			return nil
		}
		return ErrNoProof
	}
}

// proves reports whether a variant has no bug and, if it must be acyclic, no run that goes in circles.
func (o Options) proves(ctx context.Context, task *search.Task, variant vm.Variant, acyclic bool, mostStates int64) bool {
	coverage := task.Program.Variant.Coverage
	if coverage != nil {
		variant.Coverage = &vm.Coverage{} // a failed attempt says nothing of what can run
	}
	program, err := bytecode.Compile(task.Program.Source, variant)
	if err != nil {
		return false
	}
	program.Disk = task.Program.Disk // a proof assumes what any of its runs has read
	loose := task.Derive()
	loose.Program = program
	if task.Warnings != nil || acyclic {
		loose.Warnings = &search.Warnings{WantsCircles: acyclic}
	}
	if o.Search(ctx, loose, mostStates) != nil || acyclic && loose.Warnings.MayCircle.Load() || !task.Program.Hazards.Covers(&program.Hazards) {
		return false
	} else if task.Warnings != nil && !task.Warnings.Absorb(loose.Warnings) {
		return false
	}
	if coverage != nil {
		coverage.Include(variant.Coverage)
	}
	return true
}
