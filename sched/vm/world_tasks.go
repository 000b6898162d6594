package vm

import (
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/mem"
)

// A Runtime is what one worker knows of its runtime.
type Runtime struct {
	Stopping  bool // the first task has returned
	Unstarted bool // some task from spawn is waiting for any worker
	Queued    int  // the calls that wait for a thread of the blocking pool
}

// Tasks returns the tasks of t, one of Threads.
func (w *World) Tasks(t sched.ThreadID) []machine.Task {
	w.saveStacks()
	w.focus(t)
	return w.m.Tasks(func(task *machine.Task, awaited word) {
		switch task.Call = w.call(); {
		case awaited == 0:
		case w.m.LayoutAt(awaited) == w.m.Own.Fiber:
			task.Joins = w.m.FiberName(awaited)
		case w.m.LayoutAt(awaited).Shape == bytecode.ShapeCell:
			task.Object = w.describe(awaited)
		}
	})
}

// Resumed returns the tasks that have had a turn since the latest step began, if
// the world is traced or the program endless.
func (w *World) Resumed() []string { return w.m.Resumed }

// Idle reports whether t only looks for tasks or blocking calls to run.
func (w *World) Idle(t sched.ThreadID) bool { return w.focus(t) && w.m.Idle() }

// Runtime describes the runtime of which t is a worker; it is zero if there is none.
func (w *World) Runtime(t sched.ThreadID) (r Runtime) {
	if w.saveStacks(); !w.focus(t) || !w.m.Uses(ir.FiberResume) {
		return r
	}
	value := func(object word, name string) word {
		_, words := w.m.Field(object, name)
		return words[0]
	}
	for object := range w.m.OwnObjects {
		if t := w.m.LayoutAt(object).Type; t != nil && t.Library && t.Name == "_Worker" {
			hub := w.m.Heap[value(object, "hub")+mem.OwnedValue]
			return Runtime{value(hub, "stopping") != 0, value(hub, "jobs") != 0, int(value(hub, "queued"))}
		}
	}
	return r
}

// deadlockedTasks returns the threads whose tasks wait for each other. It looks only if one
// is entangled, or the program is about to exit.
func (w *World) deadlockedTasks() (threads []sched.ThreadID) {
	suspect := func(t sched.ThreadID) bool {
		return w.focus(t) && (w.m.Pending() == sched.Exit || machine.HoldsWhileParked(w.m.Heap, w.m.Thread))
	}
	if !w.m.Uses(ir.FiberResume) || !slices.ContainsFunc(w.ids, suspect) {
		return nil
	}
	w.saveStacks()
	k := machine.Claims{Machine: &w.m, Key: func(object word) machine.ClaimKey { return machine.ClaimKey{ID: object} }}
	for i, t := range w.ids {
		var wanted machine.Claim
		if blocked := !w.Ready(t); w.focus(t) && blocked && w.m.Pending() == sched.Join {
			wanted = machine.Claim{Object: machine.ClaimKey{Thread: true, ID: word(w.WaitsFor(t)[0])}, Marks: mem.MarkLock}
		} else if blocked {
			object, marks := w.m.AwaitedHold()
			wanted = machine.Claim{Object: k.Key(object), Marks: uint32(marks)}
		}
		k.Add(i, word(t), wanted)
	}
	for _, i := range k.Deadlocked() {
		threads = append(threads, w.ids[i])
	}
	return threads
}
