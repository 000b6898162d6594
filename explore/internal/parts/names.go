package parts

import (
	"encoding/binary"
	"sync"

	"pepcheck/internal/ir"
	"pepcheck/sched/vm/bytecode"
)

// An object is private, and part of its owner's image, until two owners can
// reach it. Then it is published, and references to it become a Name. If it can
// no longer change, the name stands for its contents; otherwise for a Slot.

// A Name identifies a published object or a thread.
type Name uint32

// A Slot is a place in the state vector, for one thread or shared object.
type Slot = bytecode.Slot

// The fixed slots.
const (
	NoSlot          = bytecode.NoSlot
	MainSlot   Slot = 0
	OutputSlot Slot = 1 // what has been printed, if Rules.Outputs is set; or the Tally of a Variant
)

// A Family is the names that one class of threads gives to one kind of object, or that
// are given to those of one kind that a shared object keeps.
// A new object gets the first that the state does not use, so a loop that makes
// and drops objects comes back to the same state.
type Family struct {
	space   *Space
	like    bytecode.OuterObject
	label   bytecode.Label
	threads bool
	kept    bool // it is named after a shared object, and not after a class of threads
	lineage int  // of threads: how many others stand between main and them

	ofMates bool // its threads are mates of their parent, or its objects are shared by mates; see mates.go
	worker  Slot // theirs

	mu      sync.Mutex
	members bytecode.Table[Member]
}

// A Member is one name of a Family.
type Member struct {
	Name Name
	Slot Slot // NoSlot if the object cannot change
}

// Member returns the name with this index.
func (f *Family) Member(index int) Member {
	if index < f.Size() {
		return f.members.At(uint32(index))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for f.Size() <= index {
		entry := f.like
		p := f.space.Program
		p.Naming.Lock()
		name := Name(p.Names.Add(&entry))
		if entry.Words == nil {
			shape := entry.Layout.Shape
			info := SlotInfo{Family: f, Immortal: entry.Immortal, Thread: f.threads, Atomic: shape == bytecode.ShapeAtomic, Cell: shape == bytecode.ShapeCell, name: name}
			entry.Slot = bytecode.Slot(f.space.slots.Add(info))
		}
		p.Naming.Unlock()
		f.members.Add(Member{name, entry.Slot})
	}
	return f.members.At(uint32(index))
}

// Label returns what the program calls its members.
func (f *Family) Label() bytecode.Label { return f.label }

// Type returns their type; nil for the machine's own objects.
func (f *Family) Type() *ir.Type { return f.like.Layout.Type }

// KeepsItsState reports whether a step can change its members only by changing their parts. Whoever uses a
// condition changes threads instead, and a write to an atomic may only add to its history.
func (f *Family) KeepsItsState() bool {
	return f.like.Layout.Shape != bytecode.ShapeCondition && f.like.Layout.Shape != bytecode.ShapeAtomic
}

// Size returns how many names the family has given out so far.
func (f *Family) Size() int { return int(f.members.Filled.Load()) }

// SlotInfo says what a slot is for.
type SlotInfo struct {
	Family   *Family // nil for the fixed slots
	Immortal bool
	Thread   bool
	Atomic   bool
	Cell     bool
	name     Name
}

// Slot describes a slot.
func (s *Space) Slot(slot Slot) SlotInfo { return s.slots.At(uint32(slot)) }

// Slots returns how many slots there are so far.
func (s *Space) Slots() int { return int(s.slots.Filled.Load()) }

// family returns the one Family with this key, which fill completes if it is new.
func (s *Space) family(key []word, fill func(*Family)) *Family {
	bytes := make([]byte, 0, 8*len(key))
	for _, w := range key {
		bytes = binary.LittleEndian.AppendUint64(bytes, w)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	f := s.families[string(bytes)]
	if f == nil {
		f = &Family{space: s, like: bytecode.OuterObject{Slot: NoSlot}}
		fill(f)
		s.families[string(bytes)] = f
	}
	return f
}
