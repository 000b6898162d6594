package parts

import "pepcheck/sched/vm/mem"

// Local code is no step of the search, because no other thread can reach its data. A split
// checks that, but only of the references that outlive the step. So an operation that puts
// data within other threads' reach also flags it, and the rest of the step may not use it.
// Between them the two checks make a proof independent of compiler/safety.

// A handover is an object that was flagged, and the lock, cell, atomic or thread that reaches it.
type handover struct{ object, by word }

// handOver flags what a root reaches. A thread-safe object that has the flag already is
// passed over with all that it guards; any other would now have two owners.
func (s *Stepper) handOver(root word) {
	if len(s.M.LayoutAt(root).Refs) == 0 {
		return
	}
	s.takeBack(root)
	heap, first, twice := s.M.Heap, len(s.handed), false
	for next, from := first, root; ; next++ {
		for _, offset := range s.M.RefsOf(heap[from:]) {
			switch ref := heap[from+word(offset)]; {
			case !mem.InHeap(ref) || heap[ref]&mem.FlagVisiting != 0:
			case heap[ref]&mem.FlagHanded != 0:
				twice = twice || !s.M.LayoutAt(ref).Shared
			default:
				heap[ref] |= mem.FlagHanded | mem.FlagVisiting
				s.handed = append(s.handed, handover{ref, root})
			}
		}
		if next == len(s.handed) {
			break
		}
		from = s.handed[next].object
	}
	for _, h := range s.handed[first:] {
		heap[h.object] &^= mem.FlagVisiting
	}
	if twice {
		s.M.Race(notConfined)
	}
}

// takeBack undoes handOver, for a root that the step uses again.
func (s *Stepper) takeBack(root word) {
	kept := s.handed[:0]
	for _, h := range s.handed {
		if h.by == root {
			s.M.Heap[h.object] &^= mem.FlagHanded
		} else {
			kept = append(kept, h)
		}
	}
	s.handed = kept
}

func (s *Stepper) forgetHandovers() {
	for _, h := range s.handed {
		s.M.Heap[h.object] &^= mem.FlagHanded
	}
	s.handed = s.handed[:0]
}
