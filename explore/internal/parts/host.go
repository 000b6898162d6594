package parts

import (
	"slices"

	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/machine"
)

// stepperHost is a Stepper as its machine sees it.
type stepperHost struct{ *Stepper }

func (s stepperHost) Locate(name word) word {
	slot := s.M.Entry(name).Slot
	if slot == NoSlot {
		s.M.Limit("a [Shared] object is changed after its constructor has returned")
	}
	ofMates := s.locateAmongMates(slot)
	for i := range s.Roots {
		if s.Roots[i].Slot == slot {
			return s.Roots[i].Object
		}
	}
	r := root{Slot: slot, owner: word(slot), Weak: s.Rules.Weak != nil && s.Rules.Weak(slot) && s.M.Code[s.M.PC].Op == bytecode.OpKernel}
	if r.ofMates = ofMates; ofMates {
		s.Record(Effect{Kind: Observes, Slot: slot})
	}
	if r.Weak {
		r.before = s.env.Visible(slot)
	} else {
		r.before = s.env.Part(slot)
	}
	if r.before.ID == 0 {
		s.M.Limit("a shared object is used that the state does not have")
	}
	before := s.open(r.before)
	r.Object, s.M.Hot = s.M.Unpack(before.words, before.relocs), s.M.Hot || r.before.hot
	s.Roots = append(s.Roots, r)
	if i := s.countOf(slot); i >= 0 {
		s.add(s.M.Heap[r.Object:], s.Out.Counts[i].Amount)
		s.Out.Counts = slices.Delete(s.Out.Counts, i, i+1)
	}
	return r.Object
}

func (s stepperHost) Synchronise(object word, order machine.Order) {
	if slot := s.SlotOf(object); slot != NoSlot {
		s.Record(Effect{Kind: Synchronises, Slot: slot, Order: order})
		if order&machine.Release != 0 {
			s.leakToObject()
			s.handOver(s.M.Address(object))
		}
		if order != machine.Acquire|machine.Release && s.M.LayoutOf(object).Shape != bytecode.ShapeLock {
			s.Record(Effect{Kind: Observes, Slot: slot})
		}
	}
}

func (s stepperHost) Source(atomic word, _ int32) word { return s.M.Address(atomic) }

func (s stepperHost) Accessed(atomic word, _ int32, access machine.Access, value []word) {
	copy(s.M.ValueAt(s.M.Address(atomic)), value)
	if slot := s.SlotOf(atomic); slot != NoSlot {
		if s.recordAccess(slot, access); access.Writes() {
			s.leakToObject()
			s.handOver(s.M.Address(atomic))
		}
	}
}

func (s stepperHost) Joined(handle word) { s.Out.Joins = append(s.Out.Joins, s.SlotOf(handle)) }

func (s stepperHost) Runs(handle word) bool {
	slot := s.SlotOf(handle)
	if s.M.Parent != 0 {
		return false // a new thread has taken no step in which to learn its handle
	}
	if family := s.Space.Slot(slot).Family; s.Class == word(family.Member(0).Slot|symmetricClass) {
		s.Note(Note{Kind: AsksIdentity})
	}
	return s.Class == word(slot)
}

func (s stepperHost) Notify(condition word, all bool, _ int32) {
	if slot := s.SlotOf(condition); slot != NoSlot {
		s.Out.Notifies = append(s.Out.Notifies, Notify{slot, all})
	}
}

func (s stepperHost) Print(stream word, text []byte) {
	if stream >= word(sched.MadeStream) {
		s.Record(Effect{Kind: Logs, Slot: OutputSlot, Stream: sched.Stream(stream), Text: string(text)})
	} else if s.Rules.Outputs && stream == 1 {
		s.Stdout = append(s.Stdout, text...)
		s.M.CheckSize(word(len(s.Stdout)) / 8)
		s.touch(OutputSlot)
		s.Record(Effect{Kind: Observes, Slot: OutputSlot})
	}
}

func (s stepperHost) Collect() {
	c := &s.M.Copier
	c.Begin(machine.ToCollect)
	s.collected = true
	s.M.Globals = c.Forward(s.M.Globals, 0)
	c.ForwardRunning()
	for i := range s.Roots {
		s.Roots[i].Object = c.Forward(s.Roots[i].Object, 0)
	}
	for i, h := range s.handed {
		s.handed[i] = handover{c.Forward(h.object, 0), c.Forward(h.by, 0)}
	}
	c.Scan()
	c.Flip()
}

func (s stepperHost) Passed(p bytecode.Pass) {
	if p.Kind >= bytecode.Wait {
		s.Out.Passes = append(s.Out.Passes, p)
	} else if pooled, values := s.M.Variant.Loops[p.Loop].Pooled, s.M.Variant.Opaque; pooled || p.Kind == bytecode.Enter || values != nil && values.BoundsPasses {
		if s.Out.Passes = append(s.Out.Passes, p); pooled {
			s.touch(OutputSlot)
		}
	}
}

func (s stepperHost) Acquiring(name, lock word) { s.unpin(name, lock) }

func (s stepperHost) UsesLeaked(header, offset word, writes bool) {
	if writes {
		s.leaks.write(&s.M, header, offset)
	} else {
		s.leaks.read(&s.M, header, offset)
	}
}

// StrayUnmark gives up, since reductions would trust the mark that is left behind.
func (s stepperHost) StrayUnmark() {
	s.M.Limit("the guard of an RwLock is released by another thread or task than took it")
}
