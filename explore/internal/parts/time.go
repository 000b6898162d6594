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

// Clock returns the words of a part that IsClock.
func (p *Part) Clock() []word { return p.Image[1:] }

// surveyTimes fills in a new part's Times. If the program reads the clock, parts that
// differ in nothing else get the same Hash and Rank.
func (s *Stepper) surveyTimes(part *Part) {
	if !s.M.Ticks() || part.Image[0] == word(OutputSlot) {
		return
	}
	times := &Times{Due: s.M.AppendDue(nil, part.Image), IsClock: s.M.Layouts[part.Image[1]&mem.LayoutMask].Shape == bytecode.ShapeClock}
	if part.Times = times; !s.M.ReadsClock {
		return
	}
	times.Instants = appendInstants(nil, part.Image)
	for _, name := range part.Names {
		times.Instants = appendInstants(times.Instants, s.M.Entry(word(name)).Words)
	}
	s.M.EachObject(part.Image, func(at int, l *bytecode.Layout) {
		if l.Shape == bytecode.ShapeTimer {
			times.Deadlines = append(times.Deadlines, part.Image[at+mem.TimerDeadline])
		}
	})
	masked := slices.Clone(part.Image)
	s.M.MaskTimes(masked)
	sum := machine.HashWords(masked)
	part.Hash = [2]uint64{sum.Lo, sum.Hi}
	like, _ := s.Space.untimed.LoadOrStore(part.Hash, part)
	part.like = like.(*Part)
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
	s.Kept = append(s.Kept[:0], part.Image...)
	s.M.PassTime(s.Kept, now, choice, idle)
	if machine.EqualWords(s.Kept, part.Image) {
		return part
	}
	return s.Intern(s.Kept, part.relocs)
}

// Lend implements machine.Host. The step depends on the object, though it does not touch it.
func (s stepperHost) Lend(name word) machine.Loan {
	slot := s.M.Entry(name).Slot
	if i := slices.IndexFunc(s.Roots, func(r root) bool { return r.Slot == slot }); i >= 0 {
		return machine.Loan{At: s.Roots[i].Object}
	}
	if slot != NoSlot {
		if part := s.env.Part(slot); part.ID != 0 {
			return machine.Loan{Image: part.Image, Relocs: part.relocs}
		}
	}
	panic(&bytecode.Limit{Reason: "there is nothing to look ahead with"})
}
