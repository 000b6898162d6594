package linearize

import (
	"cmp"
	"slices"
)

type (
	valueID int32 // indexes fifo.values
	itemID  int32 // indexes fifo.items
)

// A role is what a call on a channel or queue did, whichever method did it.
type role uint8

const (
	puts       role = iota // added its value, or is pending and may have
	takes                  // removed its value
	mayTake                // a pending receive
	closes                 // pending or not
	sawEmpty               // found it empty and open
	sawDrained             // found it empty and closed
	sawClosed              // a send that was refused, which only closing explains
	sawNoRoom              // found it full or closed
	impossible             // a blocking receive that gave up
)

type call struct {
	span
	value valueID // if it puts or takes
	role  role
}

// An item is the k-th copy of one value to pass through. Which calls moved it is
// not known when values repeat, but the k-th of several calls to take effect does
// so between their k-th start and their k-th return, and first in is first out.
// So the spans below hold in every legal order.
type item struct {
	in, out  span
	value    valueID
	sender   callID // the k-th to return, or noCall if there are too few
	receiver callID // likewise

	// Of the items that are surely ahead of it, the last to leave, and of those
	// surely behind it, the first to be in. Each is the item itself if none says more.
	ahead, behind itemID

	optional bool // only a pending send speaks for it
}

// A fifo is the history of a channel or queue, indexed for the dedicated checks.
type fifo struct {
	timeline
	model    Model
	calls    []call
	byReturn []callID // the completed calls
	never    tick     // after every other tick

	items    []item
	values   []struct{ first, count itemID } // each value's items
	mayTakes []callID                        // by call time

	// Closing takes effect no sooner than firstClose starts, and no later than
	// closeProof returns. Either may be noCall.
	firstClose, closeProof callID
}

func roleOf(m Model, op *Op) role {
	switch op.Method {
	case Close:
		return closes
	case Send, TrySend, Enqueue:
		switch {
		case op.Pending || op.Result != False:
			return puts
		case op.Method == TrySend && m.Capacity > 0:
			return sawNoRoom
		}
		return sawClosed
	}
	switch {
	case op.Pending:
		return mayTake
	case op.Failure == Closed:
		return sawDrained
	case op.Failure == Empty && op.Method == Receive:
		return impossible
	case op.Failure == Empty:
		return sawEmpty
	}
	return takes
}

func (r role) movesValue() bool { return r == puts || r == takes }

func (r role) sawNone() bool { return r == sawEmpty || r == sawDrained }

// newFIFO indexes ops, which are sorted by call time.
func newFIFO(m Model, ops []*Op) *fifo {
	q := &fifo{timeline: newTimeline(ops), model: m, calls: make([]call, len(ops)), firstClose: noCall, closeProof: noCall}
	ranks := q.rank()
	q.byReturn, q.never = ranks.byReturn, ranks.never
	ids := make(map[Value]valueID, len(ops)/2)
	for i, op := range ops {
		c := &q.calls[i]
		c.span = ranks.spans[i]
		switch c.role = roleOf(m, op); {
		case c.role.movesValue():
			v := cmp.Or(op.Args[0], op.Result)
			id, ok := ids[v]
			if !ok {
				id = valueID(len(ids))
				ids[v] = id
			}
			c.value = id
		case c.role == mayTake:
			q.mayTakes = append(q.mayTakes, callID(i))
		case c.role == closes && q.firstClose == noCall:
			q.firstClose = callID(i)
		}
	}
	for _, id := range q.byReturn {
		if r := q.calls[id].role; r == closes || r == sawClosed || r == sawDrained {
			q.closeProof = id
			break
		}
	}
	q.pairItems(len(ids))
	q.findNeighbours()
	return q
}

// eachMove visits the calls among ids that put or take, each with the item whose
// number is the count of earlier such calls with the same role and value.
func (q *fifo) eachMove(ids func(func(int, callID) bool), visit func(callID, call, itemID)) {
	seen := make([][takes + 1]itemID, len(q.values))
	for _, id := range ids {
		if c := q.calls[id]; c.role.movesValue() {
			visit(id, c, seen[c.value][c.role])
			seen[c.value][c.role]++
		}
	}
}

func (q *fifo) byCall(yield func(int, callID) bool) {
	for i := range q.calls {
		if !yield(i, callID(i)) {
			return
		}
	}
}

