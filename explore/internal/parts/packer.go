package parts

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"pepcheck/sched/vm/intern"
	"pepcheck/sched/vm/mem"
)

// A packer turns images into ropes and back, so that the same objects give the same leaves wherever
// they lie. An offset would not do for that, as one object that grows moves all those after it. But
// the copier works breadth first, so the first reference to an object is always to the next that has
// had none, and needs no number. A later one gives the object's ordinal among those of its kind.
type packer struct {
	ropes *intern.Store

	leaves   []intern.Rope
	ordinals []uint32 // by offset, with the kind

	code     []byte
	unpacked image
	places   *[kinds][]int32 // by kind and ordinal, the offset
}

// An object's kind is its layout, modulo this.
const kinds = 128

// The code for a word starts with one of these, or is one byte below them: the word itself.
const (
	firstRef    = 240 + iota
	laterRef    // and a varint: the ordinal and the kind
	shortHeader // and the layout in two bytes, and the size in one
	wideWord    // plus up to 7, and one more byte than that: the word with its tag at the low end
)

const (
	shortHeaderBits = 0xff<<32 | 0xffff
	tagBits         = 3
	longestCode     = 9
)

// A leaf is some whole objects, or a piece of a very large one. These are in words.
const (
	fewestInLeaf = 8
	usualInLeaf  = 32
	mostInLeaf   = 64
	largeObject  = 16
)

// startsLeaf reports whether the object with a header starts a leaf, if the last has so many words. That
// depends little on those, so images soon have the same leaves again after a place where they differ.
func startsLeaf(header word, words int) bool {
	return words >= usualInLeaf || words >= fewestInLeaf && mix(0, header&mem.LayoutMask)>>63 == 0 || words > 0 && mem.SizeOf(header) >= largeObject
}

// pack returns the rope of an image, or 0 if it has none: if the
// store is full, or the image is not laid out as the copier does it.
func (p *packer) pack(im image) intern.Rope {
	words, relocs := im.words, im.relocs
	p.ordinals, p.leaves = slices.Grow(p.ordinals[:0], len(words))[:len(words)], p.leaves[:0]
	var counts [kinds]uint32
	ordinals, next := p.ordinals, word(1)
	meet := func() {
		kind := words[next] % kinds
		ordinals[next] = counts[kind]*kinds + uint32(kind)
		counts[kind]++
		next += word(mem.SizeOf(words[next]))
	}
	meet()
	var leaf [mostInLeaf * longestCode]byte
	size, start, object := 0, 1, 1
	for at := 1; at < len(words); at++ {
		w := words[at]
		if at-start == mostInLeaf || at == object && startsLeaf(w, at-start) {
			p.leaves, size, start = append(p.leaves, p.ropes.Leaf(leaf[:size])), 0, at
		}
		if at == object {
			if object += mem.SizeOf(w); w&^shortHeaderBits == 0 {
				binary.LittleEndian.PutUint32(leaf[size:], shortHeader|uint32(w)<<8|uint32(w>>32)<<24)
				size += 4
				continue
			}
		}
		switch {
		case len(relocs) == 0 || int(relocs[0]) != at:
			size += putWord(leaf[size:], w)
			continue
		case w == next:
			meet()
			leaf[size] = firstRef
			size++
		case w < next:
			leaf[size] = laterRef
			size += 1 + binary.PutUvarint(leaf[size+1:], uint64(ordinals[w]))
		default:
			return 0
		}
		relocs = relocs[1:]
	}
	if len(relocs) > 0 {
		return 0
	}
	p.leaves = append(p.leaves, p.ropes.Leaf(leaf[:size]))
	return p.ropes.JoinNew(p.leaves)
}

func putWord(code []byte, w word) int {
	if w < firstRef {
		code[0] = byte(w)
		return 1
	}
	w = bits.RotateLeft64(w, tagBits)
	more := (bits.Len64(w) - 1) / 8
	code[0] = byte(wideWord + more)
	binary.LittleEndian.PutUint64(code[1:], w)
	return 2 + more
}

// unpack returns the image in a rope, until the next call.
func (p *packer) unpack(rope intern.Rope, owner word) image {
	const padding = 8 // so that a whole word can be read anywhere
	p.code = append(p.ropes.Append(p.code[:0], rope), make([]byte, padding)...)
	code, words, relocs := p.code, append(p.unpacked.words[:0], owner), p.unpacked.relocs[:0]
	for at := 0; at < len(code)-padding; {
		switch first := code[at]; {
		case first < firstRef:
			words, at = append(words, word(first)), at+1
		case first == firstRef:
			relocs, words, at = append(relocs, int32(len(words))), append(words, 0), at+1
		case first == shortHeader:
			w := word(binary.LittleEndian.Uint32(code[at:]))
			words, at = append(words, w>>24<<32|w>>8&0xffff), at+4
		case first == laterRef:
			ordinal, length := binary.Uvarint(code[at+1:])
			relocs, words, at = append(relocs, int32(len(words))), append(words, ordinal+1), at+1+length
		default:
			length := int(first-wideWord) + 1
			w := binary.LittleEndian.Uint64(code[at+1:]) & (^word(0) >> (64 - 8*length))
			words, at = append(words, bits.RotateLeft64(w, -tagBits)), at+1+length
		}
	}
	p.unpacked = image{words, relocs}
	p.link(p.unpacked)
	return p.unpacked
}

// link turns each reference into an offset. So far a first one is 0, and a later one is one more than its code.
func (p *packer) link(im image) {
	if p.places == nil {
		p.places = new([kinds][]int32)
	}
	words, places, next := im.words, p.places, word(1)
	for kind := range places {
		places[kind] = places[kind][:0]
	}
	meet := func() word {
		object, kind := next, words[next]%kinds
		places[kind], next = append(places[kind], int32(object)), next+word(mem.SizeOf(words[object]))
		return object
	}
	meet()
	for _, at := range im.relocs {
		if ref := words[at]; ref == 0 {
			words[at] = meet()
		} else {
			words[at] = word(places[(ref-1)%kinds][(ref-1)/kinds])
		}
	}
}
