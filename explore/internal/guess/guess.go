// Package guess is the interface of a reduction, and the loop that keeps its guess honest.
//
// Most reductions need a fact about every run of the program, such as "nobody tries this
// lock". No static analysis is asked for it. The reduction starts from the most hopeful
// guess, observes every step that the search takes, and if one contradicts the guess, the
// search starts again under a weaker one. Facts only grow and guesses only weaken, so this ends.
//
// # Why a guess that is never contradicted is true
//
// This is circular on its face, since the search sees only what the reduction leaves in. The
// circle is broken by induction on the length of a run. Take a shortest run whose last
// operation contradicts some guess. Every guess holds of all that comes before, so the
// reductions' arguments apply to that prefix, and the search takes steps equivalent to it.
// Each reduction's documentation says why the contradicting operation then still comes up,
// in that step or a later one. So the search observes it, and does not finish under that guess.
//
// A wrong guess leaves runs out, so a bug that is found under one is still real; and each is run
// again on a vm.World before it is reported. The exception is livelock, which is the absence of a
// way out: see package livelock.
package guess

import (
	"slices"
	"sync"
	"sync/atomic"

	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
)

// A Reduction leaves out states, or work, that cannot change a verdict.
//
// Its guess changes only between attempts, so workers read that without a lock. Its facts
// are guarded by the Facts that it was made with: Observe and Revise run under that lock.
// Package stubborn alone also learns during an attempt, under a lock of its own.
type Reduction interface {
	// Attach installs its hooks in a new expander.
	Attach(x *steps.Expander)
	// Observe learns from a step that is taken, and reports whether any of that was new.
	Observe(o Observation) bool
	// Revise returns nil if the guess fits the facts, and otherwise a function that weakens it.
	Revise() (weaken func())
	// Begin is called before each attempt.
	Begin()
	// Settle draws the conclusions that are too costly to draw at each step. Unless final,
	// it may put that off.
	Settle(final bool)
	// Describe sums up the guess, for shards to check that theirs agree.
	Describe() string
}

// None is embedded in a Reduction for the methods that it has no need of.
type None struct{}

// The methods of None do nothing.
func (None) Attach(*steps.Expander)   {}
func (None) Observe(Observation) bool { return false }
func (None) Revise() func()           { return nil }
func (None) Begin()                   {}
func (None) Settle(bool)              {}
func (None) Describe() string         { return "" }

// An Observation is a step of a thread.
type Observation struct {
	*parts.Outcome
	Thread parts.Slot

	// Alone says that every other thread there has been was joined before the step. All that
	// they did then happens before it, and it happens before all that later threads do.
	Alone bool
}

// Concurrent returns the effects that another thread's could race with.
func (o Observation) Concurrent() []parts.Effect {
	if !o.Alone {
		return o.Events
	}
	if i := slices.IndexFunc(o.Events, func(e parts.Effect) bool { return e.Kind == parts.Spawns }); i >= 0 {
		return o.Events[i:]
	}
	return nil
}

// Facts guards what a list of reductions has learnt.
type Facts struct {
	List []Reduction // each after those that it asks

	// HoldBack, if set, returns the effects to show of a step of main that is not alone; see package settled.
	HoldBack func(*steps.Expander, Observation) []parts.Effect

	mu      sync.Mutex
	fresh   atomic.Bool // there are facts that Refuted has not seen
	refuted atomic.Bool
}

// Learn changes some facts; change reports whether it did.
func (f *Facts) Learn(change func() bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if change() {
		f.fresh.Store(true)
	}
}

// Show has each reduction observe a step, and reports whether that was news to any. Call it within Learn.
func (f *Facts) Show(o Observation) (news bool) {
	for _, r := range f.List {
		news = r.Observe(o) || news
	}
	return news
}

// Raise learns that a fact holds.
func (f *Facts) Raise(fact *bool) { f.Learn(func() bool { return Raise(fact) }) }

// Raise sets a fact, and reports whether that is news.
func Raise(fact *bool) bool {
	was := *fact
	*fact = true
	return !was
}

// Refuted reports whether the facts rule a guess out. It is cheap if nothing is new.
func (f *Facts) Refuted() bool {
	if f.fresh.Load() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if slices.ContainsFunc(f.List, func(r Reduction) bool { return r.Revise() != nil }) {
			f.refuted.Store(true)
		}
		f.fresh.Store(false)
	}
	return f.refuted.Load()
}

// Weaken makes each guess fit the facts, and reports whether any had to change. No worker may be running.
func (f *Facts) Weaken() (changed bool) {
	for _, r := range f.List {
		if weaken := r.Revise(); weaken != nil {
			weaken()
			changed = true
		}
	}
	f.fresh.Store(false)
	f.refuted.Store(false)
	return changed
}

// Settle calls each reduction's Settle.
func (f *Facts) Settle(final bool) {
	for _, r := range f.List {
		r.Settle(final)
	}
}

// Attach installs every reduction in an expander, and shows them its steps.
func (f *Facts) Attach(x *steps.Expander) {
	x.Watchers = append(x.Watchers, observer{f, x})
	for _, r := range f.List {
		r.Attach(x)
	}
}

// An observer shows each memoised step to the reductions once; or again, while its thread is alone or some of it is held back.
type observer struct {
	facts *Facts
	x     *steps.Expander
}

const (
	unseen = 1 + iota
	seenAlone
)

func (observer) Wants(step *steps.Step, o *parts.Outcome) (int32, bool) {
	tells := len(o.Joins) > 0 || slices.ContainsFunc(o.Events, func(e parts.Effect) bool { return e.Kind != parts.Synchronises }) ||
		o.Noted(parts.Nests, parts.NoSlot) || o.Noted(parts.NewLock, parts.NoSlot) || o.Noted(parts.AsksIdentity, parts.NoSlot)
	if step.Thread == 0 || !tells {
		return 0, false
	}
	return unseen, true
}

// See also shows a join that must wait: under a wrong symmetry it may never be enabled.
func (w observer) See(thread parts.Slot, step *steps.Step, number int32, _ bool) int32 {
	o := Observation{step.Detail, thread, w.x.Alone(thread, step.Detail.Joins)}
	held := false
	if !o.Alone || number == unseen {
		w.facts.Learn(func() bool {
			if thread == parts.MainSlot && !o.Alone && w.facts.HoldBack != nil {
				rest := *o.Outcome
				rest.Events = w.facts.HoldBack(w.x, o)
				o.Outcome, held = &rest, len(rest.Events) < len(o.Events)
			}
			return w.facts.Show(o)
		})
	}
	if held {
		return unseen
	} else if o.Alone && len(o.Events)+len(o.Notes) > 0 {
		return seenAlone
	}
	return 0
}
