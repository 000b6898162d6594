package vm

import (
	"cmp"
	"slices"
	"strings"

	"pepcheck/compiler/ir"
	"pepcheck/compiler/source"
	"pepcheck/sched"
)

// The task runtime is Pepper code, and searches need not know of it, except to tell
// which tasks are stuck. This file reads its data, by the names in the library.

// A Task is a fiber that has not finished.
type Task struct {
	Name    string // unique among those of its thread, until it finishes
	Running bool
	Parked  bool
	Joining bool        // it waits for another task, or for a call on the blocking pool
	Span    source.Span // where it has paused; not valid before it starts

	// These are set by a World, for a task that is not running.
	Call    *ir.Func // the library function that the user's code called
	Object  Object
	Holders uint32 // it cannot go on while anyone has one of these marks on Object
	Joins   string // the task that it joins, if that is from spawn_local
}

// CanBeStuck reports whether it is a bug of its own if t is never resumed.
func (t Task) CanBeStuck() bool { return !t.Running && !t.Joining }

// A Runtime is what one worker knows of its runtime.
type Runtime struct {
	Stopping  bool // the first task has returned
	Unstarted bool // some task from spawn is waiting for any worker
	Queued    int  // the calls that wait for a thread of the blocking pool
}

// markJoining is among a fiber's marks while it waits for another task.
const markJoining = 64

// ownObjects visits the objects that only the running thread can reach.
func (m *machine) ownObjects(visit func(object word) bool) {
	seen := map[word]bool{}
	for work := []word{m.thread}; len(work) > 0 && visit(work[0]); work = work[1:] {
		for _, offset := range m.refsOf(m.heap[work[0]:]) {
			if ref := m.heap[work[0]+word(offset)]; inHeap(ref) && !seen[ref] && !m.layoutAt(ref).shared {
				seen[ref], work = true, append(work, ref)
			}
		}
	}
}

// tasks lists the running thread's tasks, calling parked while the stack is that of each such.
func (m *machine) tasks(parked func(task *Task, awaited word)) (tasks []Task) {
	if !m.Uses(ir.FiberResume) {
		return nil
	}
	running := m.userSpan()
	for _, fiber := range slices.Collect(m.ownObjects) {
		if m.layoutAt(fiber) != m.own.fiber {
			continue
		}
		marks := m.heap[fiber+fiberMarks]
		task := Task{Name: m.fiberName(fiber), Parked: marks != 0, Joining: marks&markJoining != 0, Holders: uint32(marks)}
		if saved := m.heap[fiber+fiberStack]; saved != 0 {
			m.restoreStack(m.heap[saved:])
			if task.Span = m.sites[m.userPC()].span; parked != nil {
				parked(&task, m.heap[fiber+fiberAwaits])
			}
		} else if task.Running, task.Span = fiber == m.heap[m.thread+threadFiber], running; !task.Running {
			continue
		}
		tasks = append(tasks, task)
	}
	m.enter(m.thread)
	slices.SortFunc(tasks, func(a, b Task) int { return cmp.Or(len(a.Name)-len(b.Name), cmp.Compare(a.Name, b.Name)) })
	return tasks
}

func (m *machine) fiberName(fiber word) string {
	if fiber == 0 {
		return ""
	}
	return string(m.text(m.heap[fiber+fiberName]))
}

// nameFiber calls a new task after its variable, as in "reader#2". The type's name
// stands in for a variable's where there is none.
func (m *machine) nameFiber(fiber word, label string) {
	if number, unnamed := strings.CutPrefix(m.fiberName(fiber), "task#"); unnamed && label != "Task" {
		m.heap[fiber+fiberName] = m.Program.texts.intern([]byte(label + "#" + number))
	}
}

// Tasks returns the tasks of t, one of Threads.
func (w *World) Tasks(t sched.ThreadID) []Task {
	w.saveDeep()
	w.focus(t)
	return w.tasks(func(task *Task, awaited word) {
		switch task.Call = w.sites[w.userPC()].call; {
		case awaited == 0:
		case w.layoutAt(awaited) == w.own.fiber:
			task.Joins = w.fiberName(awaited)
		case w.layoutAt(awaited).shape == shapeCell:
			task.Object = w.describe(awaited)
		}
	})
}

