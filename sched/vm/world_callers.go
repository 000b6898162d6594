package vm

import (
	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/machine"
)

// Callers lists what t, one of Threads, is running, and then its other tasks.
func (w *World) Callers(t sched.ThreadID) []machine.Caller {
	w.saveStacks()
	w.focus(t)
	return w.m.Callers()
}

// Nudge is machine.Nudge for t. It asks what would happen, so the world is no longer that of a run.
func (w *World) Nudge(t sched.ThreadID, task string) (ok bool, err error) {
	defer bytecode.CatchLimit(&err)
	w.saveStacks()
	defer w.unloadStacks()
	return w.focus(t) && w.m.Nudge(task), nil
}
