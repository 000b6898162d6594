package parts

import (
	"slices"
	"sync"
	"sync/atomic"

	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/intern"
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/mem"
)

// A worker with all its tasks is one part of thousands of bytes, and nearly every step makes a new
// one. Such a part is packed: its image is a rope (packer.go), of which most pieces are those of other
// parts, and it shares its Summary and Times with all that have the same. A Stepper keeps the images
// that it has lately used open. No search can tell which parts are packed.

// An image is a heap whose first object is a thread or shared object. Word 0 is the
// slot, or for a thread its class: threads of one class can swap slots.
type image struct {
	words  []word
	relocs []int32 // which words are offsets in it
}

func (im *image) copyFrom(other image) {
	im.words, im.relocs = append(im.words[:0], other.words...), append(im.relocs[:0], other.relocs...)
}

// Packing says which parts are packed.
type Packing struct {
	From  int   // the fewest words in such an image
	After int64 // how many words of such images are left whole first, so that a small search packs none
	Open  int   // how many a Stepper keeps open; a power of two
}

// The usual packing, and one under which a small program meets all of it.
var (
	UsualPacking = Packing{From: 64, After: 1 << 18, Open: 1 << 7}
	HastyPacking = Packing{After: 1 << 7, Open: 2}
)

// packedParts is what the packed parts of a Space share.
type packedParts struct {
	leftWhole atomic.Int64 // see Packing.After
	ropes     intern.Store
	summaries pool[Summary]
	times     pool[Times]
}

// pack returns the rope for an image, or 0 if it is to stay whole.
func (s *Stepper) pack(im image) intern.Rope {
	packing, packed := &s.Space.Packing, &s.Space.packed
	if len(im.words) < packing.From || len(im.relocs) == 0 {
		return 0
	} else if packed.leftWhole.Load() < packing.After {
		packed.leftWhole.Add(int64(len(im.words)))
		return 0
	}
	return s.packer.pack(im)
}

// Image returns a part's image, until the stepper next opens or interns a part.
func (s *Stepper) Image(part *Part) []word { return s.open(part).words }

func (s *Stepper) open(part *Part) *image {
	if part.rope == 0 {
		return &part.whole
	}
	return s.openPacked(part)
}

func (s *Stepper) openPacked(part *Part) *image {
	o := &s.opened
	if e := o.entry(part.ID); e.id == part.ID {
		return &e.image
	}
	im := s.packer.unpack(part.rope, part.Owner)
	room := o.room(part.ID, len(im.words))
	room.copyFrom(im)
	return room
}

// auditPacked checks that a packed part has this image.
func (s *Stepper) auditPacked(part *Part, words []word) {
	if !machine.EqualWords(s.packer.unpack(part.rope, part.Owner).words, words) {
		panic("audit: a part does not unpack to the image that it was found by")
	}
}

// openImages are the images of some packed parts, by their ids.
type openImages struct {
	size    int // see Packing.Open
	entries []openImage
	words   int // about how many they have room for
}

type openImage struct {
	id PartID
	image
}

const mostOpenWords = 1 << 19

func (o *openImages) entry(id PartID) *openImage {
	if o.entries == nil {
		o.entries = make([]openImage, o.size)
	}
	return &o.entries[int(id)&(len(o.entries)-1)]
}

// room returns where to put the image of a part, which has so many words.
func (o *openImages) room(id PartID, words int) *image {
	e := o.entry(id)
	if more := words - cap(e.words); more > 0 {
		if o.words += more; o.words > max(mostOpenWords, 8*words) {
			clear(o.entries)
			o.words = words
		}
	}
	e.id = id
	return &e.image
}

// A pool interns values.
type pool[T any] struct {
	index  intern.Index
	mu     sync.Mutex
	values bytecode.Table[*T]
}

func (p *pool[T]) intern(hash uint64, matches func(*T) bool, clone func() T) *T {
	return p.values.At(p.index.Intern(hash, func(n uint32) bool { return matches(p.values.At(n - 1)) }, func() uint32 {
		p.mu.Lock()
		defer p.mu.Unlock()
		return p.values.Add(new(clone())) + 1
	}) - 1)
}

func (s *Stepper) shareSummary(a *Summary) *Summary {
	hash := mix(mix(a.Owner, word(a.PC)), word(a.Asleep)<<8^word(a.Status))
	for _, name := range a.Names {
		hash = mix(hash, word(name))
	}
	for _, hold := range a.Holds {
		hash = mix(hash, word(hold.Slot)<<32|word(hold.Mark))
	}
	return s.Space.packed.summaries.intern(hash, func(b *Summary) bool { // the rest follows from Names
		return a.Owner == b.Owner && a.PC == b.PC && a.Asleep == b.Asleep && a.Joining == b.Joining && a.Status == b.Status &&
			a.HoldsWhileParked == b.HoldsWhileParked && a.hot == b.hot && slices.Equal(a.Names, b.Names) && slices.Equal(a.Holds, b.Holds)
	}, a.clone)
}

func (s *Stepper) shareTimes(a *Times) *Times {
	hash := mem.Truth(a.IsClock)
	for _, list := range [][]word{a.Due, a.Instants, a.Deadlines} {
		hash = mix(hash, machine.HashWords(list).Lo)
	}
	return s.Space.packed.times.intern(hash, func(b *Times) bool {
		return a.IsClock == b.IsClock && slices.Equal(a.Due, b.Due) && slices.Equal(a.Instants, b.Instants) && slices.Equal(a.Deadlines, b.Deadlines)
	}, a.clone)
}

func mix(hash, w word) word {
	hash = (hash ^ w) * 0x9e3779b97f4a7c15
	return hash ^ hash>>29
}
