package linearize

import (
	"cmp"
	"hash/maphash"
	"slices"
)

// patience is how many steps the witness search takes without getting further
// before it gives up.
const patience = 1 << 19

// A chain is a doubly linked list of indexes, whose removals can be undone in
// reverse order. The index past the last is its head and its end.
type chain[T callID | itemID] struct {
	next, prev []T
	end        T
}

func newChain[T callID | itemID](size int, members []T) chain[T] {
	c := chain[T]{make([]T, size+1), make([]T, size+1), T(size)}
	last := c.end
	for _, m := range members {
		c.next[last], c.prev[m] = m, last
		last = m
	}
	c.next[last], c.prev[c.end] = c.end, last
	return c
}

func (c *chain[T]) first() T    { return c.next[c.end] }
func (c *chain[T]) remove(i T)  { c.next[c.prev[i]], c.prev[c.next[i]] = c.next[i], c.prev[i] }
func (c *chain[T]) restore(i T) { c.next[c.prev[i]], c.prev[c.next[i]] = i, i }

// A slot is a position in the order of items.
type slot struct {
	item   itemID
	leaves tick   // the earliest that it can, given the items ahead of it
	hash   uint64 // of the values in this slot and all before
}

// A hunt is a depth-first search for a legal order, as in Wing and Gong (1993).
// It only ever places a call that is legal, so an order that it finds is a proof.
//
// Two things make it fast. It knows when each item leaves, so it orders
// overlapping sends on the spot rather than by trial. And a dead end cannot
// depend on the order of items that no branch has yet brought to the front, so it
// is remembered without that order, and met once rather than once for each.
type hunt struct {
	*fifo
	unplaced chain[callID] // by call time, without the pending receives
	due      chain[callID] // by return time, without any pending call
	awaited  chain[itemID] // received but not yet sent, by the time they must leave

	exits      []span // for each slot, when its item can leave, going by counts alone
	slots      []slot
	head       int      // slots[head:] are inside
	furthest   int      // the greatest that head has been
	sent       []itemID // how many of each value
	unclaimed  int      // slots whose item no completed receive took
	lost       int      // pending receives placed
	closings   int      // closes placed
	beforeShut int      // unplaced completed calls that need it open

	seed   maphash.Seed
	placed uint64          // hash of the set of placed calls
	failed map[uint64]bool // dead ends, by key
	sends  []callID        // scratch
	moves  []callID        // scratch
}

func newHunt(q *fifo) *hunt {
	h := &hunt{fifo: q, sent: make([]itemID, len(q.values)), seed: maphash.MakeSeed(), failed: map[uint64]bool{}}
	ids := make([]callID, 0, len(q.calls))
	for _, id := range q.byCall {
		if q.calls[id].role != mayTake {
			ids = append(ids, id)
		}
		if h.needsOpen(id) {
			h.beforeShut++
		}
	}
	var awaited []itemID
	q.eachMove(slices.All(q.byReturn), func(_ callID, c call, k itemID) {
		if c.role == takes {
			awaited = append(awaited, q.values[c.value].first+k)
		}
	})
	h.unplaced, h.due = newChain(len(q.calls), ids), newChain(len(q.calls), q.byReturn)
	h.awaited, h.exits = newChain(len(q.items), awaited), q.exits()
	return h
}

// exits bounds when the n-th item to go in leaves, whichever item that is. It has
// to make room for the one that comes a capacity later, and to stay for each call
// that could only have found the channel full with it inside.
func (q *fifo) exits() []span {
	exits := slices.Repeat([]span{{0, q.never}}, len(q.items)+1)
	capacity := q.model.Capacity
	if capacity == 0 {
		return exits
	}
	n := capacity
	for t, in := range q.census(func(it *item) span { return span{q.heldIn(it).from, q.never} }) {
		for ; n < int(in); n++ {
			exits[n-capacity].to = tick(t)
		}
	}
	started := q.census(func(it *item) span { return span{it.in.from, q.never} })
	for _, c := range q.calls {
		if c.role == sawNoRoom && c.to < q.start(q.firstClose) {
			oldest := max(0, int(started[c.to])-capacity)
			exits[oldest].from = max(exits[oldest].from, c.from)
		}
	}
	for i := 1; i < len(exits); i++ {
		exits[i].from = max(exits[i].from, exits[i-1].from)
	}
	return exits
}

// witness returns a legal order of q's calls, less the pending ones that it does
// not need. If it finds none, it returns nil and the furthest tick it got to.
func (c *checker) witness(q *fifo) (order []callID, stuck tick, err error) {
	h := newHunt(q)
	order = make([]callID, 0, len(q.calls))
	var choices []int32 // for each call in order, its index among the options
	next, idle := 0, 0
	for h.due.first() != h.due.end {
		if now := q.calls[h.due.first()].to; now > stuck {
			stuck, idle = now, 0
		}
		if idle++; idle > patience {
			return nil, stuck, nil
		}
		if err := c.step(); err != nil {
			return nil, stuck, err
		}
		if key := h.key(); !h.failed[key] {
			if options := h.options(); next < len(options) {
				order, choices = append(order, options[next]), append(choices, int32(next))
				h.place(options[next])
				next = 0
				continue
			}
			h.failed[key] = true
		}
		last := len(order) - 1
		if last < 0 {
			return nil, stuck, nil
		}
		h.unplace(order[last])
		order, choices, next = order[:last], choices[:last], int(choices[last])+1
	}
	return order, stuck, nil
}

// key identifies the state, as far as any search so far could tell. A collision
// can only hide an order.
func (h *hunt) key() uint64 {
	return h.placed ^ h.slotBefore(min(len(h.slots), h.furthest+1)).hash ^ h.slotBefore(h.head).hash
}

