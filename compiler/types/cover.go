package types

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"pepcheck/internal/source"
)

// This file decides exhaustiveness and redundancy by the usefulness test of
// Maranget, "Warnings for pattern matching" (2007). Every constructor is a run of
// numbers here: an enum's case is its index, and a tuple is the one case 0.

// A shape is the set of values that a pattern matches. Nil is all values.
type shape struct {
	low, high uint64 // inclusive
	types     []*Type
	parts     []*shape
}

// sortKey maps an integer to a number that sorts as it does.
func sortKey(bits uint64, kind Kind) uint64 {
	if kind.IsSigned() {
		return bits ^ 1<<63
	}
	return bits
}

// domain returns the run that holds all values of t.
func domain(t *Type) (low, high uint64) {
	switch k := t.Kind; {
	case k == Bool:
		return 0, 1
	case k == Tuple:
		return 0, 0
	case len(t.Cases) > 0:
		return 0, uint64(len(t.Cases) - 1)
	case k.IsSigned():
		half := uint64(1) << (k.Bits() - 1)
		return sortKey(-half, k), sortKey(half-1, k)
	case k.IsInteger():
		return 0, truncate(math.MaxUint64, k)
	}
	return 0, math.MaxUint64
}

// A matrix is rows of shapes, indexed by their first so that a long match takes
// linear time.
type matrix struct {
	rows   [][]*shape
	points map[uint64][][]*shape // the rows that start with one value
	wide   [][]*shape            // the others
}

func (m *matrix) add(row []*shape) {
	m.rows = append(m.rows, row)
	if len(row) == 0 || row[0] == nil || row[0].low != row[0].high {
		m.wide = append(m.wide, row)
		return
	}
	if m.points == nil {
		m.points = map[uint64][][]*shape{}
	}
	m.points[row[0].low] = append(m.points[row[0].low], row)
}

// A coverage is what the arms of a match have covered so far.
type coverage struct {
	*checker
	t    *Type
	at   source.Span
	arms matrix
}

func (v *coverage) add(s *shape) { v.arms.add([]*shape{s}) }

// misses reports whether some value of s is still uncovered.
func (v *coverage) misses(s *shape) bool { return v.useful(&v.arms, []*shape{s}, []*Type{v.t}) }

// useful reports whether some values match row but no row of m.
func (v *coverage) useful(m *matrix, row []*shape, types []*Type) bool {
	if len(m.rows) == 0 || len(row) == 0 {
		return len(m.rows) == 0
	}
	if v.work -= 1 + (len(m.wide)+len(row))/4; v.work < 0 {
		v.halt(keyword(v.at, "match"), "this match is too complex to check")
		return true
	}
	head := row[0]
	if head != nil && head.low == head.high {
		return v.usefulAt(m, head.low, row, types)
	}
	low, high := domain(types[0])
	if head != nil {
		low, high = head.low, head.high
	}
	starts, gap := m.split(low, high)
	if gap {
		// Some first value is matched only by the rows that match any.
		var rest matrix
		for _, other := range m.wide {
			if other[0] == nil {
				rest.add(other[1:])
			}
		}
		return v.useful(&rest, row[1:], types[1:])
	}
	return slices.ContainsFunc(starts, func(start uint64) bool { return v.usefulAt(m, start, row, types) })
}

// split cuts a run into pieces that no first shape of m divides, and returns their
// starts. Gap is true if some piece is in none of those shapes.
func (m *matrix) split(low, high uint64) (starts []uint64, gap bool) {
	var heads []*shape
	for _, row := range m.rows {
		if s := row[0]; s != nil && s.low <= high && s.high >= low {
			heads = append(heads, s)
		}
	}
	slices.SortFunc(heads, func(a, b *shape) int { return cmp.Compare(a.low, b.low) })
	next, done := low, false // all below next is covered
	for _, s := range heads {
		if s.low > next && !done {
			return nil, true
		}
		starts = append(starts, max(s.low, low))
		if s.high < high {
			starts, next = append(starts, s.high+1), max(next, s.high+1)
		} else {
			done = true
		}
	}
	slices.Sort(starts)
	return slices.Compact(starts), !done
}

// usefulAt is useful for the values whose first constructor is key.
func (v *coverage) usefulAt(m *matrix, key uint64, row []*shape, types []*Type) bool {
	var inner []*Type
	if row[0] != nil {
		inner = row[0].types
	} else if same := m.points[key]; same != nil {
		inner = same[0][0].types
	}
	open := func(row []*shape) []*shape {
		if row[0] == nil {
			return append(make([]*shape, len(inner), len(inner)+len(row)-1), row[1:]...)
		}
		return slices.Concat(row[0].parts, row[1:])
	}
	var rest matrix
	for _, other := range slices.Concat(m.points[key], m.wide) {
		if s := other[0]; s == nil || s.low <= key && key <= s.high {
			rest.add(open(other))
		}
	}
	v.work -= len(rest.rows) / 4
	return v.useful(&rest, open(row), slices.Concat(inner, types[1:]))
}

// missing says what a match that is not exhaustive lacks.
func (v *coverage) missing() string {
	const most = 5
	var names []string
	for _, k := range v.layOut(v.t).Cases {
		s := &shape{low: uint64(k.Index), high: uint64(k.Index), parts: make([]*shape, len(k.Fields))}
		for _, f := range k.Fields {
			s.types = append(s.types, f.Type)
		}
		switch {
		case !v.misses(s):
		case len(names) == most:
			return "it does not cover " + strings.Join(names, ", ") + " and more"
		case v.arms.points[s.low] != nil:
			names = append(names, "every '"+k.Name+"'")
		default:
			names = append(names, "'"+k.Name+"'")
		}
	}
	if names == nil {
		return "add an 'else' arm"
	}
	return "it does not cover " + strings.Join(names, ", ")
}
