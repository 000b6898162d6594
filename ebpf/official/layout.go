package official

import (
	"encoding/binary"
	"io"
	"slices"

	"pepcheck/ebpf/symbols"
	"pepcheck/sched/rt/header"
)

// A Heap reads the objects of a running program. It keeps what it has read, so it serves
// one look at the program.
//
// An object is two 32-bit counts, strong and weak, and then its fields in the order of
// their declaration. It carries no type. So it is taken for a primitive only if all that
// its fields lead to has that primitive's shape, and one of them is the very word that a
// thread sleeps on. A runtime with other layouts matches nothing.
type Heap struct {
	memory    io.ReaderAt
	variables []symbols.Symbol
	blocks    map[uint64]block
}

// NewHeap returns the heap of a program with these module variables.
func NewHeap(memory io.ReaderAt, variables []symbols.Symbol) *Heap {
	return &Heap{memory, variables, map[uint64]block{}}
}

// A block is the start of an allocation: the counts and the fields, if it is an object.
type block struct {
	readable bool
	head     uint64
	fields   [8]uint64
}

// counts splits the head, on a little-endian machine.
func (b block) counts() (strong, weak uint32) { return uint32(b.head), uint32(b.head >> 32) }

func (h *Heap) block(address uint64) block {
	b, known := h.blocks[address]
	if !known && address%8 == 0 && address != 0 {
		var bytes [8 + 8*len(b.fields)]byte
		n, _ := h.memory.ReadAt(bytes[:], int64(address)) // the heap may end within it
		b = block{readable: n >= 8, head: binary.NativeEndian.Uint64(bytes[:])}
		_, _ = binary.Decode(bytes[8:], binary.NativeEndian, &b.fields)
		h.blocks[address] = b
	}
	return b
}

// mostReferences tells a count from half of a pointer, which freed memory starts with.
const mostReferences = 1 << 20

// object returns the fields of a live object. The strong references share a weak one.
func (h *Heap) object(address uint64) (fields [8]uint64, live bool) {
	b := h.block(address)
	if strong, weak := b.counts(); strong-1 < mostReferences && weak-1 < mostReferences {
		return b.fields, true
	}
	return fields, false
}

func (h *Heap) areObjects(addresses ...uint64) bool {
	return !slices.ContainsFunc(addresses, func(address uint64) bool { _, live := h.object(address); return !live })
}

// areWords reports whether each is a futex word in a block of 8 zeroed bytes.
func (h *Heap) areWords(addresses ...uint64) bool {
	return !slices.ContainsFunc(addresses, func(address uint64) bool { b := h.block(address); return !b.readable || b.head>>32 != 0 })
}

// slot returns where an Atomic keeps its value; 0 if it is no Atomic.
func (h *Heap) slot(atomic uint64) uint64 {
	if fields, _ := h.object(atomic); h.block(fields[0]).readable {
		return fields[0]
	}
	return 0
}

// A shape is what an object has, if it is a certain primitive.
type shape struct {
	words  []uint64 // that its callers wait on; none if it is not that primitive
	guard  uint64   // the word of its inner lock
	holder uint64   // the slot with the id of whom they wait for
}

func (h *Heap) shape(primitive string, address uint64) (s shape) {
	f, live := h.object(address)
	if !live {
		return s
	}
	switch primitive {
	case "Mutex": // the lock, the value after it, the owner, a count of sleepers, the tasks
		if f[1] == f[0]+8 && h.areWords(f[0]) && h.slot(f[2]) != 0 && h.slot(f[3]) != 0 && h.areObjects(f[4]) {
			s = shape{words: []uint64{f[0]}, holder: h.slot(f[2])}
		}
	case "Condition": // the Mutex, the word, the tasks
		if h.shape("Mutex", f[0]).words != nil && h.areWords(f[1]) && h.areObjects(f[2]) {
			s.words = []uint64{f[1]}
		}
	case "RwLock": // the value, a Mutex, a Condition each for readers and writers, the writer
		if h.block(f[0]).readable && h.slot(f[4]) != 0 {
			s = h.monitor(f[1], f[2], f[3])
			s.holder = h.slot(f[4])
		}
	case "Once": // the state, the thread that runs the body, a lock, a condition
		if h.slot(f[0]) != 0 && h.slot(f[1]) != 0 && h.areWords(f[2], f[3]) {
			s = shape{words: []uint64{f[3]}, guard: f[2], holder: h.slot(f[1])}
		}
	case "Lazy": // the function, the value, a Once
		s = h.shape("Once", f[2])
	case "Channel": // the capacity, a lock, a condition each for receivers and senders, two blocks, their tasks
		if h.areWords(f[1], f[2], f[3]) && h.areObjects(f[6], f[7]) {
			s = shape{words: []uint64{f[2], f[3]}, guard: f[1]}
		}
	case "Semaphore", "Latch":
		s = h.monitor(f[0], f[1])
	case "Barrier": // after its count
		s = h.monitor(f[1], f[2])
	}
	return s
}

// monitor is the shape of a Mutex with Conditions of its own.
func (h *Heap) monitor(mutex uint64, conditions ...uint64) (s shape) {
	for _, condition := range conditions {
		fields, _ := h.object(condition)
		words := h.shape("Condition", condition).words
		if words == nil || fields[0] != mutex {
			return shape{}
		}
		s.words, s.guard = append(s.words, words...), h.shape("Mutex", mutex).words[0]
	}
	return s
}

// A Match is the object that a futex word belongs to.
type Match struct {
	Kind     header.Kind
	Variable string // the module variable that refers to it, if one does

	// Holder is the address of the holder's id, or 0 if none is kept. The id is 0 for
	// nobody, a thread's pthread_t, or from 1<<62 on for a task.
	Holder uint64
}

// distinct are the primitives whose shapes no other has.
var distinct = []string{"Mutex", "Condition", "RwLock", "Once", "Channel"}

// Find looks for the object of a word among those that module variables and the words
// of a stack refer to, directly or by a field. The primitive is "" if it is not known.
func (h *Heap) Find(word uint64, primitive string, stack []uint64) (Match, bool) {
	primitives := distinct
	if primitive != "" {
		primitives = []string{primitive}
	}
	match := func(address uint64) (Match, bool) {
		for _, primitive := range primitives {
			if s := h.shape(primitive, address); slices.Contains(s.words, word) {
				return Match{Kind: kinds[primitive], Holder: s.holder}, true
			} else if s.guard == word {
				return Match{Kind: header.Guard}, true
			}
		}
		return Match{}, false
	}
	roots := slices.Clone(stack)
	for _, variable := range h.variables {
		address := h.block(variable.Start).head
		if found, matches := match(address); matches {
			found.Variable = withoutNamespaces(variable.Name)
			return found, true
		}
		roots = append(roots, address)
	}
	for _, root := range roots {
		fields, _ := h.object(root)
		for _, address := range append(fields[:], root) {
			if found, matches := match(address); matches {
				return found, true
			}
		}
	}
	return Match{}, false
}
