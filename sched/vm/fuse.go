package vm

import (
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/sched"
)

// A Guess is what a Stepper takes for granted. Its zero value is the most
// hopeful. The search checks it against each Outcome, and starts again with a
// weaker one if it fails, so a wrong guess costs only time.
type Guess struct {
	Slots       []SlotGuess
	Asymmetric  map[*Family]bool // threads that cannot swap slots
	Distinct    bool             // no threads can
	Synchronous bool             // the order in which threads count matters, for the views that it passes on
	Gated       bool             // only a step's first operation can wait
	Outputs     bool             // the order of what is printed matters
	Unfused     bool             // each operation on a shared object starts a step
}

// SlotGuess is what is known not to hold of one shared object.
type SlotGuess struct {
	Tried     bool // a lock or cell whose holder a try can see
	Split     bool // one that may be part of a cycle in the lock order
	Unguarded bool // an atomic that no one lock protects, and that is not just counted
	Weak      bool // an atomic whose accesses can race, and which is read through Env.Visible
}

// Of returns the guess about a slot.
func (g *Guess) Of(slot Slot) SlotGuess {
	if int(slot) < len(g.Slots) {
		return g.Slots[slot]
	}
	return SlotGuess{}
}

// A mover says which way an operation commutes with every operation of other
// threads (Lipton 1975). Right movers, then one non-mover, then left movers can
// run as one step: any run that splits them has an equivalent that does not.
type mover uint8

const (
	unseen    mover = iota // on a private object
	bothMover              // on an object that a held lock protects
	chooses                // a both-mover that nothing at all may precede, as a step branches only once
	rightMover
	leftMover
	nonMover
	opensStep // a non-mover that nothing shared may precede
	firstOp   // a non-mover that nothing at all may precede
	joinsOn   // a join after other joins
	endsStep
)

// fusion is how far the current step has got.
type fusion struct {
	shared    bool // it has done something that other threads can see
	chose     bool // it began with a choice
	committed bool // it is past its non-mover
	unmarked  bool // objects may have escaped since markEscapes
	passes    bool // it may have passed on an object that is under construction
	overran   bool // its last operation met the clock after its non-mover, so it is no step
	mostOps   int  // if not 0: where it must end for that reason
	taken     []Slot
	locks     []Slot // storage for Effect.Locks
	watchdog  watchdog
}

// lookEvery is how often, in operations, a step checks whether it goes in circles.
const lookEvery = 32

// These end a step that might keep the search from other threads for ever.
const (
	mostEffects = 1 << 15
	mostOps     = 1 << 18
)

// fuse runs as many operations as make one step. With mustStep it takes at least
// one, or the outcome is Blocked.
func (s *Stepper) fuse(mustStep bool) {
	f, o := &s.fusion, &s.outcome
	for ; s.status() == statusRunning && !s.trapped; o.Ops++ {
		first := mustStep && o.Ops == 0
		kind := s.classify()
		if !first && (o.Ops == f.mostOps && o.Ops > 0 || !s.admits(kind) && !s.retries()) {
			return
		}
		if s.metClock = false; !s.take() {
			if o.Blocked = first; first {
				s.explainBlock()
			}
			return
		}
		if s.metClock && !s.booting {
			if f.overran, kind = f.committed, nonMover; f.overran {
				return
			}
		}
		if kind != unseen {
			f.shared, f.unmarked, f.chose = true, true, f.chose || kind == chooses
			f.committed = f.committed || kind > rightMover
		}
		if o.Ops%lookEvery == lookEvery-1 && s.circles() {
			o.Ops++
			return
		}
	}
}

// circles reports whether the step has come back to where it was, as a spin on
// a private atomic does. Ending a step early is always sound.
func (s *Stepper) circles() bool {
	s.checkInterrupt()
	if s.status() != statusRunning || s.trapped || len(s.outcome.Events) > mostEffects {
		return true
	}
	if s.outcome.Ops > mostOps && s.depth <= mostSavedDepth {
		return true
	}
	s.pause()
	repeats := s.fusion.watchdog.repeats(&s.machine)
	if s.crowded() {
		s.collect()
		s.enter(s.thread)
	}
	return repeats
}

func (s *Stepper) admits(kind mover) bool {
	f := &s.fusion
	switch {
	case kind == unseen || kind == joinsOn:
		return true
	case s.booting, len(s.outcome.Joins) > 0, s.guess.Unfused && f.shared:
		return false
	}
	switch kind {
	case bothMover, leftMover:
		return true
	case rightMover, nonMover:
		if f.chose && kind == nonMover && s.pending() == sched.Load && s.Uses(ir.CompareExchange) {
			return false // it may be the start of a retry loop, which must start its step
		}
		return !f.committed
	case opensStep:
		return !f.shared
	}
	return false
}

