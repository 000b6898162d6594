package dpor

import (
	"math"

	"pepcheck/explore/internal/steps"
)

// novelty measures how many of the states that executions pass through are new.
// Where few are, storing states does better, and should have the cores.
type novelty struct {
	recent      [1 << 12]uint32
	seen, fresh int
}

func (n *novelty) add(hash steps.Fingerprint) {
	slot := &n.recent[hash[0]%uint64(len(n.recent))]
	if n.seen++; *slot != uint32(hash[1]) {
		*slot = uint32(hash[1])
		n.fresh++
	}
}

func (n *novelty) share() (weight float64, ok bool) {
	if n.seen < 1<<13 {
		return 0, false
	}
	ratio := float64(n.fresh) / float64(n.seen)
	n.seen, n.fresh = 0, 0
	// From a quarter up, storing could save less than a stored state costs.
	return max(0.02, min(4, math.Pow(ratio/0.18, 4)), 8*ratio*ratio), true
}
