package parts

import (
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
)

// A thread that waits on a condition keeps references into the value that it has
// unlocked, which other threads go on to change. The value belongs to the lock's
// part, so the thread's references become tokens for entries in a list that the
// lock carries, and turn back into references when it locks again.
//
// The lock's list is in order of index. An entry's mark is its index and, in the
// low half, how many threads have a token for it. Each thread lists its own
// tokens by lock and index.

const pinIndexBits = 28

func pinToken(lock, index word) word { return mem.TagPin | word(uint32(lock))<<pinIndexBits | index }

// pin replaces the running thread's reference at heap offset at with a token.
func (s *Stepper) pin(at, name, lock word) {
	object := s.M.Heap[at]
	entry := s.M.Heap[lock+mem.LockPins]
	for entry != 0 && s.M.Heap[entry+mem.LinkObject] != object {
		entry = s.M.Heap[entry+mem.LinkNext]
	}
	if entry == 0 {
		head, index := lock+mem.LockPins, word(0)
		for ; s.M.Heap[head] != 0 && s.M.Heap[s.M.Heap[head]+mem.LinkMark]>>32 == index; index++ {
			head = s.M.Heap[head] + mem.LinkNext
		}
		entry = s.M.Link(head, object, 0, index<<32)
	}
	index := s.M.Heap[entry+mem.LinkMark] >> 32
	s.M.Heap[at] = pinToken(name, index)
	for own := s.M.Heap[s.M.Thread+mem.ThreadPins]; own != 0; own = s.M.Heap[own+mem.LinkNext] {
		if s.M.Heap[own+mem.LinkObject] == name && s.M.Heap[own+mem.LinkMark] == index {
			return
		}
	}
	s.M.Link(s.M.Thread+mem.ThreadPins, name, 0, index)
	s.M.Heap[entry+mem.LinkMark]++
}

// unpin turns the running thread's tokens for a lock back into references.
func (s *Stepper) unpin(name, lock word) {
	for head := s.M.Thread + mem.ThreadPins; s.M.Heap[head] != 0; {
		own := s.M.Heap[head]
		if s.M.Heap[own+mem.LinkObject] != name {
			head = own + mem.LinkNext
			continue
		}
		s.M.Heap[head] = s.M.Heap[own+mem.LinkNext]
		index, entries := s.M.Heap[own+mem.LinkMark], lock+mem.LockPins
		for s.M.Heap[s.M.Heap[entries]+mem.LinkMark]>>32 != index {
			entries = s.M.Heap[entries] + mem.LinkNext
		}
		entry := s.M.Heap[entries]
		s.replace(pinToken(name, index), s.M.Heap[entry+mem.LinkObject])
		if s.M.Heap[entry+mem.LinkMark]--; s.M.Heap[entry+mem.LinkMark]&mem.LowHalf == 0 {
			s.M.Heap[entries] = s.M.Heap[entry+mem.LinkNext]
		}
	}
}

// replace changes every reference old, in the heap and on the stack, to ref.
func (s *Stepper) replace(old, ref word) {
	s.M.EachObject(s.M.Heap, func(at int, _ *bytecode.Layout) {
		object := s.M.Heap[at:]
		for _, offset := range s.M.RefsOf(object) {
			if object[offset] == old {
				object[offset] = ref
			}
		}
	})
	for pc, fp := range s.M.Frames {
		for _, r := range s.M.LiveIn(pc, fp).Refs {
			if s.M.Stack[fp+r] == old {
				s.M.Stack[fp+r] = ref
			}
		}
	}
}
