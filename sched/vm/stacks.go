package vm

import (
	"slices"

	"pepcheck/sched"
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/mem"
)

// Saving and restoring a stack takes time in proportion to its depth, and a scheduler looks at many
// threads for each step. So a World gives each thread registers of its own. It restores them when
// they are first needed, and saves them only when the heap must be whole.

// A stack is the registers of one thread.
type stack struct {
	machine.Position      // as of its latest step
	loaded           bool // else only the thread's record has them
	unsaved          bool // the record is out of date
}

// focus makes t the running thread, if it has started and not finished.
func (w *World) focus(t sched.ThreadID) bool {
	i, ok := int(t), int(t) < len(w.ids) && t >= 0 && w.ids[t] == t
	if !ok {
		i, ok = slices.BinarySearch(w.ids, t)
	}
	if ok {
		w.enter(i)
	}
	return ok
}

// enter makes the thread at an index of w.ids the running one.
func (w *World) enter(i int) {
	w.keepRegisters()
	s := &w.stacks[i]
	if w.m.Position, w.running = s.Position, i; s.loaded {
		w.m.Thread, w.m.Copies = w.records[i], nil
		return
	}
	if w.m.Stack == nil {
		w.m.Stack = make([]word, machine.LeastStack)
	}
	w.m.Enter(w.records[i])
	s.Position, s.loaded = w.m.Position, true
}

// keepRegisters follows the running thread's registers, which the trial of a guard may have moved.
func (w *World) keepRegisters() {
	if s := &w.stacks[w.running]; len(s.Stack) != len(w.m.Stack) {
		s.Stack = w.m.Stack
	}
}

// pause ends a step of the running thread.
func (w *World) pause() {
	s := &w.stacks[w.running]
	if w.m.Status() != mem.StatusRunning || w.m.Options.Poison {
		w.m.Pause()
		s.loaded, s.unsaved = false, false
	} else {
		s.Position, s.loaded, s.unsaved = w.m.Position, true, true
	}
}

// saveStacks brings the threads' records up to date.
func (w *World) saveStacks() {
	thread, position := w.m.Thread, w.m.Position
	w.keepRegisters()
	for i := range w.records {
		if s := &w.stacks[i]; s.unsaved {
			w.m.Thread, w.m.Position, s.unsaved = w.records[i], s.Position, false
			w.m.Pause()
		}
	}
	w.m.Thread, w.m.Position = thread, position
}

// unloadStacks is for a heap whose objects have moved. There is a stack for each thread, and at least one.
func (w *World) unloadStacks() {
	for len(w.stacks) < max(1, len(w.records)) {
		w.stacks = append(w.stacks, stack{})
	}
	for i := range w.stacks {
		w.stacks[i].loaded, w.stacks[i].unsaved = false, false
	}
}

// retire drops the running thread, which has finished. Its registers are kept for another.
func (w *World) retire() {
	w.keepRegisters()
	i, last := w.running, len(w.records)-1
	spare := stack{Position: machine.Position{Stack: w.m.Stack}}
	copy(w.stacks[i:], w.stacks[i+1:last+1])
	w.stacks[last], w.running = spare, last
	w.records, w.ids = slices.Delete(w.records, i, i+1), slices.Delete(w.ids, i, i+1)
}
