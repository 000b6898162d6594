package acyclic

import (
	"math"
	"math/bits"

	"pepcheck/explore/internal/steps"
)

// A mark is what is stored with a state: its summary, or while it is open its place in cycles.open.
type mark int32

const absent mark = math.MinInt32

func openAt(place int32) mark { return mark(^place) }

func (m mark) place() int32 { return int32(^m) }

func (m mark) summary() (_ summary, closed bool) { return summary(max(0, m)), m >= 0 }

// A table keeps a mark for each 96-bit fingerprint. A look-up costs one cache miss, where a map takes three.
type table struct {
	cells []cell
	size  int
}

type cell struct {
	high uint64 // 0 if it is free, and otherwise odd
	low  uint32
	mark mark
}

// claim returns the mark of a fingerprint, which is absent if that is new. It is valid until the next new one.
func (t *table) claim(f steps.Fingerprint) *mark {
	high, low := f[0]|1, uint32(f[1]>>32)
	if 4*t.size >= 3*len(t.cells) {
		old := t.cells
		t.cells = make([]cell, max(1<<8, 2*len(old)))
		clear(t.cells) // fresh pages that are read first would fault twice
		for _, c := range old {
			if c.high != 0 {
				*t.find(c.high, c.low) = c
			}
		}
	}
	c := t.find(high, low)
	if c.high == 0 {
		*c, t.size = cell{high, low, absent}, t.size+1
	}
	return &c.mark
}

func (t *table) find(high uint64, low uint32) *cell {
	for i, _ := bits.Mul64(high, uint64(len(t.cells))); ; i++ {
		if c := &t.cells[i&uint64(len(t.cells)-1)]; c.high == 0 || c.high == high && c.low == low {
			return c
		}
	}
}

// collisionChance bounds the chance that two of so many fingerprints are equal.
func collisionChance(n int) float64 { return float64(n) * float64(n) / math.Exp2(96) }
