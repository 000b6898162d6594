package stubborn

import (
	"slices"

	"pepcheck/explore/internal/parts"
	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
)

// spawning is which code may start a thread, before it returns.
type spawning struct {
	functions []bool         // by index
	indirect  bool           // some function that is invoked or drops an object may
	from      map[int32]bool // by pc: see spawnsFrom
}

func findSpawning(p *bytecode.Program) *spawning {
	s := &spawning{from: map[int32]bool{}}
	s.functions = make([]bool, len(p.Functions))
	for changed := true; changed; {
		changed = false
		for _, f := range slices.Backward(p.Functions) { // callees tend to come later
			if !s.functions[f.Index] && slices.ContainsFunc(p.Code[f.Entry:f.End], s.may) {
				s.functions[f.Index], changed = true, true
			}
		}
		s.indirect = slices.ContainsFunc(p.Layouts, func(l *bytecode.Layout) bool {
			return l.Invoke != nil && s.functions[l.Invoke.Index] || l.Drop != nil && s.functions[l.Drop.Index]
		})
	}
	return s
}

func (s *spawning) may(in bytecode.Instr) bool {
	return in.Op == bytecode.OpKernel && in.KernelOp() == sched.Spawn || in.Op == bytecode.OpCall && s.functions[in.C] ||
		(in.Op == bytecode.OpInvoke || in.Op == bytecode.OpDrop) && s.indirect
}

// canSpawn reports whether a thread that is Running has any code left that starts another.
func (a *spawning) canSpawn(s *parts.Stepper, thread *parts.Part) bool {
	if s.M.Uses(ir.FiberResume) {
		return true // it has more stacks than one
	}
	s.Begin(thread)
	for pc, fp := range s.M.Frames {
		if fp != s.M.FP {
			pc++ // the call is under way
		}
		if a.spawnsFrom(s.M.Program, pc) {
			return true
		}
	}
	return false
}

// spawnsFrom reports whether the rest of a function may start a thread.
func (a *spawning) spawnsFrom(s *bytecode.Program, pc int32) bool {
	may, known := a.from[pc]
	if !known {
		start, end := pc, s.Sites[pc].Function.End
		for at := end - 1; at >= start; at-- {
			if in := &s.Code[at]; in.Op == bytecode.OpLoop { // no other jump goes back
				start = min(start, in.A)
			}
		}
		may = slices.ContainsFunc(s.Code[start:end], a.may)
		a.from[pc] = may
	}
	return may
}
