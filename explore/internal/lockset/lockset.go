// Package lockset learns which atomics are always used under one lock, and which are only
// counted. It reduces nothing itself: packages fusion and robustness ask it.
//
// The method is Eraser's (Savage et al. 1997): intersect the locks held at each access. A
// load also counts the RwLocks that it holds for reading. Accesses by a thread that is alone
// are left out, as they race with nothing.
//
// Locks and atomics are known by their slots, and a slot is used again once its object is
// gone. For an atomic that only merges the facts of several, which is safe. For a lock it is
// not: two locks that take one slot in turn exclude nothing. So a lock that is made while
// other threads are about guards only the atomics that are always made with it. While such an
// atomic lives, its slot is taken, and so no second lock can have been made.
package lockset

import (
	"slices"

	"pepcheck/explore/internal/guess"
	"pepcheck/explore/internal/parts"
)

// Facts are the locksets.
type Facts struct {
	guess.None
	atomics  map[parts.Slot]*accesses
	bornWith map[parts.Slot][]parts.Slot // for a lock made while another thread was about
}

type accesses struct {
	locks   []parts.Slot // held at all of them
	counted bool         // all of them were Blind
}

// New returns the facts before any step.
func New() *Facts {
	return &Facts{atomics: map[parts.Slot]*accesses{}, bornWith: map[parts.Slot][]parts.Slot{}}
}

// Observe implements guess.Reduction.
func (f *Facts) Observe(o guess.Observation) (news bool) {
	for _, n := range o.Notes {
		if n.Kind == parts.NewLock && !o.Alone {
			news = f.noteLock(n.Slot, o.Notes) || news
		}
	}
	for _, e := range o.Concurrent() {
		if e.Kind != parts.Accesses {
			continue
		}
		a, known := f.atomics[e.Slot]
		if !known {
			a = &accesses{locks: slices.Clone(e.Locks), counted: true}
			f.atomics[e.Slot] = a
		}
		held := len(a.locks)
		a.locks = slices.DeleteFunc(a.locks, func(lock parts.Slot) bool { return !slices.Contains(e.Locks, lock) })
		news = news || !known || len(a.locks) != held || a.counted && !e.Blind
		a.counted = a.counted && e.Blind
	}
	return news
}

func (f *Facts) noteLock(lock parts.Slot, notes []parts.Note) bool {
	before, known := f.bornWith[lock]
	var atomics []parts.Slot
	for _, n := range notes {
		if n.Kind == parts.NewAtomic && (!known || slices.Contains(before, n.Slot)) {
			atomics = append(atomics, n.Slot)
		}
	}
	f.bornWith[lock] = atomics
	return !known || len(atomics) != len(before)
}

// Guarded reports whether one lock is held at every access to an atomic that has had any.
func (f *Facts) Guarded(atomic parts.Slot) bool {
	return slices.ContainsFunc(f.atomics[atomic].locks, func(lock parts.Slot) bool {
		atomics, late := f.bornWith[lock]
		return !late || slices.Contains(atomics, atomic)
	})
}

// Counted reports whether every access to it adds or subtracts, and ignores the result.
func (f *Facts) Counted(atomic parts.Slot) bool { return f.atomics[atomic].counted }
