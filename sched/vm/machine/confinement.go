package machine

import (
	"errors"

	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
)

// ErrRace is in the Limit of a program that may have a data race, and so has no defined behaviour.
var ErrRace = errors.New("the program may have a data race")

func (m *Machine) Race(reason string) {
	panic(&bytecode.Limit{Reason: reason, Span: m.UserSpan(), Err: ErrRace})
}

const usedAfterHandover = "a value that is not thread-safe is used after other threads can reach it; that may be a data race"

// checkNotHanded is called before an object with this header is read or changed. A new
// thread's first local code has a right to what it was given, and an action to its cell's value.
func (m *Machine) checkNotHanded(header word) {
	if header&mem.FlagHanded != 0 && m.Parent == 0 && !m.InAction && !m.Layouts[header&mem.LayoutMask].Shared {
		m.Race(usedAfterHandover)
	}
}

// CheckNotPinned is called before a reference that is not in the heap is followed. A host
// may put a token in place of one to what the thread has unlocked, until it locks it again.
func (m *Machine) CheckNotPinned(ref word) {
	if ref&mem.TagMask == mem.TagPin {
		m.Race("part of a locked value is used while its lock is not held")
	}
}