func (s *Stepper) classify() mover {
	op := s.pending()
	first, second := s.operands()
	switch op {
	case sched.Exit:
		return endsStep
	case sched.Spawn, sched.Finish:
		return leftMover
	case sched.Join:
		// Nobody can wait for a main thread that holds nothing, so which of several
		// threads it waits for first cannot matter, unless it has looked at the time since.
		if len(s.outcome.Joins) > 0 && s.class == word(MainSlot) && s.heap[s.thread+threadHolds] == 0 && !s.metTimer && !s.guess.Unfused {
			return joinsOn
		}
		return firstOp
	case sched.Choose:
		if s.guess.Gated {
			return firstOp
		}
		return chooses
	case sched.Rouse:
		return firstOp
	case sched.Print:
		// A later call or an earlier return only leaves fewer orders to explain a history.
		switch {
		case s.booting:
		case first == word(sched.CallStream):
			return rightMover
		case first == word(sched.ReturnStream), first == word(sched.MadeStream):
			return leftMover
		case s.guess.Outputs && first == 1:
			return nonMover
		}
		return unseen
	case sched.Sleep:
		if s.readsClock && !s.booting {
			return nonMover
		}
		return unseen
	case sched.Wake:
		if s.asleep() {
			return firstOp
		}
		first = second
	case sched.Wait:
		if !s.private(first) || !s.private(second) {
			return s.unlessEscaped(nonMover, first, second)
		}
	case sched.Action:
		if s.code[s.pc].l == actionWatch {
			return opensStep
		}
	case sched.Now:
		first = s.clock()
	}
	if s.private(first) {
		return unseen
	}
	return s.unlessEscaped(s.classifyShared(op, first, second), first, first)
}

// unlessEscaped ends the step before an operation on an object that has just
// become shared, and has no name yet.
func (s *Stepper) unlessEscaped(kind mover, objects ...word) mover {
	if slices.ContainsFunc(objects, func(ref word) bool { return inHeap(ref) && !s.private(ref) }) {
		return endsStep
	}
	return kind
}

func (s *Stepper) classifyShared(op sched.Op, object, second word) mover {
	slot := s.slotOf(object)
	if slot == NoSlot {
		return nonMover
	}
	switch guess := s.guess.Of(slot); {
	case op <= sched.CompareExchange:
		if guess.Weak {
			return firstOp
		} else if s.commutes(slot) {
			return bothMover
		}
	case op == sched.Lock || op == sched.Wake || s.plays(ir.Takes):
		if (guess.Split || s.guess.Gated) && s.fusion.shared {
			return endsStep
		} else if !guess.Tried {
			return rightMover
		}
	case op == sched.Action && s.guess.Gated:
		return opensStep
	case (op == sched.Unlock || s.plays(ir.Gives)) && !guess.Tried:
		return leftMover
	case (op == sched.NotifyOne || op == sched.NotifyAll) && s.findHold(second, markLock) != 0:
		// Only a timeout can change who sleeps while the lock is held.
		if s.timedWaits {
			return rightMover
		}
		return bothMover
	}
	return nonMover
}

// plays reports whether the pending operation is an action with this role, and that
// counts. It does not where the order in which the cell passes views on matters, nor
// among tasks, which see that a cell is taken by having to park.
func (s *Stepper) plays(role ir.Role) bool {
	if in := &s.code[s.pc]; in.kernelOp() != sched.Action || in.l != actionWithRole {
		return false
	}
	_, second := s.operands()
	return ir.Role(second) == role && !s.guess.Synchronous && !s.Uses(ir.FiberResume)
}

// commutes reports whether the pending access to an atomic is guessed to commute
// with all that other threads do to it: they hold the same lock, or only count.
func (s *Stepper) commutes(slot Slot) bool {
	if s.guess.Of(slot).Unguarded || s.guess.Unfused {
		return false
	}
	s.frameAt(s.pc)
	return s.blind[s.pc] && !s.guess.Synchronous || len(s.heldLocks()) > 0
}

// private reports whether no other thread can reach an object.
func (s *Stepper) private(ref word) bool {
	if !inHeap(ref) {
		return false
	}
	if s.fusion.unmarked {
		s.markEscapes()
	}
	return s.heap[ref]&flagEscaped == 0
}

