package rt

import (
	"math"
	"runtime"
	"sync/atomic"
	"time"

	"pepcheck/sched/rt/header"
)

const (
	forever  time.Duration = math.MaxInt64
	everyone int32         = math.MaxInt32
)

// How often a thread looks at a word before it sleeps on it. A sleep and its
// wake cost microseconds, and what it waits for is often nanoseconds away.
var lockSpins, queueSpins = spins(4), spins(2000)

func spins(n int) int {
	if runtime.NumCPU() == 1 {
		return 0
	}
	return n
}

func describe(h *header.Header, kind header.Kind, label *Label) {
	h.Magic, h.Kind, h.Label = header.Magic, kind, label
}

// A mutex is the third lock of Drepper's "Futexes Are Tricky".
type mutex struct{ header.Header }

const (
	free = iota
	held
	contended // held, and someone may be asleep
)

func (m *mutex) lock() {
	if !m.Word.CompareAndSwap(free, held) {
		m.contend()
	}
}

func (m *mutex) contend() {
	for range lockSpins {
		backOff()
		if m.Word.Load() == free && m.Word.CompareAndSwap(free, held) {
			return
		}
	}
	for m.Word.Swap(contended) != free {
		futexWait(&m.Header, contended, forever)
	}
}

// backOff passes some hundred nanoseconds away from the lock, whose holder runs
// fastest while the cache line stays with it.
//
//go:noinline
func backOff() {
	for i := 0; i < 1000; i++ {
	}
}

func (m *mutex) unlock() {
	if m.Word.Swap(free) == contended {
		m.wake()
	}
}

//go:noinline
func (m *mutex) wake() { futexWake(&m.Header, 1) }

// A queue is where threads wait for a change that a mutex guards. A waiter calls
// enter before it unlocks and sleep after; whoever made the change calls rouse,
// and then wake with its result. Only a waiter that is really asleep costs a
// system call, and only once, however many changes come before it runs again.
type queue struct {
	header.Header               // Word counts the wakes
	turn          atomic.Uint32 // counts the changes that had a waiter
	waiters       atomic.Int32  // between enter and the end of sleep
	unwoken       atomic.Int32  // never less than the sleepers that no wake is on its way to
}

func (q *queue) enter() (turn uint32) {
	q.waiters.Add(1)
	return q.turn.Load()
}

func (q *queue) leave() { q.waiters.Add(-1) }

// sleep waits for a change after turn, and reports false if the timer fired
// first. The timer may be nil.
func (q *queue) sleep(turn uint32, timer *Timer) bool {
	for range queueSpins {
		if q.turn.Load() != turn {
			return true
		}
	}
	for q.turn.Load() == turn {
		limit := timer.remaining()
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
	if q.waiters.Load() == 0 {
		return 0
	}
	q.turn.Add(1)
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
