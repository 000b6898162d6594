package vm

import (
	"slices"
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched"
)

// A Failure is an assertion or panic that a thread is about to report.
type Failure struct {
	Kind    sched.Kind
	Message string
	Span    source.Span
}

func (m *machine) failure(record []word) Failure {
	kind := sched.Panic
	if record[threadStatus] == statusAsserted {
		kind = sched.Assertion
	}
	return Failure{kind, string(m.text(record[threadMessage])), m.sites[record[threadSite]].span}
}

// excuse turns the running thread's failure into an exit, if a test expects it.
func (m *machine) excuse() bool {
	expected, record := m.Source.ExpectedPanic, m.heap[m.thread:]
	if expected == nil || m.probe != 0 || m.status() != statusPanicked && m.status() != statusAsserted {
		return false
	}
	if message := string(m.text(record[threadMessage])); message == ir.NoPanic || !strings.Contains(message, *expected) {
		return false
	}
	record[threadStatus], record[threadMessage], record[threadSite] = statusRunning, 0, 0
	m.pc, m.fp, m.depth = m.exitWell.entry, 1, 0
	return true
}

// Failure describes the pending Fail of t.
func (w *World) Failure(t sched.ThreadID) Failure {
	w.focus(t)
	return w.failure(w.heap[w.thread:])
}

// ExitStatus returns the status of the pending Exit of t.
func (w *World) ExitStatus(t sched.ThreadID) int {
	w.focus(t)
	status, _ := w.operands()
	return int(int32(status))
}

// Stalled reports whether the run has not ended and nothing but a spurious
// wakeup can happen.
func (w *World) Stalled() bool {
	return !w.ended && !slices.ContainsFunc(w.ids, w.Ready) && w.tickSpan() == 0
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
	object, marks := w.wanted(), word(markLock)
	switch w.pending() {
	case sched.Join:
		return []sched.ThreadID{sched.ThreadID(w.objects[w.number(w.target())].serial)}
	case sched.Action:
		object, marks = w.awaited.cell, w.awaited.marks
	}
	for _, id := range suspects(object) {
		i, _ := slices.BinarySearch(w.ids, id)
		for held, mark := range holds(w.heap, w.records[i]) {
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
	holders := map[word][]sched.ThreadID{}
	for i, record := range w.records {
		for held := range holds(w.heap, record) {
			holders[held] = append(holders[held], w.ids[i])
		}
	}
	suspects := func(object word) []sched.ThreadID { return holders[object] }
	if cycle := FindCycle(w.ids, func(t sched.ThreadID) []sched.ThreadID { return w.waitsAmong(t, suspects) }); cycle != nil {
		return cycle
	}
	return w.knot()
}

// FindCycle returns a cycle that can be reached from nodes, or nil.
func FindCycle[N comparable](nodes []N, next func(N) []N) []N {
	var path []N
	done := map[N]bool{}
	var visit func(N) []N
	visit = func(n N) []N {
		if finished, seen := done[n]; finished {
			return nil
		} else if seen {
			return path[slices.Index(path, n):]
		}
		done[n], path = false, append(path, n)
		for _, to := range next(n) {
			if cycle := visit(to); cycle != nil {
				return cycle
			}
		}
		done[n], path = true, path[:len(path)-1]
		return nil
	}
	for _, n := range nodes {
		if cycle := visit(n); cycle != nil {
			return cycle
		}
	}
	return nil
}
