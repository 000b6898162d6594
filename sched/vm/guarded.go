package vm

import (
	"cmp"

	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/mem"
)

// Guarded returns, by serial, what each of t's Holds contains now, or "" where that
// cannot be shown. Until it is unlocked, a Mutex's value is with its holder.
func (w *World) Guarded(t sched.ThreadID) map[int]string {
	if !w.focus(t) {
		return nil
	}
	states := map[int]string{}
	for link := w.m.Heap[w.m.Thread+mem.ThreadHolds]; link != 0; link = w.m.Heap[link+mem.LinkNext] {
		object, value := w.m.Heap[link+mem.LinkObject], w.m.Heap[link+mem.LinkValue:][:1]
		var c machine.Contents
		if w.m.Heap[link+mem.LinkMark] != mem.MarkLock {
			c = w.m.Contents(object)
		} else if mem.InHeap(value[0]) {
			if c.Typ, c.Value = w.m.LayoutAt(value[0]).Type, value; c.Typ != nil && c.Typ.Kind == ir.Record { // it is boxed
				c.Value = w.m.Heap[value[0]+1:]
			}
		}
		serial := w.describe(object).Serial // which a lock shares with its gate
		states[serial] = cmp.Or(states[serial], w.m.FormatContents(c))
	}
	return states
}
