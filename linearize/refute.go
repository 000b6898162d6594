package linearize

import (
	"fmt"
	"slices"
)

// refute looks, in linear time, for a pattern that no legal history contains.
// The patterns extend those of Henzinger, Sezgin and Vafeiadis (2013) for queues
// to capacity and closing. Finding none proves nothing.
func (q *fifo) refute() *Violation {
	for _, pattern := range []func() *Violation{q.unsent, q.againstClose, q.overtaken, q.overfull, q.miscounted} {
		if v := pattern(); v != nil {
			return v
		}
	}
	return nil
}

// unsent finds a value that came out more often than it had gone in.
func (q *fifo) unsent() *Violation {
	for i := range q.items {
		it := &q.items[i]
		if it.receiver == noCall || it.in.from < it.out.to {
			continue
		}
		reason := "returned its value before that was sent"
		if it.sender == noCall && itemID(i) == q.values[it.value].first {
			reason = "returned a value that was never sent"
		} else if it.sender == noCall {
			reason = "returned a value more often than it was sent"
		}
		return q.violation(it.receiver, reason, []*item{it})
	}
	return nil
}

// againstClose finds a call on the wrong side of closing.
func (q *fifo) againstClose() *Violation {
	closed := q.finish(q.closeProof)
	if closed < q.start(q.firstClose) {
		return q.violation(q.closeProof, "found the channel closed before any call of close", nil)
	}
	drained := noCall
	for _, id := range q.byReturn {
		switch c := q.calls[id]; {
		case c.role == impossible:
			return q.violation(id, "gave up on an open channel, where it has to wait", nil)
		case c.role == sawEmpty && c.from > closed:
			return q.violation(id, "reported 'empty' when the channel was already closed", nil)
		case c.role == sawDrained && drained == noCall:
			drained = id
		}
	}
	for i := range q.items {
		switch it := &q.items[i]; {
		case it.optional:
		case it.in.from > closed:
			return q.violation(it.sender, "added its value when the channel was already closed", []*item{it})
		case q.surelyIn(it).to > q.finish(drained):
			return q.violation(drained, "reported 'closed' while "+q.show(it)+" was still to be received", []*item{it})
		}
	}
	return nil
}

// overtaken finds an item that went in after another, and left before it.
func (q *fifo) overtaken() *Violation {
	for i := range q.items {
		it := &q.items[i]
		if first := &q.items[it.ahead]; first != it && it.out.to < q.surelyIn(first).to {
			reason := "overtook " + q.show(first) + ", which was sent earlier and "
			if first.receiver == noCall {
				return q.violation(it.receiver, reason+"never received", []*item{first, it})
			}
			return q.violation(it.receiver, reason+"received later", []*item{first, it})
		}
	}
	return nil
}

// overfull finds more items inside than fit.
func (q *fifo) overfull() *Violation {
	capacity := q.model.Capacity
	if capacity == 0 {
		return nil
	}
	at := tick(slices.IndexFunc(q.census(q.heldIn), func(n int32) bool { return int(n) > capacity }))
	if at < 0 {
		return nil
	}
	inside := q.itemsDuring(span{at, at + 1}, q.heldIn)
	last := slices.MaxFunc(inside, func(a, b *item) int { return int(q.surelyIn(a).from - q.surelyIn(b).from) })
	items := slices.Clone(inside)
	for _, it := range inside {
		if s := q.surelyIn(it); s.from > at {
			items = append(items, &q.items[it.behind])
		}
		if s := q.surelyIn(it); s.to <= at {
			items = append(items, &q.items[it.ahead])
		}
	}
	if q.surelyIn(last).from > at {
		last = &q.items[last.behind]
	}
	return q.violation(last.sender, fmt.Sprintf("put %d values in a channel of capacity %d", len(inside), capacity), items)
}

// miscounted finds a call that saw a number of items which there cannot have been
// at any time during it.
func (q *fifo) miscounted() *Violation {
	capacity := q.model.Capacity
	nextEmpty := nextWhere(q.census(q.surelyIn), func(n int) bool { return n == 0 })
	nextFull := nextWhere(q.census(q.maybeIn), func(n int) bool { return n >= capacity })
	for _, id := range q.byReturn {
		switch c := q.calls[id]; {
		case c.role == sawEmpty && nextEmpty[c.from] >= c.to:
			return q.violation(id, "found no value, though there was one throughout the call", q.cover(c.span))
		case c.role == sawNoRoom && nextFull[c.from] >= c.to && c.to < q.start(q.firstClose):
			return q.violation(id, "was refused, though the channel was open and had room throughout the call",
				q.itemsDuring(c.span, q.maybeIn))
		}
	}
	return nil
}

// census counts, for each gap, the items whose span includes it.
func (q *fifo) census(inside func(*item) span) []int32 {
	counts := make([]int32, q.never+1)
	for i := range q.items {
		if s := inside(&q.items[i]); s.from < s.to {
			counts[s.from]++
			counts[s.to]--
		}
	}
	for t := 1; t < len(counts); t++ {
		counts[t] += counts[t-1]
	}
	return counts
}

// nextWhere gives, for each gap, the first one from it on whose count is wanted.
func nextWhere(counts []int32, wanted func(int) bool) []tick {
	next := make([]tick, len(counts))
	found := tick(len(counts))
	for t, n := range slices.Backward(counts) {
		if wanted(int(n)) {
			found = tick(t)
		}
		next[t] = found
	}
	return next
}

func (q *fifo) itemsDuring(s span, inside func(*item) span) []*item {
	var items []*item
	for i := range q.items {
		if inside(&q.items[i]).overlaps(s) {
			items = append(items, &q.items[i])
		}
	}
	return items
}

// cover picks the fewest items of which one is surely inside in each gap of s.
func (q *fifo) cover(s span) []*item {
	items := q.itemsDuring(s, q.surelyIn)
	slices.SortFunc(items, func(a, b *item) int { return int(q.surelyIn(a).from - q.surelyIn(b).from) })
	var chain []*item
	for s.from < s.to {
		best := items[0]
		for ; len(items) > 0 && q.surelyIn(items[0]).from <= s.from; items = items[1:] {
			if q.surelyIn(items[0]).to > q.surelyIn(best).to {
				best = items[0]
			}
		}
		chain = append(chain, best)
		s.from = q.surelyIn(best).to
	}
	return chain
}

func (q *fifo) show(it *item) string { return excerpt(string(q.ops[it.sender].Args[0])) }

// violation blames a call, with the calls that moved the items as its window.
func (q *fifo) violation(culprit callID, reason string, items []*item) *Violation {
	window := q.project(items, func(id callID) bool { return id == culprit })
	return &Violation{Culprit: q.ops[culprit], Reason: reason, Window: window}
}
