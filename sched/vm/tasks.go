package vm

import (
	"cmp"
	"slices"
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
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
		task := Task{Name: m.fiberName(fiber), Parked: marks != 0, Joining: marks&ir.MarkJoining != 0, Holders: uint32(marks)}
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

// entangled reports whether one of a thread's tasks holds a lock and is parked for
// one. Without such a task a knot is a cycle of threads, or joins a worker.
func entangled(heap []word, thread word) bool {
	for link := heap[thread+threadHolds]; link != 0; link = heap[link+linkNext] {
		if fiber := heap[link+linkFiber]; fiber != 0 && heap[fiber+fiberMarks]&^(ir.MarkParked|ir.MarkJoining) != 0 {
			return true
		}
	}
	return false
}

// A claimKey is a shared object, or a thread that others may join.
type claimKey struct {
	thread bool
	id     word
}

// A Block is why a thread of a Stepper's state cannot go on.
type Block struct {
	Slot    Slot // its own
	Awaited Slot // as in an Outcome; NoSlot if it is not blocked, or not by holders
	Marks   uint32
}

type claim = sched.Claim[taskKey, claimKey]

// A knotter collects the claims of threads and their tasks.
type knotter struct {
	*machine
	key          func(object word) claimKey
	waits, holds []claim
}

// add takes in the running thread, which others know as self. If it is blocked,
// wanted has the object and the marks.
func (k *knotter) add(index int, self word, wanted claim) {
	members := []taskKey{{index, ""}}
	k.tasks(func(task *Task, awaited word) {
		members = append(members, taskKey{index, task.Name})
		if awaited != 0 {
			k.waits = append(k.waits, claim{Task: members[len(members)-1], Object: k.key(awaited), Marks: task.Holders})
		}
	})
	for link := k.heap[k.thread+threadHolds]; link != 0; link = k.heap[link+linkNext] {
		holder := taskKey{index, k.fiberName(k.heap[link+linkFiber])}
		members = append(members, holder)
		k.holds = append(k.holds, claim{Task: holder, Object: k.key(k.heap[link+linkObject]), Marks: uint32(k.heap[link+linkMark])})
	}
	for _, wanted.Task = range members {
		k.holds = append(k.holds, claim{Task: wanted.Task, Object: claimKey{true, self}, Marks: markLock})
		if wanted.Marks != 0 {
			k.waits = append(k.waits, wanted)
		}
	}
}

// knotted returns the indices of the threads that have a wait in a sched.Knot.
func (k *knotter) knotted() (indices []int) {
	for _, wait := range sched.Knot(k.waits, k.holds) {
		indices = append(indices, wait.Task.thread)
	}
	return slices.Compact(indices)
}

// knot returns the threads whose tasks wait for each other. It looks only if one
// is entangled, or the program is about to exit.
func (w *World) knot() (threads []sched.ThreadID) {
	suspect := func(t sched.ThreadID) bool {
		return w.focus(t) && (w.pending() == sched.Exit || entangled(w.heap, w.thread))
	}
	if !w.Uses(ir.FiberResume) || !slices.ContainsFunc(w.ids, suspect) {
		return nil
	}
	k := knotter{machine: &w.machine, key: func(object word) claimKey { return claimKey{id: object} }}
	for i, t := range w.ids {
		var wanted claim
		if blocked := !w.Ready(t); w.focus(t) && blocked {
			switch w.pending() {
			case sched.Join:
				wanted = claim{Object: claimKey{true, word(w.WaitsFor(t)[0])}, Marks: markLock}
			case sched.Action:
				wanted = claim{Object: k.key(w.awaited.cell), Marks: uint32(w.awaited.marks)}
			default:
				wanted = claim{Object: k.key(w.wanted()), Marks: markLock}
			}
		}
		k.add(i, word(t), wanted)
	}
	for _, i := range k.knotted() {
		threads = append(threads, w.ids[i])
	}
	return threads
}

// Knot returns the indices of those of threads that wait for each other, or whose
// tasks do. Each has a Block.
func (s *Stepper) Knot(threads []*Part, blocks []Block) []int {
	k := knotter{machine: &s.machine}
	for i, thread := range threads {
		// A private object is known only by its address in its thread's part.
		k.key = func(object word) claimKey {
			if slot := s.slotOf(object); slot != NoSlot {
				return claimKey{id: word(slot)}
			}
			return claimKey{id: word(i+1)<<32 | object}
		}
		var wanted claim
		if block := blocks[i]; thread.Joining != NoSlot {
			wanted = claim{Object: claimKey{true, word(thread.Joining)}, Marks: markLock}
		} else if block.Awaited != NoSlot {
			wanted = claim{Object: claimKey{id: word(block.Awaited)}, Marks: block.Marks}
		}
		s.begin(thread)
		k.add(i, word(blocks[i].Slot), wanted)
	}
	return k.knotted()
}
