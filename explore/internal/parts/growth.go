package parts

import (
	"cmp"
	"maps"
	"slices"

	"pepcheck/internal/source"
	"pepcheck/sched/vm/machine"
)

// A Growth is a thread or shared object, and how many states it has had.
type Growth struct {
	Name      string
	Span      source.Span
	Values    int
	Variables []string // a thread's variables that differ most among them
}

// Growth lists the threads and shared objects that have had the most states.
// Call it when no Stepper is at work.
func (s *Space) Growth() []Growth {
	const most, sampledWords, fewestSampled = 5, 1 << 18, 4 // so that it is quick after a time budget has run out
	owners := map[word][]*Part{}
	for id := 1; id < s.Parts(); id++ {
		if part := s.Part(PartID(id)); part.Image[0]&PartialClass == 0 {
			owners[part.Image[0]] = append(owners[part.Image[0]], part)
		}
	}
	largest := slices.SortedFunc(maps.Keys(owners), func(a, b word) int {
		return cmp.Or(cmp.Compare(len(owners[b]), len(owners[a])), cmp.Compare(a, b))
	})
	stepper := s.NewStepper()
	var growth []Growth
	for _, owner := range largest[:min(most, len(largest))] {
		parts, slot := owners[owner], Slot(owner&^symmetricClass)
		g := Growth{Name: "the program's output", Values: len(parts)}
		var span source.Span
		if family := s.Slot(slot).Family; family != nil {
			span = family.label.Span
		}
		switch {
		case len(parts) < 3:
			return growth
		case s.Slot(slot).Thread:
			sampled := max(fewestSampled, sampledWords/len(parts[len(parts)-1].Image))
			g.Name, g.Variables = stepper.variety(parts, max(1, len(parts)/sampled))
			g.Name = "thread " + g.Name
		case slot != OutputSlot:
			g.Name = cmp.Or(s.Slot(slot).Family.label.Name, "a shared object")
		}
		g.Span = span
		growth = append(growth, g)
	}
	return growth
}

// variety returns the function that a thread runs, and the variables that take
// the most values in every stride'th of its parts.
func (s *Stepper) variety(parts []*Part, stride int) (name string, variables []string) {
	values := map[string]map[[2]uint64]bool{}
	for i := 0; i < len(parts); i += stride {
		if parts[i].Status != Running {
			continue
		}
		s.Begin(parts[i])
		name = cmp.Or(name, s.M.Body())
		for pc, fp := range s.M.Frames {
			f, frame := s.M.Sites[pc].Function, s.M.LiveIn(pc, fp)
			if f.Source == nil || f.Source.Library {
				continue
			}
			for id, local := range f.Source.Locals {
				if local.Name == "" {
					continue
				}
				c := &s.M.Copier
				c.Begin(machine.ToCompare)
				first := f.Registers[id]
				for r := first; r < first+int32(s.M.Width(local.Type)); r++ {
					if slices.Contains(frame.Refs, r) {
						ref := c.Forward(s.M.Stack[fp+r], 0)
						c.Out = append(c.Out, ref)
					} else if slices.Contains(frame.Scalars, r) {
						c.Out = append(c.Out, s.M.Stack[fp+r])
					}
				}
				if c.Scan(); len(c.Out) > 1 {
					if values[local.Name] == nil {
						values[local.Name] = map[[2]uint64]bool{}
					}
					hash := machine.HashWords(c.Out)
					values[local.Name][[2]uint64{hash.Lo, hash.Hi}] = true
				}
			}
		}
	}
	maps.DeleteFunc(values, func(_ string, seen map[[2]uint64]bool) bool { return len(seen) < 3 })
	variables = slices.SortedFunc(maps.Keys(values), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(values[b]), len(values[a])), cmp.Compare(a, b))
	})
	return name, variables[:min(3, len(variables))]
}