// take does the pending operation if it is enabled.
func (s *Stepper) take() bool {
	op, o := s.pending(), &s.outcome
	first, second := s.operands()
	var choice int32
	switch op {
	case sched.Action:
		if s.code[s.pc].l == actionWatch {
			o.Tangled = true
		} else if !s.fusion.shared {
			o.Gate = s.slotOf(first)
		}
		switch slot := s.slotOf(first); {
		case slot == NoSlot:
		case s.plays(ir.Tries):
			s.record(Effect{Kind: Tries, Slot: slot})
		case s.plays(ir.Puts):
			o.Back = slot
		case s.plays(ir.Gets):
			o.Front = slot
		case s.plays(ir.Takes):
			if !s.advance(0) {
				return false
			}
			s.noteNesting(slot)
			return true
		}
	case sched.Lock, sched.Wake:
		lock := s.wanted()
		if !s.fusion.shared {
			o.Gate = s.slotOf(lock)
		}
		if op == sched.Wake {
			o.Spurious = o.Spurious || s.asleep()
			s.touch(s.slotOf(first))
		}
		if s.isHeld(lock) {
			return false
		}
		s.noteNesting(s.slotOf(lock))
	case sched.Unlock:
		s.fusion.taken = slices.DeleteFunc(s.fusion.taken, func(slot Slot) bool { return slot == s.slotOf(first) })
	case sched.TryLock:
		if slot := s.slotOf(first); slot != NoSlot {
			s.record(Effect{Kind: Tries, Slot: slot})
			if s.isHeld(first) {
				s.record(Effect{Kind: Observes, Slot: slot})
			}
		}
	case sched.Wait:
		s.touch(s.slotOf(first))
	case sched.Rouse:
		s.touch(s.slotOf(first))
		if s.asleep() {
			if choice = sched.TimedOut; !s.canFire(second) || s.env.Choose(2) == 1 {
				choice, o.Spurious = sched.Spurious, true
			}
			if !s.canFire(second) {
				o.TimeLeft = s.timeLeft(second)
			}
		}
	case sched.NotifyOne, sched.NotifyAll:
		slot := s.slotOf(first)
		if s.touch(slot); slot != NoSlot && s.findHold(second, markLock) == 0 {
			o.Tangled = true // it can turn a spurious wakeup into a real one
			s.record(Effect{Kind: Observes, Slot: slot})
		}
	case sched.Choose:
		choice = int32(s.env.Choose(int(first)))
	case sched.Sleep:
		if !s.canFire(first) {
			return false
		}
	case sched.Update:
		if s.count() {
			return true
		}
	case sched.Load:
		if s.slotOf(first) != NoSlot && s.destroyed(s.address(first)) {
			return false
		}
	case sched.Upgrade, sched.Now:
		if slot := s.slotOf(s.target()); slot != NoSlot {
			s.record(Effect{Kind: Observes, Slot: slot})
		}
	}
	return s.advance(choice)
}

func (s *Stepper) noteNesting(lock Slot) {
	if lock == NoSlot {
		return
	}
	for _, outer := range s.fusion.taken {
		s.outcome.Nested = append(s.outcome.Nested, [2]Slot{outer, lock})
	}
	s.fusion.taken = append(s.fusion.taken, lock)
}

func (s *Stepper) explainBlock() {
	o := &s.outcome
	if lock := s.wanted(); lock != 0 {
		o.Awaited, o.Marks = s.slotOf(lock), markLock
	} else if s.pending() == sched.Action {
		o.Awaited, o.Marks = s.slotOf(s.awaited.cell), uint32(s.awaited.marks)
	}
	if timer := s.awaitedTimer(); timer != 0 {
		o.TimeLeft = s.timeLeft(timer)
	}
}

// markEscapes flags what the step has put within reach of other threads.
func (s *Stepper) markEscapes() {
	s.fusion.unmarked = false
	for _, r := range s.roots {
		for s.work = append(s.work[:0], r.object); len(s.work) > 0; {
			object := s.heap[s.work[len(s.work)-1]:]
			s.work = s.work[:len(s.work)-1]
			for _, offset := range s.refsOf(object) {
				if ref := object[offset]; inHeap(ref) && s.heap[ref]&flagEscaped == 0 {
					if s.heap[ref] |= flagEscaped; s.heap[ref]&flagOpen != 0 && s.layoutAt(ref).canLeak() {
						s.heap[ref] |= flagLeaked
					}
					s.work = append(s.work, ref)
				}
			}
		}
	}
}
