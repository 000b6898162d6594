package machine

import (
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/sched/vm/mem"
)

// Cancelled reports whether the running thread is in a task that has been cancelled, as far
// as its worker knows. It reads the task runtime's data by the names in the library.
func (m *Machine) Cancelled() bool {
	i := slices.IndexFunc(m.Source.Globals, func(g *ir.Global) bool { return g.ThreadLocal && g.Name == "_worker" && g.Type.Library })
	if i < 0 {
		return false
	}
	worker := m.Heap[m.Thread+word(m.GlobalOffset(m.Source.Globals[i]))]
	return m.fieldOf(m.fieldOf(worker, "current"), "cancelled") != 0
}

// fieldOf returns a one-word field of an object in the heap, or 0.
func (m *Machine) fieldOf(object word, name string) word {
	if !mem.InHeap(object) {
		return 0
	}
	l := m.LayoutAt(object)
	at := object + 1 + mem.Truth(l.Counted)
	for _, f := range l.Type.Fields {
		if f.Name == name {
			return m.Heap[at]
		}
		at += word(m.Width(f.Type))
	}
	return 0
}
