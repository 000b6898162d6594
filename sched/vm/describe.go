package vm

import (
	"cmp"
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/mem"
)

// An Operation describes what a thread will do next.
type Operation struct {
	Op     sched.Op
	Call   *ir.Func // the library function that the user's code called, if any
	Within *ir.Func // the library function that holds the operation itself
	Span   source.Span
	Object machine.Object // for Wait and Wake, the condition
	Lock   machine.Object // for Wait and Wake, its lock
	Thread sched.ThreadID // for Join
	Blind  bool           // a fetch_add or fetch_sub whose result is not used
	Fiber  string         // the name of the fiber that is running, if any
}

// An Event is what a traced step did.
type Event struct {
	Value    string // what it wrote, printed or noted
	Operand  string // the arguments of an update or compare_exchange
	Result   string // what it read
	Newest   string // if the read was stale, the value that it missed
	Failed   bool   // a compare_exchange read something else
	TimedOut bool
	GaveUp   string // "Cancelled" or "TimedOut" in the last try of a task whose wait ended so

	Fault  string // the library's name for the fault that it injected
	Victim int    // the number in the name of the task that this cancelled

	State  string // what its object holds afterwards, if that can be shown
	Growth int    // the change in a channel's length, or in a semaphore's or latch's count
	Closed bool   // its object is a closed channel
}

// A Held is a lock that a thread holds, or a cell that it has marked.
type Held struct {
	machine.Object
	Mark  uint32 // the library's, for a cell
	Fiber string // the name of the thread's fiber that has it, if one does
}

// A ThreadInfo says where a thread came from.
type ThreadInfo struct {
	Name   string // what the program called it; may be empty
	Label  string // the variable or collection that its handle was made for; may be empty
	Body   string // the first function that the user named and it was seen in; may be empty
	Parent sched.ThreadID
	Span   source.Span // of the spawn
}

type tracer struct {
	event   Event
	threads []ThreadInfo
	made    []machine.Object
	scanned word // the heap before this offset has no object that made lacks
	target  word // the object of the step under way
	count   int  // and its count before the step
}

// Trace makes the world record what Event, Made and Thread return. Call it
// before the first step, and do not Restore afterwards.
func (w *World) Trace() {
	w.tracer = &tracer{threads: []ThreadInfo{{Name: "main", Parent: sched.NoThread}}}
	w.m.Noting = func(t *ir.Type, value []word) {
		if text := w.m.Format(t, value, machine.FormatDepth); t.Library && t.Name == "_Waited" {
			w.tracer.event.GaveUp = strings.TrimPrefix(text, "Ready")
		} else if t.Library && t.Name == "_Fault" {
			w.tracer.event.Fault = text
		} else if t.Library && t.Name == "_Victim" {
			w.tracer.event.Victim = int(value[0])
		} else {
			w.tracer.event.Value = text
		}
	}
	w.tracer.scan(w)
}

// Made returns the locks, conditions, atomics and cells that a traced world has
// had, in the order they were made.
func (w *World) Made() []machine.Object { return w.tracer.made }

// scan gives the objects that are new their serials, which therefore follow the
// order of allocation.
func (t *tracer) scan(w *World) {
	before := max(t.scanned, 1) - 1
	w.m.EachObject(w.m.Heap[before:], func(at int, l *bytecode.Layout) {
		object := before + word(at)
		switch {
		case l.Shape < bytecode.ShapeCondition || l.Shape == bytecode.ShapeThread || w.objects[w.number(object)].serial != 0:
		case machine.IsLibraryCell(l, "_Gate") && len(t.made) > 0: // it is part of the lock or condition before it
			w.objects[w.number(object)].serial = int32(t.made[len(t.made)-1].Serial)
		default:
			t.made = append(t.made, w.describe(object))
		}
	})
	t.scanned = word(len(w.m.Heap))
}

func (t *tracer) begin(w *World) {
	if t.target = w.m.Target(); !mem.InHeap(t.target) {
		t.target = 0
	}
	t.count = w.m.Contents(t.target).Count
	if op := w.m.Pending(); op == sched.Update || op == sched.CompareExchange {
		elem, operands := w.m.LayoutAt(t.target).Type.Elem, w.m.Stack[w.m.FP+w.m.Code[w.m.PC].C:]
		t.event.Operand = w.m.Format(elem, operands, machine.FormatDepth)
		if op == sched.CompareExchange {
			t.event.Operand += ", " + w.m.Format(elem, operands[w.m.Width(elem):], machine.FormatDepth)
		}
	}
}

