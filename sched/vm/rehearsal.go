package vm

import (
	"math"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
)

// A Rehearsal is told what the official runtime's channels would do in a run.
type Rehearsal interface {
	// Sleeps says that a waiter joins a queue.
	Sleeps(who Waiter, queue Queue, contents Contents, capacity uint64)
	// Wakes says that it has left every queue, by a call at this place.
	Wakes(who Waiter, at source.Span)
	// Signals says that a channel has changed, and wakes one or all in a queue.
	Signals(queue Queue, contents Contents, all bool)
}

// A Waiter is a thread, or a task on one.
type Waiter struct {
	Thread sched.ThreadID
	Task   string
}

// A Queue is a channel's receivers or its senders.
type Queue struct {
	Channel int // as from World.Pending
	Senders bool
}

// Contents is what a channel holds.
type Contents struct {
	Count  uint64
	Closed bool
}

// Rehearse tells r of the run from now on. The program's Variant must have Rehearsal set.
func (w *World) Rehearse(r Rehearsal) {
	w.m.Observer = func(key bytecode.Builtin, a []word) {
		who := Waiter{sched.ThreadID(w.objects[w.number(w.m.Thread)].serial), w.m.FiberName(w.m.Heap[w.m.Thread+mem.ThreadFiber])}
		if ir.Event(key.Name) == ir.Wakes {
			r.Wakes(who, w.m.UserSpan())
		} else if queue, contents, ok := w.channel(a[0], a[1]); ok && key.Op == ir.Signal {
			r.Signals(queue, contents, a[2] != 0)
		} else if ok {
			r.Sleeps(who, queue, contents, a[2])
		}
	}
}

// channel reads a cell, if it is a channel's.
func (w *World) channel(cell, queue word) (Queue, Contents, bool) {
	_, count := w.m.Field(w.m.Heap[cell+mem.OwnedValue], "count")
	_, closed := w.m.Field(w.m.Heap[cell+mem.OwnedValue], "closed")
	if count == nil || closed == nil {
		return Queue{}, Contents{}, false
	}
	return Queue{w.serial(cell), queue != 0}, Contents{count[0], closed[0] != 0}, true
}

// A Loading is a thread in the middle of the official Atomic.load or exchange: it has
// read a reference, and has yet to count it.
type Loading struct {
	Span           source.Span
	atomic, object word
}

// Loading returns the load that t is about to make, if it is of an object that can die.
func (w *World) Loading(t sched.ThreadID) (Loading, bool) {
	w.focus(t)
	if op := w.m.Pending(); op != sched.Load && (op != sched.Update || w.m.Code[w.m.PC].L != bytecode.UpdateExchange) {
		return Loading{}, false
	}
	atomic := w.m.Target()
	if !mem.InHeap(atomic) {
		return Loading{}, false
	}
	if elem := w.m.LayoutAt(atomic).Type.Elem; !elem.Kind.IsReference() || elem.Kind == ir.Thread {
		return Loading{}, false
	}
	object := w.m.Heap[atomic+mem.AtomicValue]
	return Loading{w.m.UserSpan(), atomic, object}, mem.InHeap(object)
}

// StopCollecting keeps every object where it is from now on, as Replaced and Freed need.
func (w *World) StopCollecting() { w.m.CollectAt = math.MaxInt }

// Replaced reports whether the atomic no longer holds the object that was read.
func (w *World) Replaced(l Loading) bool { return w.m.Heap[l.atomic+mem.AtomicValue] != l.object }

// Freed reports whether nothing refers to the object that was read, and how many
// objects it looked at to tell.
func (w *World) Freed(l Loading) (freed bool, visited int) {
	if w.m.LayoutAt(l.object).Counted {
		return !w.m.Counted(l.object), 1
	}
	w.saveStacks()
	seen := map[word]bool{}
	for work := append([]word{w.m.Globals}, w.records...); len(work) > 0 && !seen[l.object]; work = work[1:] {
		for _, offset := range w.m.RefsOf(w.m.Heap[work[0]:]) {
			if ref := w.m.Heap[work[0]+word(offset)]; mem.InHeap(ref) && !seen[ref] {
				seen[ref], work = true, append(work, ref)
			}
		}
	}
	return !seen[l.object], len(seen)
}
