package vm

import (
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/sched"
)

// A thread that does the same thing many times differs from pass to pass only in
// its loop counters, which its shared operations seldom read. Yet each pass is
// another Part, so its step is computed anew against every state of the objects.
//
// A thread's core is the thread with such variables zeroed. Its step runs on a
// copy of the code in which whatever touches them is a trap, so it cannot depend
// on them, and it stops at the first. The rest, the tail, runs on the real values,
// and counts only if it meets no other thread. Together they give exactly the
// whole step, from memo entries that grow as a sum instead of a product.

// coreClass marks the class of a core, which is never part of a state.
const coreClass = 1 << 31

// A coreCode is how to run the cores of threads that are paused at one pc.
type coreCode struct {
	code    []instr
	passive []int32 // registers of the innermost frame
	outer   bool    // the other frames' numbers are passive too
}

func (s *Stepper) coreCodeAt(pc int32) *coreCode {
	if c := s.cores[pc]; c != nil {
		return c
	}
	f := s.sites[pc].function
	touches := func(at, r int32) bool {
		in, flow := &s.Program.code[at], s.flows[at]
		return in.a <= r && r < in.a+flow.assigns ||
			slices.ContainsFunc(s.uses[flow.from:flow.to], func(u use) bool { return u.register == r })
	}
	// Any choice of registers is sound. The best leaves out those of the critical section.
	c := &coreCode{code: slices.Clone(s.Program.code), passive: slices.Clone(s.frameAt(pc).scalars)}
	for at, end := pc, s.sectionEnd(pc); at <= end; at++ {
		c.passive = slices.DeleteFunc(c.passive, func(r int32) bool { return touches(at, r) })
	}
	c.outer = f.source != nil && (len(f.source.Params) == 0 || !f.source.Params[0].ByRef)
	for at := f.entry; at < f.end; at++ {
		if c.code[at].op == opReturn || slices.ContainsFunc(c.passive, func(r int32) bool { return touches(at, r) }) {
			c.code[at].op = opTrap
		}
	}
	s.cores[pc] = c
	return c
}

// sectionEnd guesses where the shared work that starts at pc ends.
func (p *Program) sectionEnd(pc int32) int32 {
	end := pc
	for at := pc; at < p.sites[pc].function.end; at++ {
		switch in := &p.code[at]; {
		case in.op == opLoop && in.a <= pc:
			return end
		case in.op == opLeave:
			return at
		case in.op == opKernel && in.kernelOp() == sched.Unlock:
			end = at
		}
	}
	return end
}

// passives visits the stack index of each variable that the running thread's core lacks.
func (s *Stepper) passives(c *coreCode) func(func(int32) bool) {
	return func(visit func(int32) bool) {
		for pc, fp := range s.frames {
			registers := c.passive
			if fp != s.fp {
				registers = s.liveIn(pc, fp).scalars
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

// Core returns the core of a thread that is Running, or nil if it has none.
func (s *Stepper) Core(thread *Part) *Part {
	if s.Uses(ir.FiberResume) {
		return nil // another stack may be running when the trap comes
	}
	s.begin(thread)
	if s.pending() == sched.Load {
		return nil // it may be the start of a retry loop, which needs the whole thread
	}
	some := false
	for at := range s.passives(s.coreCodeAt(s.pc)) {
		s.stack[at], some = 0, true
	}
	if !some {
		return nil
	}
	s.pause()
	image := s.copyThread(thread.image[0] | coreClass)
	return s.intern(image, s.copier.relocs)
}

// StepCore is Step for a core, up to the trap. It is nil if that is no use.
func (s *Stepper) StepCore(core *Part, env Env) *Outcome {
	s.reset(env, core.image[0]&^coreClass)
	defer func() { s.trapped, s.code = false, s.Program.code }()
	usable := false
	s.attempt(func() {
		s.begin(core)
		fp, pc := s.fp, s.pc
		if s.code = s.coreCodeAt(pc).code; s.code[pc].op == opTrap {
			return
		}
		s.fuse(true)
		s.code = s.Program.code
		if !s.trapped || s.fusion.overran || s.inAction || s.fp != fp || len(s.taken)+len(s.outcome.Joins) > 0 || !s.fusion.committed || s.outcome.Ops >= lookEvery/2 {
			return
		}
		s.pause()
		s.class |= coreClass
		s.split()
		s.outcome.Drops = s.outcome.Drops || drops(core, s.outcome.Thread)
		usable = len(s.taken) == 0 && !s.pinned && !s.outcome.NeedsSlot
	})
	if !usable {
		return nil
	}
	return &s.outcome
}

// Tail returns thread as it is at the end of the step that StepCore began on its
// core and left as cut, or nil if the rest of that step is more than local code.
func (s *Stepper) Tail(thread, cut *Part) (after *Part) {
	s.reset(noEnv{}, thread.image[0])
	s.attempt(func() {
		s.begin(thread)
		s.kept = s.kept[:0]
		for at := range s.passives(s.coreCodeAt(s.pc)) {
			s.kept = append(s.kept, word(at), s.stack[at])
		}
		s.begin(cut)
		for i := 0; i < len(s.kept); i += 2 {
			s.stack[s.kept[i]] = s.kept[i+1]
		}
		s.runLocal()
		if s.fusion.shared, s.fusion.committed = true, true; s.status() == statusRunning && s.admits(s.classify()) {
			return
		}
		s.pause()
		if s.split(); !drops(cut, s.outcome.Thread) && len(s.printed)+len(s.outcome.Passes) == 0 && !s.outcome.NeedsSlot {
			after = s.outcome.Thread
		}
	})
	return after
}

// noEnv abandons a step that asks anything of the state.
type noEnv struct{}

var errNotLocal = &Limit{Reason: "the code is not local"}

func (noEnv) Part(Slot) *Part        { panic(errNotLocal) }
func (noEnv) Visible(Slot) *Part     { panic(errNotLocal) }
func (noEnv) Choose(int) int         { panic(errNotLocal) }
func (noEnv) Fresh(*Family, int) int { panic(errNotLocal) }
