package machine

import (
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
)

// A buffer's data is null or one array of its elements; or, with FlagPaged, a directory
// of such arrays, all but the last full. Only a host makes those. It may also freeze a page into
// an interned text, which stands for it in the directory until an element is next used.

func (m *Machine) stride(buffer word) word { return word(m.LayoutOf(buffer).Array.Size) }

func (m *Machine) Paged(buffer word) bool { return m.Object(buffer)[0]&mem.FlagPaged != 0 }

// element returns the array that holds an element, and the element's offset in it.
func (m *Machine) element(buffer, index word) (array, offset word) {
	m.checkNotHanded(m.Object(buffer)[0])
	array, stride := m.Object(buffer)[mem.BufferData], m.stride(buffer)
	if m.Paged(buffer) {
		length := m.PageLength(buffer)
		array, index = m.page(array, index/length), index%length
	}
	return array, mem.ArrayStart + index*stride
}

// piece returns the words of as many of count elements as lie together, at least one.
func (m *Machine) piece(buffer, start, count word) []word {
	array, offset := m.element(buffer, start)
	words := m.Heap[array+offset : array+min(offset+count*m.stride(buffer), word(mem.SizeOf(m.Heap[array])))]
	m.charge(8 * len(words))
	return words
}

// elements returns the words of count elements, to be read before anything else is done.
func (m *Machine) elements(buffer, start, count word) []word {
	if count == 0 {
		return nil
	} else if !m.Paged(buffer) {
		return m.piece(buffer, start, count)
	}
	m.gathered = m.gathered[:0]
	for done := word(0); done < count; done = word(len(m.gathered)) / m.stride(buffer) {
		m.gathered = append(m.gathered, m.piece(buffer, start+done, count-done)...)
	}
	return m.gathered
}

// setElements gives count elements the values in words.
func (m *Machine) setElements(buffer, start, count word, words []word) {
	for count > 0 {
		piece := m.piece(buffer, start, count)
		done := word(len(piece)) / m.stride(buffer)
		words, start, count = words[copy(piece, words):], start+done, count-done
	}
}

// extend adds count elements to a buffer, with the values in words.
func (m *Machine) extend(buffer, count word, words []word) {
	length := m.Object(buffer)[mem.BufferLength]
	m.resize(buffer, length+count)
	m.setElements(buffer, length, count, words)
}

func (m *Machine) resize(ref, length word) {
	buffer := m.Address(ref)
	m.checkNotHanded(m.Heap[buffer])
	l, data := m.LayoutAt(buffer).Array, m.Heap[buffer+mem.BufferData]
	m.CheckSize(length)
	if m.Paged(buffer) {
		m.CheckSize(length * word(l.Size))
		data = m.resizePages(buffer, length)
	} else {
		data = m.ResizeArray(l, data, length)
	}
	m.Heap[buffer+mem.BufferLength], m.Heap[buffer+mem.BufferData] = length, data
	m.Hot = m.Hot || length > m.PageLength(buffer)
}

// ResizeArray returns an array, which may be null, at a new length. Added elements are zero.
func (m *Machine) ResizeArray(l *bytecode.Layout, array, length word) word {
	size, used := mem.ArrayStart+length*word(l.Size), word(mem.ArrayStart)
	if array != 0 {
		used = word(mem.SizeOf(m.Heap[array]))
	}
	if array == 0 || size > m.Heap[array+mem.ArrayCapacity] {
		m.CheckSize(size)
		capacity := max(size, 2*used)
		grown := m.reserve(int(capacity))
		if array != 0 {
			copy(m.Heap[grown:], m.Heap[array:array+used])
		}
		array = grown
		m.Heap[array+mem.ArrayCapacity] = capacity
	} else if size > used {
		clear(m.Heap[array+used : array+size])
	}
	m.Heap[array] = bytecode.Header(l, int(size))
	return array
}

// defaultPageWords is Options.PageWords unless that is set.
const defaultPageWords = 256

// PageLength returns how many of a buffer's elements fill a page.
func (m *Machine) PageLength(buffer word) word { return m.PageLengthOf(m.LayoutOf(buffer).Array) }

func (m *Machine) PageLengthOf(array *bytecode.Layout) word {
	return word(max(1, m.Options.PageWords/array.Size))
}

// page returns one of a directory's pages, thawed; null if it is new.
func (m *Machine) page(directory, index word) word {
	entry := directory + mem.ArrayStart + index
	if m.Heap[entry]&mem.TagMask != mem.TagText {
		return m.Heap[entry]
	}
	frozen := m.Text(m.Heap[entry])
	page := m.reserve(len(frozen) / 8)
	copy(BytesOf(m.Heap[page:]), frozen)
	for object := m.Heap[page:]; len(object) > 0; object = object[mem.SizeOf(object[0]):] {
		for _, offset := range m.RefsOf(object) {
			if mem.InHeap(object[offset]) {
				object[offset] += page - 1
			}
		}
	}
	m.Heap[entry], m.Hot = page, true
	return page
}

// resizePages returns the data of a paged buffer at a new length.
func (m *Machine) resizePages(buffer, length word) word {
	l, each := m.LayoutAt(buffer).Array, m.PageLength(buffer)
	before, pages := (m.Heap[buffer+mem.BufferLength]+each-1)/each, max(1, (length+each-1)/each)
	directory := m.ResizeArray(m.Own.Pages, m.Heap[buffer+mem.BufferData], pages)
	for i := min(before, pages) - 1; i < pages; i++ {
		page := m.ResizeArray(l, m.page(directory, i), min(each, length-i*each))
		m.Heap[directory+mem.ArrayStart+i] = page
	}
	if pages == 1 {
		m.Heap[buffer] &^= mem.FlagPaged
		return m.Heap[directory+mem.ArrayStart]
	}
	return directory
}
