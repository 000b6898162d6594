package projection

import (
	"slices"

	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/tuning"
	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
)

// A projector takes a stepper's steps in two halves.
type projector struct {
	*parts.Stepper
	level   tuning.Level
	plans   map[int32]*plan
	numbers []word // scratch: the indices and values of the passive registers
}

// A plan is how to run the projections of threads that are paused at one pc.
type plan struct {
	code    []bytecode.Instr
	passive []int32 // registers of the innermost frame
	outer   bool    // the other frames' numbers are passive too
}

func (s *projector) planAt(pc int32) *plan {
	if c := s.plans[pc]; c != nil {
		return c
	}
	f := s.M.Sites[pc].Function
	touches := func(at, r int32) bool {
		in, flow := &s.M.Program.Code[at], s.M.Flows[at]
		return in.A <= r && r < in.A+flow.Assigns ||
			slices.ContainsFunc(s.M.Reads[flow.From:flow.To], func(u bytecode.Use) bool { return u.Register == r })
	}
	// Any choice of registers is sound. The best leaves out those of the critical section.
	c := &plan{code: slices.Clone(s.M.Program.Code), passive: slices.Clone(s.M.FrameAt(pc).Scalars)}
	for at, end := pc, sectionEnd(s.M.Program, pc); at <= end; at++ {
		c.passive = slices.DeleteFunc(c.passive, func(r int32) bool { return touches(at, r) })
	}
	c.outer = f.Source != nil && (len(f.Source.Params) == 0 || !f.Source.Params[0].ByRef)
	for at := f.Entry; at < f.End; at++ {
		if c.code[at].Op == bytecode.OpReturn || slices.ContainsFunc(c.passive, func(r int32) bool { return touches(at, r) }) {
			c.code[at].Op = bytecode.OpTrap
		}
	}
	s.plans[pc] = c
	return c
}

// sectionEnd guesses where the shared work that starts at pc ends.
func sectionEnd(p *bytecode.Program, pc int32) int32 {
	end := pc
	for at := pc; at < p.Sites[pc].Function.End; at++ {
		switch in := &p.Code[at]; {
		case in.Op == bytecode.OpLoop && in.A <= pc:
			return end
		case in.Op == bytecode.OpLeave:
			return at
		case in.Op == bytecode.OpKernel && in.KernelOp() == sched.Unlock:
			end = at
		}
	}
	return end
}

// passives visits the stack index of each variable that the running thread's projection lacks.
func (s *projector) passives(c *plan) func(func(int32) bool) {
	return func(visit func(int32) bool) {
		for pc, fp := range s.M.Frames {
			registers := c.passive
			if fp != s.M.FP {
				registers = s.M.LiveIn(pc, fp).Scalars
			}
			for _, r := range registers {
				visit(fp + r)
			}
			if !c.outer {
				return
			}
		}
	}
}

// project returns the projection of a thread that is Running, or nil if it has none.
func (s *projector) project(thread *parts.Part) *parts.Part {
	if s.M.Uses(ir.FiberResume) {
		return nil // another stack may be running when the trap comes
	}
	s.Begin(thread)
	if s.M.Pending() == sched.Load {
		return nil // it may be the start of a retry loop, which needs the whole thread
	}
	some := false
	for at := range s.passives(s.planAt(s.M.PC)) {
		s.M.Stack[at], some = 0, true
	}
	if !some {
		return nil
	}
	s.M.Pause()
	image := s.CopyThread(thread.Owner | parts.PartialClass)
	return s.Intern(image, s.M.Copier.Relocs)
}

// Head is Step for a projection, up to the trap. It is nil if that is no use.
func (s *projector) Head(projected *parts.Part, env parts.Env) *parts.Outcome {
	s.Reset(env, projected.Owner&^parts.PartialClass)
	defer func() { s.M.Trapped, s.M.Code = false, s.M.Program.Code }()
	usable := false
	s.Attempt(func() {
		s.Begin(projected)
		fp, pc := s.M.FP, s.M.PC
		if s.M.Code = s.planAt(pc).code; s.M.Code[pc].Op == bytecode.OpTrap {
			return
		}
		again := s.Driver.Drive(0)
		s.M.Code = s.M.Program.Code
		if !s.M.Trapped || again > 0 || s.M.InAction || s.M.FP != fp || s.Named() || len(s.Out.Joins) > 0 || !s.Driver.Committed() {
			return
		}
		s.M.Pause()
		s.Class |= parts.PartialClass
		s.Split()
		s.Out.Drops = s.Out.Drops || parts.Drops(projected, s.Out.Thread)
		usable = !s.Named() && !s.Out.Noted(parts.AsksIdentity, parts.NoSlot)
	})
	if !usable {
		return nil
	}
	return &s.Out
}

// Tail returns thread as it is at the end of the step that Head began on its
// projection and left as cut, or nil if the rest of that step is more than local code.
func (s *projector) Tail(thread, cut *parts.Part) (after *parts.Part) {
	s.Reset(noEnv{}, thread.Owner)
	s.Attempt(func() {
		s.Begin(thread)
		s.numbers = s.numbers[:0]
		for at := range s.passives(s.planAt(s.M.PC)) {
			s.numbers = append(s.numbers, word(at), s.M.Stack[at])
		}
		s.Begin(cut)
		for i := 0; i < len(s.numbers); i += 2 {
			s.M.Stack[s.numbers[i]] = s.numbers[i+1]
		}
		s.M.RunLocal()
		if s.M.Status() == mem.StatusRunning && s.Driver.Extends() {
			return
		}
		s.M.Pause()
		if s.Split(); !parts.Drops(cut, s.Out.Thread) && len(s.Stdout)+len(s.Out.Passes) == 0 && !s.Out.Noted(parts.AsksIdentity, parts.NoSlot) && s.M.Additions == 0 {
			after = s.Out.Thread
		}
	})
	return after
}

// noEnv abandons a step that asks anything of the state.
type noEnv struct{}

var errNotLocal = &bytecode.Limit{Reason: "the code is not local"}

func (noEnv) Part(parts.Slot) *parts.Part    { panic(errNotLocal) }
func (noEnv) Visible(parts.Slot) *parts.Part { panic(errNotLocal) }
func (noEnv) Choose(int) int                 { panic(errNotLocal) }
func (noEnv) Fresh(*parts.Family, int) int   { panic(errNotLocal) }
