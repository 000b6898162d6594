package warning

import (
	"slices"
	"strings"

	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/machine"
)

// A chance is a step that a fair scheduler must give a thread, if it comes up again and again.
// Whom a notification wakes is left to the scheduler.
type chance struct {
	sched.Step
	at source.Span
}

func chanceOf(w *vm.World, step sched.Step) chance {
	if step.Op == sched.NotifyOne {
		step.Choice = 0
	}
	if step.Thread == sched.NoThread {
		return chance{Step: step}
	}
	return chance{step, w.Describe(step.Thread).Span}
}

// A record is what one thread or task does in a cycle.
type record struct {
	sleeps   []source.Span // where it falls asleep on a Condition
	lock     int           // that it gives up to do so
	unlocks  []int         // the locks that it gives up otherwise
	advances bool          // it does more than a task's tries for a lock
	passes   bool          // at some moment, its condition is true
}

func (c *record) note(op vm.Operation) {
	switch waits := machine.IsWait(op.Call); {
	case waits && op.Op == sched.Wait:
		c.sleeps, c.lock = append(c.sleeps, op.Span), op.Lock.Serial
	case waits && op.Op == sched.Unlock && op.Fiber != "":
		c.sleeps, c.lock = append(c.sleeps, op.Span), op.Object.Serial
	case !waits && op.Op == sched.Unlock:
		c.unlocks = append(c.unlocks, op.Object.Serial)
	}
	locks := op.Call != nil && (machine.IsWait(op.Call) || strings.HasPrefix(op.Call.Name, "Mutex<") || strings.HasPrefix(op.Call.Name, "RwLock<"))
	c.advances = c.advances || op.Fiber == "" || op.Op != sched.Action || !locks
}

// starved judges the run's cycle, which must have no stale read.
func (r *reel) starved() (found []source.Diagnostic, err error) {
	w, err := r.after(r.start)
	if err != nil || r.start == len(r.steps) {
		return nil, err
	}
	scratch, err := r.after(0)
	if err != nil {
		return nil, err
	}
	before, taken := w.UntimedFingerprint(), map[chance]bool{}
	var offered []chance
	var order []Waiter
	records := map[Waiter]*record{}
	recordOf := func(t sched.ThreadID, task string) *record {
		x := Waiter{Thread: t, Task: task}
		if records[x] == nil {
			records[x], order = &record{advances: task == ""}, append(order, x)
		}
		return records[x]
	}
	for _, step := range r.steps[r.start:] {
		if !w.Allows(step) || vm.IsSpurious(step) || isStale(step) {
			return nil, nil
		}
		for _, move := range w.AllMoves(nil) {
			if !vm.IsSpurious(move) && !isStale(move) {
				offered = append(offered, chanceOf(w, move))
			}
		}
		for _, x := range Waiters(w, false) {
			if c := records[Waiter{Thread: x.Thread, Task: x.Task}]; c == nil || !c.passes {
				scratch.Restore(w.Snapshot())
				if fate, _ := x.Probe(scratch); fate == Passes {
					recordOf(x.Thread, x.Task).passes = true
				}
			}
		}
		if taken[chanceOf(w, step)] = true; step.Thread != sched.NoThread {
			op := w.Describe(step.Thread)
			recordOf(step.Thread, op.Fiber).note(op)
		}
		if err := w.Step(step); err != nil {
			return nil, err
		}
	}
	// A thread that has finished is owed nothing.
	owed := func(c chance) bool { return !taken[c] && slices.Contains(w.Threads(), c.Thread) }
	neglected := func(x Waiter) bool { return !records[x].advances }
	if w.UntimedFingerprint() != before || slices.ContainsFunc(offered, owed) || slices.ContainsFunc(order, neglected) {
		return nil, nil
	}
	for _, x := range order {
		if c := records[x]; c.passes && len(slices.Compact(c.sleeps)) == 1 && !slices.Contains(c.unlocks, c.lock) {
			found = append(found, warn(sched.Starvation, c.sleeps[0],
				who(x.Task)+" can be woken here and overtaken for ever, although every thread that can run does",
				source.Note{Message: "its condition comes true, but is false again whenever it has the lock; serve waiters in turn, as with tickets"}))
		}
	}
	return found, nil
}

// FiresTimer reports whether a sleep or a wait runs out in some steps, or time stalls.
func FiresTimer(program *vm.Program, options vm.Options, steps []sched.Step) (bool, error) {
	w, err := vm.NewWorld(program, options)
	for i := 0; i < len(steps) && err == nil; i++ {
		step := steps[i]
		if err = w.Step(step); step.IsStall() || step.Op == sched.Sleep || step.Op == sched.Rouse && step.Choice == sched.TimedOut || step.Op == sched.Action && w.TimedOut() {
			return true, err
		}
	}
	return false, err
}
