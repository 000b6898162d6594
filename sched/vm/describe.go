package vm

import (
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched"
)

// An Object is a lock, atomic or other kernel object, as reports name it.
type Object struct {
	Serial int         // as World.Pending gives it; 0 if there is no object
	Label  string      // the variable or field it was made for, or its type; may be shared or empty
	Made   source.Span // where, if it has a label
}

// An Operation describes what a thread will do next.
type Operation struct {
	Op     sched.Op
	Call   *ir.Func // the library function that the user's code called, if any
	Within *ir.Func // the library function that holds the operation itself
	Span   source.Span
	Object Object         // for Wait and Wake, the condition
	Lock   Object         // for Wait and Wake, its lock
	Thread sched.ThreadID // for Join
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

	State  string // what its object holds afterwards, if that can be shown
	Growth int    // the change in a channel's length, or in a semaphore's or latch's count
	Closed bool   // its object is a closed channel
}

// A Held is a lock that a thread holds, or a cell that it has marked.
type Held struct {
	Object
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
	made    []Object
	scanned word // the heap before this offset has no object that made lacks
	target  word // the object of the step under way
	count   int  // and its count before the step
}

// Trace makes the world record what Event, Made and Thread return. Call it
// before the first step, and do not Restore afterwards.
func (w *World) Trace() {
	w.tracer = &tracer{threads: []ThreadInfo{{Name: "main", Parent: sched.NoThread}}}
	w.noting = func(t *ir.Type, value []word) {
		if text := w.format(t, value, formatDepth); t.Library && t.Name == "_Waited" {
			w.tracer.event.GaveUp = strings.TrimPrefix(text, "Ready")
		} else {
			w.tracer.event.Value = text
		}
	}
	w.tracer.scan(w)
}

// Made returns the locks, conditions, atomics and cells that a traced world has
// had, in the order they were made.
func (w *World) Made() []Object { return w.tracer.made }

// scan gives the objects that are new their serials, which therefore follow the
// order of allocation.
func (t *tracer) scan(w *World) {
	before := max(t.scanned, 1) - 1
	w.eachObject(w.heap[before:], func(at int, l *layout) {
		object := before + word(at)
		switch {
		case l.shape < shapeCondition || l.shape == shapeThread || w.objects[w.number(object)].serial != 0:
		case isLibraryCell(l, "_Gate") && len(t.made) > 0: // it is part of the lock or condition before it
			w.objects[w.number(object)].serial = int32(t.made[len(t.made)-1].Serial)
		default:
			t.made = append(t.made, w.describe(object))
		}
	})
	t.scanned = word(len(w.heap))
}

func (t *tracer) begin(w *World) {
	if t.target = w.target(); !inHeap(t.target) {
		t.target = 0
	}
	t.count = w.contents(t.target).count
	if op := w.pending(); op == sched.Update || op == sched.CompareExchange {
		elem, operands := w.layoutAt(t.target).typ.Elem, w.stack[w.fp+w.code[w.pc].c:]
		t.event.Operand = w.format(elem, operands, formatDepth)
		if op == sched.CompareExchange {
			t.event.Operand += ", " + w.format(elem, operands[w.width(elem):], formatDepth)
		}
	}
}

func (t *tracer) end(w *World, step sched.Step) {
	t.event.TimedOut = w.timedOut || step.Op == sched.Rouse && step.Choice == sched.TimedOut
	after := w.contents(t.target)
	t.event.State, t.event.Growth, t.event.Closed = w.formatContents(after), after.count-t.count, after.closed
	t.scan(w)
}

// Event describes the latest step of a traced world.
func (w *World) Event() Event { return w.tracer.event }

// Thread describes any thread that a traced world has started. Its Label and
// Body are known only if this was called while the thread had not finished.
func (w *World) Thread(t sched.ThreadID) ThreadInfo {
	info := &w.tracer.threads[t]
	if w.focus(t) {
		info.Label = w.labels[w.heap[w.thread+identity]&lowHalf].name
		if info.Body == "" {
			info.Body = w.body()
		}
	}
	return *info
}

// body returns the outermost function on the running stack that the user wrote and named.
func (m *machine) body() (name string) {
	if m.status() != statusRunning {
		return ""
	}
	for pc := range m.frames {
		if f := m.sites[pc].function.source; m.sites[pc].span.IsValid() && f != nil && !f.Library && !isClosure(f) {
			name = f.Short
		}
	}
	return name
}

func isClosure(f *ir.Func) bool { return len(f.Params) > 0 && f.Params[0].Type.Invoke == f }

func (t *tracer) spawned(w *World, name word) {
	parent := sched.ThreadID(w.objects[w.number(w.thread)].serial)
	t.threads = append(t.threads, ThreadInfo{Name: string(w.text(name)), Parent: parent, Span: w.userSpan()})
}

func (t *tracer) accessed(w *World, atomic word, age int32, access Access, value []word) {
	elem := w.layoutAt(atomic).typ.Elem
	if access.Writes() {
		t.event.Value = w.format(elem, value, formatDepth)
	}
	if access != Write {
		t.event.Result = w.format(elem, w.valueAt(w.source(atomic, age)), formatDepth)
	}
	if age > 0 {
		t.event.Newest = w.format(elem, w.valueAt(atomic), formatDepth)
	}
	t.event.Failed = access == Glance
}

// Describe returns the next operation of t, one of Threads.
func (w *World) Describe(t sched.ThreadID) Operation {
	w.focus(t)
	o := Operation{Op: w.pending(), Span: w.userSpan(), Fiber: w.fiberName(w.heap[w.thread+threadFiber])}
	if w.status() != statusRunning {
		return o
	}
	o.Call, o.Within = w.sites[w.userPC()].call, w.sites[w.pc].within
	switch _, second := w.operands(); o.Op {
	case sched.Join:
		o.Thread = sched.ThreadID(w.objects[w.number(w.target())].serial)
	case sched.Now:
	case sched.Wait, sched.Wake:
		o.Lock = w.describe(second)
		fallthrough
	default:
		o.Object = w.describe(w.target())
	}
	return o
}

// Holds returns the locks that t holds and the cells that it has marked, newest first.
func (w *World) Holds(t sched.ThreadID) (held []Held) {
	if w.focus(t) {
		for link := w.heap[w.thread+threadHolds]; link != 0; link = w.heap[link+linkNext] {
			held = append(held, Held{w.describe(w.heap[link+linkObject]), uint32(w.heap[link+linkMark]), w.fiberName(w.heap[link+linkFiber])})
		}
	}
	return held
}

// TimedOut reports whether the step just taken was an action that gave up waiting.
// Ready and Moves change the answer.
func (w *World) TimedOut() bool { return w.timedOut }

// Sleeps reports whether t, one of Threads, waits on a condition and has not been notified.
func (w *World) Sleeps(t sched.ThreadID) bool { return w.focus(t) && w.asleep() }

func (w *World) describe(object word) Object {
	if !inHeap(object) {
		return Object{}
	}
	label := w.labelOf(w.heap[object:])
	return Object{Serial: w.serial(object), Label: label.name, Made: label.span}
}

func (p *Program) labelOf(object []word) label {
	switch l := p.layouts[object[0]&layoutMask]; {
	case l.shape >= shapeCondition:
		return p.labels[object[identity]&lowHalf]
	case l.shape == shapeClock:
		return label{name: "the clock"}
	case l.typ != nil:
		return label{name: l.typ.Name}
	}
	return label{name: "the module variables"}
}
