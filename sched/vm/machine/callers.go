package machine

import (
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched/vm/mem"
)

// A Caller is a task, or a thread outside its tasks, where it has paused.
type Caller struct {
	Task  string // empty for the thread itself
	Span  source.Span
	Call  *ir.Func // the library function that the user's code called, if any
	Locks int      // how many it holds
}

// IsWait reports whether a library function is one of the waits of a Condition.
func IsWait(call *ir.Func) bool {
	return call != nil && strings.HasPrefix(call.Name, "Condition<") && strings.HasPrefix(call.Short, "wait")
}

// IsTimedWait is IsWait for the waits that have a time limit.
func IsTimedWait(call *ir.Func) bool { return IsWait(call) && strings.HasSuffix(call.Short, "_for") }

// Callers lists what the running thread is running, and then its other tasks.
func (m *Machine) Callers() (callers []Caller) {
	if m.Status() != mem.StatusRunning {
		return nil
	}
	add := func(task string) {
		site := &m.Sites[m.UserPC()]
		c := Caller{Task: task, Span: site.Span, Call: site.Call}
		for link := m.Heap[m.Thread+mem.ThreadHolds]; link != 0; link = m.Heap[link+mem.LinkNext] {
			if m.Heap[link+mem.LinkMark] == mem.MarkLock && m.FiberName(m.Heap[link+mem.LinkFiber]) == task {
				c.Locks++
			}
		}
		callers = append(callers, c)
	}
	add(m.FiberName(m.Heap[m.Thread+mem.ThreadFiber]))
	m.Tasks(func(task *Task, _ word) { add(task.Name) })
	return callers
}

// Nudge acts as if the running thread, or one of its tasks, had been notified in its wait on a
// Condition. A task takes over the thread at once, and must not be followed beyond its next
// suspension. It is false, and has changed nothing, if another task has the thread.
func (m *Machine) Nudge(task string) bool {
	if running := m.FiberName(m.Heap[m.Thread+mem.ThreadFiber]); running != "" || task == "" {
		m.Heap[m.Thread+mem.ThreadAsleep] = 0
		return running == task
	}
	var fiber, record, worker, ticket word
	reference := func(object word, name string) word {
		_, words := m.Field(object, name)
		return words[0]
	}
	for object := range m.OwnObjects {
		switch t := m.LayoutAt(object).Type; {
		case t == nil || !t.Library:
		case t.Name == "_Worker":
			worker = object
		case t.Name == "_Ticket" && reference(object, "task") != 0 && m.FiberName(reference(reference(object, "task"), "fiber")) == task:
			ticket, record = object, reference(object, "task")
			fiber = reference(record, "fiber")
		}
	}
	if ticket == 0 {
		return false
	}
	_, called := m.Field(ticket, "called")
	_, current := m.Field(worker, "current")
	called[0], current[0] = 1, record
	saved, parked := m.Heap[fiber+mem.FiberStack], m.saveStack()
	m.Heap[m.Thread+mem.ThreadParked], m.Heap[m.Thread+mem.ThreadFiber], m.Heap[fiber+mem.FiberStack] = parked, fiber, 0
	m.restoreStack(m.Heap[saved:])
	m.RunLocal()
	m.Pause()
	return true
}
