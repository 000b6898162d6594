package trace

import (
	"fmt"
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// This file tells a run with tasks in terms of tasks. The threads that only carry
// them, and the steps of their runtime, stay out of sight.

const (
	remarkCancelled = "cancelled"
	remarkNoticed   = "noticed"

	// opTurn is the wait of a task that could run if its worker were free.
	opTurn = "turn"
)

// A task is one of the tasks of a thread.
type task struct {
	thread sched.ThreadID
	vm.Task
}

func (u task) sleeps() bool { return u.Call != nil && u.Call.Short == "sleep" }

func (x *witness) tasks() (all []task) {
	for _, t := range x.world.Threads() {
		for _, found := range x.world.Tasks(t) {
			all = append(all, task{t, found})
		}
	}
	return all
}

// noteTurns drops the tasks that have just run from those that have not in the cycle.
func (x *witness) noteTurns(t sched.ThreadID) {
	x.unrun = slices.DeleteFunc(x.unrun, func(u task) bool { return u.thread == t && slices.Contains(x.world.Resumed(), u.Name) })
}

// tasksOf returns the tasks of these threads that are not running.
func (x *witness) tasksOf(threads []sched.ThreadID) []task {
	return slices.DeleteFunc(x.tasks(), func(u task) bool { return u.Running || !slices.Contains(threads, u.thread) })
}

// phraseTask is phrase for the steps of the task runtime, and tells whether this was one.
func (n *narrator) phraseTask(e *entry, step sched.Step, op *vm.Operation, event vm.Event) (shown, known bool) {
	if op.Within == nil {
		return false, false
	}
	s := &e.step
	s.Op = callName(*op)
	switch op.Within.Short {
	case "_post_job", "_post_call":
		op.Object = vm.Object{}
		return true, true
	case "_throw_switch":
		return true, true
	case "_time_out":
		s.Op, s.Remark = "timeout", remarkTimeout
		return true, true
	case "_sleep_out":
		return s.Op == "sleep", true
	case "_try_gate":
		if s.Result = "waits"; s.Op == "try_lock" {
			s.Result = "false"
		}
		passed := vm.Held{Object: op.Object, Mark: ir.MarkPassed, Fiber: op.Fiber}
		return !slices.Contains(n.world.Holds(e.thread), passed), true
	case "_enlist":
		return op.Call != nil && isConditionWait(op.Call.Name), true
	case "_wait_until":
		s.Remark = remarkTimeout
		return event.TimedOut, true
	case "_wakes_spuriously":
		for i := len(n.entries) - 1; i >= 0 && step.Choice == 1; i-- {
			if n.entries[i].thread == e.thread {
				n.entries[i].step.Remark = remarkSpurious
				break
			}
		}
	case "_pass_door":
		s.Result = "waits" // for another thread to leave the same object
		return event.Value != "", true
	case "_notices_early":
		s.Op, s.Remark = "notice", remarkNoticed
		return step.Choice == 1, true
	case "_pick", "_post", "_post_stop", "_open_desks", "_next_call", "_end_call", "collect", "glance",
		"_read_switch", "_step_out", "_withdraw", "_pass_on", "_open_gate", "_notify_tasks":
	default:
		return false, false
	}
	return false, true
}

// noteSleepers notes the first sleep that ends while another task sleeps on.
func (n *narrator) noteSleepers(e *entry) {
	if n.idleClock || n.earlyWaker != nil {
		return
	}
	if slices.ContainsFunc(n.tasks(), task.sleeps) {
		n.earlyWaker = new(*e)
	}
}

// taskWait describes a task that is not running.
func (n *narrator) taskWait(u task, names *names) result.Wait {
	w := result.Wait{Thread: names.thread(u.thread, u.Name), Op: opTurn, Location: location(u.Span), Holds: n.holds(u.thread, u.Name, names)}
	if u.Parked && u.Call != nil {
		w.Op, w.Object = parkedCall(u), names.objects[u.Object.Serial]
		w.For = n.holders(n.world.Threads(), u.Object, u.Holders, names)
	}
	switch {
	case u.Joins != "":
		w.Object = names.thread(u.thread, u.Joins)
		w.For = []string{w.Object}
	case u.Joining && w.Op == "join":
		w.Object, w.For = "task", []string{"a task from spawn"}
	case u.Joining:
		w.For = []string{"the blocking pool"}
	case u.Parked && u.Object.Serial == 0 && w.Op != "sleep":
		w.Object = selectName
	}
	if !u.Parked {
		if holder := n.world.Describe(u.thread).Fiber; holder != "" {
			w.For = []string{names.thread(u.thread, holder)}
		}
	}
	return w
}

// holders names the threads among these, or their tasks, that have one of marks on an object.
func (n *narrator) holders(threads []sched.ThreadID, object vm.Object, marks uint32, names *names) (list []string) {
	for _, t := range threads {
		for _, h := range n.world.Holds(t) {
			if name := names.thread(t, h.Fiber); h.Serial == object.Serial && h.Mark&marks != 0 && !slices.Contains(list, name) {
				list = append(list, name)
			}
		}
	}
	return list
}

// markCycle finds threads and tasks that wait for each other, and returns their names.
func markCycle(waits []result.Wait) []string {
	var nodes []string
	next := map[string][]string{}
	for _, w := range waits {
		nodes, next[w.Thread] = append(nodes, w.Thread), w.For
	}
	cycle := sched.FindCycle(nodes, func(name string) []string { return next[name] })
	for i := range waits {
		waits[i].InCycle = slices.Contains(cycle, waits[i].Thread)
	}
	return cycle
}

// taskCause rewords the message of a deadlock or livelock that is particular to tasks.
func (n *narrator) taskCause(f *result.Finding, b *bug, names *names) {
	stopping, queued := false, 0
	for _, t := range n.world.Threads() {
		runtime := n.world.Runtime(t)
		stopping, queued = stopping || runtime.Stopping, max(queued, runtime.Queued)
		if n.heldWorker(f, b, t, runtime, names) {
			return
		}
	}
	switch {
	case queued > 0:
		f.Message = fmt.Sprintf("the blocking pool is exhausted: %s, and no thread is free for %d more of run_blocking's calls", f.Message, queued)
	case stopping:
		f.Message = "the shutdown never ends: the first task has returned and the others are cancelled, but " + f.Message
	}
}

// heldWorker rewords the message if one task keeps worker t from its others.
func (n *narrator) heldWorker(f *result.Finding, b *bug, t sched.ThreadID, runtime vm.Runtime, names *names) bool {
	op, blocked := n.world.Describe(t), slices.Contains(b.threads, t) && !n.world.Ready(t)
	keeps := slices.ContainsFunc(n.unrun, func(u task) bool { return u.thread == t && u.Running })
	if op.Fiber == "" || !blocked && !keeps {
		return false
	}
	var others []string
	for _, u := range b.tasks {
		if u.thread == t && !u.Joining {
			others = append(others, names.thread(t, u.Name))
		}
	}
	if runtime.Unstarted {
		others = append(others, "a task from spawn")
	}
	if others == nil {
		return false
	}
	holder := names.thread(t, op.Fiber)
	if blocked {
		wait := n.wait(t, op, names)
		f.Location = wait.Location
		f.Message = fmt.Sprintf("a blocking call holds a worker: %s waits in %s, so %s cannot run", holder, waitCall(wait), series(others))
	} else {
		f.Message = fmt.Sprintf("a task spins on its worker: %s never waits or yields, so %s cannot run", holder, series(others))
	}
	return true
}

// taskNeed is the sentence for a remark that only a task's step has.
func taskNeed(e *entry, who, object, where string) string {
	switch {
	case e.step.Remark == remarkNoticed:
		return "this needs " + who + " to notice a wake or a new task from outside while other tasks are ready, as a worker does every 61 turns"
	case e.step.Op == "send":
		return "a cancel loses a message: " + who + " is cancelled while " + object + " is full" + where + ", so its send drops the value and gives false"
	}
	return "a cancel ends a receive: " + who + " stops waiting on " + object + where + ", and misses whatever is sent to it later"
}
