// Package symmetry merges states that differ only in which of some like threads is in which
// slot (Ip and Dill 1996; Emerson and Sistla 1996).
//
// # Claim
//
// A family is the slots that one class of threads gives to the threads that it starts.
// Let the threads of a family swap slots, while every handle stays as it is. The new state has
// the same futures as the old, up to that swap, so a search needs only one of them.
//
// # How
//
// A thread's part records its class, not its slot, and a state's fingerprint is the sum of its
// parts' hashes. So the two states have one fingerprint, without being sorted. Threads of one
// class need not be in the same local state, nor even run the same code: parts.Family only
// groups those that are likely to.
//
// Of threads with equal parts only the first is expanded, even if they hold locks. That hides no
// cycle of waits: they hold the same and wait for the same, so the first can stand for a later one
// in any cycle, unless that leads to it by a join. A thread that others can wait for joins one
// thread in a step, which refutes the guess below.
//
// # Assumptions, and why they suffice
//
// A slot can be told from another only through a handle, and a handle has two uses.
//
//   - A join. If each step that joins any thread of the family joins them all, it is enabled in
//     both states or neither, and leaves the same state. So the guess fails when a step joins
//     fewer than the family has ever had, or one is joined while another is detached.
//   - Asking whether the caller is the thread of a handle. A thread that knows only its class
//     says no, and notes that it was asked; that refutes the guess.
//
// Both are observed as soon as a thread comes to them, even if the join must wait: with the
// threads swapped it might never be enabled. Whether a thread comes to one does not depend on
// slots, so the first contradiction is reached in the merged space too.
//
// # What it needs of the others
//
// Fusion makes main's consecutive joins one step; without that the guess always fails. A
// memory that keeps views by slot hashes each with its thread's part, and expands twins apart.
// It is off for DPOR, whose clocks name threads, and for a monitor of calls, which does too,
// and for a program that reads the clock (package timing).
package symmetry

import (
	"strconv"

	"pepcheck/explore/internal/guess"
	"pepcheck/explore/internal/lifetimes"
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
	"pepcheck/explore/internal/tuning"
)

// A Reduction is the guess of which families are symmetric.
type Reduction struct {
	guess.None
	space     *parts.Space
	lifetimes *lifetimes.Facts
	off       bool

	asked      map[*parts.Family]bool // the fact
	asymmetric map[*parts.Family]bool // the guess
}

// New returns the guess that all are.
func New(space *parts.Space, lifetimes *lifetimes.Facts, level tuning.Level) *Reduction {
	return &Reduction{
		space: space, lifetimes: lifetimes, off: level == tuning.Off,
		asked: map[*parts.Family]bool{}, asymmetric: map[*parts.Family]bool{},
	}
}

func (r *Reduction) symmetric(family *parts.Family) bool { return !r.off && !r.asymmetric[family] }

// Swappable reports whether a thread can swap places with another.
func (r *Reduction) Swappable(thread parts.Slot) bool {
	family := r.space.Slot(thread).Family
	return family != nil && family.Size() > 1 && r.symmetric(family)
}

// Class returns the first slot of those that a thread can swap among.
func (r *Reduction) Class(thread parts.Slot) parts.Slot {
	if family := r.space.Slot(thread).Family; family != nil && r.symmetric(family) {
		return family.Member(0).Slot
	}
	return thread
}

// Merges reports whether any threads can swap places. No worker may be running.
func (r *Reduction) Merges() bool {
	for family := range r.lifetimes.Families {
		if family != nil && family.Size() > 1 && r.symmetric(family) {
			return true
		}
	}
	return false
}

// Attach implements guess.Reduction.
func (r *Reduction) Attach(x *steps.Expander) { x.Stepper.Rules.Symmetric = r.symmetric }

// Observe implements guess.Reduction.
func (r *Reduction) Observe(o guess.Observation) bool {
	family := r.space.Slot(o.Thread).Family
	if !o.Noted(parts.AsksIdentity, parts.NoSlot) || r.asked[family] {
		return false
	}
	r.asked[family] = true
	return true
}

// Revise implements guess.Reduction.
func (r *Reduction) Revise() func() {
	var refuted []*parts.Family
	for family, known := range r.lifetimes.Families {
		partly := known.FewestJoined > 0 && family.Size() > 1 && (known.FewestJoined < family.Size() || known.Detached)
		if r.symmetric(family) && (partly || r.asked[family]) {
			refuted = append(refuted, family)
		}
	}
	if refuted == nil {
		return nil
	}
	return func() {
		for _, family := range refuted {
			r.asymmetric[family] = true
		}
	}
}

// Describe implements guess.Reduction.
func (r *Reduction) Describe() string { return strconv.Itoa(len(r.asymmetric)) }
