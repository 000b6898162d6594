package opaque

import (
	"cmp"
	"math"

	"pepcheck/internal/ir"
)

// A Ledger bounds the real values of a source's sums, which all have one word. Each of them is a
// start, plus or minus one amount for each of some additions in the run so far. The word stands for
// the middle half of its kind, which is right while they stay within Room of zero.
type Ledger struct {
	Room          word // 0 if the source has given no sum
	Start, Amount word // the greatest magnitudes
	Wide          bool // it has 64 bits
	Durations     bool // it is wide, and lengths of time without a bound come on top of all that
}

// Allows returns how many additions are sure to leave the sums in their range.
func (l Ledger) Allows() word {
	if l.Amount == 0 {
		return math.MaxUint64
	}
	return (l.Room - l.Start) / l.Amount
}

// Ledger returns a source's, for all attempts so far.
func (t *Table) Ledger(s *Source) Ledger {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return s.ledger
}

// Sum returns the word of a source's sums, which takes the place of x. It refutes if x is too large.
func (t *Table) Sum(s *Source, kind ir.Kind, x word) (word, bool) {
	return t.once(operation{doesSum, [3]uint8{uint8(kind)}, s.ID, x}, func() (word, bool) {
		if kind.IsFloat() {
			s.Pays.Store(s.Pays.Load() || Is(x))
			return t.Any(s, kind), true
		}
		limit := word(1)<<(kind.Bits()-2) - 1
		v := value{source: s, role: sum, interval: interval{zero, number(limit)}}
		if kind.IsSigned() {
			v.lo = minus(zero, v.hi)
		}
		wide, room := kind.Bits() == 64, limit
		if wide {
			room -= LongestRun
		}
		t.mu.Lock()
		s.ledger.Room = cmp.Or(s.ledger.Room, room)
		oneWidth := s.ledger.Room == room // a generic function can have several
		s.ledger.Wide = wide && oneWidth
		t.mu.Unlock()
		if !oneWidth {
			t.RefuteSource(s)
			return 0, false
		}
		w := t.intern(v)
		return w, w == x || t.enter(s, &s.ledger.Start, t.as(kind, x))
	})
}

// IsSum reports whether a word is that of a source's sums.
func (t *Table) IsSum(w word) bool { return Is(w) && t.at(w).role == sum }

// enter raises an entry of a source's ledger to cover a value. It refutes if that is too large.
func (t *Table) enter(s *Source, entry *word, v value) bool {
	t.mu.Lock()
	magnitude := v.magnitude()
	if v.role == duration && s.ledger.Wide && v.width().Cmp(number(LongestRun)) <= 0 {
		magnitude, s.ledger.Durations = interval{v.lo, v.lo}.magnitude(), true
	}
	fits := magnitude.Cmp(number(s.ledger.Room)) <= 0
	if fits {
		*entry = max(*entry, magnitude.Uint64())
	}
	t.mu.Unlock()
	if !fits {
		t.RefuteSource(cmp.Or(v.source, s))
	}
	return fits
}

// Stepped records how many additions to sums a step has made, and whether it may
// go on to make any number more that the search does not follow.
func (t *Table) Stepped(additions int, repeats bool) {
	t.note(func(f *Findings) bool { return f.Additions >= additions && (f.Repeats || !repeats) }, func(f *Findings) {
		f.Additions, f.Repeats = max(f.Additions, additions), f.Repeats || repeats
	})
}

// Counts records that a run has made so many additions, and reports whether it may go on.
func (t *Table) Counts(additions word) bool {
	within := additions <= t.MostCounted
	if !within {
		additions = math.MaxUint64
		defer t.stop()
	}
	t.note(func(f *Findings) bool { return f.Counted >= additions }, func(f *Findings) { f.Counted = additions })
	return within
}

// Entered records that a run has entered uncounted loops so many times, the last for so many passes.
func (t *Table) Entered(entries, passes word) {
	t.note(func(f *Findings) bool { return f.Entries >= entries && f.Passes >= passes }, func(f *Findings) {
		f.Entries, f.Passes = max(f.Entries, entries), max(f.Passes, passes)
	})
}
