// Package lifetimes learns how threads begin and end, for packages symmetry and robustness.
//
// It also makes one guess, on which guess.Observation.Alone rests: that every thread which
// has left the state was joined. A finished thread that nobody can join is swept away, and
// what it did need not happen before what the others do next. The first such sweep refutes
// the guess, and from then on no thread counts as alone.
package lifetimes

import (
	"pepcheck/explore/internal/guess"
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
)

// Facts are what is known of each family of threads.
type Facts struct {
	guess.None
	facts    *guess.Facts
	space    *parts.Space
	Families map[*parts.Family]*Family

	detached bool // the fact
	detaches bool // the guess
}

// Family is what is known of one.
type Family struct {
	FewestJoined int  // in one step; 0 if none has been joined
	Detached     bool // one has ended with nobody to join it
	NotMains     bool // a thread other than main starts or joins one
}

// New returns the facts before any step.
func New(facts *guess.Facts, space *parts.Space) *Facts {
	return &Facts{facts: facts, space: space, Families: map[*parts.Family]*Family{}}
}

// Of returns what is known of a thread's family.
func (f *Facts) Of(thread parts.Slot) *Family {
	family := f.space.Slot(thread).Family
	if f.Families[family] == nil {
		f.Families[family] = &Family{}
	}
	return f.Families[family]
}

// Attach implements guess.Reduction.
func (f *Facts) Attach(x *steps.Expander) {
	x.Detaches = f.detaches
	x.OnDetach = func(thread parts.Slot) {
		f.facts.Learn(func() bool {
			f.detached = true
			return guess.Raise(&f.Of(thread).Detached)
		})
	}
}

// Observe implements guess.Reduction.
func (f *Facts) Observe(o guess.Observation) (news bool) {
	joined := map[*Family]int{}
	for _, slot := range o.Joins {
		joined[f.Of(slot)]++
	}
	for family, count := range joined {
		if family.FewestJoined == 0 || count < family.FewestJoined {
			family.FewestJoined, news = count, true
		}
		news = o.Thread != parts.MainSlot && guess.Raise(&family.NotMains) || news
	}
	for _, e := range o.Events {
		if e.Kind == parts.Spawns {
			family := f.Of(e.Slot)
			family.NotMains, news = family.NotMains || o.Thread != parts.MainSlot, true // it may have grown, too
		}
	}
	return news
}

// Revise implements guess.Reduction.
func (f *Facts) Revise() func() {
	if f.detached == f.detaches {
		return nil
	}
	return func() { f.detaches = true }
}
