package machine

import (
	"slices"

	"github.com/zeebo/xxh3"

	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
)

// A copier copies what its roots reach, breadth first (Cheney 1970). The copy
// depends only on the shape and contents of that data, not on where it lay.
type copier struct {
	*Machine
	purpose Purpose
	Out     []word
	Sources []word // where each copied object lay, in order
	scanned int    // how many of them have had their references copied
	Relocs  []int32

	// Moved holds, by offset, the stamp of the copy that took the object there
	// and its offset in that copy. Copies from firstStamp on are rivals: an
	// object that an earlier one took is a conflict.
	Moved             []uint64
	stamp, firstStamp uint64
	Conflicts         []Conflict
	Named             map[word]word // the names of objects with FlagNamed

	keptTexts [][]byte
	textIndex map[word]word
}

// Purpose decides what a copy does with texts and flags.
type Purpose uint8

const (
	ToCollect Purpose = iota // the copy becomes the heap
	ToSave                   // the copy outlives the heap, so texts are interned
	ToCompare                // the copy is only hashed
)

type Conflict struct {
	At    word // the offset of the reference
	Owner int  // which of the rival copies took its object
}

// Begin starts a copy, with no rivals.
func (c *copier) Begin(purpose Purpose) {
	c.purpose, c.Conflicts = purpose, c.Conflicts[:0]
	c.BeginRival()
	c.firstStamp = c.stamp
}

// BeginRival starts another copy, of data that the earlier ones should not share.
func (c *copier) BeginRival() {
	if c.stamp++; c.stamp == 1<<32 {
		panic(&bytecode.Limit{Reason: "the search outgrew its counters"})
	}
	if len(c.Moved) < len(c.Heap) {
		c.Moved = append(c.Moved, make([]uint64, cap(c.Heap)-len(c.Moved))...)
	}
	c.Out, c.Sources, c.scanned, c.Relocs = append(c.Out[:0], 0), c.Sources[:0], 0, c.Relocs[:0]
}

// Take copies one object, whatever its flags, and returns its new offset.
func (c *copier) Take(object word) word {
	head := c.Heap[object]
	at := word(len(c.Out))
	c.Out = append(c.Out, c.Heap[object:object+word(mem.SizeOf(head))]...)
	if c.purpose != ToCollect {
		c.Out[at] &^= mem.TransientFlags
	}
	if c.Layouts[head&mem.LayoutMask].Shape == bytecode.ShapeArray {
		c.Out[at+mem.ArrayCapacity] = word(mem.SizeOf(head))
	}
	c.Moved[object] = c.stamp<<32 | at
	c.Sources = append(c.Sources, object)
	return at
}

// Forward returns what ref becomes in the copy. It lay at offset from, if at all.
func (c *copier) Forward(ref, from word) word {
	if !mem.InHeap(ref) {
		if ref&mem.TagMask == mem.TagLocalText {
			return c.forwardText(ref)
		}
		return ref
	}
	head, moved := c.Heap[ref], c.Moved[ref]
	switch {
	case head&mem.FlagNamed != 0:
		return c.Named[ref]
	case moved>>32 == c.stamp:
		return moved & mem.LowHalf
	case moved>>32 >= c.firstStamp:
		c.Conflicts = append(c.Conflicts, Conflict{from, int(moved>>32 - c.firstStamp)})
		return 0
	case mem.SizeOf(head) == mem.ArrayStart && c.Layouts[head&mem.LayoutMask].Shape == bytecode.ShapeArray:
		return 0 // an emptied buffer is a new one
	}
	return c.Take(ref)
}

func (c *copier) forwardText(ref word) word {
	text := c.Texts[uint32(ref)]
	switch c.purpose {
	case ToSave:
		return c.Program.Texts.Intern(text)
	case ToCompare:
		return xxh3.Hash(text) | mem.TagMask
	}
	if c.textIndex[ref] == 0 {
		if c.textIndex == nil {
			c.textIndex = map[word]word{}
		}
		c.textIndex[ref] = mem.TagLocalText | word(len(c.keptTexts))
		c.keptTexts = append(c.keptTexts, text)
	}
	return c.textIndex[ref]
}

