package states

import (
	"math/bits"
	"slices"

	"pepcheck/sched/vm"
)

// A state is a part for each slot, and what the memory model's tier records.
type state struct {
	parts  []vm.PartID // slots past the end are empty
	memory []uint32
	hash   fingerprint
}

func (s *state) at(slot vm.Slot) vm.PartID {
	if int(slot) < len(s.parts) {
		return s.parts[slot]
	}
	return 0
}

func (s *state) set(slot vm.Slot, part vm.PartID) {
	for int(slot) >= len(s.parts) {
		s.parts = append(s.parts, 0)
	}
	s.parts[slot] = part
}

func (s *state) copyFrom(other *state) {
	s.parts, s.memory, s.hash = append(s.parts[:0], other.parts...), append(s.memory[:0], other.memory...), other.hash
}

func (s *state) clone() *state {
	return &state{slices.Clone(s.parts), slices.Clone(s.memory), s.hash}
}

// A fingerprint is the sum of the hashes of a state's parts. A sum can be updated
// in constant time, and is the same whichever slot each thread of a class is in,
// so symmetric states meet without being sorted.
type fingerprint [2]uint64

func (f fingerprint) plus(g fingerprint) fingerprint { return fingerprint{f[0] + g[0], f[1] + g[1]} }

func (f fingerprint) replace(before, after *vm.Part) fingerprint {
	return fingerprint{f[0] - before.Hash[0] + after.Hash[0], f[1] - before.Hash[1] + after.Hash[1]}
}

// mixedWith returns a hash of f and some words, for a sum that must keep them together.
func (f fingerprint) mixedWith(words []uint32) fingerprint {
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

// firstUnused answers vm.Env.Fresh for x.from.
func (x *expander) firstUnused(family *vm.Family, index int) int {
	for ; index < family.Size(); index++ {
		member := family.Member(index)
		if member.Slot != vm.NoSlot && x.from.at(member.Slot) == 0 || member.Slot == vm.NoSlot && !x.refersTo(member.Name) {
			break
		}
	}
	return index
}

func (x *expander) refersTo(name vm.Name) bool {
	refers := func(id vm.PartID) bool {
		_, found := slices.BinarySearch(x.space.Part(id).Names, name)
		return found
	}
	booted := len(x.from.parts) > 0
	return slices.ContainsFunc(x.from.parts, refers) ||
		x.guess.tier == viewsTier && booted && slices.ContainsFunc(x.views.history(x.from), refers)
}

// sweep empties the slots of x.next that no thread can reach.
func (x *expander) sweep(also []vm.PartID) {
	s := &x.next
	x.work += 8 * len(s.parts)
	x.marked, x.pending = append(x.marked[:0], make([]bool, len(s.parts))...), append(x.pending[:0], also...)
	for slot, id := range s.parts {
		if status := x.space.Part(id).Status; status != vm.NotThread && status != vm.Finished || x.space.Slot(vm.Slot(slot)).Immortal {
			x.marked[slot], x.pending = true, append(x.pending, id)
		}
	}
	for len(x.pending) > 0 {
		part := x.space.Part(x.pending[len(x.pending)-1])
		x.pending = x.pending[:len(x.pending)-1]
		for _, slot := range part.Slots {
			if int(slot) < len(s.parts) && !x.marked[slot] {
				x.marked[slot], x.pending = true, append(x.pending, s.parts[slot])
			}
		}
	}
	for slot, id := range s.parts {
		if id != 0 && !x.marked[slot] {
			if x.space.Part(id).Status == vm.Finished {
				x.facts.noteDetached(vm.Slot(slot))
			}
			x.put(vm.Slot(slot), 0)
		}
	}
}
