// Package settled keeps main's loads of a counter from counting as races, where main has joined all
// who use the counter. It reduces nothing itself: the counter then stays one that is only counted
// (package lockset), and needs no views (package robustness), although other threads are still about.
//
// # Claim
//
// Say that every other thread that ever uses an atomic is started and joined by main, and that none
// of those is in the state when main loads it. Each has then been joined, or is yet to be started. So
// the load is ordered with all their accesses, as it is when main is alone, and conflicts with none.
//
// # Why a contradiction is seen
//
// A load is held back from the other reductions, and the families of the threads beside it are
// recorded, in every state in which it is taken. Once the facts no longer bear the claim out, they are
// shown all that was held back, and the atomic's later loads at once. Which threads are in the
// state at a step of main depends only on main's earlier spawns and joins, and on threads that end
// with nobody to join them, which package lifetimes notes. No reduction moves those.
package settled

import (
	"slices"

	"pepcheck/explore/internal/guess"
	"pepcheck/explore/internal/lifetimes"
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
	"pepcheck/sched/vm/machine"
)

// Facts are who uses each atomic, and who was about when main loaded it.
type Facts struct {
	guess.None
	facts     *guess.Facts
	space     *parts.Space
	lifetimes *lifetimes.Facts
	atomics   map[parts.Slot]*atomic
	loaded    []*atomic // those of which a load has been held back
}

type atomic struct {
	users, beside map[*parts.Family]bool
	loads         []parts.Effect // that are held back
	races         bool
}

// New returns the facts before any step, and has facts hold loads back.
func New(facts *guess.Facts, space *parts.Space, lifetimes *lifetimes.Facts) *Facts {
	f := &Facts{facts: facts, space: space, lifetimes: lifetimes, atomics: map[parts.Slot]*atomic{}}
	facts.HoldBack = f.holdBack
	return f
}

func (f *Facts) of(slot parts.Slot) *atomic {
	if f.atomics[slot] == nil {
		f.atomics[slot] = &atomic{users: map[*parts.Family]bool{}, beside: map[*parts.Family]bool{}}
	}
	return f.atomics[slot]
}

// holdBack returns the effects of a step of main from x.From that the reductions should see.
func (f *Facts) holdBack(x *steps.Expander, o guess.Observation) (shown []parts.Effect) {
	spawns := o.Has(parts.Spawns) // those threads are not in the state yet
	for _, e := range o.Events {
		if spawns || e.Kind != parts.Accesses || e.Access != machine.Read || e.Moved || f.of(e.Slot).races {
			shown = append(shown, e)
			continue
		}
		a := f.of(e.Slot)
		for _, slot := range x.ThreadsOf(x.From) {
			if slot != parts.MainSlot && x.From.Parts[slot] != 0 {
				a.beside[f.space.Slot(slot).Family] = true
			}
		}
		if a.loads == nil {
			f.loaded = append(f.loaded, a)
		}
		if !slices.ContainsFunc(a.loads, func(known parts.Effect) bool { return slices.Equal(known.Locks, e.Locks) }) {
			a.loads = append(a.loads, e)
		}
	}
	return shown
}

// Observe implements guess.Reduction. It must come after that of package lifetimes.
func (f *Facts) Observe(o guess.Observation) bool {
	for _, e := range o.Events {
		if e.Kind == parts.Accesses && o.Thread != parts.MainSlot {
			f.of(e.Slot).users[f.space.Slot(o.Thread).Family] = true
		}
	}
	return f.release()
}

// Settle implements guess.Reduction. A thread can be detached without a step that is observed.
func (f *Facts) Settle(final bool) {
	if final {
		f.facts.Learn(f.release)
	}
}

// release shows the reductions the loads that may race, and reports whether that was news.
func (f *Facts) release() (news bool) {
	for _, a := range f.loaded {
		if a.loads == nil || !f.races(a) {
			continue
		}
		loads := &parts.Outcome{Events: a.loads}
		a.races, a.loads = true, nil
		news = f.facts.Show(guess.Observation{Outcome: loads, Thread: parts.MainSlot}) || news
	}
	return news
}

func (f *Facts) races(a *atomic) bool {
	for family := range a.users {
		if known := f.lifetimes.Families[family]; a.beside[family] || known == nil || known.Detached || known.NotMains {
			return true
		}
	}
	return false
}
