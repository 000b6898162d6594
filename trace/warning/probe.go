package warning

import (
	"slices"

	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/machine"
)

// A Waiter is a thread or task in a wait on a Condition.
type Waiter struct {
	Thread sched.ThreadID
	Task   string
	Span   source.Span
}

// Waiters lists those of a world, or only those whose wait has a time limit.
func Waiters(w *vm.World, timed bool) (all []Waiter) {
	for _, t := range w.Threads() {
		for _, c := range w.Callers(t) {
			if machine.IsTimedWait(c.Call) || !timed && machine.IsWait(c.Call) {
				all = append(all, Waiter{t, c.Task, c.Span})
			}
		}
	}
	return all
}

// A Fate is what a waiter does once it is woken.
type Fate uint8

// The fates.
const (
	Unknown Fate = iota // it cannot have the lock now, or is not asleep
	Repeats             // it comes to the same wait without giving up the lock
	Passes
)

// longestProbe is the most steps that a waiter is followed for.
const longestProbe = 1 << 10

// Probe notifies a waiter and lets it run alone. The world is of no use afterwards.
func (x Waiter) Probe(w *vm.World) (fate Fate, readsClock bool) {
	if !slices.Contains(Waiters(w, false), x) {
		return Unknown, false
	}
	if ok, err := w.Nudge(x.Thread, x.Task); !ok || err != nil {
		return Unknown, false
	}
	for lock, n := 0, 0; n < longestProbe; n++ {
		op := w.Describe(x.Thread)
		switch {
		case op.Fiber != x.Task, fallsAsleep(op) && lock == 0:
			return Unknown, false
		case fallsAsleep(op) && op.Span == x.Span:
			return Repeats, readsClock
		case lock != 0 && endsLoop(op, lock):
			return Passes, readsClock
		case !w.Ready(x.Thread):
			return Unknown, false
		case lock == 0 && op.Op == sched.Wake:
			lock = op.Lock.Serial
		case lock == 0 && op.Op == sched.Lock:
			lock = op.Object.Serial
		}
		readsClock = readsClock || op.Op == sched.Now
		if w.Step(w.Moves(nil, x.Thread)[0]) != nil {
			break
		}
	}
	return Unknown, false
}

// fallsAsleep reports whether an operation starts a waiter's sleep. For a task that does not
// have the lock, it is the start of its wait for that.
func fallsAsleep(op vm.Operation) bool {
	return machine.IsWait(op.Call) && (op.Op == sched.Wait || op.Within != nil && op.Within.Short == "_enlist")
}

// endsLoop reports whether an operation of a waiter that holds a lock again is beyond its loop.
func endsLoop(op vm.Operation, lock int) bool {
	unlocks := op.Op == sched.Unlock && op.Object.Serial == lock && !machine.IsWait(op.Call)
	return unlocks || fallsAsleep(op) || op.Op == sched.Exit || op.Op == sched.Fail
}
