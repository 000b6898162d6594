package vm

import (
	"pepcheck/internal/ir"
	"pepcheck/sched"
)

// Guarded returns what a lock holds now, given that t has it among its Holds, or ""
// if that cannot be shown. Until it is unlocked, a Mutex's value is with its holder.
func (w *World) Guarded(t sched.ThreadID, lock Object) string {
	if !w.focus(t) {
		return ""
	}
	for link := w.heap[w.thread+threadHolds]; link != 0; link = w.heap[link+linkNext] {
		object, value := w.heap[link+linkObject], w.heap[link+linkValue:][:1]
		switch {
		case w.describe(object).Serial != lock.Serial:
		case w.heap[link+linkMark] != markLock:
			if state := w.formatContents(w.contents(object)); state != "" {
				return state
			}
		case inHeap(value[0]) && w.layoutAt(value[0]).typ != nil:
			typ := w.layoutAt(value[0]).typ
			if typ.Kind == ir.Record { // it is boxed
				value = w.heap[value[0]+1:]
			}
			return w.format(typ, value, formatDepth)
		}
	}
	return ""
}
