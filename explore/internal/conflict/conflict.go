// Package conflict says when two steps of different threads may not commute: when they
// touch one shared object, and one of them changes it. Steps that do not conflict lead to
// the same state in either order, and neither enables or disables the other.
//
// Two things that touch no object in common still do not commute, and their users treat
// them apart: a join and the end of its thread, and the Tick of the idle clock and anything.
package conflict

import (
	"iter"

	"pepcheck/explore/internal/parts"
)

// A Touch is a step's use of a shared object.
type Touch struct {
	Slot   parts.Slot
	Writes bool
}

// Conflicts is the rule.
func (t Touch) Conflicts(other Touch) bool { return t.Slot == other.Slot && (t.Writes || other.Writes) }

// Touches visits what a step touches, and whether fusion has guessed that this use
// commutes with all others after all. Any use of a lock, cell or condition is a write.
func Touches(o *parts.Outcome) iter.Seq2[Touch, bool] {
	return func(visit func(Touch, bool) bool) {
		for _, slot := range o.Touched {
			if !visit(Touch{slot, true}, false) {
				return
			}
		}
		for i := range o.Events {
			if e := &o.Events[i]; e.Kind == parts.Accesses && !visit(Touch{e.Slot, e.Access.Writes()}, e.Moved) {
				return
			}
		}
	}
}

// A Footprint is a set of touches, with slots taken modulo 64, so that the rule takes three
// instructions. It may see a conflict where there is none, and never the reverse.
type Footprint struct{ reads, writes uint64 }

// Add returns the footprint with one more touch.
func (f Footprint) Add(t Touch) Footprint {
	if t.Writes {
		f.writes |= 1 << (t.Slot % 64)
	} else {
		f.reads |= 1 << (t.Slot % 64)
	}
	return f
}

// With returns the union of two footprints.
func (f Footprint) With(g Footprint) Footprint {
	return Footprint{f.reads | g.reads, f.writes | g.writes}
}

// Conflicts reports whether some touch of f may conflict with one of g.
func (f Footprint) Conflicts(g Footprint) bool {
	return f.writes&(g.reads|g.writes)|f.reads&g.writes != 0
}

// Of returns the footprint of a step, without the accesses that commute with all others.
//
// The back of a cell's queue counts as an object of its own, 32 slots further on, because a
// send and a receive that are both enabled commute. One can enable the other, though, so a
// step that is waiting touches both ends.
func Of(space *parts.Space, o *parts.Outcome, waiting bool) (f Footprint) {
	for t, commutes := range Touches(o) {
		if commutes {
			continue
		}
		if waiting || !o.Noted(parts.UsesBack, t.Slot) {
			f = f.Add(t)
		}
		if space.Slot(t.Slot).Cell && (waiting || !o.Noted(parts.UsesFront, t.Slot)) {
			f = f.Add(Touch{t.Slot + 32, true})
		}
	}
	return f
}
