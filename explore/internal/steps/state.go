package steps

import (
	"math/bits"
	"slices"

	"pepcheck/explore/internal/parts"
)

// A State is a part for each slot, and what a Memory records.
type State struct {
	Parts  []parts.PartID // slots past the end are empty
	Memory []uint32
	Hash   Fingerprint
}

// At returns the part in a slot; 0 if it is empty.
func (s *State) At(slot parts.Slot) parts.PartID {
	if int(slot) < len(s.Parts) {
		return s.Parts[slot]
	}
	return 0
}

// Set puts a part in a slot, and leaves the hash as it is.
func (s *State) Set(slot parts.Slot, part parts.PartID) {
	for int(slot) >= len(s.Parts) {
		s.Parts = append(s.Parts, 0)
	}
	s.Parts[slot] = part
}

// CopyFrom makes s equal to other, in its own storage.
func (s *State) CopyFrom(other *State) {
	s.Hash[0], s.Hash[1] = other.Hash[0], other.Hash[1]
	s.Parts = append(s.Parts[:0], other.Parts...)
	if s.Memory = s.Memory[:0]; len(other.Memory) > 0 {
		s.Memory = append(s.Memory, other.Memory...)
	}
}

// Clone returns a copy.
func (s *State) Clone() *State { return &State{slices.Clone(s.Parts), slices.Clone(s.Memory), s.Hash} }

// A Fingerprint is the sum of the hashes of a state's parts. A sum can be updated
// in constant time, and is the same whichever slot each thread of a class is in,
// so symmetric states meet without being sorted.
type Fingerprint [2]uint64

// Plus returns the sum of two fingerprints.
func (f Fingerprint) Plus(g Fingerprint) Fingerprint { return Fingerprint{f[0] + g[0], f[1] + g[1]} }

func (f Fingerprint) replace(before, after *parts.Part) Fingerprint {
	return Fingerprint{f[0] - before.Hash[0] + after.Hash[0], f[1] - before.Hash[1] + after.Hash[1]}
}

// MixedWith returns a hash of f and some words, for a sum that must keep them together.
func (f Fingerprint) MixedWith(words []uint32) Fingerprint {
	for _, w := range words {
		f[0] += uint64(w) + 1
		for range 2 { // Feistel rounds, so that no step loses anything
			f[1] ^= fold(f[0], 0x9e3779b97f4a7c15)
			f[0] ^= fold(f[1], 0xc2b2ae3d27d4eb4f)
		}
	}
	return f
}

func fold(x, odd uint64) uint64 {
	hi, lo := bits.Mul64(x^odd>>1, odd)
	return hi ^ lo
}

// A ThreadSet holds threads by their index in Expander.ThreadSlots.
type ThreadSet uint64

// MostInSet is how many threads a ThreadSet has room for.
const MostInSet = 64

// First returns the lowest index in a set that is not empty.
func (s ThreadSet) First() int { return bits.TrailingZeros64(uint64(s)) }

// A Move is a step from some state, and the state that it leads to.
type Move struct {
	Hash   Fingerprint
	Step   *Step      // nil for a Tick or a Spin
	Thread parts.Slot // parts.NoSlot for a Tick

	Built   int32        // where its state is in Expander.Built; -1 if the step's Changes and these two say it all:
	Part    parts.PartID // what the thread becomes
	Counted Change       // and an atomic, unless its Part is 0

	Rises  bool // it raises the potential, and is not spurious
	Pruned bool // a search need not take it
}

// Spurious reports whether the move begins with a spurious wakeup.
func (m *Move) Spurious() bool { return m.Built >= 0 && m.Step != nil && m.Step.extras.spurious }

// State returns the state of a move that is built. It shares the storage of built.
func (m *Move) State(built []uint32) State {
	words := built[m.Built:]
	return State{words[2 : 2+words[0]], words[2+words[0]:][:words[1]], m.Hash}
}

// Apply sets to to the state that a move from s leads to.
func (m *Move) Apply(to, s *State, built []uint32) {
	if m.Built >= 0 {
		whole := m.State(built)
		to.CopyFrom(&whole)
		return
	}
	to.Parts, to.Memory, to.Hash = append(to.Parts[:0], s.Parts...), to.Memory[:0], m.Hash
	if to.Parts[m.Thread] = m.Part; m.Counted.Part != 0 {
		to.Parts[m.Counted.Slot] = m.Counted.Part
	}
	for _, c := range m.Step.Changes {
		to.Set(c.Slot, c.Part)
	}
}

// A Branch is how a move resolved the choices in its step.
type Branch struct {
	Choice, Age int
	Woken       []parts.Slot // by each of its notifies that wakes one; NoSlot if none slept
}

// A Route leads from the first state to some state.
type Route []Turn

// A Turn picks among the moves of one thread.
type Turn struct {
	Thread parts.Slot
	Branch int
}