// Tasks returns the tasks of a thread.
func (s *Stepper) Tasks(thread *Part) []Task {
	s.begin(thread)
	return s.tasks(nil)
}

// ParkedAt returns where those of tasks are that are parked.
func ParkedAt(tasks []Task) (places []source.Span) {
	for _, task := range tasks {
		if task.Parked {
			places = append(places, task.Span)
		}
	}
	return places
}

// Resumed returns the tasks that have had a turn since the latest step began, if
// the world is traced or the program endless.
func (w *World) Resumed() []string { return w.resumed }

func (m *machine) noteResumed(fiber word) {
	if m.options.Config.Endless || m.noting != nil {
		if name := m.fiberName(fiber); !slices.Contains(m.resumed, name) {
			m.resumed = append(m.resumed, name)
		}
	}
}

// idle reports whether the running thread is a worker or pool thread that looks for work.
func (m *machine) idle() bool {
	if m.pending() != sched.Action || m.heap[m.thread+threadFiber] != 0 {
		return false
	}
	return m.target() != 0 && isLibraryCell(m.layoutOf(m.target()), "_Hub")
}

// Idle reports whether t only looks for tasks or blocking calls to run.
func (w *World) Idle(t sched.ThreadID) bool { return w.focus(t) && w.idle() }

// Idle is World.Idle for a part.
func (s *Stepper) Idle(thread *Part) bool {
	s.begin(thread)
	return s.idle()
}

func isLibraryCell(l *layout, state string) bool {
	return l.shape == shapeCell && l.typ.Elem.Library && l.typ.Elem.Name == state
}

// Runtime describes the runtime of which t is a worker; it is zero if there is none.
func (w *World) Runtime(t sched.ThreadID) (r Runtime) {
	if w.saveDeep(); !w.focus(t) || !w.Uses(ir.FiberResume) {
		return r
	}
	value := func(object word, name string) word {
		_, words := w.field(object, name)
		return words[0]
	}
	for object := range w.ownObjects {
		if t := w.layoutAt(object).typ; t != nil && t.Library && t.Name == "_Worker" {
			hub := w.heap[value(object, "hub")+ownedValue]
			return Runtime{value(hub, "stopping") != 0, value(hub, "jobs") != 0, int(value(hub, "queued"))}
		}
	}
	return r
}

// A taskKey is one of the tasks of the thread at some index.
type taskKey struct {
	thread int
	name   string
}

// knot returns the indices of the threads that have a task in a sched.Knot. It
// calls enter to make each the running one.
func (m *machine) knot(threads int, enter func(index int)) (knotted []int) {
	var waits, holds []sched.Claim[taskKey, word]
	for i := range threads {
		if enter(i); m.heap[m.thread+threadHolds] == 0 {
			continue // none of its tasks can be part of a cycle
		}
		for link := m.heap[m.thread+threadHolds]; link != 0; link = m.heap[link+linkNext] {
			holder := taskKey{i, m.fiberName(m.heap[link+linkFiber])}
			holds = append(holds, sched.Claim[taskKey, word]{Task: holder, Object: m.heap[link+linkObject], Marks: uint32(m.heap[link+linkMark])})
		}
		m.tasks(func(task *Task, awaited word) {
			waits = append(waits, sched.Claim[taskKey, word]{Task: taskKey{i, task.Name}, Object: awaited, Marks: task.Holders})
		})
	}
	for _, wait := range sched.Knot(waits, holds) {
		knotted = append(knotted, wait.Task.thread)
	}
	return slices.Compact(knotted)
}

// knotAtExit returns the threads whose tasks wait for each other, if the program is about to exit.
func (w *World) knotAtExit() (threads []sched.ThreadID) {
	exits := func(t sched.ThreadID) bool { return w.focus(t) && w.pending() == sched.Exit }
	if !w.Uses(ir.FiberResume) || !slices.ContainsFunc(w.ids, exits) {
		return nil
	}
	for _, i := range w.knot(len(w.ids), func(i int) { w.focus(w.ids[i]) }) {
		threads = append(threads, w.ids[i])
	}
	return threads
}

// Knot returns the indices of those of threads whose tasks wait for each other.
func (s *Stepper) Knot(threads []*Part) []int {
	return s.knot(len(threads), func(i int) { s.begin(threads[i]) })
}
