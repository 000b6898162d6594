package vm

import "slices"

// Every step copies and hashes the parts that it changes, and every state keeps them. So
// that a long buffer costs only what a step uses of it, a Stepper saves it as pages. A
// page is frozen, with all that only it can reach, into an interned text. That stands for
// it in the directory until an element is next used.
//
// Whether a page is frozen depends only on the state, so equal states stay equal.

// defaultPageWords is Options.PageWords unless that is set.
const defaultPageWords = 256

// pageLength returns how many of a buffer's elements fill a page.
func (m *machine) pageLength(buffer word) word { return m.pageLengthOf(m.layoutOf(buffer).array) }

func (m *machine) pageLengthOf(array *layout) word {
	return word(max(1, m.options.PageWords/array.size))
}

// page returns one of a directory's pages, thawed; null if it is new.
func (m *machine) page(directory, index word) word {
	entry := directory + arrayStart + index
	if m.heap[entry]&tagMask != tagText {
		return m.heap[entry]
	}
	frozen := m.text(m.heap[entry])
	page := m.reserve(len(frozen) / 8)
	copy(bytesOf(m.heap[page:]), frozen)
	for object := m.heap[page:]; len(object) > 0; object = object[sizeOf(object[0]):] {
		for _, offset := range m.refsOf(object) {
			if inHeap(object[offset]) {
				object[offset] += page - 1
			}
		}
	}
	m.heap[entry], m.hot = page, true
	return page
}

// resizePages returns the data of a paged buffer at a new length.
func (m *machine) resizePages(buffer, length word) word {
	l, each := m.layoutAt(buffer).array, m.pageLength(buffer)
	before, pages := (m.heap[buffer+bufferLength]+each-1)/each, max(1, (length+each-1)/each)
	directory := m.resizeArray(m.own.pages, m.heap[buffer+bufferData], pages)
	for i := min(before, pages) - 1; i < pages; i++ {
		page := m.resizeArray(l, m.page(directory, i), min(each, length-i*each))
		m.heap[directory+arrayStart+i] = page
	}
	if pages == 1 {
		m.heap[buffer] &^= flagPaged
		return m.heap[directory+arrayStart]
	}
	return directory
}

// isHot reports whether an object is part of a long buffer that is not all frozen.
func (m *machine) isHot(object []word, l *layout) bool {
	if l == m.own.pages {
		return slices.ContainsFunc(object[arrayStart:sizeOf(object[0])], inHeap)
	}
	return l.array != nil && object[0]&flagPaged == 0 && object[bufferLength] > m.pageLengthOf(l.array)
}

// shelve freezes what it can of the long buffers that the thread and the roots reach.
func (s *Stepper) shelve() {
	if !s.hot {
		return
	}
	for _, buffer := range slices.Backward(s.countReferences()) { // those within a page first
		l := s.layoutAt(buffer).array
		if l == nil || s.heap[buffer+bufferLength] <= s.pageLengthOf(l) {
			continue
		}
		if !s.paged(buffer) {
			if s.aliased[s.heap[buffer+bufferData]] > 1 {
				continue // a method is running on one of its elements
			}
			s.paginate(buffer)
		}
		directory := s.heap[buffer+bufferData]
		for entry := directory + arrayStart; entry < directory+word(sizeOf(s.heap[directory])); entry++ {
			if page := s.heap[entry]; inHeap(page) && s.isPlainTree(page) {
				c := &s.copier
				c.begin(toSave)
				c.take(page)
				c.scan()
				s.heap[entry] = s.Program.texts.intern(bytesOf(c.out[1:]))
			}
		}
	}
}

// countReferences fills s.aliased in, and returns the objects that it met, breadth first.
func (s *Stepper) countReferences() []word {
	s.aliased, s.reached = append(s.aliased[:0], make([]uint8, len(s.heap))...), s.reached[:0]
	meet := func(ref word) {
		if !inHeap(ref) {
			return
		}
		if s.aliased[ref] == 0 {
			s.reached = append(s.reached, ref)
		}
		s.aliased[ref] = min(2, s.aliased[ref]+1)
	}
	meet(s.thread)
	for _, r := range s.roots {
		meet(r.object)
	}
	for i := 0; i < len(s.reached); i++ {
		object := s.heap[s.reached[i]:]
		for _, offset := range s.refsOf(object) {
			meet(object[offset])
		}
	}
	return s.reached
}

// paginate moves a buffer's elements from its one array to pages.
func (s *Stepper) paginate(buffer word) {
	l, each := s.layoutAt(buffer).array, s.pageLength(buffer)
	length, array := s.heap[buffer+bufferLength], s.heap[buffer+bufferData]
	directory := s.resizeArray(s.own.pages, 0, (length+each-1)/each)
	for start := word(0); start < length; start += each {
		page := s.resizeArray(l, 0, min(each, length-start))
		copy(s.heap[page+arrayStart:page+word(sizeOf(s.heap[page]))], s.heap[array+arrayStart+start*word(l.size):])
		s.heap[directory+arrayStart+start/each] = page
	}
	s.heap[buffer] |= flagPaged
	s.heap[buffer+bufferData] = directory
}

// isPlainTree reports whether there is just one way to each object that a page reaches,
// and the search never needs to know of any: none is the machine's own, or can be shared.
func (s *Stepper) isPlainTree(page word) bool {
	for s.work = append(s.work[:0], page); len(s.work) > 0; {
		at := s.work[len(s.work)-1]
		s.work = s.work[:len(s.work)-1]
		l := s.layoutAt(at)
		if at < word(len(s.aliased)) && s.aliased[at] > 1 || l.shape != shapeArray && (l.typ == nil || l.shared) {
			return false
		}
		for _, offset := range s.refsOf(s.heap[at:]) {
			if ref := s.heap[at+word(offset)]; inHeap(ref) {
				s.work = append(s.work, ref)
			} else if ref&tagMask == tagPin || ref&tagMask == tagName && !s.entry(ref).immortal {
				return false
			}
		}
	}
	return true
}
