package vm

// A thread that waits on a condition keeps references into the value that it has
// unlocked, which other threads go on to change. The value belongs to the lock's
// part, so the thread's references become tokens for entries in a list that the
// lock carries, and turn back into references when it locks again.
//
// The lock's list is in order of index. An entry's mark is its index and, in the
// low half, how many threads have a token for it. Each thread lists its own
// tokens by lock and index.

const pinIndexBits = 28

func pinToken(lock, index word) word { return tagPin | word(uint32(lock))<<pinIndexBits | index }

func (m *machine) checkNotPinned(ref word) {
	if ref&tagMask == tagPin {
		m.race("part of a locked value is used while its lock is not held")
	}
}

// pin replaces the running thread's reference at heap offset at with a token.
func (m *machine) pin(at, name, lock word) {
	object := m.heap[at]
	entry := m.heap[lock+lockPins]
	for entry != 0 && m.heap[entry+linkObject] != object {
		entry = m.heap[entry+linkNext]
	}
	if entry == 0 {
		head, index := lock+lockPins, word(0)
		for ; m.heap[head] != 0 && m.heap[m.heap[head]+linkMark]>>32 == index; index++ {
			head = m.heap[head] + linkNext
		}
		entry = m.link(head, object, 0, index<<32)
	}
	index := m.heap[entry+linkMark] >> 32
	m.heap[at] = pinToken(name, index)
	for own := m.heap[m.thread+threadPins]; own != 0; own = m.heap[own+linkNext] {
		if m.heap[own+linkObject] == name && m.heap[own+linkMark] == index {
			return
		}
	}
	m.link(m.thread+threadPins, name, 0, index)
	m.heap[entry+linkMark]++
}

// unpin turns the running thread's tokens for a lock back into references.
func (m *machine) unpin(name, lock word) {
	for head := m.thread + threadPins; m.heap[head] != 0; {
		own := m.heap[head]
		if m.heap[own+linkObject] != name {
			head = own + linkNext
			continue
		}
		m.heap[head] = m.heap[own+linkNext]
		index, entries := m.heap[own+linkMark], lock+lockPins
		for m.heap[m.heap[entries]+linkMark]>>32 != index {
			entries = m.heap[entries] + linkNext
		}
		entry := m.heap[entries]
		m.replace(pinToken(name, index), m.heap[entry+linkObject])
		if m.heap[entry+linkMark]--; m.heap[entry+linkMark]&lowHalf == 0 {
			m.heap[entries] = m.heap[entry+linkNext]
		}
	}
}

// replace changes every reference old, in the heap and on the stack, to ref.
func (m *machine) replace(old, ref word) {
	m.eachObject(m.heap, func(at int, _ *layout) {
		object := m.heap[at:]
		for _, offset := range m.refsOf(object) {
			if object[offset] == old {
				object[offset] = ref
			}
		}
	})
	for pc, fp := range m.frames {
		for _, r := range m.liveIn(pc, fp).refs {
			if m.stack[fp+r] == old {
				m.stack[fp+r] = ref
			}
		}
	}
}
