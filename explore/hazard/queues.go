package hazard

import (
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/bytecode"
)

// queues follows the official runtime's channels through one run. There a task or a
// Select sleeps in a queue of each channel that it waits for. A send or a receive wakes
// the oldest sleeper on the other side, and nobody passes a wake on.
type queues struct {
	waiters  map[vm.Waiter]*waiter
	sleepers map[vm.Queue][]*waiter // oldest first, until they have left
	channels map[int]channel

	// shared says that a Select has had a queue in common with a sleeper that lacks one of its arms.
	shared bool
	// stranded lists the wakes that the latest step has swallowed.
	stranded []stranded
}

type waiter struct {
	arms  []vm.Queue
	woken bool // it is to look at its arms again
}

type channel struct {
	vm.Contents
	capacity uint64
}

type stranded struct {
	bytecode.Hazard
	channel int
}

func (q *queues) reset() {
	*q = queues{waiters: map[vm.Waiter]*waiter{}, sleepers: map[vm.Queue][]*waiter{}, channels: map[int]channel{}, shared: q.shared}
}

// ready reports whether a sleeper in the queue could move a value.
func (q *queues) ready(queue vm.Queue) bool {
	c := q.channels[queue.Channel]
	if queue.Senders {
		return !c.Closed && (c.capacity == 0 || c.Count < c.capacity)
	}
	return c.Count > 0
}

func (q *queues) Sleeps(who vm.Waiter, queue vm.Queue, contents vm.Contents, capacity uint64) {
	w := q.waiters[who]
	if w == nil {
		w = &waiter{}
		q.waiters[who] = w
	}
	q.channels[queue.Channel] = channel{contents, capacity}
	if w.woken = w.woken || q.ready(queue); !contents.Closed {
		w.arms, q.sleepers[queue] = append(w.arms, queue), append(q.sleepers[queue], w)
	}
}

func (q *queues) Signals(queue vm.Queue, contents vm.Contents, all bool) {
	if c, awaited := q.channels[queue.Channel]; awaited {
		q.channels[queue.Channel] = channel{contents, c.capacity}
	}
	for _, w := range q.sleepers[queue] {
		if !w.woken {
			if w.woken = true; !all {
				return
			}
		}
	}
}

func (q *queues) Wakes(who vm.Waiter, at source.Span) {
	w := q.waiters[who]
	if w == nil {
		return
	}
	delete(q.waiters, who)
	for _, arm := range w.arms {
		rest := slices.DeleteFunc(q.sleepers[arm], func(other *waiter) bool { return other == w })
		if q.sleepers[arm] = rest; len(rest) == 0 || len(w.arms) == 1 {
			continue
		}
		q.shared = q.shared || slices.ContainsFunc(w.arms, func(own vm.Queue) bool { return !slices.Contains(rest[0].arms, own) })
		if w.woken && q.ready(arm) && !slices.ContainsFunc(rest, func(other *waiter) bool { return other.woken }) {
			q.stranded = append(q.stranded, stranded{bytecode.Hazard{Shape: ir.SwallowedWake, Span: at}, arm.Channel})
		}
	}
}