func (h *hunt) slotBefore(i int) slot {
	if i == 0 {
		return slot{}
	}
	return h.slots[i-1]
}

func (h *hunt) needsOpen(id callID) bool {
	c := h.calls[id]
	return c.to != h.never && (c.role == puts || c.role == sawEmpty)
}

// nextItem is the item that a send would add.
func (h *hunt) nextItem(send callID) itemID {
	v := h.calls[send].value
	return h.values[v].first + h.sent[v]
}

// leaves is the earliest that the item which a send would add could leave.
func (h *hunt) leaves(send callID) tick {
	if it := &h.items[h.nextItem(send)]; it.receiver != noCall {
		return it.out.from
	}
	return h.start(h.pendingReceive(h.unclaimed))
}

// options lists the calls that can be placed next, the most promising first.
func (h *hunt) options() []callID {
	urgent := h.calls[h.due.first()]
	now, size := urgent.to, len(h.slots)-h.head
	closed, full := h.closings > 0, h.model.Capacity > 0 && size == h.model.Capacity
	receive, wantEmpty, wantFull := noCall, false, false
	h.sends, h.moves = h.sends[:0], h.moves[:0]
	for id := h.unplaced.first(); id != h.unplaced.end && h.calls[id].from < now; id = h.unplaced.next[id] {
		forced := false // placing it now can do no harm
		switch c := h.calls[id]; c.role {
		case puts:
			h.sends = append(h.sends, id)
		case takes:
			if size > 0 && c.value == h.items[h.slots[h.head].item].value && c.to < h.finish(receive) {
				receive = id
			}
		case closes:
			forced = h.beforeShut == 0 && h.awaited.first() == h.awaited.end
		case sawEmpty:
			forced, wantEmpty = size == 0 && !closed, true
		case sawDrained:
			forced = size == 0 && closed
		case sawClosed:
			forced = closed
		case sawNoRoom:
			forced, wantFull = closed || full, true
		}
		if forced {
			return append(h.moves, id)
		}
	}
	if size > 0 && receive == noCall && h.items[h.slots[h.head].item].receiver == noCall {
		if id := h.pendingReceive(h.lost); h.start(id) < now {
			receive = id
		}
	}
	if !closed && !full {
		h.addSends(wantFull)
	}
	if receive == noCall {
		return h.moves
	}
	// Serve a call that waits to see it empty or full while that is within reach.
	// Otherwise move only what the call that returns next needs moved.
	canEmpty := wantEmpty && h.slotBefore(len(h.slots)).leaves < now
	canFill := wantFull && size+len(h.sends) >= h.model.Capacity
	if canEmpty || !canFill && urgent.role != puts && urgent.role != sawNoRoom && urgent.role != closes {
		return slices.Insert(h.moves, 0, receive)
	}
	return append(h.moves, receive)
}

// addSends offers the sends whose item would not hold up one that must leave
// before it, those that can leave soonest first.
func (h *hunt) addSends(wantFull bool) {
	exit, limit := h.exits[len(h.slots)], h.never
	if first := h.awaited.first(); first != h.awaited.end {
		limit = h.items[first].out.to
	}
	if limit < exit.from {
		return
	}
	limit = min(limit, exit.to)
	for _, id := range h.sends {
		needless := h.ops[id].Pending && h.items[h.nextItem(id)].receiver == noCall && !wantFull
		if !needless && h.leaves(id) <= limit {
			h.moves = append(h.moves, id)
		}
	}
	slices.SortFunc(h.moves, func(a, b callID) int {
		return cmp.Or(cmp.Compare(h.leaves(a), h.leaves(b)),
			cmp.Compare(h.calls[a].value, h.calls[b].value), cmp.Compare(h.calls[a].to, h.calls[b].to))
	})
	// Of the sends of one value, the first to return is as good as any.
	h.moves = slices.CompactFunc(h.moves, func(a, b callID) bool { return h.calls[a].value == h.calls[b].value })
}

func (h *hunt) place(id callID) {
	c := h.calls[id]
	h.tally(id, 1)
	h.furthest = max(h.furthest, h.head)
	if c.role != mayTake {
		h.unplaced.remove(id)
	}
	if c.to != h.never {
		h.due.remove(id)
	}
	if c.role != puts {
		return
	}
	it, last := h.nextItem(id), h.slotBefore(len(h.slots))
	leaves := max(last.leaves, h.leaves(id))
	h.slots = append(h.slots, slot{it, leaves, last.hash ^ maphash.Comparable(h.seed, [2]int32{int32(len(h.slots)), int32(c.value)})})
	h.sent[c.value]++
	if h.items[it].receiver == noCall {
		h.unclaimed++
	} else {
		h.awaited.remove(it)
	}
}

func (h *hunt) unplace(id callID) {
	c := h.calls[id]
	h.tally(id, -1)
	if c.role != mayTake {
		h.unplaced.restore(id)
	}
	if c.to != h.never {
		h.due.restore(id)
	}
	if c.role != puts {
		return
	}
	h.slots = h.slots[:len(h.slots)-1]
	h.sent[c.value]--
	if it := h.nextItem(id); h.items[it].receiver == noCall {
		h.unclaimed--
	} else {
		h.awaited.restore(it)
	}
}

// tally counts a call in, if sign is 1, or out, if it is -1.
func (h *hunt) tally(id callID, sign int) {
	h.placed ^= maphash.Comparable(h.seed, id)
	if h.needsOpen(id) {
		h.beforeShut -= sign
	}
	switch h.calls[id].role {
	case takes:
		h.head += sign
	case mayTake:
		h.head += sign
		h.lost += sign
	case closes:
		h.closings += sign
	}
}
