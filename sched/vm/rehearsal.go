package vm

import (
	"math"
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched"
)

// A Rehearsal is told what the official runtime's channels would do in a run. A
// program compiled with one is for Worlds only. Its variables keep their objects until
// their scopes end, as they do when every object is counted.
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

// rehearseWait compiles ir.Sleeps and ir.Wakes.
func (c *compiler) rehearseWait(event ir.Event, args []ir.Operand) {
	rehearsal := c.Variant.Rehearsal
	if rehearsal == nil {
		return
	}
	c.callback(args, func(m *machine, a []word) {
		w := m.host.(*World)
		number := w.number(w.thread)
		who := Waiter{sched.ThreadID(w.objects[number].serial), w.fiberName(w.heap[w.thread+threadFiber])}
		if event == ir.Wakes {
			rehearsal.Wakes(who, w.userSpan())
		} else if queue, contents, ok := w.channel(a[0], a[1]); ok {
			rehearsal.Sleeps(who, queue, contents, a[2])
		}
	})
}

// rehearseSignal compiles ir.Signal, which otherwise only OS threads need.
func (c *compiler) rehearseSignal(args []ir.Operand) {
	if rehearsal := c.Variant.Rehearsal; rehearsal != nil {
		c.callback(args, func(m *machine, a []word) {
			if queue, contents, ok := m.host.(*World).channel(a[0], a[1]); ok {
				rehearsal.Signals(queue, contents, a[2] != 0)
			}
		})
	}
}

// channel reads a cell, if it is a channel's.
func (w *World) channel(cell, queue word) (Queue, Contents, bool) {
	_, count := w.field(w.heap[cell+ownedValue], "count")
	_, closed := w.field(w.heap[cell+ownedValue], "closed")
	if count == nil || closed == nil {
		return Queue{}, Contents{}, false
	}
	return Queue{w.serial(cell), queue != 0}, Contents{count[0], closed[0] != 0}, true
}

// keptLocals returns the variables of the current function that a rehearsal keeps alive.
func (c *compiler) keptLocals() (kept []*ir.Local) {
	if f := c.scope.source; c.Variant.Rehearsal != nil && !f.Library {
		for _, local := range f.Locals {
			if !local.ByRef && (local.Scope.IsValid() || local.ID < len(f.Params)) && slices.Contains(c.words(local.Type), true) {
				kept = append(kept, local)
			}
		}
	}
	return kept
}

// clearKept starts a function, so that a kept variable never holds stray bits.
func (c *compiler) clearKept() {
	for _, local := range c.keptLocals() {
		for i := 0; i < len(c.words(local.Type)) && local.ID >= len(c.scope.source.Params); i++ {
			c.emit(instr{op: opImmediate, a: c.register(local) + int32(i)}, 1)
		}
	}
}

// keepAcross follows a call, and makes the variables that are in scope live during it.
func (c *compiler) keepAcross(at source.Span) {
	kept := c.keptLocals()
	for _, local := range kept {
		if in := local.Scope; local.ID < len(c.scope.source.Params) || in.File == at.File && in.Start <= at.Start && at.Start < in.End {
			c.use(c.register(local), c.words(local.Type))
		}
	}
	if kept != nil {
		c.land(c.emit(instr{op: opJump}, 0))
	}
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
	if op := w.pending(); op != sched.Load && (op != sched.Update || w.code[w.pc].l != updateExchange) {
		return Loading{}, false
	}
	atomic := w.target()
	if !inHeap(atomic) {
		return Loading{}, false
	}
	if elem := w.layoutAt(atomic).typ.Elem; !elem.Kind.IsReference() || elem.Kind == ir.Thread {
		return Loading{}, false
	}
	object := w.heap[atomic+atomicValue]
	return Loading{w.userSpan(), atomic, object}, inHeap(object)
}

// StopCollecting keeps every object where it is from now on, as Replaced and Freed need.
func (w *World) StopCollecting() { w.collectAt = math.MaxInt }

// Replaced reports whether the atomic no longer holds the object that was read.
func (w *World) Replaced(l Loading) bool { return w.heap[l.atomic+atomicValue] != l.object }

// Freed reports whether nothing refers to the object that was read, and how many
// objects it looked at to tell.
func (w *World) Freed(l Loading) (freed bool, visited int) {
	if w.layoutAt(l.object).counted {
		return !w.counted(l.object), 1
	}
	w.saveDeep()
	seen := map[word]bool{}
	for work := append([]word{w.globals}, w.records...); len(work) > 0 && !seen[l.object]; work = work[1:] {
		for _, offset := range w.refsOf(w.heap[work[0]:]) {
			if ref := w.heap[work[0]+word(offset)]; inHeap(ref) && !seen[ref] {
				seen[ref], work = true, append(work, ref)
			}
		}
	}
	return !seen[l.object], len(seen)
}
