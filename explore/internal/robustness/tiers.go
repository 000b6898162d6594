package robustness

import (
	"fmt"
	"slices"

	"pepcheck/explore/internal/guess"
	"pepcheck/explore/internal/lifetimes"
	"pepcheck/explore/internal/lockset"
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
	"pepcheck/explore/internal/symmetry"
	"pepcheck/explore/internal/tuning"
	"pepcheck/explore/internal/views"
	"pepcheck/sched/vm/machine"
)

// A Tier is how much a search records for release/acquire.
type Tier uint8

// The tiers.
const (
	Coherence Tier = iota
	Dataflow
	Tracking
	Views
)

// Options are the settings of the reduction.
type Options struct {
	Sequential  bool // the memory model is sequential consistency, so there is nothing to check
	SelfChecked bool // the search checks the criterion itself, for every atomic

	// Tests turn off the first three tiers. Without the first, every shared atomic has views.
	Coherence, Dataflow, Tracking tuning.Level
}

// A Reduction is the guess of the tier.
type Reduction struct {
	guess.None
	options   Options
	facts     *guess.Facts
	locksets  *lockset.Facts
	lifetimes *lifetimes.Facts
	symmetry  *symmetry.Reduction

	uses     map[parts.Slot]map[parts.Slot]uses // by atomic, then by thread
	observed bool                               // some order is learnt without synchronising
	doubted  bool                               // the dataflow analysis could not rule a stale read out
	stale    bool                               // a stale read could matter

	model
	flow *flow // of this attempt
}

// A model is what an attempt records.
type model struct {
	tier     Tier
	racing   []parts.Slot // the atomics that the tier tracks, in order
	stored   uint32       // those among them that are written other than by updates
	observes bool         // Reduction.observed, for the tiers that need it
}

type uses uint8

const (
	writes uses = 1 << iota
	stores
	lags // a load, store or compare_exchange, which unlike an update need not meet the newest write
)

// New returns the guess that the first tier will do.
func New(facts *guess.Facts, locksets *lockset.Facts, lifetimes *lifetimes.Facts, symmetry *symmetry.Reduction, options Options) *Reduction {
	return &Reduction{
		options: options, facts: facts, locksets: locksets, lifetimes: lifetimes, symmetry: symmetry,
		uses: map[parts.Slot]map[parts.Slot]uses{},
	}
}

// Tier returns the tier of this attempt.
func (r *Reduction) Tier() Tier { return r.tier }

// TracksViews implements fusion.Memory.
func (r *Reduction) TracksViews() bool { return r.tier != Coherence || r.options.SelfChecked }

// Racing implements fusion.Memory.
func (r *Reduction) Racing() []parts.Slot { return r.racing }

// Stale learns that a stale read could matter.
func (r *Reduction) Stale() { r.facts.Raise(&r.stale) }

// Begin implements guess.Reduction.
func (r *Reduction) Begin() { r.flow = &flow{} }

// Describe implements guess.Reduction.
func (r *Reduction) Describe() string { return fmt.Sprint(r.tier, r.racing) }

// Attach implements guess.Reduction.
func (r *Reduction) Attach(x *steps.Expander) {
	x.OnTick = func() { // which orders all that came before it, and passes no view
		if r.facts.Raise(&r.observed); r.tier == Dataflow {
			r.facts.Raise(&r.doubted)
		}
	}
	switch r.tier {
	case Dataflow:
		w := &flowWatcher{Reduction: r, x: x, woken: map[parts.PartID]bool{}}
		x.Watchers, x.OnNotify = append(x.Watchers, w), w.notified
	case Tracking:
		x.Memory, x.KeepTwins = &tracker{Reduction: r, x: x}, true // twins' records may differ
	case Views:
		views.Attach(x, r.racing)
	}
}

// Observe implements guess.Reduction.
func (r *Reduction) Observe(o guess.Observation) (news bool) {
	for _, e := range o.Concurrent() {
		switch e.Kind {
		case parts.Observes:
			news = guess.Raise(&r.observed) || news
		case parts.Accesses:
			if r.uses[e.Slot] == nil {
				r.uses[e.Slot] = map[parts.Slot]uses{}
			}
			before := r.uses[e.Slot][o.Thread]
			r.uses[e.Slot][o.Thread] = before | usesOf(e)
			news = news || before|usesOf(e) != before
		}
	}
	return news
}

func usesOf(e parts.Effect) (use uses) {
	if e.Access.Writes() {
		use |= writes
	}
	if e.Access == machine.Write {
		use |= stores
	}
	if e.Access != machine.Update || e.Compares {
		use |= lags
	}
	return use
}

// Revise implements guess.Reduction.
func (r *Reduction) Revise() func() {
	if r.options.Sequential {
		return nil
	}
	allViews := r.options.Coherence == tuning.Off
	next := model{tier: r.tier, racing: slices.Clone(r.racing)}
	for slot, users := range r.uses {
		if !slices.Contains(r.racing, slot) && (allViews || !r.locksets.Guarded(slot) && r.races(users)) {
			next.racing = append(next.racing, slot)
		}
	}
	slices.Sort(next.racing)
	switch {
	case r.stale || allViews:
		next.tier = Views
	case r.options.SelfChecked || len(next.racing) == 0 || len(next.racing) == 1 && !r.observed:
	case r.options.Tracking == tuning.Off || len(next.racing) > awarenessWidth:
		next.tier = Views
	case r.options.Dataflow == tuning.Off || r.doubted:
		next.tier = max(next.tier, Tracking)
	default:
		next.tier = max(next.tier, Dataflow)
	}
	if next.tier == Dataflow || next.tier == Tracking {
		for i, slot := range next.racing {
			for _, use := range r.uses[slot] {
				if use&stores != 0 {
					next.stored |= 1 << i
				}
			}
		}
		next.observes = r.observed
	}
	if next.tier == Coherence || next.tier == r.tier && len(next.racing) == len(r.racing) && next.stored == r.stored && next.observes == r.observes {
		return nil
	}
	return func() { r.model = next }
}

// races reports whether an access that no lock guards can miss another thread's write.
func (r *Reduction) races(users map[parts.Slot]uses) bool {
	for lagger, use := range users {
		for writer, other := range users {
			if use&lags != 0 && other&writes != 0 && (writer != lagger || !r.oneThread(writer)) {
				return true
			}
		}
	}
	return false
}

// oneThread reports whether all that is done in a slot is ordered by happens-before.
func (r *Reduction) oneThread(slot parts.Slot) bool {
	if slot == parts.MainSlot {
		return true
	}
	known := r.lifetimes.Of(slot)
	return !known.Detached && !known.NotMains && !r.symmetry.Swappable(slot)
}
