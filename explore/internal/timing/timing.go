// Package timing makes one state of those that differ only in times which the program cannot
// tell apart, so that tickers, deadline loops and timestamps leave the states finite.
//
// # Claim
//
// A state holds its times as they are, so every run is real and replays. Only its hash forgets.
// Put the Instants in a state, and the time on the clock, in order. The hash keeps
//
//   - the whole milliseconds from each to the next, except that all gaps in the past that are
//     longer than the horizon are alike;
//   - the order of what they have beyond whole milliseconds, to which each reading adds;
//   - the time left on each timer.
//
// Two states with one hash have the same futures. Time passes alike in both, as the future
// is exact. A reading is the greatest time so far in both. And all that a program can do with an
// Instant is to compare it, which depends only on the order; to move it by a Duration; or
// to subtract another. Each difference is equal in the two states, or beyond the horizon in both.
//
// # The guess, and why a contradiction is seen
//
// The guess is a horizon beyond which no difference matters. Whenever a step subtracts two
// Instants, machine.Needs is told from what length on the thread would do the same, and keep the same
// data, whatever the difference was. That does not depend on the difference that the state happens
// to have, so either of two merged states shows it. A difference that is kept, or is still in
// use where the look ahead ends, needs an endless horizon, under which nothing is shifted. So do
// the system time, where it matters; an Instant that was never set, or is moved out of
// machine.InstantRange; and output that is an outcome. So does a difference that reaches a
// remainder, a hash, an index or a text that is looked into. The most by which one step moves
// Instants, in all, is added to the horizon. One that is moved and kept while it stays in the past
// needs a horizon beyond its age, which a state with a shortened gap before it contradicts.
//
// # What is assumed, and not checked
//
//   - A word is an Instant if it is within machine.InstantRange of machine.Origin.
//   - What is only printed, or added to a counter, is not data, even if the counter is read later.
//   - Two differences for which every comparison and divisor that the look ahead meets falls on the
//     same side behave alike, and so do all between them. Arithmetic that rises and then falls, such
//     as a square or a narrowing conversion, can break that.
//   - Each difference matters by itself. Two that are both beyond the horizon and are then compared
//     with each other count as kept only as far as the look ahead shows it.
//
// # What it needs of the others
//
// Times are hashed by slot, so symmetry is off for a program that reads the clock. So is
// projection, since a tail can hold times. A stall conflicts with every step that starts or looks
// at a timer, which has no footprint: once a state has one, no moves are pruned.
package timing

import (
	"fmt"
	"slices"
	"sync/atomic"

	"pepcheck/explore/internal/guess"
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
	"pepcheck/sched/vm/machine"
)

// A Reduction is the guess of the horizon, and that there are no stalls.
type Reduction struct {
	guess.None
	facts           *guess.Facts
	learnt, guessed knowledge
	revisions       int
	sawStall        atomic.Bool // spares the lock
}

type knowledge struct {
	machine.Need
	stalls bool // in a program that would otherwise have its moves pruned
}

// New returns the most hopeful guess, or if exact one that shifts nothing.
func New(facts *guess.Facts, exact bool) *Reduction {
	r := &Reduction{facts: facts}
	if exact {
		r.guessed.Difference = machine.Forever
	}
	return r
}

// Attach implements guess.Reduction. It must come after that of any pruner.
func (r *Reduction) Attach(x *steps.Expander) {
	k := &keeper{Reduction: r, x: x, pruner: x.Pruner}
	if x.Timekeeper = k; r.guessed.stalls {
		x.Pruner, k.pruner = nil, nil
	} else if k.pruner != nil && x.Stepper.M.IdleClock() {
		x.Pruner = k
	}
	if r.guessed.Difference < machine.Forever {
		x.Stepper.M.Needs = r.learn
	}
}

func (r *Reduction) learn(need machine.Need) {
	r.facts.Learn(func() bool {
		before := r.learnt
		r.learnt.Difference, r.learnt.Offset = max(before.Difference, need.Difference), max(before.Offset, need.Offset)
		return r.learnt != before
	})
}

