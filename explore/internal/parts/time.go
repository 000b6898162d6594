package parts

import (
	"slices"

	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/mem"
)

// Times are the points in time that a part holds. They are kept only where a Tick may be enabled.
type Times struct {
	IsClock   bool
	Due       []word // see machine.AppendDue
	Instants  []word // its own in the order of its image, then those of the constant objects that it names
	Deadlines []word // of its timers, likewise
}

// Clock returns the words of a part that IsClock. That has no references, so it is never packed.
func (p *Part) Clock() []word { return p.whole.words[1:] }

// surveyTimes fills in a new part's Times. If the program reads the clock, parts that
// differ in nothing else get the same Hash.
func (s *Stepper) surveyTimes(part *Part, image []word) {
	if !s.M.Ticks() || part.Owner == word(OutputSlot) {
		return
	}
	times := &s.times
	times.Due, times.IsClock = s.M.AppendDue(times.Due[:0], image), s.M.Layouts[image[1]&mem.LayoutMask].Shape == bytecode.ShapeClock
	if s.M.ReadsClock {
		times.Instants, times.Deadlines = appendInstants(times.Instants[:0], image), times.Deadlines[:0]
		for _, name := range part.Names {
			times.Instants = appendInstants(times.Instants, s.M.Entry(word(name)).Words)
		}
		s.M.EachObject(image, func(at int, l *bytecode.Layout) {
			if l.Shape == bytecode.ShapeTimer {
				times.Deadlines = append(times.Deadlines, image[at+mem.TimerDeadline])
			}
		})
		s.masked = append(s.masked[:0], image...)
		s.M.MaskTimes(s.masked)
		sum := machine.HashWords(s.masked)
		part.Hash, part.clocked = [2]uint64{sum.Lo, sum.Hi}, &clocked{key: part.Hash}
	}
	if part.rope != 0 {
		part.Times = s.shareTimes(times)
	} else {
		part.Times = new(times.clone())
	}
}

// clone returns a copy with lists of its own.
func (t *Times) clone() Times {
	return Times{t.IsClock, cloned(t.Due), cloned(t.Instants), cloned(t.Deadlines)}
}

func appendInstants(instants, words []word) []word {
	for _, w := range words {
		if machine.IsInstant(w) {
			instants = append(instants, w)
		}
	}
	return instants
}

// ConstantInstants returns the Instants in the constant objects that module variables lead to.
func (s *Stepper) ConstantInstants() (instants []word) {
	seen := map[word]bool{}
	for work := []word{s.Space.globals}; len(work) > 0; work = work[1:] {
		if words := s.M.Entry(work[0]).Words; words != nil {
			instants = appendInstants(instants, words)
			for _, offset := range s.M.RefsOf(words) {
				if ref := words[offset]; ref&mem.TagMask == mem.TagName && !seen[ref] {
					seen[ref], work = true, append(work, ref)
				}
			}
		}
	}
	return instants
}

// Later returns a thread, or the clock, as it is after a Tick; see machine.PassTime.
func (s *Stepper) Later(part *Part, now word, choice int32, idle word) *Part {
	before := s.open(part)
	s.Kept = append(s.Kept[:0], before.words...)
	s.M.PassTime(s.Kept, now, choice, idle)
	if machine.EqualWords(s.Kept, before.words) {
		return part
	}
	return s.Intern(s.Kept, before.relocs)
}

// Lend implements machine.Host. The step depends on the object, though it does not touch it.
func (s stepperHost) Lend(name word) machine.Loan {
	slot := s.M.Entry(name).Slot
	if i := slices.IndexFunc(s.Roots, func(r root) bool { return r.Slot == slot }); i >= 0 {
		return machine.Loan{At: s.Roots[i].Object}
	}
	if slot != NoSlot {
		if part := s.env.Part(slot); part.ID != 0 {
			lent := *s.open(part)
			if part.rope != 0 { // a loan outlasts the next open
				lent = image{slices.Clone(lent.words), slices.Clone(lent.relocs)}
			}
			return machine.Loan{Image: lent.words, Relocs: lent.relocs}
		}
	}
	panic(&bytecode.Limit{Reason: "there is nothing to look ahead with"})
}
