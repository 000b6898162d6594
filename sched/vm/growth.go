package vm

import (
	"cmp"
	"maps"
	"slices"

	"pepcheck/internal/source"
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
		if part := s.Part(PartID(id)); part.image[0]&coreClass == 0 {
			owners[part.image[0]] = append(owners[part.image[0]], part)
		}
	}
	largest := slices.SortedFunc(maps.Keys(owners), func(a, b word) int {
		return cmp.Or(cmp.Compare(len(owners[b]), len(owners[a])), cmp.Compare(a, b))
	})
	stepper := s.NewStepper(&Guess{})
	var growth []Growth
	for _, owner := range largest[:min(most, len(largest))] {
		parts, slot := owners[owner], Slot(owner&^symmetricClass)
		g := Growth{Name: "the program's output", Values: len(parts)}
		var span source.Span
		if family := s.Slot(slot).Family; family != nil {
			span = family.label.span
		}
		switch {
		case len(parts) < 3:
			return growth
		case s.Slot(slot).Thread:
			sampled := max(fewestSampled, sampledWords/len(parts[len(parts)-1].image))
			g.Name, g.Variables = stepper.variety(parts, max(1, len(parts)/sampled))
			g.Name = "thread " + g.Name
		case slot != OutputSlot:
			g.Name = cmp.Or(s.Slot(slot).Family.label.name, "a shared object")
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
		s.begin(parts[i])
		name = cmp.Or(name, s.body())
		for pc, fp := range s.frames {
			f, frame := s.sites[pc].function, s.liveIn(pc, fp)
			if f.source == nil || f.source.Library {
				continue
			}
			for id, local := range f.source.Locals {
				if local.Name == "" {
					continue
				}
				c := &s.copier
				c.begin(toCompare)
				first := f.registers[id]
				for r := first; r < first+int32(s.width(local.Type)); r++ {
					if slices.Contains(frame.refs, r) {
						ref := c.forward(s.stack[fp+r], 0)
						c.out = append(c.out, ref)
					} else if slices.Contains(frame.scalars, r) {
						c.out = append(c.out, s.stack[fp+r])
					}
				}
				if c.scan(); len(c.out) > 1 {
					if values[local.Name] == nil {
						values[local.Name] = map[[2]uint64]bool{}
					}
					hash := hashWords(c.out)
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
