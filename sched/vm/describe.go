package vm

import (
	"pepcheck/compiler/ir"
	"pepcheck/compiler/source"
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
	Span   source.Span
	Object Object         // for Wait and Wake, the condition
	Lock   Object         // for Wait and Wake, its lock
	Thread sched.ThreadID // for Join
	Fiber  string         // the name of the fiber that is running, if any
}

// An Event is what a traced step did.
type Event struct {
	Value    string // what it wrote, printed or noted
	Result   string // what it read
	Newest   string // if the read was stale, the value that it missed
	Failed   bool   // a compare_exchange read something else
	TimedOut bool
}

// A ThreadInfo says where a thread came from.
type ThreadInfo struct {
	Name   string // what the program called it; may be empty
	Label  string // the variable or collection that its handle was made for; may be empty
	Body   string // the outermost function of the user's on its stack, when last seen
	Parent sched.ThreadID
	Span   source.Span // of the spawn
}

type tracer struct {
	event   Event
	threads []ThreadInfo
}

// Trace makes the world record what Event and Thread return. Call it before the
// first step, and do not Restore afterwards.
func (w *World) Trace() {
	w.tracer = &tracer{threads: []ThreadInfo{{Name: "main", Parent: sched.NoThread}}}
	w.noting = func(t *ir.Type, value []word) { w.tracer.event.Value = w.format(t, value, formatDepth) }
}

// Event describes the latest step of a traced world.
func (w *World) Event() Event { return w.tracer.event }

// Thread describes any thread that a traced world has started. Its Label and
// Body are known only if this was called while the thread had not finished.
func (w *World) Thread(t sched.ThreadID) ThreadInfo {
	info := &w.tracer.threads[t]
	if w.focus(t) {
		info.Label = w.labels[w.heap[w.thread+identity]&lowHalf].name
		if body := w.body(); body != nil {
			info.Body = body.source.Name
		}
	}
	return *info
}

// body returns the outermost function on the running stack that the user wrote
// and named, or failing that the outermost that they wrote.
func (m *machine) body() (body *function) {
	if m.status() != statusRunning {
		return nil
	}
	for pc := range m.frames {
		if f := m.sites[pc].function; m.sites[pc].span.IsValid() && (body == nil || !isClosure(f.source)) {
			body = f
		}
	}
	return body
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
	o := Operation{Op: w.pending(), Span: w.userSpan()}
	if fiber := w.heap[w.thread+threadFiber]; fiber != 0 {
		o.Fiber = string(w.text(w.heap[fiber+fiberName]))
	}
	if w.status() != statusRunning {
		return o
	}
	o.Call = w.sites[w.userPC()].call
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
func (w *World) Holds(t sched.ThreadID) (objects []Object) {
	if w.focus(t) {
		for object := range holds(w.heap, w.thread) {
			objects = append(objects, w.describe(object))
		}
	}
	return objects
}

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
