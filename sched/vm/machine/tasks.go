package machine

import (
	"cmp"
	"slices"
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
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

// OwnObjects visits the objects that only the running thread can reach.
func (m *Machine) OwnObjects(visit func(object word) bool) {
	seen := make([]uint64, len(m.Heap)/64+1)
	for work := []word{m.Thread}; len(work) > 0 && visit(work[0]); work = work[1:] {
		for _, offset := range m.RefsOf(m.Heap[work[0]:]) {
			if ref := m.Heap[work[0]+word(offset)]; mem.InHeap(ref) && seen[ref/64]>>(ref%64)&1 == 0 && !m.LayoutAt(ref).Shared {
				seen[ref/64] |= 1 << (ref % 64)
				work = append(work, ref)
			}
		}
	}
}

// Tasks lists the running thread's tasks, calling parked while the stack is that of each such.
func (m *Machine) Tasks(parked func(task *Task, awaited word)) (tasks []Task) {
	if !m.Uses(ir.FiberResume) {
		return nil
	}
	running := m.UserSpan()
	for _, fiber := range slices.Collect(m.OwnObjects) {
		if m.LayoutAt(fiber) != m.Own.Fiber {
			continue
		}
		marks := m.Heap[fiber+mem.FiberMarks]
		task := Task{Name: m.FiberName(fiber), Parked: marks != 0, Joining: marks&ir.MarkJoining != 0, Holders: uint32(marks)}
		if saved := m.Heap[fiber+mem.FiberStack]; saved != 0 {
			m.restoreStack(m.Heap[saved:])
			if task.Span = m.Sites[m.UserPC()].Span; parked != nil {
				parked(&task, m.Heap[fiber+mem.FiberAwaits])
			}
		} else if task.Running, task.Span = fiber == m.Heap[m.Thread+mem.ThreadFiber], running; !task.Running {
			continue
		}
		tasks = append(tasks, task)
	}
	m.Enter(m.Thread)
	slices.SortFunc(tasks, func(a, b Task) int { return cmp.Or(len(a.Name)-len(b.Name), cmp.Compare(a.Name, b.Name)) })
	return tasks
}

func (m *Machine) FiberName(fiber word) string {
	if fiber == 0 {
		return ""
	}
	name := string(m.Text(m.Heap[fiber+mem.FiberName]))
	if body := m.Heap[fiber+mem.FiberBody]; body != 0 {
		return strings.Replace(name, "task#", m.Functions[body].StandsFor().Short+"#", 1)
	}
	return name
}

// nameFiber calls a new task after its variable, as in "reader#2". The type's name
// stands in for a variable's where there is none.
func (m *Machine) nameFiber(fiber word, label string) {
	if number, unnamed := strings.CutPrefix(string(m.Text(m.Heap[fiber+mem.FiberName])), "task#"); unnamed && label != "Task" {
		m.Heap[fiber+mem.FiberName], m.Heap[fiber+mem.FiberBody] = m.Program.Texts.Intern([]byte(label+"#"+number)), 0
	}
}

// bodyOf looks through the runtime's wrappers of a task's body, for a function value that stands
// for one of the user's named functions. It returns the index of that value's code, or 0.
func (m *Machine) bodyOf(ref word) word {
	if ref == 0 || !mem.InHeap(ref) && ref&mem.TagMask != mem.TagName {
		return 0
	}
	switch l := m.LayoutOf(ref); {
	case l.Invoke != nil && l.Invoke.StandsFor() != nil:
		return word(l.Invoke.Index)
	case l.Invoke != nil && l.Invoke.Source.Library, l.Type != nil && l.Type.Library && l.Type.Name == "_Job":
		for _, offset := range l.Refs {
			if body := m.bodyOf(m.Object(ref)[offset]); body != 0 {
				return body
			}
		}
	}
	return 0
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

func (m *Machine) noteResumed(fiber word) {
	if m.Options.Config.Endless || m.Noting != nil {
		if name := m.FiberName(fiber); !slices.Contains(m.Resumed, name) {
			m.Resumed = append(m.Resumed, name)
		}
	}
}

// Idle reports whether the running thread is a worker or pool thread that looks for work.
func (m *Machine) Idle() bool {
	if m.Pending() != sched.Action || m.Heap[m.Thread+mem.ThreadFiber] != 0 {
		return false
	}
	return m.Target() != 0 && IsLibraryCell(m.LayoutOf(m.Target()), "_Hub")
}

func IsLibraryCell(l *bytecode.Layout, state string) bool {
	return l.Shape == bytecode.ShapeCell && l.Type.Elem.Library && l.Type.Elem.Name == state
}

// A taskKey is one of the tasks of the thread at some index.
type taskKey struct {
	thread int
	name   string
}

// HoldsWhileParked reports whether one of a thread's tasks holds a lock and is parked for
// one. Without such a task a deadlock is a cycle of threads, or joins a worker.
func HoldsWhileParked(heap []word, thread word) bool {
	for link := heap[thread+mem.ThreadHolds]; link != 0; link = heap[link+mem.LinkNext] {
		if fiber := heap[link+mem.LinkFiber]; fiber != 0 && heap[fiber+mem.FiberMarks]&^(ir.MarkParked|ir.MarkJoining) != 0 {
			return true
		}
	}
	return false
}

// A ClaimKey is a shared object, or a thread that others may join.
type ClaimKey struct {
	Thread bool
	ID     word
}

type Claim = sched.Claim[taskKey, ClaimKey]

// A Claims collects the claims of threads and their tasks.
type Claims struct {
	*Machine
	Key          func(object word) ClaimKey
	waits, holds []Claim
}

// Add takes in the running thread, which others know as self. If it is blocked,
// wanted has the object and the marks.
func (k *Claims) Add(index int, self word, wanted Claim) {
	members := []taskKey{{index, ""}}
	k.Tasks(func(task *Task, awaited word) {
		members = append(members, taskKey{index, task.Name})
		if awaited != 0 {
			k.waits = append(k.waits, Claim{Task: members[len(members)-1], Object: k.Key(awaited), Marks: task.Holders})
		}
	})
	for link := k.Heap[k.Thread+mem.ThreadHolds]; link != 0; link = k.Heap[link+mem.LinkNext] {
		holder := taskKey{index, k.FiberName(k.Heap[link+mem.LinkFiber])}
		members = append(members, holder)
		k.holds = append(k.holds, Claim{Task: holder, Object: k.Key(k.Heap[link+mem.LinkObject]), Marks: uint32(k.Heap[link+mem.LinkMark])})
	}
	for _, wanted.Task = range members {
		k.holds = append(k.holds, Claim{Task: wanted.Task, Object: ClaimKey{true, self}, Marks: mem.MarkLock})
		if wanted.Marks != 0 {
			k.waits = append(k.waits, wanted)
		}
	}
}

// Deadlocked returns the indices of the threads that have a wait in a sched.Deadlocked.
func (k *Claims) Deadlocked() (indices []int) {
	for _, wait := range sched.Deadlocked(k.waits, k.holds) {
		indices = append(indices, wait.Task.thread)
	}
	return slices.Compact(indices)
}

// An Object is a lock, atomic or other kernel object, as reports name it.
type Object struct {
	Serial int         // as World.Pending gives it; 0 if there is no object
	Label  string      // the variable or field it was made for, or its type; may be shared or empty
	Made   source.Span // where, if it has a label
}
