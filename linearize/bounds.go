package linearize

import "slices"

// bounds hold in every legal order. They follow from calls far ahead, and let a hunt
// avoid the dead ends that it would meet only there.
type bounds struct {
	exits    []span  // for each slot, when its item can leave, whichever item that is
	stays    []tick  // for each item, the earliest that it can leave
	lastSlot []int32 // for each item, the last slot that it can have
}

func newBounds(q *fifo) bounds {
	b := bounds{
		exits: slices.Repeat([]span{{0, q.never}}, len(q.items)+1),
		stays: make([]tick, len(q.items)), lastSlot: make([]int32, len(q.items)),
	}
	mayBeIn := q.orderedSpans()
	started := q.census(func(it *item) span { return span{mayBeIn(it).from, q.never} })
	taken := q.census(func(it *item) span { return span{q.surelyIn(it).to, q.never} })
	for i, it := range q.items {
		b.stays[i], b.lastSlot[i] = it.out.from, min(started[min(it.in.to, q.never-1)], taken[min(it.out.to, q.never-1)])
	}
	if q.model.Capacity > 0 {
		b.heedCapacity(q, mayBeIn, started)
	}
	return b
}

// heedCapacity has each slot make room for the one that comes a capacity later, and
// keeps items inside for each call that can only have found the channel full.
// Started counts the items that may have gone in by each gap.
func (b *bounds) heedCapacity(q *fifo, mayBeIn func(*item) span, started []int32) {
	capacity := q.model.Capacity
	n := capacity
	for t, in := range q.census(func(it *item) span { return span{q.heldIn(it).from, q.never} }) {
		for ; n < int(in); n++ {
			b.exits[n-capacity].to = tick(t)
		}
	}
	gone := q.census(func(it *item) span { return span{mayBeIn(it).to, q.never} })
	needsAll := make([]tick, q.never+1) // by each tick, the latest start of a call with no item to spare
	for _, c := range q.calls {
		if c.role == sawNoRoom && c.to < q.start(q.firstClose) {
			oldest := max(0, int(started[c.to])-capacity)
			if b.exits[oldest].from = max(b.exits[oldest].from, c.from); oldest == int(gone[c.from]) {
				needsAll[c.from] = c.from
			}
		}
	}
	for i := 1; i < len(b.exits); i++ {
		b.exits[i].from = max(b.exits[i].from, b.exits[i-1].from)
	}
	for t := 1; t < len(needsAll); t++ {
		needsAll[t] = max(needsAll[t], needsAll[t-1])
	}
	for i := range q.items {
		b.stays[i] = max(b.stays[i], needsAll[mayBeIn(&q.items[i]).to])
	}
}

// orderedSpans returns a narrower maybeIn. An item goes in no sooner than any that
// leaves before it, and leaves no later than any that goes in after it. A call that
// found no value counts as an item that went straight through.
func (q *fifo) orderedSpans() func(*item) span {
	latestIn, earliestOut := make([]tick, q.never+1), slices.Repeat([]tick{q.never}, int(q.never+1))
	passes := func(from, to tick) {
		if max(from, to) < q.never {
			latestIn[to], earliestOut[from] = max(latestIn[to], from), min(earliestOut[from], to)
		}
	}
	for _, it := range q.items {
		passes(it.in.from, it.out.to)
	}
	for _, c := range q.calls {
		if c.role.sawNone() {
			passes(c.from, c.to)
		}
	}
	for t := tick(1); t <= q.never; t++ {
		latestIn[t], earliestOut[q.never-t] = max(latestIn[t], latestIn[t-1]), min(earliestOut[q.never-t], earliestOut[q.never-t+1])
	}
	return func(it *item) span {
		return span{max(it.in.from, latestIn[q.surelyIn(it).to]), min(it.out.to, earliestOut[it.in.to])}
	}
}
