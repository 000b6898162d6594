package vm

import (
	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
)

// CutShort reports whether t is about to end the run in place of a failure that is excused.
func (w *World) CutShort(t sched.ThreadID) bool {
	return w.focus(t) && w.m.Pending() == sched.Exit && w.m.Sites[w.m.PC].Function == w.m.ExitWell
}

// AtFault reports whether the next step of t is a Choose whose answer 0 is no fault. After
// any other answer, its next step is the action that counts the fault, if one is left.
func (w *World) AtFault(t sched.ThreadID) bool {
	return w.focus(t) && w.m.Pending() == sched.Choose && w.m.Code[w.m.PC].L == bytecode.ChooseFault
}
