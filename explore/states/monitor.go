package states

import (
	"slices"

	"pepcheck/sched/vm"
)

// The monitor checks, along each interleaving, that release/acquire allows nothing
// more (Lahav and Margalit 2019). It would if a thread could still miss the newest
// write to an atomic although conflicts order that write before the thread.
//
// Each slot has three sets of racing atomics, whose newest write is unknown to:
const (
	unacquired  = iota // its view
	unordered          // all that conflicts order before its latest access
	unwritten          // likewise, for an atomic's latest write
	monitorSets        // how many sets a slot has
)

// monitorWidth is the most atomics that the sets can hold.
const monitorWidth = 32

func (x *expander) sets(slot vm.Slot) *[monitorSets]uint32 {
	for len(x.next.memory) < monitorSets*int(slot+1) {
		x.next.memory = append(x.next.memory, 0)
	}
	return (*[monitorSets]uint32)(x.next.memory[monitorSets*slot:])
}

func (x *expander) racingBit(slot vm.Slot) uint32 {
	if i, ok := slices.BinarySearch(x.guess.racing, slot); ok {
		return 1 << i
	}
	return 0
}

func (x *expander) applyMonitor(thread vm.Slot, step *step) {
	o := step.detail
	x.sets(vm.Slot(max(len(x.next.parts), int(vm.OutputSlot)+1) - 1))
	own := x.sets(thread)
	for _, slot := range o.Joins {
		own[unacquired] &= x.sets(slot)[unacquired]
		own[unordered] &= x.sets(slot)[unordered]
	}
	for _, slot := range o.Touched {
		own[unordered] &= x.sets(slot)[unordered]
	}
	for _, c := range step.changes {
		if x.from.at(c.slot) == 0 {
			// Whoever reaches a new object has acquired all that its maker had before.
			*x.sets(c.slot) = *x.setsBefore(thread)
			x.forgetBit(x.racingBit(c.slot))
		}
	}
	for i := range o.Events {
		switch e := &o.Events[i]; e.Kind {
		case vm.Synchronises:
			object := x.sets(e.Slot)
			if e.Order&vm.Acquire != 0 {
				own[unacquired] &= object[unacquired]
			}
			if e.Order&vm.Release != 0 {
				object[unacquired] &= own[unacquired]
			}
		case vm.Accesses:
			x.monitorAccess(own, e)
		case vm.Spawns:
			*x.sets(e.Slot) = *own
		}
	}
	for _, slot := range o.Touched {
		x.sets(slot)[unordered] &= own[unordered]
	}
	if o.Drops {
		x.sweep(nil)
	}
	x.finishMonitor()
}

func (x *expander) setsBefore(thread vm.Slot) *[monitorSets]uint32 {
	before := [monitorSets]uint32(x.from.memory[monitorSets*thread:])
	before[unwritten] = before[unordered]
	return &before
}

func (x *expander) forgetBit(bit uint32) {
	for i := range x.next.memory {
		x.next.memory[i] &^= bit
	}
}

func (x *expander) monitorAccess(own *[monitorSets]uint32, e *vm.Effect) {
	atomic, bit := x.sets(e.Slot), x.racingBit(e.Slot)
	if own[unacquired]&^own[unordered]&bit != 0 {
		x.facts.learn(func() bool { return raise(&x.facts.stale) })
	}
	if e.Access.Acquires() {
		own[unacquired] &= atomic[unacquired]
	}
	if !e.Access.Writes() {
		own[unacquired] &^= bit
		own[unordered] &= atomic[unwritten] &^ bit
		atomic[unordered] &= own[unordered]
		return
	}
	own[unordered] &= atomic[unordered]
	released := own[unacquired]
	if e.Access != vm.Write {
		released &= atomic[unacquired]
	}
	for i := range x.next.memory {
		x.next.memory[i] |= bit
	}
	own[unacquired] &^= bit
	own[unordered] &^= bit
	*atomic = [monitorSets]uint32{released &^ bit, own[unordered], own[unordered]}
}

// tickMonitor orders everything so far before everything to come.
func (x *expander) tickMonitor() {
	for slot := range x.next.parts {
		sets := x.sets(vm.Slot(slot))
		sets[unordered], sets[unwritten] = 0, 0
	}
	x.finishMonitor()
}

// finishMonitor clears the sets that mean nothing, and hashes x.next.
func (x *expander) finishMonitor() {
	next := &x.next
	x.sets(vm.Slot(max(len(next.parts), int(vm.OutputSlot)+1) - 1))
	for _, slot := range x.guess.racing {
		if next.at(slot) == 0 {
			x.forgetBit(x.racingBit(slot))
		}
	}
	next.hash = fingerprint{}
	for slot := range vm.Slot(len(next.memory) / monitorSets) {
		sets, id := x.sets(slot), next.at(slot)
		if !x.space.Slot(slot).Atomic {
			sets[unwritten] = 0
		}
		if id != 0 {
			next.hash = next.hash.plus(fingerprint(x.space.Part(id).Hash).mixedWith(sets[:]))
		} else {
			*sets = [monitorSets]uint32{}
		}
	}
}
