package vm

import (
	"cmp"

	"pepcheck/internal/ir"
	"pepcheck/sched"
)

// Guarded returns, by serial, what each of t's Holds contains now, or "" where that
// cannot be shown. Until it is unlocked, a Mutex's value is with its holder.
func (w *World) Guarded(t sched.ThreadID) map[int]string {
	if !w.focus(t) {
		return nil
	}
	states := map[int]string{}
	for link := w.heap[w.thread+threadHolds]; link != 0; link = w.heap[link+linkNext] {
		object, value := w.heap[link+linkObject], w.heap[link+linkValue:][:1]
		var c contents
		if w.heap[link+linkMark] != markLock {
			c = w.contents(object)
		} else if inHeap(value[0]) {
			if c.typ, c.value = w.layoutAt(value[0]).typ, value; c.typ != nil && c.typ.Kind == ir.Record { // it is boxed
				c.value = w.heap[value[0]+1:]
			}
		}
		serial := w.describe(object).Serial // which a lock shares with its gate
		states[serial] = cmp.Or(states[serial], w.formatContents(c))
	}
	return states
}
