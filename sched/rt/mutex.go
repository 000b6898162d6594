package rt

import (
	"sync"
	"sync/atomic"

	"pepcheck/sched/rt/fence"
	"pepcheck/sched/rt/header"
)

// A mutex is taken by swapping a token into owner, and given up by storing 0 there.
// Waiters sleep on Word, which says what an unlocker must do after that store.
//
// An unlocker writes owner and then reads Word; a waiter writes Word and then reads
// owner. One must see the other's write, which takes a fence on both sides, and a
// fence is half the cost of a lock that nobody contends. So Word counts the unlocks
// since anyone slept, and that update is the unlocker's fence. After enough of them
// the mutex turns calm: unlockers leave the fence out, and the next thread that must
// sleep has the kernel run it for them.
type mutex struct {
	header.Header
	owner uint32
}

// The values of a mutex's Word, which starts as 0.
const (
	calm   = 1
	asleep = 2 // someone is, or is about to be; the next unlock wakes one

	// The count of unlocks. Together they take far longer than one fence.Others.
	firstCount, lastCount = 3, 1 << 14
)

// lockSpins is how often a thread looks at a mutex before it sleeps.
const lockSpins = 4

func (m *mutex) heldBy(t *Thread) bool { return atomic.LoadUint32(&m.owner) == t.token }

func (m *mutex) tryLock(t *Thread) bool { return atomic.CompareAndSwapUint32(&m.owner, 0, t.token) }

func (m *mutex) lock(t *Thread) {
	if !atomic.CompareAndSwapUint32(&m.owner, 0, t.token) {
		m.contend(t)
	}
}

func (m *mutex) contend(t *Thread) {
	for i := 0; i < lockSpins && cpus > 1; i++ {
		backOff()
		if atomic.LoadUint32(&m.owner) == 0 && m.tryLock(t) {
			return
		}
	}
	// A thread that was woken sets Word again, for those that may still sleep.
	for {
		if m.Word.Swap(asleep) == calm {
			if err := fence.Others(); err != nil {
				quit(statusFailure, "cannot wait for a lock: %v", err)
			}
		}
		if m.tryLock(t) {
			return
		}
		futexWait(&m.Header, asleep, forever)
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
	if !m.open() {
		m.settle()
	}
}

// open is the part of unlock that Go can inline, and reports whether it was all.
func (m *mutex) open() bool {
	fence.Store(&m.owner, 0)
	return m.Word.Load() == calm
}

func (m *mutex) settle() {
	for word := m.Word.Load(); word != calm; word = m.Word.Load() {
		next := uint32(firstCount)
		if word >= firstCount && word < lastCount {
			next = word + 1
		} else if word == lastCount && mayCalm() {
			next = calm
		}
		if m.Word.CompareAndSwap(word, next) {
			if word == asleep {
				futexWake(&m.Header, 1)
			}
			return
		}
	}
}

var fences struct {
	asked sync.Once
	ready atomic.Bool
}

// mayCalm reports whether fence.Others works. The kernel takes milliseconds to
// prepare it, so that starts with the first call, and on another thread.
func mayCalm() bool {
	fences.asked.Do(func() { go func() { fences.ready.Store(fence.Prepare()) }() })
	return fences.ready.Load()
}