// Scan copies all that the objects taken so far can reach.
func (c *copier) Scan() {
	for ; c.scanned < len(c.Sources); c.scanned++ {
		source := c.Sources[c.scanned]
		at := c.Moved[source] & mem.LowHalf
		for _, offset := range c.RefsOf(c.Heap[source:]) {
			if ref := c.Heap[source+word(offset)]; ref != 0 {
				ref = c.Forward(ref, source+word(offset))
				c.Out[at+word(offset)] = ref
				if mem.InHeap(ref) {
					c.Relocs = append(c.Relocs, int32(at)+offset)
				}
			}
		}
	}
}

// Anonymous returns what a copy ToSave of a World's roots would be, without the numbers that the
// World has given its objects. Fingerprints are much of a bounded search, so this keeps none of
// the lists that other copies need, and is twice as fast.
func (c *copier) Anonymous(globals word, threads []word) []word {
	c.Begin(ToSave)
	heap, moved, stamp := c.Heap, c.Moved[:len(c.Heap)], c.stamp<<32
	out := slices.Grow(c.Out, len(heap))[:1+len(heap)] // no copy is longer
	end := word(1)
	forward := func(ref word) word {
		if ref >= word(len(heap)) {
			return c.Forward(ref, 0)
		} else if moved[ref] >= stamp {
			return moved[ref] - stamp
		}
		head, at := heap[ref], end
		if mem.SizeOf(head) == mem.ArrayStart && c.Layouts[head&mem.LayoutMask].Shape == bytecode.ShapeArray {
			return 0
		}
		moved[ref], end = stamp|at, at+word(mem.SizeOf(head))
		if end-at <= shortObject && ref+shortObject <= word(len(heap)) && at+shortObject <= word(len(out)) {
			*(*[shortObject]word)(out[at:]) = *(*[shortObject]word)(heap[ref:])
		} else {
			copy(out[at:end], heap[ref:])
		}
		return at
	}
	forward(globals)
	for _, thread := range threads {
		forward(thread)
	}
	for at := word(1); at < end; {
		object := out[at:][:mem.SizeOf(out[at])]
		l := c.Layouts[object[0]&mem.LayoutMask]
		object[0] &^= mem.TransientFlags
		refs := l.Refs
		switch {
		case l.Shape == bytecode.ShapeArray:
			object[mem.ArrayCapacity], refs = word(len(object)), c.RefsOf(object)
		case l.Shape == bytecode.ShapeStack:
			refs = c.RefsOf(object)
		case l.Numbered():
			object[mem.Identity] &= mem.LowHalf
		}
		for _, offset := range refs {
			if ref := object[offset]; ref != 0 && ref&mem.TagMask != mem.TagText {
				object[offset] = forward(ref)
			}
		}
		at += word(len(object))
	}
	c.Out = out[:end]
	return c.Out
}

// shortObject is the size up to which it is quicker to copy that many words than to count them.
const shortObject = 8

// ForwardRunning moves the threads that a step under way refers to.
func (c *copier) ForwardRunning() {
	c.Thread, c.Parent, c.Child = c.Forward(c.Thread, 0), c.Forward(c.Parent, 0), c.Forward(c.Child, 0)
}

// Flip makes the finished copy the heap.
func (c *copier) Flip() {
	c.Heap, c.Out = c.Out, c.Heap
	c.Texts, c.keptTexts, c.textIndex, c.Copies = c.keptTexts, nil, nil, nil
	live := len(c.Heap)
	for _, text := range c.Texts {
		live += len(text) / 8
	}
	c.CheckSize(word(live))
	c.TextBytes, c.CollectAt = 0, max(MinimumHeap, 3*live)
}

func (m *Machine) Crowded() bool { return len(m.Heap)+m.TextBytes/8 > m.CollectAt }
