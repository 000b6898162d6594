// Package potential gives each state a number that most moves raise.
//
// A state's potential is the sum of its parts' weights. Any weights are sound. But a move
// that raises the potential cannot close a cycle, which spares a look for livelock and
// lets other moves be left out. So a part is weighed when a move first makes it, such
// that the move rises. A weight never changes once it is set.
package potential

import "pepcheck/explore/internal/parts"

// A grade is the usual rise to a new part, and the limit on its weight that keeps the sum
// over a state's parts from overflowing.
type grade struct{ rise, most int64 }

// gradeOf lets the parts that are mostly met in one order outweigh those met in many: the
// output, which only grows, then main, which tends to collect what the others do, then
// those, then the shared objects.
func gradeOf(slot parts.Slot, part *parts.Part) grade {
	switch {
	case slot == parts.OutputSlot:
		return grade{1 << 34, 1 << 60}
	case slot == parts.MainSlot:
		return grade{1 << 28, 1 << 60}
	case part.Status != parts.NotThread:
		return grade{1 << 14, 1 << 42}
	}
	return grade{1, 1 << 42}
}

// A thread that comes back to the same place has made a whole pass of a loop. It rises as by so
// many steps, so that each step of a longer way to the same part can rise too.
const stepsPerPass = 8

// Weight returns a part's weight. If it has none yet, that is the one wanted.
func Weight(part *parts.Part, wanted int64) int64 {
	// The lowest bit says that it has one.
	if part.Rank().Load() == 0 && part.ID != 0 {
		part.Rank().CompareAndSwap(0, wanted<<1|1)
	}
	return part.Rank().Load() >> 1
}

// A Scale finds what one move adds to the potential.
type Scale struct {
	rise  int64
	fresh []replacement // whose new parts had no weight
}

type replacement struct {
	before int64
	after  *parts.Part
	grade  grade
}

// Replace adds the change of one slot.
func (s *Scale) Replace(slot parts.Slot, before, after *parts.Part) {
	old := Weight(before, 0)
	if after.Rank().Load() == 0 && after.ID != 0 {
		grade := gradeOf(slot, after)
		if slot != parts.MainSlot && after.Status == parts.Running && after.PC == before.PC {
			grade.rise *= stepsPerPass
		}
		s.fresh = append(s.fresh, replacement{old, after, grade})
	} else {
		s.rise += Weight(after, 0) - old
	}
}

// Settle returns the rise of the replacements since it was last called.
func (s *Scale) Settle() (rise int64) {
	rise = s.rise
	for i, r := range s.fresh {
		wanted := r.before + r.grade.rise
		if i == len(s.fresh)-1 && rise+r.grade.rise <= 0 {
			wanted += 1 - rise
		}
		rise += Weight(r.after, min(wanted, r.grade.most)) - r.before
	}
	s.rise, s.fresh = 0, s.fresh[:0]
	return rise
}

// Add adds a change that is in no part.
func (s *Scale) Add(rise int64) { s.rise += rise }
