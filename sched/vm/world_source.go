package vm

import (
	"slices"

	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/mem"
)

// A Path is how the user's source reaches an object.
type Path = machine.Path

// Paths visits the objects of a traced world that t has a path to, if t has not finished.
func (w *World) Paths(t sched.ThreadID, visit func(Object, Path)) {
	if w.focus(t) {
		w.m.Paths(func(object word, path Path) { visit(w.describe(object), path) })
	}
}

// Place returns where t, one of Threads, has paused in the user's code.
func (w *World) Place(t sched.ThreadID) source.Span {
	w.focus(t)
	return w.m.UserSpan()
}

// Stack returns the calls in the user's code that t is within, from the outermost to its next operation.
func (w *World) Stack(t sched.ThreadID) (calls []source.Span) {
	if w.focus(t) && w.m.Status() == mem.StatusRunning {
		for pc := range w.m.Frames {
			if span := w.m.Sites[pc].Span; span.IsValid() {
				calls = append(calls, span)
			}
		}
	}
	slices.Reverse(calls)
	return calls
}

// Cancelled reports whether t is running a task that has been cancelled.
func (w *World) Cancelled(t sched.ThreadID) bool { return w.focus(t) && w.m.Cancelled() }