func (q *fifo) pairItems(values int) {
	q.values = make([]struct{ first, count itemID }, values)
	q.eachMove(q.byCall, func(_ callID, c call, k itemID) {
		q.values[c.value].count = max(q.values[c.value].count, k+1)
	})
	q.items = make([]item, 0, values)
	unknown := span{q.never, q.never}
	for v := range q.values {
		q.values[v].first = itemID(len(q.items))
		for range q.values[v].count {
			q.items = append(q.items, item{in: unknown, out: unknown, value: valueID(v), sender: noCall, receiver: noCall, optional: true})
		}
	}
	q.eachMove(q.byCall, func(id callID, c call, k itemID) {
		if it := &q.items[q.values[c.value].first+k]; c.role == puts {
			it.in.from, it.sender = c.from, id
		} else {
			it.out.from = c.from
		}
	})
	q.eachMove(slices.All(q.byReturn), func(id callID, c call, k itemID) {
		it := &q.items[q.values[c.value].first+k]
		if it.optional = false; c.role == puts {
			it.in.to, it.sender = c.to, id
		} else {
			it.out.to, it.receiver = c.to, id
		}
	})
}

// findNeighbours sets each item's ahead and behind. One item is surely ahead of
// another if it is in before the other is sent, or out before the other can be.
func (q *fifo) findNeighbours() {
	type bound struct {
		at   tick
		item itemID
	}
	// First, for each tick, the last to leave of the items that are in by then.
	bounds := make([]bound, q.never+1)
	for i := range q.items {
		if s := q.surelyIn(&q.items[i]); s.to > bounds[s.from].at {
			bounds[s.from] = bound{s.to, itemID(i)}
		}
	}
	for t := tick(1); t <= q.never; t++ {
		if bounds[t-1].at > bounds[t].at {
			bounds[t] = bounds[t-1]
		}
	}
	for i := range q.items {
		it := &q.items[i]
		if it.ahead = itemID(i); bounds[it.in.from].at > q.surelyIn(it).to {
			it.ahead = bounds[it.in.from].item
		}
	}
	// Then, for each tick, the first to be in of the items that stay until then.
	for t := range bounds {
		bounds[t].at = q.never
	}
	for i := range q.items {
		if s := q.surelyIn(&q.items[i]); s.from < bounds[s.to].at {
			bounds[s.to] = bound{s.from, itemID(i)}
		}
	}
	for t := q.never; t > 0; t-- {
		if bounds[t].at < bounds[t-1].at {
			bounds[t-1] = bounds[t]
		}
	}
	for i := range q.items {
		it := &q.items[i]
		if it.behind = itemID(i); it.receiver != noCall && bounds[it.out.to].at < q.surelyIn(it).from {
			it.behind = bounds[it.out.to].item
		}
	}
}

// start is the tick at which a call starts, and finish that at which it returns.
// For noCall both are never.
func (q *fifo) start(id callID) tick {
	if id == noCall {
		return q.never
	}
	return q.calls[id].from
}

func (q *fifo) finish(id callID) tick {
	if id == noCall {
		return q.never
	}
	return q.calls[id].to
}

// pendingReceive is the n-th pending receive to start, from 0, or noCall.
func (q *fifo) pendingReceive(n int) callID {
	if n >= len(q.mayTakes) {
		return noCall
	}
	return q.mayTakes[n]
}

// surelyIn is the gaps throughout which it is inside, in every legal order. It is
// empty or reversed if there are none.
func (q *fifo) surelyIn(it *item) span {
	leaves := it.out.from
	// A pending receive may have taken any copy of a value that has one to spare.
	if v := q.values[it.value]; q.items[v.first+v.count-1].receiver == noCall {
		leaves = min(leaves, q.start(q.pendingReceive(0)))
	}
	return span{min(it.in.to, it.out.to), max(leaves, it.in.from)}
}

// heldIn widens surelyIn by what the item's neighbours imply.
func (q *fifo) heldIn(it *item) span {
	return span{q.surelyIn(&q.items[it.behind]).from, q.surelyIn(&q.items[it.ahead]).to}
}

// maybeIn is the gaps outside which it is not inside, in any legal order.
func (q *fifo) maybeIn(it *item) span { return span{it.in.from, it.out.to} }
