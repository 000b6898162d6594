package fusion

import (
	"fmt"
	"maps"
	"slices"

	"pepcheck/explore/internal/guess"
	"pepcheck/explore/internal/lockset"
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
	"pepcheck/explore/internal/tuning"
	"pepcheck/sched"
)

// Memory is what fusion needs to know of the memory model.
type Memory interface {
	// TracksViews reports whether it matters in which order operations pass views on.
	TracksViews() bool
	// Racing lists the atomics whose accesses the memory model must see one at a time.
	Racing() []parts.Slot
}

// Options are the settings of fusion.
type Options struct {
	Level tuning.Level
	Gated bool // only a step's first operation may wait

	// Extend, if set, may admit the pending operation to a step where the movers do not.
	Extend func(*parts.Stepper) bool
}

// A Reduction is the guess of which operations are movers.
type Reduction struct {
	guess.None
	space    *parts.Space
	locksets *lockset.Facts
	memory   Memory

	tried, moved map[parts.Slot]bool
	nested       map[parts.Slot][]parts.Slot
	movers
}

// New returns the guess that all are that could be.
func New(space *parts.Space, locksets *lockset.Facts, memory Memory, options Options) *Reduction {
	r := &Reduction{
		space: space, locksets: locksets, memory: memory,
		tried: map[parts.Slot]bool{}, moved: map[parts.Slot]bool{}, nested: map[parts.Slot][]parts.Slot{},
	}
	if r.off, r.gated = options.Level == tuning.Off, options.Gated; !r.off {
		r.extend = options.Extend
	}
	return r
}

// Begin implements guess.Reduction.
func (r *Reduction) Begin() {
	r.tracksViews, r.slots = r.memory.TracksViews(), r.allSlots()
	for _, slot := range r.memory.Racing() {
		r.slots[slot].unguarded = true
	}
}

// allSlots returns a copy of the guess that has every slot so far.
func (r *Reduction) allSlots() []slotGuess {
	return append(slices.Clone(r.slots), make([]slotGuess, r.space.Slots()-len(r.slots))...)
}

// Attach implements guess.Reduction.
func (r *Reduction) Attach(x *steps.Expander) {
	x.Stepper.Driver = &driver{Stepper: x.Stepper, movers: &r.movers}
}

// Observe implements guess.Reduction.
func (r *Reduction) Observe(o guess.Observation) (news bool) {
	for _, n := range o.Notes {
		if n.Kind == parts.Nests && !o.Alone && !slices.Contains(r.nested[n.Outer], n.Slot) {
			r.nested[n.Outer], news = append(r.nested[n.Outer], n.Slot), true
		}
	}
	for _, e := range o.Concurrent() {
		if e.Kind == parts.Tries && !r.tried[e.Slot] {
			r.tried[e.Slot], news = true, true
		} else if e.Moved && !r.moved[e.Slot] {
			r.moved[e.Slot], news = true, true
		}
	}
	return news
}

// Revise implements guess.Reduction.
func (r *Reduction) Revise() func() {
	if r.off {
		return nil
	}
	slots, changed := r.allSlots(), false
	for lock := range r.tried {
		changed = guess.Raise(&slots[lock].tried) || changed
	}
	for atomic := range r.moved {
		if !r.locksets.Guarded(atomic) && (!r.locksets.Counted(atomic) || r.tracksViews) {
			changed = guess.Raise(&slots[atomic].unguarded) || changed
		}
	}
	inner := func(outer parts.Slot) []parts.Slot {
		return slices.DeleteFunc(slices.Clone(r.nested[outer]), func(lock parts.Slot) bool { return slots[lock].cyclic })
	}
	outers := slices.Sorted(maps.Keys(r.nested))
	for cycle := sched.FindCycle(outers, inner); cycle != nil; cycle = sched.FindCycle(outers, inner) {
		for _, lock := range cycle {
			slots[lock].cyclic, changed = true, true
		}
	}
	if !changed {
		return nil
	}
	return func() { r.slots = slots }
}

// Describe implements guess.Reduction.
func (r *Reduction) Describe() (text string) {
	for slot, known := range r.slots {
		if known != (slotGuess{}) {
			text += fmt.Sprint(slot, known)
		}
	}
	return text
}
