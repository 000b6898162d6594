package vm

import (
	"slices"

	"pepcheck/sched"
)

// A retry loop loads an atomic, computes, and tries a compare_exchange. If a
// failure would bring the thread back to where it was before the load, or to another
// load that goes on in just the same way, then failed passes change nothing, and the pass that succeeds could as well have
// loaded just before its exchange. So the two are one step, and no state shows a
// thread between them (Flanagan, Freund and Qadeer 2004 call such loops pure).

// trialFuel bounds the loop passes and calls spent on following a failure.
const trialFuel = 32

// retries reports whether the step so far is the load of such a loop, and the
// pending operation is its exchange, which would succeed.
func (s *Stepper) retries() bool {
	o := &s.outcome
	if s.guess.Unfused || s.start == nil || o.Ops != 1 || len(o.Events) != 1 || len(s.roots) != 1 || s.roots[0].weak ||
		o.Events[0].Access != Read || s.pending() != sched.CompareExchange || s.slotOf(s.target()) != s.roots[0].slot ||
		s.accessOf(s.valueAt(s.roots[0].object)) != Update {
		return false
	}
	s.pause()
	s.kept = append(s.kept[:0], s.heap...)
	thread := s.thread
	passes := len(o.Passes)
	defer func() {
		o.Passes = o.Passes[:passes]
		s.heap, s.roots, s.trial, s.fuel = append(s.heap[:0], s.kept...), s.roots[:1], false, pollInterval
		s.enter(thread)
	}()
	s.trial, s.fuel = true, trialFuel
	s.stack[s.fp+s.code[s.pc].a] = 0
	s.pc++
	s.runLocal()
	if s.status() == statusRunning && s.pending() == sched.Sleep && !s.idleClock() && !s.readsClock {
		s.advance(0) // backing off orders nothing
	}
	if s.status() != statusRunning || len(s.roots) > 1 || len(o.Passes) > passes {
		return false
	}
	if s.pause(); slices.Equal(s.copyThread(s.class), s.start.image) {
		return true
	}
	if s.pending() != sched.Load || s.slotOf(s.target()) != s.roots[0].slot {
		return false
	}
	again, result := s.pastLoad()
	again = slices.Clone(again)
	s.heap = append(s.heap[:0], s.start.image...)
	s.enter(1)
	first, same := s.pastLoad()
	return first != nil && result == same && slices.Equal(first, again)
}

// pastLoad returns the image that the running thread would have once its pending load
// had given zero, at the first instruction that does anything with it; and the register
// that it is in. The image is nil if that is not so simple.
func (s *Stepper) pastLoad() (image []word, result int32) {
	if s.pending() != sched.Load || s.flows[s.pc].assigns != 1 {
		return nil, 0
	}
	loaded := s.code[s.pc].a
	result, s.pc = loaded, s.pc+1
	if in := s.code[s.pc]; in.op == opMove && in.b == loaded {
		result, s.pc = in.a, s.pc+1
	}
	if in := s.code[s.pc]; in.op == opLoop || in.op == opJump {
		s.pc = in.a
	}
	frame := s.frameAt(s.pc)
	if loaded != result && (slices.Contains(frame.scalars, loaded) || slices.Contains(frame.refs, loaded)) {
		return nil, 0
	}
	s.stack[s.fp+result] = 0
	s.pause()
	return s.copyThread(s.class), result
}

// copyThread returns the image of the running thread, which is paused, as if it
// shared nothing that lacks a name.
func (s *Stepper) copyThread(class word) []word {
	c := &s.copier
	c.begin(toSave)
	c.out[0] = class
	c.take(s.thread)
	c.scan()
	return c.out
}
