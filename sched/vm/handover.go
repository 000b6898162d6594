package vm

import "errors"

// Local code is no step of the search, because no other thread can reach its data. A split
// checks that, but only of the references that outlive the step. So an operation that puts
// data within other threads' reach also flags it, and the rest of the step may not use it.
// Between them the two checks make a proof independent of compiler/safety.

// ErrRace is in the Limit of a program that may have a data race, and so has no defined behaviour.
var ErrRace = errors.New("the program may have a data race")

func (m *machine) race(reason string) {
	panic(&Limit{Reason: reason, Span: m.userSpan(), Err: ErrRace})
}

const usedAfterHandover = "a value that is not thread-safe is used after other threads can reach it; that may be a data race"

// A handover is an object that was flagged, and the lock, cell, atomic or thread that reaches it.
type handover struct{ object, by word }

// handOver flags what a root reaches. A thread-safe object that has the flag already is
// passed over with all that it guards; any other would now have two owners.
func (s *Stepper) handOver(root word) {
	if len(s.layoutAt(root).refs) == 0 {
		return
	}
	s.takeBack(root)
	heap, first, twice := s.heap, len(s.handed), false
	for next, from := first, root; ; next++ {
		for _, offset := range s.refsOf(heap[from:]) {
			switch ref := heap[from+word(offset)]; {
			case !inHeap(ref) || heap[ref]&flagVisiting != 0:
			case heap[ref]&flagHanded != 0:
				twice = twice || !s.layoutAt(ref).shared
			default:
				heap[ref] |= flagHanded | flagVisiting
				s.handed = append(s.handed, handover{ref, root})
			}
		}
		if next == len(s.handed) {
			break
		}
		from = s.handed[next].object
	}
	for _, h := range s.handed[first:] {
		heap[h.object] &^= flagVisiting
	}
	if twice {
		s.race(notConfined)
	}
}

// takeBack undoes handOver, for a root that the step uses again.
func (s *Stepper) takeBack(root word) {
	kept := s.handed[:0]
	for _, h := range s.handed {
		if h.by == root {
			s.heap[h.object] &^= flagHanded
		} else {
			kept = append(kept, h)
		}
	}
	s.handed = kept
}

func (s *Stepper) forgetHandovers() {
	for _, h := range s.handed {
		s.heap[h.object] &^= flagHanded
	}
	s.handed = s.handed[:0]
}

// checkNotHanded is called before an object with this header is read or changed. A new
// thread's first local code has a right to what it was given, and an action to its cell's value.
func (m *machine) checkNotHanded(header word) {
	if header&flagHanded != 0 && m.parent == 0 && !m.inAction && !m.layouts[header&layoutMask].shared {
		m.race(usedAfterHandover)
	}
}
