package vm

import (
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/sched"
)

// spawning is which code may start a thread, before it returns.
type spawning struct {
	functions []bool // by index
	indirect  bool   // some function that is invoked or drops an object may
}

func (p *Program) findSpawning() (s spawning) {
	s.functions = make([]bool, len(p.functions))
	for changed := true; changed; {
		changed = false
		for _, f := range slices.Backward(p.functions) { // callees tend to come later
			if !s.functions[f.index] && slices.ContainsFunc(p.code[f.entry:f.end], s.may) {
				s.functions[f.index], changed = true, true
			}
		}
		s.indirect = slices.ContainsFunc(p.layouts, func(l *layout) bool {
			return l.invoke != nil && s.functions[l.invoke.index] || l.drop != nil && s.functions[l.drop.index]
		})
	}
	return s
}

func (s *spawning) may(in instr) bool {
	return in.op == opKernel && in.kernelOp() == sched.Spawn || in.op == opCall && s.functions[in.c] ||
		(in.op == opInvoke || in.op == opDrop) && s.indirect
}

// MaySpawn reports whether a thread that is Running has any code left that starts another.
func (s *Stepper) MaySpawn(thread *Part) bool {
	if s.Uses(ir.FiberResume) {
		return true // it has more stacks than one
	}
	s.begin(thread)
	for pc, fp := range s.frames {
		if fp != s.fp {
			pc++ // the call is under way
		}
		if s.spawnsFrom(pc) {
			return true
		}
	}
	return false
}

// spawnsFrom reports whether the rest of a function may start a thread.
func (s *Stepper) spawnsFrom(pc int32) bool {
	may, known := s.spawns[pc]
	if !known {
		start, end := pc, s.sites[pc].function.end
		for at := end - 1; at >= start; at-- {
			if in := &s.code[at]; in.op == opLoop { // no other jump goes back
				start = min(start, in.a)
			}
		}
		spawning := s.spawning()
		may = slices.ContainsFunc(s.code[start:end], spawning.may)
		s.spawns[pc] = may
	}
	return may
}
