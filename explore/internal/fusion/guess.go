package fusion

import "pepcheck/explore/internal/parts"

// movers is what a driver takes for granted. It does not change during an attempt.
type movers struct {
	slots       []slotGuess
	off         bool                      // each operation on a shared object starts a step
	gated       bool                      // only a step's first operation may wait
	tracksViews bool                      // so it matters in which order commuting operations pass views on
	extend      func(*parts.Stepper) bool // if set, may admit an operation that the movers do not
}

// A slotGuess is what is known not to hold of one shared object.
type slotGuess struct {
	tried     bool // a lock or cell whose holder a try can see
	cyclic    bool // one that may be part of a cycle in the lock order
	unguarded bool // an atomic that no one lock protects, and that is not just counted
}

func (g *movers) of(slot parts.Slot) slotGuess {
	if int(slot) < len(g.slots) {
		return g.slots[slot]
	}
	return slotGuess{}
}
