package linearize

import "slices"

// deadEnds are the states from which a hunt has found no order.
//
// A state is the set of placed calls and the order of the items inside. There are
// few such sets at any time, but the orders multiply with each pair of overlapping
// sends. So each dead end has a reach: the greatest head in the search from it. It
// cannot depend on the slots past that, which never came to the front, and is
// remembered without them. If the reach lies beyond all of its slots by the tactic's
// margin, it is remembered without any. That is a guess, which like a collision of
// hashes can only hide an order.
type deadEnds struct {
	reaches map[uint64][]int32 // by the set of placed calls
	known   map[deadEnd]bool
}

type deadEnd struct {
	hash  uint64
	reach int32
}

func newDeadEnds() deadEnds { return deadEnds{map[uint64][]int32{}, map[deadEnd]bool{}} }

// asDeadEnd returns the present state, as far as it matters with this reach.
func (h *hunt) asDeadEnd(reach int32) deadEnd {
	if int(reach)-len(h.slots) >= h.margin {
		return deadEnd{h.placed, reach}
	}
	return deadEnd{h.placed ^ h.slotBefore(min(len(h.slots), int(reach)+1)).hash ^ h.slotBefore(h.head).hash, reach}
}

func (h *hunt) remember(reach int32) {
	if reaches := h.failed.reaches[h.placed]; !slices.Contains(reaches, reach) {
		h.failed.reaches[h.placed] = append(reaches, reach)
	}
	h.failed.known[h.asDeadEnd(reach)] = true
}

// recall reports whether the present state is a dead end, and if so gives here its reach.
func (h *hunt) recall(here *fork) bool {
	for _, reach := range h.failed.reaches[h.placed] {
		if h.failed.known[h.asDeadEnd(reach)] {
			here.reach = reach
			return true
		}
	}
	return false
}
