package vm

import (
	"slices"

	"pepcheck/sched"
	"pepcheck/sched/vm/machine"
)

// Failure describes the pending Fail of t.
func (w *World) Failure(t sched.ThreadID) machine.Failure {
	w.focus(t)
	return w.m.FailureOf(w.m.Heap[w.m.Thread:])
}

// ExitStatus returns the status of the pending Exit of t.
func (w *World) ExitStatus(t sched.ThreadID) int {
	w.focus(t)
	status, _ := w.m.Operands()
	return int(int32(status))
}

// Stalled reports whether the run has not ended and nothing but a spurious
// wakeup can happen.
func (w *World) Stalled() bool {
	return !w.ended && !slices.ContainsFunc(w.ids, w.Ready) && w.timeLeft() == 0
}

// WaitsFor returns the threads without which t cannot go on: the holders of the
// Mutex, RwLock or Once that it waits for, or the thread that it joins.
func (w *World) WaitsFor(t sched.ThreadID) []sched.ThreadID {
	return w.waitsAmong(t, func(word) []sched.ThreadID { return w.ids })
}

// waitsAmong is WaitsFor, given the threads that may hold each object.
func (w *World) waitsAmong(t sched.ThreadID, suspects func(object word) []sched.ThreadID) (threads []sched.ThreadID) {
	if w.Ready(t) || !w.focus(t) {
		return nil
	}
	if w.m.Pending() == sched.Join {
		return []sched.ThreadID{sched.ThreadID(w.objects[w.number(w.m.Target())].serial)}
	}
	object, marks := w.m.AwaitedHold()
	for _, id := range suspects(object) {
		i, _ := slices.BinarySearch(w.ids, id)
		for held, mark := range machine.Holds(w.m.Heap, w.records[i]) {
			if held == object && mark&marks != 0 {
				threads = append(threads, id)
				break
			}
		}
	}
	return threads
}

// WaitCycle returns threads that each wait for the next, and the last for the
// first; nil if there are none. It may instead be their tasks that do.
func (w *World) WaitCycle() []sched.ThreadID {
	if cycle := w.waitCycle(); !w.Excuses(cycle) {
		return cycle
	}
	return nil
}

func (w *World) waitCycle() []sched.ThreadID {
	holders := map[word][]sched.ThreadID{}
	for i, record := range w.records {
		for held := range machine.Holds(w.m.Heap, record) {
			holders[held] = append(holders[held], w.ids[i])
		}
	}
	suspects := func(object word) []sched.ThreadID { return holders[object] }
	if cycle := sched.FindCycle(w.ids, func(t sched.ThreadID) []sched.ThreadID { return w.waitsAmong(t, suspects) }); cycle != nil {
		return cycle
	}
	return w.deadlockedTasks()
}
