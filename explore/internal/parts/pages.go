package parts

import (
	"slices"

	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/mem"
)

// Every step copies and hashes the parts that it changes, and every state keeps them. So
// that a long buffer costs only what a step uses of it, a Stepper saves it as pages. A
// page is frozen, with all that only it can reach, into an interned text. That stands for
// it in the directory until an element is next used.
//
// Whether a page is frozen depends only on the state, so equal states stay equal.

// isHot reports whether an object is part of a long buffer that is not all frozen.
func (s *Stepper) isHot(object []word, l *bytecode.Layout) bool {
	if l == s.M.Own.Pages {
		return slices.ContainsFunc(object[mem.ArrayStart:mem.SizeOf(object[0])], mem.InHeap)
	}
	return l.Array != nil && object[0]&mem.FlagPaged == 0 && object[mem.BufferLength] > s.M.PageLengthOf(l.Array)
}

// shelve freezes what it can of the long buffers that the thread and the roots reach.
func (s *Stepper) shelve() {
	if !s.M.Hot {
		return
	}
	for _, buffer := range slices.Backward(s.countReferences()) { // those within a page first
		l := s.M.LayoutAt(buffer).Array
		if l == nil || s.M.Heap[buffer+mem.BufferLength] <= s.M.PageLengthOf(l) {
			continue
		}
		if !s.M.Paged(buffer) {
			if s.aliased[s.M.Heap[buffer+mem.BufferData]] > 1 {
				continue // a method is running on one of its elements
			}
			s.paginate(buffer)
		}
		directory := s.M.Heap[buffer+mem.BufferData]
		for entry := directory + mem.ArrayStart; entry < directory+word(mem.SizeOf(s.M.Heap[directory])); entry++ {
			if page := s.M.Heap[entry]; mem.InHeap(page) && s.isPlainTree(page) {
				c := &s.M.Copier
				c.Begin(machine.ToSave)
				c.Take(page)
				c.Scan()
				s.M.Heap[entry] = s.M.Program.Texts.Intern(machine.BytesOf(c.Out[1:]))
			}
		}
	}
}

// countReferences fills s.aliased in, and returns the objects that it met, breadth first.
func (s *Stepper) countReferences() []word {
	s.aliased, s.reached = append(s.aliased[:0], make([]uint8, len(s.M.Heap))...), s.reached[:0]
	meet := func(ref word) {
		if !mem.InHeap(ref) {
			return
		}
		if s.aliased[ref] == 0 {
			s.reached = append(s.reached, ref)
		}
		s.aliased[ref] = min(2, s.aliased[ref]+1)
	}
	meet(s.M.Thread)
	for _, r := range s.Roots {
		meet(r.Object)
	}
	for i := 0; i < len(s.reached); i++ {
		object := s.M.Heap[s.reached[i]:]
		for _, offset := range s.M.RefsOf(object) {
			meet(object[offset])
		}
	}
	return s.reached
}

// paginate moves a buffer's elements from its one array to pages.
func (s *Stepper) paginate(buffer word) {
	l, each := s.M.LayoutAt(buffer).Array, s.M.PageLength(buffer)
	length, array := s.M.Heap[buffer+mem.BufferLength], s.M.Heap[buffer+mem.BufferData]
	directory := s.M.ResizeArray(s.M.Own.Pages, 0, (length+each-1)/each)
	for start := word(0); start < length; start += each {
		page := s.M.ResizeArray(l, 0, min(each, length-start))
		copy(s.M.Heap[page+mem.ArrayStart:page+word(mem.SizeOf(s.M.Heap[page]))], s.M.Heap[array+mem.ArrayStart+start*word(l.Size):])
		s.M.Heap[directory+mem.ArrayStart+start/each] = page
	}
	s.M.Heap[buffer] |= mem.FlagPaged
	s.M.Heap[buffer+mem.BufferData] = directory
}

// isPlainTree reports whether there is just one way to each object that a page reaches,
// and the search never needs to know of any: none is the machine's own, or can be shared.
func (s *Stepper) isPlainTree(page word) bool {
	for s.work = append(s.work[:0], page); len(s.work) > 0; {
		at := s.work[len(s.work)-1]
		s.work = s.work[:len(s.work)-1]
		l := s.M.LayoutAt(at)
		if at < word(len(s.aliased)) && s.aliased[at] > 1 || l.Shape != bytecode.ShapeArray && (l.Type == nil || l.Shared) {
			return false
		}
		for _, offset := range s.M.RefsOf(s.M.Heap[at:]) {
			if ref := s.M.Heap[at+word(offset)]; mem.InHeap(ref) {
				s.work = append(s.work, ref)
			} else if ref&mem.TagMask == mem.TagPin || ref&mem.TagMask == mem.TagName && !s.M.Entry(ref).Immortal {
				return false
			}
		}
	}
	return true
}
