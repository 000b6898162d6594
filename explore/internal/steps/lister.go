package steps

import "pepcheck/explore/internal/parts"

// A Lister is told which parts the moves replace. Most moves are put together from memoised
// pieces, and it is told of each piece only when that is computed. So every move that could be
// in a cycle is some Step, with an Effect for each of its causes that is Sure and any number for
// the others. It may be told of a piece twice, and of one that no move uses.
type Lister interface {
	// Step lists replacements that are made together. Shares says that one is not the thread's own.
	// The outcome is nil for a tick or a spin.
	Step(swaps []Swap, causes []Cause, shares bool, o *parts.Outcome)
	Effect(cause Cause, swap Swap)
}

// A Swap is the replacement of one part by another, or by itself. 0 is an empty slot.
type Swap struct{ Before, After parts.PartID }

// A Cause is what a step has in common with the replacements that depend on more than its memo entry.
type Cause struct {
	Kind CauseKind
	Slot parts.Slot
	Of   uint64
}

// CauseKind classifies a Cause.
type CauseKind uint32

// The kinds of cause.
const (
	Tail   CauseKind = iota + 1 // after a head that stops Of this cut
	Count                       // Of this amount to the atomic in Slot
	Notify                      // Of this condition
	Drop                        // of an object that nothing reaches
)

// Sure reports whether the cause always has an effect.
func (c Cause) Sure() bool { return c.Kind <= Count }

// mayRepeat reports whether a step can be in a real cycle. None counts a pass.
func mayRepeat(o *parts.Outcome) bool { return len(o.Passes) == 0 }

// listedWhenComputed reports whether each replacement of a step is in its memo entry or has a Cause.
func listedWhenComputed(step *Step, o *parts.Outcome) bool {
	return step.weighed && o.Printed == "" && !o.Has(parts.Logs)
}

// listStep lists a step from From that has just been computed. A head has no thread.
func (x *Expander) listStep(step *Step, o *parts.Outcome, thread *parts.Part) {
	if x.Lister == nil || !listedWhenComputed(step, o) || !mayRepeat(o) {
		return
	}
	swaps, causes := x.swaps[:0], x.causes[:0]
	if thread == nil {
		causes = append(causes, Cause{Kind: Tail, Of: uint64(step.Thread)})
	} else {
		swaps = append(swaps, Swap{thread.ID, step.Thread})
	}
	for _, c := range step.Changes {
		swaps = append(swaps, Swap{x.From.At(c.Slot), c.Part})
	}
	for _, c := range o.Counts {
		causes = append(causes, Cause{Kind: Count, Slot: c.Slot, Of: c.Amount})
	}
	for _, n := range o.Notifies {
		causes = append(causes, Cause{Kind: Notify, Of: uint64(n.Condition)})
	}
	if o.Drops {
		causes = append(causes, Cause{Kind: Drop})
	}
	x.swaps, x.causes = swaps, causes
	x.Lister.Step(swaps, causes, len(step.Changes) > 0, o)
}

func (x *Expander) listEffect(cause Cause, before, after parts.PartID) {
	if x.Lister != nil {
		x.Lister.Effect(cause, Swap{before, after})
	}
}

// listWhole lists the move to Next as one piece.
func (x *Expander) listWhole(thread parts.Slot, o *parts.Outcome) {
	if x.Lister == nil {
		return
	}
	x.swaps = x.swaps[:0]
	for slot := range parts.Slot(max(len(x.Next.Parts), len(x.From.Parts))) {
		if s := (Swap{x.From.At(slot), x.Next.At(slot)}); s.Before != s.After || slot == thread {
			x.swaps = append(x.swaps, s)
		}
	}
	x.Lister.Step(x.swaps, nil, len(x.swaps) > 1, o)
}
