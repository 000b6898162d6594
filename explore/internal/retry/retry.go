package retry

import (
	"slices"

	"pepcheck/explore/internal/parts"
	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/mem"
)

// trialFuel bounds the loop passes and calls spent on following a failure.
const trialFuel = 32

// Pure reports whether the step so far is the load of such a loop, and the
// pending operation is its exchange, which would succeed.
func Pure(s *parts.Stepper) (pure bool) {
	o := &s.Out
	if s.Start == nil || o.Ops != 1 || len(o.Events) != 1 || len(s.Roots) != 1 || s.Roots[0].Weak ||
		o.Events[0].Access != machine.Read || s.M.Pending() != sched.CompareExchange || s.SlotOf(s.M.Target()) != s.Roots[0].Slot ||
		s.M.AccessOf(s.M.ValueAt(s.Roots[0].Object)) != machine.Update {
		return false
	}
	s.M.Pause()
	s.Kept = append(s.Kept[:0], s.M.Heap...)
	thread := s.M.Thread
	passes, additions := len(o.Passes), s.M.Additions
	defer func() {
		for _, stretch := range s.M.Tried { // the search will not take the failures, so it counts their code now
			if pure {
				stretch.Ran.Store(true)
			}
		}
		s.M.Tried = s.M.Tried[:0]
		if pure && s.M.Additions > additions {
			s.M.Variant.Opaque.Stepped(0, true)
		}
		o.Passes = o.Passes[:passes]
		s.M.Heap, s.Roots, s.M.Trial, s.M.Fuel = append(s.M.Heap[:0], s.Kept...), s.Roots[:1], false, machine.PollInterval
		s.M.Enter(thread)
	}()
	s.M.Trial, s.M.Fuel = true, trialFuel
	s.M.Stack[s.M.FP+s.M.Code[s.M.PC].A] = 0
	s.M.PC++
	s.M.RunLocal()
	if s.M.Status() == mem.StatusRunning && s.M.Pending() == sched.Sleep && !s.M.IdleClock() && !s.M.ReadsClock {
		s.M.Advance(0) // backing off orders nothing
	}
	if s.M.Status() != mem.StatusRunning || len(s.Roots) > 1 || len(o.Passes) > passes {
		return false
	}
	if s.M.Pause(); slices.Equal(s.CopyThread(s.Class), s.Image(s.Start)) {
		return true
	}
	if s.M.Pending() != sched.Load || s.SlotOf(s.M.Target()) != s.Roots[0].Slot {
		return false
	}
	again, result := pastLoad(s)
	again = slices.Clone(again)
	s.M.Heap = append(s.M.Heap[:0], s.Image(s.Start)...)
	s.M.Enter(1)
	first, same := pastLoad(s)
	return first != nil && result == same && slices.Equal(first, again)
}

// pastLoad returns the image that the running thread would have once its pending load
// had given zero, at the first instruction that does anything with it; and the register
// that it is in. The image is nil if that is not so simple.
func pastLoad(s *parts.Stepper) (image []word, result int32) {
	if s.M.Pending() != sched.Load || s.M.Flows[s.M.PC].Assigns != 1 {
		return nil, 0
	}
	loaded := s.M.Code[s.M.PC].A
	result, s.M.PC = loaded, s.M.PastCover(s.M.PC+1)
	if in := s.M.Code[s.M.PC]; in.Op == bytecode.OpMove && in.B == loaded {
		result, s.M.PC = in.A, s.M.PastCover(s.M.PC+1)
	}
	if in := s.M.Code[s.M.PC]; in.Op == bytecode.OpLoop || in.Op == bytecode.OpJump {
		s.M.PC = s.M.PastCover(in.A)
	}
	frame := s.M.FrameAt(s.M.PC)
	if loaded != result && (slices.Contains(frame.Scalars, loaded) || slices.Contains(frame.Refs, loaded)) {
		return nil, 0
	}
	s.M.Stack[s.M.FP+result] = 0
	s.M.Pause()
	return s.CopyThread(s.Class), result
}
