package linearize

import (
	"cmp"
	"slices"
)

// A thread that is descheduled in a call lets its item take any of many places,
// and a call far ahead that finds the channel full or empty may need just one of
// them. The hunt learns that too late to go back. So before it gives up, the calls
// are narrowed to what such a call implies. Narrowing only adds to what real time
// demands, so an order for the narrower history is an order for the real one.

// briefSpan is the most ticks that a call may last and still be reasoned from.
const briefSpan = 256

// mostNarrowings is how often the hunt starts again.
const mostNarrowings = 12

// witnessNarrowed reports whether some narrowing of q has a legal order.
func (c *checker) witnessNarrowed(q *fifo) (bool, error) {
	failures := map[tick]int{}
	for range mostNarrowings {
		narrow := newFIFO(q.model, q.narrowed(failures))
		order, stuck, err := c.witness(narrow)
		if order != nil || err != nil {
			return order != nil, err
		}
		id := slices.IndexFunc(narrow.calls, func(c call) bool { return c.to == stuck })
		if id < 0 || narrow.calls[id].role != sawNoRoom {
			break
		}
		failures[tick(narrow.ops[id].Return)]++
	}
	return false, nil
}

// narrowed returns q's calls with ticks for times, and narrower spans. Failures
// counts, by its return, how often the hunt has stuck at a call that found no room.
func (q *fifo) narrowed(failures map[tick]int) []*Op {
	items := slices.Clone(q.items)
	for range 3 {
		keepOrder(items, q.never)
		q.heedObservers(items, failures)
	}
	spans := make([]span, len(q.calls))
	for id, c := range q.calls {
		spans[id] = c.span
	}
	for _, it := range items {
		whole := it.in.from < it.in.to && it.out.from < it.out.to
		if whole && q.values[it.value].count == 1 && it.in.to < q.never && it.out.to < q.never {
			spans[it.sender], spans[it.receiver] = it.in, it.out
		}
	}
	copies, ops := make([]Op, len(q.ops)), make([]*Op, len(q.ops))
	for id, op := range q.ops {
		copies[id], ops[id] = *op, &copies[id]
		ops[id].Call, ops[id].Return = int64(spans[id].from), int64(spans[id].to)
	}
	sortByCall(ops)
	return ops
}

// keepOrder has an item go in no sooner than any that leaves before it, and leave
// no later than any that goes in after it.
func keepOrder(items []item, never tick) {
	latestIn, earliestOut := make([]tick, never+1), slices.Repeat([]tick{never}, int(never+1))
	for _, it := range items {
		if it.out.to < never && it.in.from < never {
			latestIn[it.out.to] = max(latestIn[it.out.to], it.in.from)
			earliestOut[it.in.from] = min(earliestOut[it.in.from], it.out.to)
		}
	}
	for t := tick(1); t <= never; t++ {
		latestIn[t], earliestOut[never-t] = max(latestIn[t], latestIn[t-1]), min(earliestOut[never-t], earliestOut[never-t+1])
	}
	for i := range items {
		if it := &items[i]; it.out.to < never && it.in.to < never {
			it.in.from, it.out.to = max(it.in.from, latestIn[it.out.from]), min(it.out.to, earliestOut[it.in.to])
		}
	}
}

// heedObservers keeps items out during each brief call that found the channel
// empty, and in during each that found it full if none can be spared. Where the
// hunt has stuck, it guesses which to spare, and differently each time.
func (q *fifo) heedObservers(items []item, failures map[tick]int) {
	arrivals := make([]*item, len(items))
	for i := range items {
		arrivals[i] = &items[i]
	}
	slices.SortFunc(arrivals, func(a, b *item) int { return cmp.Compare(a.in.from, b.in.from) })
	var recent, inside []*item
	for _, id := range q.byReturn {
		c := q.calls[id]
		if c.to-c.from > briefSpan || c.role != sawEmpty && (c.role != sawNoRoom || c.to > q.start(q.firstClose)) {
			continue
		}
		for ; len(arrivals) > 0 && arrivals[0].in.from < c.to; arrivals = arrivals[1:] {
			recent = append(recent, arrivals[0])
		}
		recent = slices.DeleteFunc(recent, func(it *item) bool { return it.out.to < c.to-briefSpan })
		inside = inside[:0]
		for _, it := range recent {
			if q.maybeIn(it).overlaps(c.span) {
				inside = append(inside, it)
			}
		}
		for spared := failures[c.to] - 1; spared >= 0 && len(inside) > q.model.Capacity; {
			loose := slices.DeleteFunc(slices.Clone(inside), func(it *item) bool { return it.in.to <= c.to && it.out.from >= c.from })
			if len(loose) == 0 {
				break
			}
			inside = slices.DeleteFunc(inside, func(it *item) bool { return it == loose[spared%len(loose)] })
		}
		for _, it := range inside {
			switch {
			case c.role == sawNoRoom:
				if len(inside) == q.model.Capacity {
					it.in.to, it.out.from = min(it.in.to, c.to), max(it.out.from, c.from)
				}
			case it.out.from > c.to:
				it.in.from = max(it.in.from, c.from)
			case it.in.to < c.from:
				it.out.to = min(it.out.to, c.to)
			}
		}
	}
}
