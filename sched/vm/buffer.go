package vm

// A buffer's data is null or one array of its elements; or, with flagPaged, a directory
// of such arrays, all but the last full. Only a Stepper makes those; see pages.go.

func (m *machine) stride(buffer word) word { return word(m.layoutOf(buffer).array.size) }

func (m *machine) paged(buffer word) bool { return m.object(buffer)[0]&flagPaged != 0 }

// element returns the array that holds an element, and the element's offset in it.
func (m *machine) element(buffer, index word) (array, offset word) {
	m.checkNotHanded(m.object(buffer)[0])
	array, stride := m.object(buffer)[bufferData], m.stride(buffer)
	if m.paged(buffer) {
		length := m.pageLength(buffer)
		array, index = m.page(array, index/length), index%length
	}
	return array, arrayStart + index*stride
}

// piece returns the words of as many of count elements as lie together, at least one.
func (m *machine) piece(buffer, start, count word) []word {
	array, offset := m.element(buffer, start)
	words := m.heap[array+offset : array+min(offset+count*m.stride(buffer), word(sizeOf(m.heap[array])))]
	m.charge(8 * len(words))
	return words
}

// elements returns the words of count elements, to be read before anything else is done.
func (m *machine) elements(buffer, start, count word) []word {
	if count == 0 {
		return nil
	} else if !m.paged(buffer) {
		return m.piece(buffer, start, count)
	}
	m.gathered = m.gathered[:0]
	for done := word(0); done < count; done = word(len(m.gathered)) / m.stride(buffer) {
		m.gathered = append(m.gathered, m.piece(buffer, start+done, count-done)...)
	}
	return m.gathered
}

// setElements gives count elements the values in words.
func (m *machine) setElements(buffer, start, count word, words []word) {
	for count > 0 {
		piece := m.piece(buffer, start, count)
		done := word(len(piece)) / m.stride(buffer)
		words, start, count = words[copy(piece, words):], start+done, count-done
	}
}

// extend adds count elements to a buffer, with the values in words.
func (m *machine) extend(buffer, count word, words []word) {
	length := m.object(buffer)[bufferLength]
	m.resize(buffer, length+count)
	m.setElements(buffer, length, count, words)
}

func (m *machine) resize(ref, length word) {
	buffer := m.address(ref)
	m.checkNotHanded(m.heap[buffer])
	l, data := m.layoutAt(buffer).array, m.heap[buffer+bufferData]
	m.checkSize(length)
	if m.paged(buffer) {
		m.checkSize(length * word(l.size))
		data = m.resizePages(buffer, length)
	} else {
		data = m.resizeArray(l, data, length)
	}
	m.heap[buffer+bufferLength], m.heap[buffer+bufferData] = length, data
	m.hot = m.hot || length > m.pageLength(buffer)
}

// resizeArray returns an array, which may be null, at a new length. Added elements are zero.
func (m *machine) resizeArray(l *layout, array, length word) word {
	size, used := arrayStart+length*word(l.size), word(arrayStart)
	if array != 0 {
		used = word(sizeOf(m.heap[array]))
	}
	if array == 0 || size > m.heap[array+arrayCapacity] {
		m.checkSize(size)
		capacity := max(size, 2*used)
		grown := m.reserve(int(capacity))
		if array != 0 {
			copy(m.heap[grown:], m.heap[array:array+used])
		}
		array = grown
		m.heap[array+arrayCapacity] = capacity
	} else if size > used {
		clear(m.heap[array+used : array+size])
	}
	m.heap[array] = header(l, int(size))
	return array
}
