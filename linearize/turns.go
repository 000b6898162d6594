package linearize

import "slices"

// turns guide a hunt where several clients make calls at one instant, whose order spans
// cannot show. They only choose what it tries, and know only of values that pass once.
type turns map[callID][]callID // for a send, the calls to place before it

// newTurns holds back a send until all that its receiver's client takes before is in.
func newTurns(q *fifo) turns {
	t, takenAfter := turns{}, slices.Repeat([]callID{noCall}, len(q.ties))
	for id, before := range q.ties {
		if before == nil {
			continue
		} else if role := q.calls[before[0]].role; role == takes || role.sawNone() {
			takenAfter[id] = before[0]
		} else {
			takenAfter[id] = takenAfter[before[0]]
		}
		if send, first := q.entry(callID(id)), q.entry(takenAfter[id]); q.calls[id].role == takes && send != noCall && first != noCall {
			t[send] = []callID{first}
		}
	}
	return t
}

// entry is the call that gave a receive its place in the order of items: the only send
// of its value, or itself if it found none. Otherwise it is noCall.
func (q *fifo) entry(receive callID) callID {
	switch {
	case receive == noCall || q.calls[receive].role.sawNone():
		return receive
	case q.calls[receive].role != takes || q.values[q.calls[receive].value].count > 1:
		return noCall
	}
	return q.items[q.values[q.calls[receive].value].first].sender
}

// firstUnplaced is noCall if all are placed.
func (h *hunt) firstUnplaced(ids []callID) callID {
	if i := slices.IndexFunc(ids, func(id callID) bool { return !h.isPlaced[id] }); i >= 0 {
		return ids[i]
	}
	return noCall
}

// reorders follows, at a dead end, what the receiver of the oldest item waits for. If
// that leads to a call which in turn waits for the item to leave, the item went in too
// soon, and is held back from now on. Its send may lie far back, with too many orders
// between there and here to try.
func (h *hunt) reorders() bool {
	if h.ties == nil || h.head == len(h.slots) {
		return false
	}
	const mostHops = 1000
	id := h.items[h.slots[h.head].item].receiver
	oldest := h.entry(id)
	for hops := 0; oldest != noCall && id != noCall && hops < mostHops; hops++ {
		urgent, entry := h.due.first(), h.entry(id)
		switch before := h.firstUnplaced(h.before(id)); {
		case before != noCall:
			id = before
		case h.calls[id].from > h.calls[urgent].to:
			id = urgent
		case h.calls[id].role == puts:
			id = h.holder(id)
		case entry == id || entry != noCall && h.isPlaced[entry]:
			if entry == oldest || slices.Contains(h.turns[oldest], entry) {
				return false
			}
			h.turns[oldest] = append(h.turns[oldest], entry)
			return true
		default:
			id = entry
		}
	}
	return false
}

// holder is a call that must be placed before a send, or noCall.
func (h *hunt) holder(send callID) callID {
	if first := h.firstUnplaced(h.turns[send]); first != noCall {
		return first
	} else if it := h.awaited.first(); it != h.awaited.end && h.items[it].out.to < h.leaves(send) {
		return h.items[it].sender
	} else if id := h.empties.first(); id != h.empties.end && h.calls[id].to < h.leaves(send) {
		return id
	}
	return noCall
}
