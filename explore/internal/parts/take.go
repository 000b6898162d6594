package parts

import (
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/mem"
)

// Take does the pending operation, and the local code after it, if it is enabled.
func (s *Stepper) Take() bool {
	op, o := s.M.Pending(), &s.Out
	first, second := s.M.Operands()
	situation := s.M.Situation()
	choice := situation.Choice(op)
	switch op {
	case sched.Action:
		s.acting = s.SlotOf(s.M.Target())
		o.Ungated = o.Ungated || s.M.Code[s.M.PC].L == bytecode.ActionWatch
	case sched.TryLock:
		if slot := s.SlotOf(first); slot != NoSlot {
			s.Record(Effect{Kind: Tries, Slot: slot})
			if s.M.IsHeld(first) {
				s.Record(Effect{Kind: Observes, Slot: slot})
			}
		}
	case sched.Wait, sched.Wake, sched.Rouse:
		s.touch(s.SlotOf(first))
		if op == sched.Rouse && situation.Asleep && !situation.Due {
			o.TimeLeft = s.M.TimeLeft(second)
		}
		if situation.WakesSpuriously(op) && (!situation.Enables(op) || s.env.Choose(2) == 1) {
			o.Spurious = true
			return s.M.Advance(sched.Spurious)
		}
	case sched.NotifyOne, sched.NotifyAll:
		slot := s.SlotOf(first)
		if s.touch(slot); slot != NoSlot && s.M.FindHold(second, mem.MarkLock) == 0 {
			o.Ungated = true // it can turn a spurious wakeup into a real one
			s.Record(Effect{Kind: Observes, Slot: slot})
		}
	case sched.Choose:
		choice = int32(s.env.Choose(int(first)))
		o.Fault = o.Fault || choice != 0 && s.M.Code[s.M.PC].L == bytecode.ChooseFault
	case sched.Load:
		if s.SlotOf(first) != NoSlot && s.M.Destroyed(s.M.Address(first)) {
			return false
		}
	case sched.Upgrade, sched.Now:
		if slot := s.SlotOf(s.M.Target()); slot != NoSlot {
			s.Record(Effect{Kind: Observes, Slot: slot})
		}
	}
	taken := situation.Enables(op) && s.M.Advance(choice)
	if !taken && op == sched.Action && o.Ops > 0 && o.Noted(Acts, s.acting) { // where the step ends has come to depend on the cell
		stepperHost{s}.Acts(o.MannerOn(s.acting)&ir.Inbound | ir.Glances)
	}
	return taken
}

// TakeCount is take for a blind update of a shared atomic. Unless the step has read the
// atomic already, it leaves a Count, and so is the same whatever the atomic holds.
func (s *Stepper) TakeCount() bool {
	atomic, amount := s.M.Operands()
	slot := s.SlotOf(atomic)
	if slices.ContainsFunc(s.Roots, func(r root) bool { return r.Slot == slot }) {
		return s.Take()
	}
	if s.M.Code[s.M.PC].L == bytecode.UpdateSub {
		amount = -amount
	}
	if i := s.countOf(slot); i >= 0 {
		s.Out.Counts[i].Amount += amount
	} else {
		s.Out.Counts = append(s.Out.Counts, Count{slot, amount})
	}
	s.recordAccess(slot, machine.Update)
	s.M.PC++
	s.M.RunLocal()
	return true
}

// Block makes the outcome that of a thread whose pending operation take has refused.
func (s *Stepper) Block() {
	o := &s.Out
	object, marks := s.M.AwaitedHold()
	if o.Blocked = true; object != 0 {
		o.Awaited, o.Marks = s.SlotOf(object), uint32(marks)
	}
	if timer := s.M.AwaitedTimer(); timer != 0 {
		o.TimeLeft = s.M.TimeLeft(timer)
	}
}

// Private reports whether no other thread can reach an object.
func (s *Stepper) Private(ref word) bool {
	if !mem.InHeap(ref) {
		return false
	}
	if s.Unmarked {
		s.markEscapes()
	}
	return s.M.Heap[ref]&mem.FlagEscaped == 0
}

// markEscapes flags what the step has put within reach of other threads.
func (s *Stepper) markEscapes() {
	s.Unmarked = false
	for _, r := range s.Roots {
		for s.work = append(s.work[:0], r.Object); len(s.work) > 0; {
			object := s.M.Heap[s.work[len(s.work)-1]:]
			s.work = s.work[:len(s.work)-1]
			for _, offset := range s.M.RefsOf(object) {
				if ref := object[offset]; mem.InHeap(ref) && s.M.Heap[ref]&mem.FlagEscaped == 0 {
					if s.M.Heap[ref] |= mem.FlagEscaped; s.M.Heap[ref]&mem.FlagOpen != 0 && s.M.LayoutAt(ref).CanLeak() {
						s.M.Heap[ref] |= mem.FlagLeaked
					}
					s.work = append(s.work, ref)
				}
			}
		}
	}
}
