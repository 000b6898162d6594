package rt

import (
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"pepcheck/sched/rt/fence"
	"pepcheck/sched/rt/header"
)

// These drive the OS-thread side directly. Package native tests whole programs,
// and the deterministic scheduler.

type function func(*Thread)

func (f function) Invoke(t *Thread, _ *Site, _ int32) { f(t) }

// together runs body on n threads.
func together(n int, body func(t *Thread, index int)) {
	program = &Program{}
	parent := newThread("parent", nil)
	var threads []*Thread
	for i := range n {
		threads = append(threads, parent.Spawn(nil, nil, function(func(t *Thread) { body(t, i) })))
	}
	for _, thread := range threads {
		parent.Join(nil, thread)
	}
}

// A lost wake would hang this, and a broken lock lose a permit.
func TestNotifyOneLosesNoWake(t *testing.T) {
	const pairs, rounds = 4, 5000
	var lock Lock
	filled, emptied := NewCondition(), NewCondition()
	permits, moved := 0, 0
	together(2*pairs, func(t *Thread, index int) {
		wait, notify, change, stop := filled, emptied, -1, 0
		if index%2 == 0 {
			wait, notify, change, stop = emptied, filled, 1, 2
		}
		for round := range rounds {
			lock.Acquire(t, nil)
			if permits == stop && round%7 == 0 {
				wait.Wait(t, nil, &lock, t.NewTimer(0))
			}
			for permits == stop {
				wait.Wait(t, nil, &lock, nil)
			}
			permits, moved = permits+change, moved+1
			if round%2 == 0 {
				notify.Notify(t, nil, &lock, false)
			}
			lock.Release(t, nil)
			if round%2 == 1 {
				notify.Notify(t, nil, &lock, false)
			}
		}
	})
	if permits != 0 || moved != 2*pairs*rounds {
		t.Errorf("%d permits are left after %d moves", permits, moved)
	}
}

// Each round leaves the mutex calm, and then has a thread sleep on it while its holder
// lets go. A lost wake would hang this.
func TestCalmMutexLosesNoWake(t *testing.T) {
	if !fence.Prepare() {
		t.Skip("this system has no asymmetric fence, so no mutex turns calm")
	}
	const rounds = 100
	var lock Lock
	var started, finished atomic.Int32
	await := func(round *atomic.Int32, want int32) {
		for round.Load() != want {
			time.Sleep(time.Microsecond)
		}
	}
	together(2, func(t *Thread, index int) {
		for round := int32(1); round <= rounds; round++ {
			if index == 1 {
				await(&started, round)
				lock.Acquire(t, nil)
				lock.Release(t, nil)
				finished.Store(round)
				continue
			}
			for lock.Acquire(t, nil); lock.Word.Load() != calm; lock.Acquire(t, nil) {
				lock.Release(t, nil)
			}
			for started.Store(round); lock.Word.Load() != asleep; {
				runtime.Gosched()
			}
			lock.Release(t, nil)
			await(&finished, round)
		}
	})
}

func TestWatcherSeesEverySignal(t *testing.T) {
	const rounds = 5000
	var cells [2]Cell
	var full [2]bool
	taken := 0
	together(3, func(t *Thread, index int) {
		if index < len(cells) {
			for range rounds {
				cells[index].Enter(t, nil)
				for full[index] {
					cells[index].Await(t, 1, 0)
				}
				full[index] = true
				cells[index].Signal(0, false)
				cells[index].Leave(t, acquires|releases)
			}
			return
		}
		isFull := func(i int) bool {
			cells[i].Peek(t)
			defer cells[i].Unpeek(t)
			return full[i]
		}
		for ; taken < len(cells)*rounds; taken++ {
			var none *Cell
			t.Watch(nil)
			ready := slices.IndexFunc([]int{0, 1}, isFull)
			for ; ready < 0; ready = slices.IndexFunc([]int{0, 1}, isFull) {
				none.Await(t, 0, 0)
			}
			none.Leave(t, 0)
			cells[ready].Enter(t, nil)
			full[ready] = false
			cells[ready].Signal(1, false)
			cells[ready].Leave(t, acquires|releases)
		}
	})
	if full != [2]bool{} || len(cells[0].watchers)+len(cells[1].watchers) != 0 {
		t.Errorf("at the end, full is %v, and the watchers are %v and %v", full, cells[0].watchers, cells[1].watchers)
	}
}

func TestHeaderNamesTheHolder(t *testing.T) {
	var lock Lock
	label, site := &Label{Name: "accounts"}, &Site{File: "bank.pep", Line: 7}
	lock.Init()
	lock.Label(label)
	lock.Label(&Label{Name: "alias"})
	together(1, func(thread *Thread, _ int) {
		lock.Acquire(thread, site)
		h := &lock.Header
		if h.Magic != header.Magic || h.Kind != header.Mutex || h.Label != label || h.HolderSite != site || h.Holder != threadID() {
			t.Errorf("the header of a held lock is %+v", h)
		}
		if lock.Release(thread, site); h.Holder != 0 {
			t.Errorf("the header of a free lock is %+v", h)
		}
	})
}

func TestFiberIsAHolderOfItsOwn(t *testing.T) {
	var lock Lock
	var seen []bool
	together(1, func(thread *Thread, _ int) {
		fiber := thread.NewFiber(nil, nil, function(func(own *Thread) {
			lock.Acquire(own, nil)
			own.Suspend()
			seen = append(seen, lock.Held(own))
		}))
		seen = append(seen, fiber.Resume(), lock.Held(thread))
		finished := fiber.Resume()
		seen = append(seen, finished)
	})
	if want := []bool{false, false, true, true}; !slices.Equal(seen, want) {
		t.Errorf("got %v, want %v", seen, want)
	}
}

// A thread asleep in the kernel must not hold up the garbage collector.
func TestCollectionBesideASleeper(t *testing.T) {
	var lock Lock
	never, done := NewCondition(), false
	together(2, func(thread *Thread, index int) {
		if index == 0 {
			time.Sleep(10 * time.Millisecond)
			runtime.GC()
		}
		lock.Acquire(thread, nil)
		defer lock.Release(thread, nil)
		for done = done || index == 0; !done; {
			if !never.Wait(thread, nil, &lock, thread.NewTimer(60_000)) {
				t.Error("the collection waited for the sleeper")
			}
		}
		never.Notify(thread, nil, &lock, true)
	})
}
