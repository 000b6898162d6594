package parts

import (
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
)

// A Tally sums Passes up. Its first word counts the times that any loop was entered. Then
// each loop has two: the passes that the threads in it have yet to begin, and those
// that they were to make in all. No run takes the first below 0 or above the second.
type Tally []uint64

// NewTally returns the tally of no passes.
func NewTally(loops []bytecode.Loop) Tally { return make(Tally, 1+2*len(loops)) }

// Allows reports whether a run can make a pass of a pooled loop.
func (t Tally) Allows(p bytecode.Pass) bool {
	left, all := t[1+2*p.Loop], t[2+2*p.Loop]
	return p.Kind == bytecode.Enter || p.Kind == bytecode.Stay && left > 0 || p.Kind == bytecode.Leave && left+p.Count <= all
}

// Add counts a pass of a pooled loop if it is allowed, and reports whether it is.
func (t Tally) Add(p bytecode.Pass) bool {
	switch left, all := &t[1+2*p.Loop], &t[2+2*p.Loop]; {
	case !t.Allows(p):
		return false
	case p.Kind == bytecode.Enter:
		*left, *all = *left+p.Count, *all+p.Count
	case p.Kind == bytecode.Stay:
		*left--
	default:
		*all -= p.Count
	}
	return true
}

// Tallied returns the part for OutputSlot after some passes, or nil if no run makes them.
// That has a Tally, the sum of the Waits, and the number of Adds.
func (s *Stepper) Tallied(before *Part, passes []bytecode.Pass) *Part {
	image := append(s.Kept[:0], make([]word, 4+2*len(s.M.Variant.Loops))...)
	copy(image, s.Image(before))
	image[0], s.Kept = word(OutputSlot), image
	tally, waits, adds := Tally(image[1:]), &image[len(image)-2], &image[len(image)-1]
	for _, p := range passes {
		if p.Kind == bytecode.Wait {
			if *waits += p.Count; !s.M.Variant.Opaque.Lasts(*waits) {
				return nil
			}
		} else if p.Kind == bytecode.Add {
			if *adds++; !s.M.Variant.Opaque.Counts(*adds) {
				return nil
			}
		} else if tally[0] += mem.Truth(p.Kind == bytecode.Enter); s.M.Variant.Loops[p.Loop].Pooled && !tally.Add(p) {
			return nil
		}
		if values := s.M.Variant.Opaque; p.Kind == bytecode.Enter && values != nil && values.BoundsPasses {
			values.Entered(tally[0], p.Count)
		}
	}
	return s.Intern(image, nil)
}
