package linearize

import (
	"cmp"
	"hash/maphash"
	"math"
	"slices"
)

// patience is how many steps the witness search takes without getting further
// before it changes its tactic.
const patience = 1 << 18

// A tactic trades the orders that a hunt may miss against those that it tries.
type tactic struct {
	// The order of the items inside is not held to blame for a dead end that comes
	// only after all of them, and this many more, have left.
	margin int

	// Of the sends that can come next, the one with the fewest slots left is tried
	// first, or else the one whose item can leave first.
	thrifty bool
}

// The hunt goes round these, and gives up when none gets it further.
var tactics = [...]tactic{{4, true}, {1, false}, {16, true}, {math.MaxInt32, true}, {0, true}, {math.MaxInt32, false}}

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
// overlapping sends on the spot rather than by trial. And it remembers a dead end
// with as little of the order of the items as it can (see deadend.go), so it goes
// back over thousands of calls in linear time. It must when a thread has stalled in
// a call, and a call far ahead needs that thread's item to find the channel full.
type hunt struct {
	*fifo
	tactic
	bounds
	unplaced chain[callID] // by call time, without the pending receives
	due      chain[callID] // by return time, without any pending call
	empties  chain[callID] // likewise, those that found no value
	awaited  chain[itemID] // received but not yet sent, by the time they must leave

	turns      turns
	isPlaced   []bool // by call
	slots      []slot
	head       int      // slots[head:] are inside
	sent       []itemID // how many of each value
	unclaimed  int      // slots whose item no completed receive took
	lost       int      // pending receives placed
	closings   int      // closes placed
	beforeShut int      // unplaced completed calls that need it open

	seed   maphash.Seed
	placed uint64 // hash of the set of placed calls
	failed deadEnds
	sends  []callID // scratch
	moves  []callID // scratch
}

func newHunt(q *fifo) *hunt {
	h := &hunt{fifo: q, bounds: newBounds(q), sent: make([]itemID, len(q.values)), seed: maphash.MakeSeed(), failed: newDeadEnds()}
	h.isPlaced, h.turns = make([]bool, len(q.calls)), newTurns(q)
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
	h.empties = newChain(len(q.calls), slices.DeleteFunc(slices.Clone(q.byReturn), func(id callID) bool { return !q.calls[id].role.sawNone() }))
	h.awaited = newChain(len(q.items), awaited)
	return h
}

// A fork is how far the search from one state has got.
type fork struct {
	option int32 // the next to try
	reach  int32 // the greatest head after those before it
}

// witness returns a legal order of q's calls, less the pending ones that it does
// not need. If it finds none, it returns nil and the furthest tick it got to.
func (c *checker) witness(q *fifo) (order []callID, stuck tick, err error) {
	h := newHunt(q)
	order = make([]callID, 0, len(q.calls))
	forks := make([]fork, 1, len(q.calls)+1) // before each call in order, and after the last
	idle, turn, fruitless := 0, 0, 0
	for h.due.first() != h.due.end {
		if now := q.calls[h.due.first()].to; now > stuck {
			stuck, idle, fruitless = now, 0, 0
		}
		if idle++; idle > patience {
			if fruitless++; fruitless == len(tactics) {
				return nil, stuck, nil
			}
			idle, turn, h.failed = 0, turn+1, newDeadEnds()
			clear(forks)
		}
		if err := c.step(); err != nil {
			return nil, stuck, err
		}
		h.tactic = tactics[turn%len(tactics)]
		last := len(order) - 1
		switch here := &forks[last+1]; {
		case h.advance(here, &order):
			forks = append(forks, fork{})
		case last < 0:
			idle = patience
		case here.option == 0 && h.reorders():
			for head := h.head; len(h.slots) > head; order = order[:len(order)-1] {
				h.unplace(order[len(order)-1])
			}
			forks, h.failed = append(forks[:len(order)], fork{}), newDeadEnds()
		default:
			h.unplace(order[last])
			forks[last].reach = max(forks[last].reach, here.reach)
			order, forks = order[:last], forks[:last+1]
		}
	}
	return order, stuck, nil
}

// advance places the next option of the present state, unless that is a dead end.
func (h *hunt) advance(here *fork, order *[]callID) bool {
	if here.option == 0 && h.recall(here) {
		return false
	}
	options := h.options()
	if int(here.option) >= len(options) {
		here.reach = max(here.reach, int32(h.head))
		h.remember(here.reach)
		return false
	}
	next := options[here.option]
	here.option, *order = here.option+1, append(*order, next)
	h.place(next)
	return true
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
	if it := h.nextItem(send); h.items[it].receiver != noCall {
		return h.stays[it]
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
		if !h.inTurn(id, h.isPlaced) {
			continue
		}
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
		if id := h.pendingReceive(h.lost); h.start(id) < now && h.inTurn(id, h.isPlaced) {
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
// before it, or a call that must find the channel empty, in the order of the tactic.
func (h *hunt) addSends(wantFull bool) {
	exit, limit := h.exits[len(h.slots)], h.never
	if first := h.awaited.first(); first != h.awaited.end {
		limit = h.items[first].out.to
	}
	if limit < exit.from {
		return
	}
	limit = min(limit, exit.to)
	if first := h.empties.first(); first != h.empties.end {
		limit = min(limit, h.calls[first].to)
	}
	for _, id := range h.sends {
		needless := h.ops[id].Pending && h.items[h.nextItem(id)].receiver == noCall && !wantFull
		if !needless && h.leaves(id) <= limit && h.firstUnplaced(h.turns[id]) == noCall {
			h.moves = append(h.moves, id)
		}
	}
	slices.SortFunc(h.moves, func(a, b callID) int {
		if x, y := h.lastSlot[h.nextItem(a)], h.lastSlot[h.nextItem(b)]; h.thrifty && x != y {
			return cmp.Compare(x, y)
		}
		return cmp.Or(cmp.Compare(h.leaves(a), h.leaves(b)),
			cmp.Compare(h.calls[a].value, h.calls[b].value), cmp.Compare(h.calls[a].to, h.calls[b].to))
	})
	// Of the sends of one value, the first to return is as good as any.
	h.moves = slices.CompactFunc(h.moves, func(a, b callID) bool { return h.calls[a].value == h.calls[b].value })
}

func (h *hunt) place(id callID) {
	c := h.calls[id]
	h.tally(id, 1)
	if c.role != mayTake {
		h.unplaced.remove(id)
	}
	if c.to != h.never {
		h.due.remove(id)
	}
	if c.role.sawNone() {
		h.empties.remove(id)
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
	if c.role.sawNone() {
		h.empties.restore(id)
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
	h.isPlaced[id] = sign > 0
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
