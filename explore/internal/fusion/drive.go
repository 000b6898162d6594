package fusion

import (
	"slices"

	"pepcheck/explore/internal/parts"
	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/mem"
)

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

// A driver fuses the operations of a parts.Stepper.
type driver struct {
	*parts.Stepper
	*movers
	progress
}

// progress is how far the current step has got.
type progress struct {
	shared    bool         // it has done something that other threads can see
	chose     bool         // it began with a choice
	choseArm  bool         // and so far has only chosen the arm of a Select; see package abstract
	committed bool         // it is past its non-mover
	held      []parts.Slot // the locks that it has taken and not given back
	cycles    machine.Watchdog
}

// lookEvery is how often, in operations, a step checks whether it goes in circles.
const lookEvery = 32

// These end a step that might keep the search from other threads for ever.
const (
	mostEffects = 1 << 15
	mostOps     = 1 << 18
)

// Drive implements parts.Driver.
func (d *driver) Drive(most int) (again int) {
	if d.Booting && d.M.CountsStalls() && d.M.MetTimer {
		return 0
	}
	d.progress = progress{held: d.held[:0]}
	for o := &d.Out; d.M.Status() == mem.StatusRunning && !d.M.Trapped; o.Ops++ {
		first := !d.Booting && o.Ops == 0
		kind, binds := d.classify(), d.choseArm
		if !first && (o.Ops == most && o.Ops > 0 || !d.admits(kind) && (d.extend == nil || !d.extend(d.Stepper))) {
			return 0
		}
		if d.M.ReadsClock && d.M.Pending() == sched.Now { // a stall can come only between steps
			if leap := d.M.Leap(); first {
				o.Leap = leap
			} else if leap > 0 {
				return 0
			}
		}
		d.choseArm = kind == chooses && d.M.Sites[d.M.PC].Within.Short == "_choose_arm" && d.M.Sites[d.M.PC].Within.Library
		pauses := kind == chooses && d.M.Code[d.M.PC].L == bytecode.ChoosePause
		if d.M.MetClock = false; !d.takeNext() {
			if first || binds {
				d.Block()
			}
			return 0
		}
		if d.MetMate || pauses { // which is a non-mover, and a real task may be parked at any operation after it
			if d.committed {
				return o.Ops
			}
			o.Ops++
			return 0
		}
		if kind == firstOp && d.Defers() && !d.tracksViews {
			kind = rightMover
		}
		if d.M.MetClock && d.Booting && d.M.CountsStalls() {
			o.Ops++
			return 0
		}
		if d.M.MetClock && !d.Booting { // in local code, which made a non-mover of the operation
			if kind = nonMover; d.committed {
				return o.Ops
			}
		}
		if kind != unseen {
			d.shared, d.Unmarked, d.chose = true, true, d.chose || kind == chooses
			d.committed = d.committed || kind > rightMover
		}
		if o.Ops%lookEvery == lookEvery-1 && d.circles() {
			o.Ops++
			return 0
		}
	}
	return 0
}

// Committed implements parts.Driver. A step that is long enough to be cut short is not.
func (d *driver) Committed() bool { return d.committed && d.Out.Ops < lookEvery/2 }

// Extends implements parts.Driver.
func (d *driver) Extends() bool {
	d.progress = progress{shared: true, committed: true, held: d.held[:0]}
	return d.admits(d.classify())
}

// circles reports whether the step has come back to where it was, as a spin on
// a private atomic does. Ending a step early is always sound.
func (d *driver) circles() bool {
	d.M.CheckInterrupt()
	if d.M.Status() != mem.StatusRunning || d.M.Trapped || len(d.Out.Events) > mostEffects {
		return true
	}
	if d.Out.Ops > mostOps && d.M.Depth <= parts.MostSavedDepth {
		return true
	}
	d.M.Pause()
	repeats := d.cycles.Repeats(&d.M)
	if d.M.Crowded() {
		d.M.Host.Collect()
		d.M.Enter(d.M.Thread)
	}
	return repeats
}

// admits reports whether the step may go on through an operation of a kind.
func (d *driver) admits(kind mover) bool {
	switch {
	case kind == unseen || kind == joinsOn:
		return true
	case d.Booting, len(d.Out.Joins) > 0, d.off && d.shared:
		return false
	}
	switch kind {
	case bothMover, leftMover:
		return true
	case rightMover, nonMover:
		if d.chose && kind == nonMover && d.M.Pending() == sched.Load && d.M.Uses(ir.CompareExchange) {
			return false // it may be the start of a retry loop, which must start its step
		}
		return !d.committed
	case opensStep:
		return !d.shared
	}
	return false
}

// takeNext takes the pending operation if it is enabled, and notes what the guess must be checked against.
func (d *driver) takeNext() bool {
	op, o := d.M.Pending(), &d.Out
	first, _ := d.M.Operands()
	lock := parts.NoSlot
	switch op {
	case sched.Load, sched.Store, sched.Update, sched.CompareExchange:
		if slot := d.SlotOf(first); slot != parts.NoSlot && d.commutes(slot) {
			return d.takeMoved()
		}
	case sched.Lock, sched.Wake:
		if lock = d.SlotOf(d.M.Wanted()); !d.shared {
			o.Gate = lock
		}
	case sched.Unlock:
		d.held = slices.DeleteFunc(d.held, func(slot parts.Slot) bool { return slot == d.SlotOf(first) })
	case sched.Action:
		lock = d.beginAction(d.SlotOf(d.M.Target()))
	}
	if !d.Take() {
		return false
	}
	if lock != parts.NoSlot {
		for _, outer := range d.held {
			d.Note(parts.Note{Kind: parts.Nests, Slot: lock, Outer: outer})
		}
		d.held = append(d.held, lock)
	}
	return true
}

// takeMoved takes an access to an atomic that is guessed to commute.
func (d *driver) takeMoved() (taken bool) {
	access := len(d.Out.Events)
	if d.M.Blind[d.M.PC] && !d.tracksViews {
		taken = d.TakeCount()
	} else {
		taken = d.Take()
	}
	if taken {
		d.Out.Events[access].Moved = true
	}
	return taken
}

// beginAction notes the role of the pending action, and returns its cell if it takes that as a lock.
func (d *driver) beginAction(cell parts.Slot) (lock parts.Slot) {
	if !d.shared && d.M.Code[d.M.PC].L != bytecode.ActionWatch {
		d.Out.Gate = cell
	}
	switch {
	case cell == parts.NoSlot:
	case d.hasRole(ir.Tries):
		d.Record(parts.Effect{Kind: parts.Tries, Slot: cell})
	case d.hasRole(ir.Puts):
		d.Note(parts.Note{Kind: parts.UsesBack, Slot: cell})
	case d.hasRole(ir.Gets):
		d.Note(parts.Note{Kind: parts.UsesFront, Slot: cell})
	case d.hasRole(ir.Takes):
		return cell
	}
	return parts.NoSlot
}
