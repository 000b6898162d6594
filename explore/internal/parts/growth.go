package parts

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"pepcheck/internal/source"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/mem"
)

// A Growth is a thread or shared object, and how many states it has had.
type Growth struct {
	Name      string // empty for a thread that has none
	Thread    bool
	Twins     bool // other threads start at the same place
	Span      source.Span
	Values    int
	Variables []string // a thread's variables that differ most among them
	Threads   int      // about how many the whole program starts, main included
}

// Growth lists the threads and shared objects that have had the most states.
// Call it when no Stepper is at work.
func (s *Space) Growth() []Growth {
	const most, sampledWords, fewestSampled = 5, 1 << 18, 4 // so that it is quick after a time budget has run out
	owners := map[word][]*Part{}
	for id := 1; id < s.Parts(); id++ {
		if part := s.Part(PartID(id)); part.Owner&PartialClass == 0 {
			owners[part.Owner] = append(owners[part.Owner], part)
		}
	}
	largest := slices.SortedFunc(maps.Keys(owners), func(a, b word) int {
		return cmp.Or(cmp.Compare(len(owners[b]), len(owners[a])), cmp.Compare(a, b))
	})
	stepper, threads := s.NewStepper(), 0
	for slot := range Slot(s.Slots()) {
		if s.Slot(slot).Thread {
			threads++
		}
	}
	paths := stepper.paths(owners)
	var growth []Growth
	for _, owner := range largest {
		parts, slot := owners[owner], Slot(owner&^symmetricClass)
		g := Growth{Name: "the program's output", Values: len(parts), Thread: s.Slot(slot).Thread, Threads: threads}
		var label bytecode.Label
		if family := s.Slot(slot).Family; family != nil {
			label = family.label
		}
		twin := slices.IndexFunc(growth, func(other Growth) bool { return other.Thread && other.Span == label.Span })
		switch {
		case len(parts) < 3 || len(growth) == most:
			return growth
		case g.Thread && twin >= 0:
			growth[twin].Twins = true
			continue
		case g.Thread:
			sampled := max(fewestSampled, sampledWords/len(stepper.Image(parts[len(parts)-1])))
			g.Name, g.Variables = stepper.variety(parts, max(1, len(parts)/sampled))
			if g.Name = cmp.Or(label.Name, g.Name); slot == MainSlot {
				g.Name = "main"
			} else {
				g.Twins = owner&symmetricClass != 0 && s.Slot(slot).Family.Size() > 1
			}
		case slot != OutputSlot:
			g.Name = cmp.Or(paths[slot].Text, objectName(s.Slot(slot).Family))
		}
		g.Span = label.Span
		growth = append(growth, g)
	}
	return growth
}

// Subject names g for a sentence.
func (g Growth) Subject() string {
	switch {
	case !g.Thread:
		return g.Name
	case g.Name == "" && g.Span.IsValid():
		return "a thread from line " + strconv.Itoa(g.Span.Position().Line)
	case g.Name == "":
		return "a worker thread"
	case g.Twins:
		return "each thread like " + g.Name
	}
	return "thread " + g.Name
}

// objectName names an object that has no path.
func objectName(f *Family) string {
	t := f.like.Layout.Type
	switch {
	case f.label.Name != "" && t != nil && t.Counted:
		return "the count of references to a " + f.label.Name
	case f.label.Name != "":
		return f.label.Name
	case t != nil && t.Elem != nil:
		state, _, _ := strings.Cut(strings.TrimPrefix(t.Elem.Name, "_"), "<")
		return cmp.Or(libraryStates[state], "the library's "+state)
	}
	return "a condition of the library"
}

// libraryStates says what the objects that the library makes for itself are for.
var libraryStates = map[string]string{
	"Hub": "the workers' queues of tasks", "Network": "the network's listeners", "Connection": "the bytes in a connection",
}

// paths finds how the source reaches the shared objects, from the first few parts of each thread.
func (s *Stepper) paths(owners map[word][]*Part) map[Slot]machine.Path {
	const partsOfEach, mostWalks = 16, 256
	found, walks := map[Slot]machine.Path{}, 0
	for _, owner := range slices.Sorted(maps.Keys(owners)) {
		if !s.Space.Slot(Slot(owner &^ symmetricClass)).Thread {
			continue
		}
		for _, part := range owners[owner][:min(partsOfEach, len(owners[owner]))] {
			if walks++; part.Status != Running || walks > mostWalks {
				continue
			}
			s.Begin(part)
			s.M.Paths(func(object word, path machine.Path) {
				if mem.InHeap(object) {
					return
				}
				if slot := s.M.Entry(object).Slot; slot != NoSlot && path.Better(found[slot], s.Space.Slot(slot).Family.label.Name) {
					found[slot] = path
				}
			})
		}
	}
	return found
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
