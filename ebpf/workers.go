//go:build linux && (amd64 || arm64)

package ebpf

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"pepcheck/reports/result"
	"pepcheck/sched/rt/header"
)

// This file looks at the threads of a built program that run tasks.

// rests reports whether a worker sleeps for lack of a task to run, and whether in its poller.
func (c *census) rests(worker *member) (asleep, polling bool) {
	if thread, found := c.threads[worker.id]; found {
		call, sleeps := thread.Call()
		polling = sleeps && isEpollWait(call.Number)
		asleep = polling || sleeps && call.Number == unix.SYS_FUTEX && header.Kind(c.read(call.Args[0], header.Size).uint32(header.KindOffset)) == header.Queue
	}
	return asleep && c.member(worker.address).running == 0, polling
}

// hasSettled reports whether a worker has by now run each task that was woken before this
// call: it is seen to rest, or to give enough turns to read its mail and pass through its queue.
func (c *census) hasSettled(worker *member) bool {
	const turnsPerLook, patience = 64, 50 * time.Millisecond
	settled, known := c.settled[worker.id]
	start, end := c.member(worker.address).turns, now()+patience
	for ; !known && !settled && now() < end; time.Sleep(time.Millisecond) {
		settled, _ = c.rests(worker)
		settled = settled || int(c.member(worker.address).turns-start) > 2*(len(worker.tasks)+turnsPerLook)
	}
	c.settled[worker.id] = settled
	return settled
}

// standstill returns the waits of a program in which nothing can ever run again: each
// thread sleeps without a limit, and no task of a worker that rests has a timer or a socket.
//
// The threads are seen asleep one after another. But none has left a CPU between two
// such rounds, so at one moment all slept.
func (c *census) standstill() []*wait {
	var threads []*member
	for _, m := range c.members {
		switch w, worker := c.waitOf[m.id], c.memberOf[m.thread]; {
		case !m.id.isTask():
			threads = append(threads, m)
		case worker == nil || worker.running == 0 && (w == nil || w.timed || w.kind == header.Socket):
			return nil
		}
	}
	if len(threads) == 0 {
		return nil
	}
	sleeps := func(m *member) bool {
		if w := c.waitOf[cmp.Or(m.running, m.id)]; w != nil {
			return !w.timed && w.lasts()
		}
		asleep, polling := c.rests(m) // a poller's wait has a limit even if nothing is due
		return asleep && polling
	}
	switches := map[party]string{}
	for round := range 2 {
		for _, m := range threads {
			if _, found := c.threads[m.id]; !found || !sleeps(m) {
				return nil
			}
			count, asleep := c.threads[m.id].Switches()
			if !asleep || round > 0 && count != switches[m.id] {
				return nil
			}
			switches[m.id] = count
		}
	}
	// What was read earlier must still be so, and of everyone.
	present := slices.DeleteFunc(c.pointers(c.registry+header.RegistryPartiesOffset), func(address uint64) bool { return address == 0 })
	if !slices.EqualFunc(present, c.members, func(address uint64, m *member) bool { return address == m.address && c.isStill(m) }) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.waits), func(w *wait) bool { return w.kind == header.Queue })
}

// A turn is a task's time on its worker.
type turn struct {
	number uint32
	seen   time.Duration // first, on the kernel's clock
}

// shortestStall is how long a turn must have lasted to be reported.
const shortestStall = 100 * time.Millisecond

// stalls lists the workers that one task has kept for long.
func (c *census) stalls() []result.Stall {
	stalls := []result.Stall{}
	for _, worker := range c.members {
		thread, found := c.threads[worker.id]
		if !found || worker.running == 0 {
			continue
		}
		current := c.lastTurns[worker.id]
		if current.number != worker.turns {
			current = turn{worker.turns, now()}
		}
		c.turns[worker.id] = current
		stall := result.Stall{
			Worker: thread.name, TID: thread.ID, Task: taskName(worker.running), For: now() - current.seen,
			Stalled: max(len(worker.tasks)-1, 0), Frames: []result.Frame{},
		}
		if w := c.waitOf[worker.running]; w != nil {
			stall.Call, stall.Frames, stall.For = w.Lock, w.Frames, max(stall.For, w.For)
		} else if call, asleep := thread.Call(); asleep && !c.goFutex.Has(call.PC) {
			stall.Call, stall.Frames = cmp.Or(systemCalls[call.Number], fmt.Sprint("system call ", call.Number)), c.frames(c.threadStack(call))
		} else if task := c.memberOf[worker.running]; asleep && task != nil { // Go has parked the goroutine
			stall.Call, stall.Frames = "a call that blocks", c.frames(c.goroutineStack(task.uint64(header.PartyGoroutineOffset)))
		}
		if stall.For >= shortestStall && c.isStill(worker) {
			stalls = append(stalls, stall)
		}
	}
	return stalls
}

// systemCalls names those in which the library can keep a worker.
var systemCalls = map[int]string{
	unix.SYS_READ: "read", unix.SYS_WRITE: "write", unix.SYS_OPENAT: "open", unix.SYS_FSYNC: "fsync", unix.SYS_PPOLL: "poll",
}

// isEpollWait reports whether a system call is epoll_wait, which arm64 lacks, or epoll_pwait.
func isEpollWait(number int) bool {
	const amd64EpollWait = 232
	return number == unix.SYS_EPOLL_PWAIT || runtime.GOARCH == "amd64" && number == amd64EpollWait
}
