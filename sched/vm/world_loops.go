package vm

import (
	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
)

func (w worldHost) Passed(p bytecode.Pass) { w.passLog = append(w.passLog, p) }

// TakePasses returns those made since it was last called.
func (w *World) TakePasses() (passes []bytecode.Pass) {
	passes, w.passLog = w.passLog, nil
	return passes
}

// Staying returns the pass that t is about to make, if it is at the test of a Loop and
// stays; and the numbers on its stack.
func (w *World) Staying(t sched.ThreadID) (pass bytecode.Pass, numbers []uint64, ok bool) {
	if !w.focus(t) || w.m.Pending() != sched.Choose || w.m.Code[w.m.PC].L != bytecode.ChooseLoop {
		return bytecode.Pass{}, nil, false
	}
	for pc, fp := range w.m.Frames {
		for _, r := range w.m.LiveIn(pc, fp).Scalars {
			numbers = append(numbers, w.m.Stack[fp+r])
		}
	}
	choice := w.m.Stack[w.m.FP+w.m.Code[w.m.PC].A:]
	return bytecode.Pass{Loop: int(choice[bytecode.AtPassLoop]), Kind: bytecode.Stay, Count: w.m.PassCount(choice)}, numbers, true
}
