package parts

import (
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/mem"
)

// In the loose build each task is a thread. The tasks of one worker are mates: they may share data
// that is not thread-safe. Such an object is published like any other that can change, once two mates
// can reach it. It belongs to their worker, and its use by any other thread is a race. A worker is
// known by the slot of the first of its threads.

// worker returns the worker of the running thread.
func (s *Stepper) worker() Slot {
	slot := Slot(s.Class &^ (symmetricClass | PartialClass))
	if family := s.Space.Slot(slot).Family; family != nil && family.ofMates {
		return family.worker
	}
	return slot
}

// spawnsMate reports whether the pending Spawn starts a mate.
func (s *Stepper) spawnsMate() bool { return s.M.Code[s.M.PC].L == bytecode.SpawnBeside }

// SharedByMates reports whether a slot holds data that is not thread-safe.
func (s *Space) SharedByMates(slot Slot) bool {
	family := s.Slot(slot).Family
	return family != nil && family.ofMates && !family.threads
}

// locateAmongMates is called at each use of a slot, and reports whether it holds what mates share.
func (s *Stepper) locateAmongMates(slot Slot) bool {
	if !s.Space.SharedByMates(slot) {
		return false
	} else if s.Space.Slot(slot).Family.worker != s.worker() {
		s.M.Race(notConfined)
	}
	s.MetMate = true
	return true
}

// publishAmongMates publishes the object of the conflict with an index, if that is between mates.
func (s *Stepper) publishAmongMates(index int, c machine.Conflict) bool {
	second := slices.IndexFunc(s.Roots, func(r root) bool { return index < r.conflicts })
	object := s.M.Heap[c.At]
	l := s.M.LayoutAt(object)
	if !s.Roots[c.Owner].ofMates || second >= 0 && !s.Roots[second].ofMates || l.Shape != bytecode.ShapeObject || l.Type == nil {
		return false
	}
	if s.nameOf(object) == object {
		family := s.Space.family([]word{s.Class, 2, word(l.ID)}, func(f *Family) {
			f.like.Layout, f.label, f.ofMates, f.worker = l, bytecode.Label{Name: l.Type.Name}, true, s.worker()
		})
		member := s.fresh(family)
		s.Roots = append(s.Roots, root{Slot: member.Slot, Object: object, owner: word(member.Slot), ofMates: true})
		s.name(object, member)
	}
	return true
}

// Acts implements machine.LooseHost.
func (s stepperHost) Acts(manner ir.Manner) {
	if s.acting == NoSlot {
		return
	}
	o := &s.Out
	o.Notes = slices.DeleteFunc(o.Notes, func(n Note) bool { return n.Kind == Acts && n.Slot == s.acting })
	s.Note(Note{Kind: Acts, Slot: s.acting, Manner: manner})
	o.Spurious = o.Spurious || manner&ir.Doubts != 0
}

// Defers reports whether the step's first action has said that it is a right mover.
func (s *Stepper) Defers() bool {
	return slices.ContainsFunc(s.Out.Notes, func(n Note) bool { return n.Manner&ir.Defers != 0 })
}

// Pick implements machine.LooseHost.
func (s stepperHost) Pick(n int) int { return s.env.Choose(n) }

// MannerOn returns the manner in which a step acts on a slot.
func (o *Outcome) MannerOn(slot Slot) ir.Manner {
	if i := slices.IndexFunc(o.Notes, func(n Note) bool { return n.Kind == Acts && n.Slot == slot }); i >= 0 {
		return o.Notes[i].Manner
	}
	return 0
}

// OnlyRecounts reports whether a step changes what mates share in nothing but its count of references, which
// stays above 0. Nothing can tell that, unless it is the last release or the program has a Weak.
func (s *Stepper) OnlyRecounts(slot Slot, before, after *Part) bool {
	const count = 1 + mem.Identity
	if !s.Space.SharedByMates(slot) || !s.Space.Slot(slot).Family.like.Layout.Counted || s.M.Uses(ir.Upgrade) || s.M.Uses(ir.RefCount) {
		return false
	}
	s.Kept = append(s.Kept[:0], s.Image(before)...)
	changed := s.Image(after)
	s.Kept[count] = changed[count]
	return changed[count]&mem.LowHalf != 0 && slices.Equal(s.Kept, changed)
}
