package fusion

import (
	"slices"

	"pepcheck/explore/internal/parts"
	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
)

// classify returns the kind of the pending operation.
func (d *driver) classify() mover {
	op := d.M.Pending()
	first, second := d.M.Operands()
	switch op {
	case sched.Exit:
		return endsStep
	case sched.Spawn, sched.Finish:
		return leftMover
	case sched.Join:
		// Nobody can wait for a main thread that holds nothing, so which of several
		// threads it waits for first cannot matter, unless it has looked at the time since.
		if len(d.Out.Joins) > 0 && d.Class == word(parts.MainSlot) && d.M.Heap[d.M.Thread+mem.ThreadHolds] == 0 && !d.M.MetTimer && !d.off {
			return joinsOn
		}
		return firstOp
	case sched.Choose:
		if d.gated {
			return firstOp
		}
		return chooses
	case sched.Rouse:
		return firstOp
	case sched.Print:
		// A later call or an earlier return only leaves fewer orders to explain a history.
		switch {
		case d.Booting:
		case first == word(sched.CallStream):
			return rightMover
		case first == word(sched.ReturnStream), first == word(sched.MadeStream):
			return leftMover
		case d.Rules.Outputs && first == 1:
			return nonMover
		}
		return unseen
	case sched.Sleep:
		if d.M.ReadsClock && !d.Booting { // or Drive would find that out, and take the step again
			return nonMover
		}
		return unseen
	case sched.Wake:
		if d.M.Asleep() {
			return firstOp
		}
		first = second
	case sched.Wait:
		if !d.Private(first) || !d.Private(second) {
			return d.unlessEscaped(nonMover, first, second)
		}
	case sched.Action:
		if d.M.Code[d.M.PC].L == bytecode.ActionWatch {
			return opensStep
		} else if d.M.Code[d.M.PC].L == bytecode.ActionWithRole && ir.Role(second) == ir.Branches {
			return firstOp
		} else if slot := d.SlotOf(first); slot != parts.NoSlot && d.Out.Noted(parts.Acts, slot) {
			return endsStep // it has one manner for each cell
		}
	case sched.Release:
		if d.releasesEarly(first) {
			return leftMover
		}
	case sched.Now:
		first = d.M.Clock()
	}
	if d.Private(first) {
		return unseen
	}
	return d.unlessEscaped(d.classifyShared(op, first, second), first, first)
}

// unlessEscaped ends the step before an operation on an object that has just
// become shared, and has no name yet.
func (d *driver) unlessEscaped(kind mover, objects ...word) mover {
	if slices.ContainsFunc(objects, func(ref word) bool { return mem.InHeap(ref) && !d.Private(ref) }) {
		return endsStep
	}
	return kind
}

func (d *driver) classifyShared(op sched.Op, object, second word) mover {
	slot := d.SlotOf(object)
	if slot == parts.NoSlot {
		return nonMover
	}
	switch known := d.of(slot); {
	case op <= sched.CompareExchange:
		if d.Rules.Weak != nil && d.Rules.Weak(slot) {
			return firstOp
		} else if d.commutes(slot) {
			return bothMover
		}
	case op == sched.Lock || op == sched.Wake || d.hasRole(ir.Takes):
		if (known.cyclic || d.gated) && d.shared {
			return endsStep
		} else if !known.tried {
			return rightMover
		}
	case op == sched.Action && d.gated:
		return opensStep
	case op == sched.Action && d.M.Code[d.M.PC].L == bytecode.ActionWithRole && ir.Role(second) == ir.Spends:
		// A run in which one finds no fault left is like the run in which that fault was
		// not chosen. In all other runs each gets its fault, in whatever order they come.
		return bothMover
	case (op == sched.Unlock || d.hasRole(ir.Gives)) && !known.tried:
		return leftMover
	case (op == sched.NotifyOne || op == sched.NotifyAll) && d.M.FindHold(second, mem.MarkLock) != 0:
		// Only a timeout can change who sleeps while the lock is held.
		if d.M.TimedWaits {
			return rightMover
		}
		return bothMover
	}
	return nonMover
}

// hasRole reports whether the pending operation is an action that commutes as this role says.
// Roles describe what actions do to their cell's value, so none holds where more can be seen:
// where views are tracked, two readers of an RwLock pass on different views in their two orders;
// and a task that finds a cell taken parks, which its worker's other tasks can tell.
func (d *driver) hasRole(role ir.Role) bool {
	if in := &d.M.Code[d.M.PC]; in.KernelOp() != sched.Action || in.L != bytecode.ActionWithRole {
		return false
	}
	_, second := d.M.Operands()
	return ir.Role(second) == role && !d.tracksViews && !d.M.Uses(ir.FiberResume)
}

// commutes reports whether the pending access to an atomic is guessed to commute
// with all that other threads do to it: they hold the same lock, or only count.
func (d *driver) commutes(slot parts.Slot) bool {
	if d.of(slot).unguarded || d.off {
		return false
	}
	d.M.FrameAt(d.M.PC)
	return d.M.Blind[d.M.PC] && !d.tracksViews || len(d.HeldLocks()) > 0
}
