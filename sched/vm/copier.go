package vm

import "github.com/zeebo/xxh3"

// A copier copies what its roots reach, breadth first (Cheney 1970). The copy
// depends only on the shape and contents of that data, not on where it lay.
type copier struct {
	*machine
	purpose purpose
	out     []word
	sources []word // where each copied object lay, in order
	scanned int    // how many of them have had their references copied
	relocs  []int32

	// moved holds, by offset, the stamp of the copy that took the object there
	// and its offset in that copy. Copies from firstStamp on are rivals: an
	// object that an earlier one took is a conflict.
	moved             []uint64
	stamp, firstStamp uint64
	conflicts         []conflict
	named             map[word]word // the names of objects with flagNamed

	keptTexts [][]byte
	textIndex map[word]word
}

// purpose decides what a copy does with texts and flags.
type purpose uint8

const (
	toCollect purpose = iota // the copy becomes the heap
	toSave                   // the copy outlives the heap, so texts are interned
	toCompare                // the copy is only hashed
)

type conflict struct {
	at    word // the offset of the reference
	owner int  // which of the rival copies took its object
}

// begin starts a copy, with no rivals.
func (c *copier) begin(purpose purpose) {
	c.purpose, c.conflicts = purpose, c.conflicts[:0]
	c.beginRival()
	c.firstStamp = c.stamp
}

// beginRival starts another copy, of data that the earlier ones should not share.
func (c *copier) beginRival() {
	if c.stamp++; c.stamp == 1<<32 {
		panic(&Limit{Reason: "the search outgrew its counters"})
	}
	if len(c.moved) < len(c.heap) {
		c.moved = append(c.moved, make([]uint64, cap(c.heap)-len(c.moved))...)
	}
	c.out, c.sources, c.scanned, c.relocs = append(c.out[:0], 0), c.sources[:0], 0, c.relocs[:0]
}

// take copies one object, whatever its flags, and returns its new offset.
func (c *copier) take(object word) word {
	head := c.heap[object]
	at := word(len(c.out))
	c.out = append(c.out, c.heap[object:object+word(sizeOf(head))]...)
	if c.purpose != toCollect {
		c.out[at] &^= transientFlags
	}
	if c.layouts[head&layoutMask].shape == shapeArray {
		c.out[at+arrayCapacity] = word(sizeOf(head))
	}
	c.moved[object] = c.stamp<<32 | at
	c.sources = append(c.sources, object)
	return at
}

// forward returns what ref becomes in the copy. It lay at offset from, if at all.
func (c *copier) forward(ref, from word) word {
	if !inHeap(ref) {
		if ref&tagMask == tagLocalText {
			return c.forwardText(ref)
		}
		return ref
	}
	head, moved := c.heap[ref], c.moved[ref]
	switch {
	case head&flagNamed != 0:
		return c.named[ref]
	case moved>>32 == c.stamp:
		return moved & lowHalf
	case moved>>32 >= c.firstStamp:
		c.conflicts = append(c.conflicts, conflict{from, int(moved>>32 - c.firstStamp)})
		return 0
	case sizeOf(head) == arrayStart && c.layouts[head&layoutMask].shape == shapeArray:
		return 0 // an emptied buffer is a new one
	}
	return c.take(ref)
}

func (c *copier) forwardText(ref word) word {
	text := c.texts[uint32(ref)]
	switch c.purpose {
	case toSave:
		return c.Program.texts.intern(text)
	case toCompare:
		return xxh3.Hash(text) | tagMask
	}
	if c.textIndex[ref] == 0 {
		if c.textIndex == nil {
			c.textIndex = map[word]word{}
		}
		c.textIndex[ref] = tagLocalText | word(len(c.keptTexts))
		c.keptTexts = append(c.keptTexts, text)
	}
	return c.textIndex[ref]
}

// scan copies all that the objects taken so far can reach.
func (c *copier) scan() {
	for ; c.scanned < len(c.sources); c.scanned++ {
		source := c.sources[c.scanned]
		at := c.moved[source] & lowHalf
		for _, offset := range c.refsOf(c.heap[source:]) {
			if ref := c.heap[source+word(offset)]; ref != 0 {
				ref = c.forward(ref, source+word(offset))
				c.out[at+word(offset)] = ref
				if inHeap(ref) {
					c.relocs = append(c.relocs, int32(at)+offset)
				}
			}
		}
	}
}

// forwardRunning moves the threads that a step under way refers to.
func (c *copier) forwardRunning() {
	c.thread, c.parent, c.child = c.forward(c.thread, 0), c.forward(c.parent, 0), c.forward(c.child, 0)
}

// flip makes the finished copy the heap.
func (c *copier) flip() {
	c.heap, c.out = c.out, c.heap
	c.texts, c.keptTexts, c.textIndex, c.copies = c.keptTexts, nil, nil, nil
	live := len(c.heap)
	for _, text := range c.texts {
		live += len(text) / 8
	}
	c.checkSize(word(live))
	c.textBytes, c.collectAt = 0, max(minimumHeap, 3*live)
}

func (m *machine) crowded() bool { return len(m.heap)+m.textBytes/8 > m.collectAt }
