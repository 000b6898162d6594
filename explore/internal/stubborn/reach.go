package stubborn

import (
	"slices"
	"sync"
	"sync/atomic"

	"pepcheck/explore/internal/conflict"
	"pepcheck/explore/internal/guess"
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
	"pepcheck/explore/internal/tuning"
)

// A Reduction is the guess of what each class of threads touches. A class is named by its first slot.
type Reduction struct {
	guess.None
	facts   *guess.Facts
	classOf func(thread parts.Slot) parts.Slot
	level   tuning.Level
	version atomic.Int64 // of touches and children

	mu       sync.Mutex
	touches  map[parts.Slot]conflict.Footprint
	children map[parts.Slot][]parts.Slot
	relied   map[group]conflict.Footprint // in this attempt, on those threads never conflicting with it

	learnt, guessed record // the first is under facts
}

// A record is how well stubborn sets have done.
type record struct {
	failures int  // how often a set has turned out not to be stubborn
	pays     bool // they leave out so much that they are used from the first state
}

// mostFailures is how often the guess may fail before it is given up.
const mostFailures = 6

// A group is the threads of a class that may yet start others, or those that will not.
type group struct {
	class  parts.Slot
	spawns bool
}

// New returns the guess that no thread touches anything.
func New(facts *guess.Facts, classOf func(parts.Slot) parts.Slot, level tuning.Level) *Reduction {
	r := &Reduction{facts: facts, classOf: classOf, level: level, touches: map[parts.Slot]conflict.Footprint{}, children: map[parts.Slot][]parts.Slot{}}
	r.learnt.pays, r.guessed.pays = level == tuning.Eager, level == tuning.Eager
	return r
}

// Begin implements guess.Reduction.
func (r *Reduction) Begin() { r.relied = map[group]conflict.Footprint{} }

// Attach implements guess.Reduction.
func (r *Reduction) Attach(x *steps.Expander) {
	if r.level != tuning.Off && r.guessed.failures < mostFailures {
		x.Watchers, x.Pruner = append(x.Watchers, &learner{r, x, map[parts.Slot]conflict.Footprint{}}), newPruner(r, x)
	}
}

// Revise implements guess.Reduction.
func (r *Reduction) Revise() func() {
	if r.learnt == r.guessed {
		return nil
	}
	return func() { r.guessed = r.learnt }
}

// future returns what some threads and all that they start may touch.
func (r *Reduction) future(g group) (f conflict.Footprint) {
	if !g.spawns {
		return r.touches[g.class]
	}
	for classes, i := []parts.Slot{g.class}, 0; i < len(classes); i++ {
		f = f.With(r.touches[classes[i]])
		for _, child := range r.children[classes[i]] {
			if !slices.Contains(classes, child) {
				classes = append(classes, child)
			}
		}
	}
	return f
}

// change makes a change under r.mu, and refutes the guess if what was relied on no longer holds.
func (r *Reduction) change(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	for threads, relied := range r.relied {
		if r.future(threads).Conflicts(relied) {
			r.facts.Learn(func() bool {
				r.learnt.failures = r.guessed.failures + 1
				return true
			})
		}
	}
}

// A learner adds the steps of one expander, blocked or not, to their threads' footprints.
type learner struct {
	*Reduction
	x      *steps.Expander
	taught map[parts.Slot]conflict.Footprint // by class: what it has added
}

func (*learner) Wants(step *steps.Step, o *parts.Outcome) (int32, bool) {
	if spawns := o.Has(parts.Spawns); spawns || step.Footprint != (conflict.Footprint{}) {
		return 1, spawns
	}
	return 0, false
}

func (l *learner) See(thread parts.Slot, step *steps.Step, again int32, _ bool) int32 {
	var started, joins []parts.Slot
	if o := step.Detail; o != nil {
		joins = o.Joins
		for _, e := range o.Events {
			if e.Kind == parts.Spawns {
				started = append(started, l.classOf(e.Slot))
			}
		}
	}
	if started == nil && l.x.Alone(thread, joins) {
		return again
	}
	class := l.classOf(thread)
	if started != nil || l.taught[class].With(step.Footprint) != l.taught[class] {
		l.taught[class] = l.taught[class].With(step.Footprint)
		l.change(func() {
			l.touches[class] = l.touches[class].With(step.Footprint)
			l.children[class] = slices.Compact(slices.Sorted(slices.Values(append(started, l.children[class]...))))
			l.version.Add(1)
		})
	}
	return 0
}