// Revise implements guess.Reduction.
func (r *Reduction) Revise() func() {
	have, want := r.guessed, r.learnt
	if (want.Difference <= have.Difference && want.Offset <= have.Offset || have.Difference >= machine.Forever) && want.stalls == have.stalls {
		return nil
	}
	return func() {
		// A need that grows with the time would start the search again without end.
		const patience = 8
		r.guessed = knowledge{machine.Need{Difference: max(have.Difference, want.Difference), Offset: want.Offset}, want.stalls}
		if r.revisions++; r.revisions > patience {
			r.guessed.Difference = machine.Forever
		}
	}
}

// Describe implements guess.Reduction.
func (r *Reduction) Describe() string {
	if r.guessed == (knowledge{}) {
		return ""
	}
	return fmt.Sprint(r.guessed)
}

// A keeper is the reduction's part in one expander.
type keeper struct {
	*Reduction
	x      *steps.Expander
	pruner steps.Pruner

	constants                   []uint64 // Instants
	started                     bool
	wholes, fractions, distance []uint64
	words                       []uint32
}

func (k *keeper) Stalling() {
	if k.pruner != nil && !k.sawStall.Swap(true) {
		k.facts.Raise(&k.learnt.stalls)
	}
}

// Prune keeps stalls from the pruner, until the search starts again without it.
func (k *keeper) Prune(moves []steps.Move, leads bool) {
	if moves[len(moves)-1].Thread != parts.NoSlot {
		k.pruner.Prune(moves, leads)
	}
}

func (k *keeper) Hash(s *steps.State, clock *parts.Part) (sum steps.Fingerprint) {
	if !k.started {
		k.constants, k.started = k.x.Stepper.ConstantInstants(), true
	}
	now := machine.TimeOn(clock.Clock())
	k.arrange(s, machine.Origin+machine.Reading(clock.Clock()))
	k.words = k.words[:0]
	if k.guessed.Difference >= machine.Forever || now > machine.InstantRange/2 {
		k.add(now)
	}
	k.addInstants(k.constants)
	for slot, id := range s.Parts {
		part := k.x.Space.Part(id)
		if part.Times == nil || len(part.Times.Instants)+len(part.Times.Deadlines) == 0 {
			continue
		}
		if k.x.Histories != nil && k.guessed.Difference < machine.Forever && k.x.Space.Slot(parts.Slot(slot)).Atomic {
			k.learn(machine.Need{Difference: machine.Forever}) // its older writes hold times too
		}
		k.add(uint64(slot))
		k.addInstants(part.Times.Instants)
		for _, deadline := range part.Times.Deadlines {
			k.add(max(deadline, now) - now)
		}
	}
	k.x.Work += 8 * len(k.words)
	return sum.MixedWith(k.words)
}

// arrange puts the Instants of s in order, and finds how far each counts as being from the next reading.
func (k *keeper) arrange(s *steps.State, reading uint64) {
	k.wholes, k.fractions = k.wholes[:0], k.fractions[:0]
	include := func(instants ...uint64) {
		for _, instant := range instants {
			k.wholes, k.fractions = append(k.wholes, instant/machine.Millisecond), append(k.fractions, instant%machine.Millisecond)
		}
	}
	include(reading)
	include(k.constants...)
	for _, id := range s.Parts {
		if times := k.x.Space.Part(id).Times; times != nil {
			include(times.Instants...)
		}
	}
	slices.Sort(k.wholes)
	slices.Sort(k.fractions)
	k.wholes, k.fractions = slices.Compact(k.wholes), slices.Compact(k.fractions)

	// A difference falls short of a gap by less than a millisecond.
	longest, now := k.guessed.Difference+k.guessed.Offset+1, reading/machine.Millisecond
	k.distance = append(k.distance[:0], k.wholes...)
	for i, whole := range slices.Backward(k.wholes) {
		if k.distance[i] = now - whole; whole < now {
			k.distance[i] = k.distance[i+1] + min(k.wholes[i+1]-whole, longest)
		}
	}
}

func (k *keeper) addInstants(instants []uint64) {
	for _, instant := range instants {
		whole, _ := slices.BinarySearch(k.wholes, instant/machine.Millisecond)
		rank, _ := slices.BinarySearch(k.fractions, instant%machine.Millisecond)
		k.add(k.distance[whole])
		k.words = append(k.words, uint32(rank))
	}
}

func (k *keeper) add(w uint64) { k.words = append(k.words, uint32(w), uint32(w>>32)) }
