package vm

import (
	"pepcheck/sched"
	"pepcheck/sched/vm/mem"
)

// Saving and restoring a stack takes time in proportion to its depth, which would
// make a recursion with a step at each level quadratic. So a World leaves a deep
// stack as it is between steps, and saves it only when the heap must be whole.

const deepFrom = 64

type deepStack struct {
	thread        word
	stack         []word
	pc, fp, depth int32
	spare         int32
}

// enterDeep makes t the running thread if its stack was left unsaved. Otherwise it
// moves the machine off any such stack.
func (w *World) enterDeep(t sched.ThreadID) bool {
	if w.lent == nil && len(w.deep) == 0 {
		return false
	}
	d, ok := w.deep[t]
	switch {
	case ok && w.lent == nil:
		w.lent = w.m.Stack
	case !ok && w.lent != nil:
		w.m.Stack, w.lent = w.lent, nil
	}
	if ok {
		w.switchTo(d)
		w.m.Copies = nil
	}
	return ok
}

// pauseDeep is pause for thread t, which has just taken a step.
func (w *World) pauseDeep(t sched.ThreadID) {
	if w.m.Depth < deepFrom || w.m.Status() != mem.StatusRunning {
		w.m.Pause()
		return
	}
	if w.deep == nil {
		w.deep = map[sched.ThreadID]deepStack{}
	}
	w.deep[t] = deepStack{w.m.Thread, w.m.Stack, w.m.PC, w.m.FP, w.m.Depth, w.m.Spare}
	if w.lent == nil {
		w.lent = make([]word, 256)
	}
}

// saveDeep saves every stack that was left unsaved.
func (w *World) saveDeep() {
	running := deepStack{w.m.Thread, w.m.Stack, w.m.PC, w.m.FP, w.m.Depth, w.m.Spare}
	for _, d := range w.deep {
		w.switchTo(d)
		w.m.Pause()
	}
	clear(w.deep)
	w.switchTo(running)
}

func (w *World) switchTo(d deepStack) {
	w.m.Thread, w.m.Stack, w.m.PC, w.m.FP, w.m.Depth, w.m.Spare = d.thread, d.stack, d.pc, d.fp, d.depth, d.spare
}
