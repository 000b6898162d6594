package opaque

import (
	"math/big"

	"pepcheck/internal/ir"
	"pepcheck/sched/vm/mem"
)

// as returns what a word, which need not be opaque, stands for as a number of some kind. The machine
// widens a number by moving it, so its interval may be one that this kind does not have.
func (t *Table) as(kind ir.Kind, w word) value {
	if !Is(w) {
		n := number(w)
		if kind.IsSigned() {
			n = big.NewInt(int64(w))
		}
		return value{interval: interval{n, n}}
	}
	v := *t.at(w)
	if !v.fits(kind) {
		return value{source: v.source, interval: whole(kind)}
	}
	return v
}

// vaguer returns the source that a result of two values, of which one is opaque, is put down to.
func vaguer(x, y value) *Source {
	if x.source == nil || y.source != nil && y.width().Cmp(x.width()) > 0 {
		return y.source
	}
	return x.source
}

// Any returns the word for any number of a kind, or for any text.
func (t *Table) Any(s *Source, kind ir.Kind) word {
	if s.Level == Exact {
		t.RefuteSource(s) // a stray word's
	}
	return t.valueOnce(operation{doesAny, [3]uint8{uint8(kind)}, s.ID, 0}, func() value { return value{source: s, interval: whole(kind)} })
}

// Below returns the word for any number of a kind but the greatest.
func (t *Table) Below(s *Source, kind ir.Kind) word {
	return t.valueOnce(operation{doesBelow, [3]uint8{uint8(kind)}, s.ID, 0}, func() value {
		return value{source: s, interval: interval{whole(kind).lo, minus(whole(kind).hi, one)}}
	})
}

// smallBits is the size of the numbers that Capture takes for indices.
const smallBits = 15

// Capture returns the word that stands for a captured number. Small ones all have the same, with which
// a program can do the sums that it does to number its threads.
func (t *Table) Capture(s *Source, kind ir.Kind, x word) word {
	if Is(x) {
		t.SourceOf(x).Pays.Store(true)
		if t.at(x).role != ranged {
			return x
		}
	}
	return t.valueOnce(operation{doesCapture, [3]uint8{uint8(kind)}, s.ID, x}, func() value {
		t.mu.Lock()
		if s.first == nil {
			s.first = new(x)
		} else if *s.first != x {
			s.Pays.Store(true)
		}
		t.mu.Unlock()
		switch {
		case Is(x):
			return *t.at(x)
		case x < 1<<smallBits:
			return value{source: s, interval: interval{zero, minus(power(smallBits), one)}}
		}
		return value{source: s, interval: whole(kind)}
	})
}

// Arithmetic returns x op y, of which one is opaque. It refutes if that might fail.
func (t *Table) Arithmetic(op ir.Operator, kind ir.Kind, wraps bool, x, y word) (word, bool) {
	return t.once(operation{doesArithmetic, [3]uint8{uint8(op), uint8(kind), uint8(mem.Truth(wraps))}, x, y}, func() (word, bool) {
		a, b := t.as(kind, x), t.as(kind, y)
		if kind.IsFloat() && (op < ir.Eq || op > ir.Ge) {
			return t.Any(vaguer(a, b), kind), true
		} else if !kind.IsInteger() {
			return t.refuted(x, y)
		}
		if op == ir.Shl || op == ir.Shr {
			b = t.as(ir.U64, y)
		}
		adds, subtracts := op == ir.Add || op == ir.Inc, op == ir.Sub || op == ir.Dec
		if adds && (b.role == sum || a.source == nil) {
			a, b, x, y = b, a, y, x
		}
		if a.role == sum && b.role != sum && (adds || subtracts && a.lo.Sign() < 0) {
			return x, t.enter(a.source, &a.source.ledger.Amount, b)
		}
		result, ok := apply(op, kind, a.interval, b.interval)
		switch {
		case !ok && Is(y):
			return t.refuted(y)
		case !ok || !result.fits(kind) && !wraps:
			return t.refuted(x, y)
		case !result.fits(kind):
			return t.Any(vaguer(a, b), kind), true
		}
		v := value{source: vaguer(a, b), interval: result}
		switch scales := op == ir.Mul || op == ir.Div; {
		case a.role == name && b.source == nil && (adds || subtracts):
			v.role, v.owner, v.serial = name, a.owner, a.serial
		case a.role == duration && b.source == nil && (adds || subtracts || scales && b.lo.Sign() > 0):
			v.role = duration
		}
		return t.intern(v), true
	})
}

// Compare returns whether x op y holds, for Eq, Lt or Le and a kind of 64 bits. It refutes if that depends
// on the real values. In a search of a sorted map, any order of names will do that is always the same.
func (t *Table) Compare(op ir.Operator, kind ir.Kind, searches bool, x, y word) (holds, ok bool) {
	result, ok := t.once(operation{doesCompare, [3]uint8{uint8(op), uint8(kind), uint8(mem.Truth(searches))}, x, y}, func() (word, bool) {
		a, b := t.as(kind, x), t.as(kind, y)
		if a.role == name && b.role == name && a.owner == b.owner && a.lo.Cmp(b.lo) == 0 && (op == ir.Eq || searches) {
			return mem.Truth(op != ir.Lt && a.serial == b.serial || op != ir.Eq && a.serial < b.serial), true
		}
		if holds, decided := decide(op, a.interval, b.interval); decided {
			return mem.Truth(holds), true
		}
		return t.refuted(x, y)
	})
	return result != 0, ok
}

// CanBe reports whether a number of some kind can be opaque. A Bool is tested, and a buffer of
// bytes is made a text, with no guard.
func CanBe(kind ir.Kind) bool { return kind.IsFloat() || kind.IsInteger() && kind.Bits() > 8 }

// Convert returns an opaque number as one of another kind.
func (t *Table) Convert(from, to ir.Kind, x word) (word, bool) {
	return t.once(operation{doesConvert, [3]uint8{uint8(from), uint8(to)}, x, 0}, func() (word, bool) {
		switch v := t.at(x); {
		case !CanBe(to):
			return t.refuted(x)
		case from.IsInteger() && to.IsInteger() && v.fits(from) && v.fits(to):
			return x, true
		default:
			return t.Any(v.source, to), true
		}
	})
}

// Either returns the word for an integer that is x or y, of which one is opaque.
func (t *Table) Either(kind ir.Kind, x, y word) word {
	return t.valueOnce(operation{doesHull, [3]uint8{uint8(kind)}, x, y}, func() value {
		a, b := t.as(kind, x), t.as(kind, y)
		return value{source: vaguer(a, b), interval: interval{least(a.lo, b.lo), greatest(a.hi, b.hi)}}
	})
}
