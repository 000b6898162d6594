package rt

import (
	"math"
	"sync/atomic"
	"time"

	"pepcheck/sched/rt/header"
)

const (
	forever  time.Duration = math.MaxInt64
	everyone int32         = math.MaxInt32
)

func describe(h *header.Header, kind header.Kind, label *Label) {
	h.Magic, h.Kind, h.Label = header.Magic, kind, label
}

// A queue is where threads wait for a change that a mutex guards. A waiter calls
// enter before it unlocks and sleep after; whoever made the change calls rouse,
// and then wake with its result. Only a waiter that is really asleep costs a
// system call, and only once, however many changes come before it runs again.
type queue struct {
	header.Header               // Word counts the wakes
	turn          atomic.Uint32 // odd while a waiter has seen no change; the next change moves it on
	waiters       atomic.Int32  // in sleep
	unwoken       atomic.Int32  // never less than the sleepers that no wake is on its way to
	spinner       Spinner
}

func (q *queue) enter() (turn uint32) { return q.turn.Or(1) | 1 }

// unheard reports whether rouse would do nothing.
func (q *queue) unheard() bool { return q.turn.Load()&1 == 0 && q.unwoken.Load() == 0 }

// sleep waits for a change after turn, and reports false if the timer fired
// first. The timer may be nil.
func (q *queue) sleep(turn uint32, timer *Timer) bool {
	defer q.waiters.Add(-1)
	if q.spinner.SeesChange(&q.turn, turn, int(q.waiters.Add(1))) {
		return true
	}
	for q.turn.Load() == turn {
		limit := timer.Remaining()
		if limit == 0 {
			return false
		}
		// Word is read first, so whoever uses up this count changes it afterwards.
		wakes := q.Word.Load()
		q.unwoken.Add(1)
		if q.turn.Load() == turn {
			futexWait(&q.Header, wakes, limit)
		}
	}
	return true
}

// rouse announces a change to one waiter or all, and returns how many to wake.
func (q *queue) rouse(all bool) int32 {
	if turn := q.turn.Load(); turn&1 != 0 {
		q.turn.CompareAndSwap(turn, turn+1) // fails only if another change has done it
	}
	for {
		unwoken := q.unwoken.Load()
		switch {
		case unwoken == 0:
			return 0
		case all && q.unwoken.CompareAndSwap(unwoken, 0):
			q.Word.Add(1)
			return everyone
		case !all && q.unwoken.CompareAndSwap(unwoken, unwoken-1):
			q.Word.Add(1)
			return 1
		}
	}
}

func (q *queue) wake(n int32) {
	if n != 0 {
		futexWake(&q.Header, n)
	}
}

// A debt is a wake that waits for a mutex to be unlocked. Any sooner, the woken
// thread would only block on that mutex.
type debt struct {
	queue *queue // nil if nothing is owed
	n     int32
}

// add puts off the wake of n sleepers of q. The mutex must be held.
func (d *debt) add(q *queue, n int32) {
	switch {
	case n == 0:
	case d.queue == nil || d.queue == q:
		d.queue, d.n = q, d.n+min(n, everyone-d.n)
	default:
		q.wake(n)
	}
}

// pay unlocks m, and wakes who is owed.
func (d *debt) pay(m *mutex) {
	owed := *d
	*d = debt{}
	m.unlock()
	owed.queue.wake(owed.n)
}