func (t *tracer) end(w *World, step sched.Step) {
	t.event.TimedOut = w.m.TimedOut || step.Op == sched.Rouse && step.Choice == sched.TimedOut
	after := w.m.Contents(t.target)
	t.event.State, t.event.Growth, t.event.Closed = w.m.FormatContents(after), after.Count-t.count, after.Closed
	t.scan(w)
}

// Event describes the latest step of a traced world.
func (w *World) Event() Event { return w.tracer.event }

// Thread describes any thread that a traced world has started. Its Label and
// Body are known only if this was called while the thread had not finished.
func (w *World) Thread(t sched.ThreadID) ThreadInfo {
	info := &w.tracer.threads[t]
	if w.focus(t) {
		info.Label = w.m.Labels[w.m.Heap[w.m.Thread+mem.Identity]&mem.LowHalf].Name
		if info.Body == "" {
			info.Body = w.m.Body()
		}
	}
	return *info
}

func (t *tracer) spawned(w *World, name word) {
	parent := sched.ThreadID(w.objects[w.number(w.m.Thread)].serial)
	t.threads = append(t.threads, ThreadInfo{Name: string(w.m.Text(name)), Parent: parent, Span: w.m.UserSpan()})
}

func (t *tracer) accessed(w *World, atomic word, age int32, access machine.Access, value []word) {
	elem := w.m.LayoutAt(atomic).Type.Elem
	if access.Writes() {
		t.event.Value = w.m.Format(elem, value, machine.FormatDepth)
	}
	if access != machine.Write {
		t.event.Result = w.m.Format(elem, w.m.ValueAt(w.m.Host.Source(atomic, age)), machine.FormatDepth)
	}
	if age > 0 {
		t.event.Newest = w.m.Format(elem, w.m.ValueAt(atomic), machine.FormatDepth)
	}
	t.event.Failed = access == machine.Glance
}

// call returns the library call that the running stack is in. An installed module counts as a
// caller, as the name of its function says nothing of the object that the step is on.
func (w *World) call() *ir.Func {
	for pc := range w.m.Frames {
		if site := &w.m.Sites[pc]; site.Modelled != nil || site.Span.IsValid() {
			return cmp.Or(site.Modelled, site.Call)
		}
	}
	return w.m.Sites[w.m.PC].Call
}

// Describe returns the next operation of t, one of Threads.
func (w *World) Describe(t sched.ThreadID) Operation {
	w.focus(t)
	o := Operation{Op: w.m.Pending(), Span: w.m.UserSpan(), Fiber: w.m.FiberName(w.m.Heap[w.m.Thread+mem.ThreadFiber])}
	if w.m.Status() != mem.StatusRunning {
		return o
	}
	o.Call, o.Within = w.call(), w.m.Sites[w.m.PC].Within
	switch _, second := w.m.Operands(); o.Op {
	case sched.Update:
		w.m.FrameAt(w.m.PC) // for Blind
		o.Blind, o.Object = w.m.Blind[w.m.PC], w.describe(w.m.Target())
	case sched.Join:
		o.Thread = sched.ThreadID(w.objects[w.number(w.m.Target())].serial)
	case sched.Now:
	case sched.Wait, sched.Wake:
		o.Lock = w.describe(second)
		fallthrough
	default:
		o.Object = w.describe(w.m.Target())
	}
	return o
}

// Holds returns the locks that t holds and the cells that it has marked, newest first.
func (w *World) Holds(t sched.ThreadID) (held []Held) {
	if w.focus(t) {
		for link := w.m.Heap[w.m.Thread+mem.ThreadHolds]; link != 0; link = w.m.Heap[link+mem.LinkNext] {
			held = append(held, Held{w.describe(w.m.Heap[link+mem.LinkObject]), uint32(w.m.Heap[link+mem.LinkMark]), w.m.FiberName(w.m.Heap[link+mem.LinkFiber])})
		}
	}
	return held
}

// TimedOut reports whether the step just taken was an action that gave up waiting.
// Ready and Moves change the answer.
func (w *World) TimedOut() bool { return w.m.TimedOut }

// Sleeps reports whether t, one of Threads, waits on a condition and has not been notified.
func (w *World) Sleeps(t sched.ThreadID) bool { return w.focus(t) && w.m.Asleep() }

func (w *World) describe(object word) machine.Object {
	if !mem.InHeap(object) {
		return machine.Object{}
	}
	label := w.m.LabelOf(w.m.Heap[object:])
	return machine.Object{Serial: w.serial(object), Label: label.Name, Made: label.Span}
}
