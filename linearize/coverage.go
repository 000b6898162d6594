package linearize

import "math/bits"

// A coverage counts, for each gap, the values that are surely on a stack throughout it.
// It is a segment tree: node 1 is the root, and gap g is the leaf len/2+g. A node holds
// the least count below it, less its parent's.
type coverage []int32

func newCoverage(stays []stay, never tick) coverage {
	c := make(coverage, 2<<bits.Len32(uint32(never)))
	leaves := c[len(c)/2:]
	for _, s := range stays {
		if s.in.to < s.out.from {
			leaves[s.in.to]++
			leaves[s.out.from]--
		}
	}
	for g := 1; g < len(leaves); g++ {
		leaves[g] += leaves[g-1]
	}
	for node := len(leaves) - 1; node > 0; node-- {
		c.lift(node)
	}
	return c
}

// lift moves to a node what its children have in common.
func (c coverage) lift(node int) {
	least := min(c[2*node], c[2*node+1])
	c[node], c[2*node], c[2*node+1] = c[node]+least, c[2*node]-least, c[2*node+1]-least
}

func (c coverage) add(s span, amount int32) { c.addBelow(1, span{0, tick(len(c) / 2)}, s, amount) }

func (c coverage) addBelow(node int, whole, s span, amount int32) {
	if s.from <= whole.from && whole.to <= s.to {
		c[node] += amount
	} else if middle := (whole.from + whole.to) / 2; whole.overlaps(s) {
		c.addBelow(2*node, span{whole.from, middle}, s, amount)
		c.addBelow(2*node+1, span{middle, whole.to}, s, amount)
		c.lift(node)
	}
}

// nextGap is the first gap from this one on that no value covers. Never is such a gap.
func (c coverage) nextGap(from tick) tick { return c.gapBelow(1, span{0, tick(len(c) / 2)}, from) }

// gapBelow gives whole.to if there is none. The least count of node's parent is zero.
func (c coverage) gapBelow(node int, whole span, from tick) tick {
	if c[node] > 0 || whole.to <= from {
		return whole.to
	} else if whole.from+1 == whole.to {
		return whole.from
	}
	middle := (whole.from + whole.to) / 2
	if gap := c.gapBelow(2*node, span{whole.from, middle}, from); gap < middle {
		return gap
	}
	return c.gapBelow(2*node+1, span{middle, whole.to}, from)
}
