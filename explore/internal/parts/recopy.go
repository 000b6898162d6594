package parts

import (
	"slices"

	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/mem"
)

// Most steps change a large part only in a few numbers. The copier would then put
// each object back where it was, so the part's words can be taken as they lie, which
// is several times faster than following its references.

// recopyFrom is the size, in words, from which that is worth a try.
const recopyFrom = 128

// An extent is where a part's objects lie in the heap.
type extent struct{ start, end word }

// recopy makes the copier's copy of a part whose first object is at this offset, if
// every object in it still has its header and its references. The copier does not
// learn that those objects are taken; see reachesRecopied.
func (s *Stepper) recopy(before *Part, object word) bool {
	if before == nil || s.collected || s.M.Options.Poison {
		return false
	}
	opened := s.open(before)
	if len(opened.words) < recopyFrom {
		return false
	}
	c, image, shift := &s.M.Copier, opened.words, object-1
	at := extent{object, shift + word(len(image))}
	c.Out = append(c.Out, s.M.Heap[at.start:at.end]...)
	if shift != 0 {
		for _, reloc := range opened.relocs {
			c.Out[reloc] -= shift
		}
	}
	if object == s.M.Thread { // whose stack is saved anew after each step
		old, saved := image[1+mem.ThreadStack], s.M.Heap[object+mem.ThreadStack]
		if old != 0 && saved != 0 && s.M.Heap[saved] == image[old] {
			copy(c.Out[old:], s.M.Heap[saved:][:mem.SizeOf(image[old])])
			c.Out[1+mem.ThreadStack] = old
		}
	}
	if !s.sameShape(image, c.Out) {
		c.Out = c.Out[:1]
		return false
	}
	c.Relocs, s.recopied = append(c.Relocs, opened.relocs...), append(s.recopied, at)
	return true
}

// sameShape reports whether changed differs from an image in nothing that the copier reads.
func (s *Stepper) sameShape(image, changed []word) bool {
	for at := 1; ; {
		differs := firstDifference(image, changed, at)
		if differs == len(image) {
			return true
		}
		for at+mem.SizeOf(image[at]) <= differs {
			at += mem.SizeOf(image[at])
		}
		old, now := image[at:], changed[at:]
		switch shape := s.M.Layouts[old[0]&mem.LayoutMask].Shape; {
		case old[0] != now[0],
			shape == bytecode.ShapeArray && old[mem.ArrayCapacity] != now[mem.ArrayCapacity],
			shape == bytecode.ShapeStack && old[mem.StackRefs] != now[mem.StackRefs],
			slices.ContainsFunc(s.M.RefsOf(old), func(offset int32) bool { return old[offset] != now[offset] }):
			return false
		}
		at += mem.SizeOf(old[0])
	}
}

// firstDifference returns the first index, from at on, where a and b differ, or their length.
func firstDifference(a, b []word, at int) int {
	const block = 32
	for at+block <= len(a) && machine.EqualWords(a[at:at+block], b[at:at+block]) {
		at += block
	}
	for at < len(a) && a[at] == b[at] {
		at++
	}
	return at
}

// reachesRecopied reports whether any of these objects is also in a part that was recopied.
func (s *Stepper) reachesRecopied(objects []word) bool {
	return slices.ContainsFunc(s.recopied, func(e extent) bool {
		return slices.ContainsFunc(objects, func(object word) bool { return e.start <= object && object < e.end })
	})
}
