// Package judge says what a single state of a vm.World shows, for the searches
// that run whole worlds.
package judge

import (
	"pepcheck/explore/search"
	"pepcheck/internal/source"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/machine"
)

// Key identifies a bug by the places where threads have paused.
func Key(w *vm.World, kind sched.Kind, threads ...sched.ThreadID) string {
	places := Places(w, threads...)
	if kind == sched.Deadlock {
		for _, t := range threads {
			places = append(places, machine.ParkedAt(w.Tasks(t))...)
		}
	}
	return search.Key(kind, places...)
}

// Places returns where threads have paused, in the user's code.
func Places(w *vm.World, threads ...sched.ThreadID) []source.Span {
	places := make([]source.Span, len(threads))
	for i, t := range threads {
		places[i] = w.Describe(t).Span
	}
	return places
}

// Deadlocked returns the threads that wait for each other in a cycle, or else all
// threads if the world has stalled, or else nil.
func Deadlocked(w *vm.World) []sched.ThreadID {
	if cycle := w.WaitCycle(); cycle != nil {
		return cycle
	}
	if w.Stalled() {
		return w.Threads()
	}
	return nil
}

// Exit records the outcome of the pending Exit of t.
func Exit(task *search.Task, w *vm.World, t sched.ThreadID) {
	if task.Outcomes {
		task.Ended(result.Outcome{Stdout: string(w.Stdout()), Exit: w.ExitStatus(t)})
	}
}
