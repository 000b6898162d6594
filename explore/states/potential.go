package states

import "pepcheck/sched/vm"

// A state's potential is the sum of its parts' weights. Any weights are sound. But a move
// that raises the potential cannot close a cycle, which spares a look for livelock and
// lets other moves be left out. So a part is weighed when a move first makes it, such
// that the move rises.

// A grade is the usual rise to a new part, and the limit on its weight that keeps the sum
// over a state's parts from overflowing.
type grade struct{ rise, most int64 }

// gradeOf lets the parts that are mostly met in one order outweigh those met in many: the
// output, which only grows, then main, which tends to collect what the others do, then
// those, then the shared objects.
func gradeOf(slot vm.Slot, part *vm.Part) grade {
	switch {
	case slot == vm.OutputSlot:
		return grade{1 << 34, 1 << 60}
	case slot == vm.MainSlot:
		return grade{1 << 28, 1 << 60}
	case part.Status != vm.NotThread:
		return grade{1 << 14, 1 << 42}
	}
	return grade{1, 1 << 42}
}

// weight returns a part's weight. If it has none yet, that is the one wanted.
func weight(part *vm.Part, wanted int64) int64 {
	// The lowest bit says that it has one.
	if part.Rank.Load() == 0 && part.ID != 0 {
		part.Rank.CompareAndSwap(0, wanted<<1|1)
	}
	return part.Rank.Load() >> 1
}

// A scale finds what one move adds to the potential.
type scale struct {
	rise  int64
	fresh []replacement // whose new parts had no weight
}

type replacement struct {
	before int64
	after  *vm.Part
	grade  grade
}

func (s *scale) replace(slot vm.Slot, before, after *vm.Part) {
	old := weight(before, 0)
	if after.Rank.Load() == 0 && after.ID != 0 {
		s.fresh = append(s.fresh, replacement{old, after, gradeOf(slot, after)})
	} else {
		s.rise += weight(after, 0) - old
	}
}

// settle returns the rise of the replacements since it was last called.
func (s *scale) settle() (rise int64) {
	rise = s.rise
	for i, r := range s.fresh {
		wanted := r.before + r.grade.rise
		if i == len(s.fresh)-1 && rise+r.grade.rise <= 0 {
			wanted += 1 - rise
		}
		rise += weight(r.after, min(wanted, r.grade.most)) - r.before
	}
	s.rise, s.fresh = 0, s.fresh[:0]
	return rise
}

func (x *expander) potential(s *state) int64 {
	var sum int64
	if x.guess.tier == viewsTier {
		sum = s.viewsSize() // so that it rises along a history that only grows
	}
	for _, id := range s.parts {
		sum += weight(x.space.Part(id), 0)
	}
	return sum
}
