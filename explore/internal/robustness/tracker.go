package robustness

import (
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
)

// A tracker keeps each slot's exact awareness in the state.
type tracker struct {
	*Reduction
	x     *steps.Expander
	slots slotAwareness // of the state being built
}

// trackedWords is the size of an awareness in a state.
const trackedWords = 3

type slotAwareness []awareness

func (t *tracker) Boot(*parts.Outcome)     { t.store(t.load()) }
func (*tracker) Weight(*steps.State) int64 { return 0 }

func (m slotAwareness) holder(slot parts.Slot) *awareness { return &m[slot] }

func (m slotAwareness) overwrite(bit uint32) {
	for i := range m {
		m[i].overwrite(bit)
	}
}

// load decodes the next state's memory, with room for all its slots.
func (t *tracker) load() slotAwareness {
	m, words := t.slots[:0], t.x.Next.Memory
	for ; len(words) > 0; words = words[trackedWords:] {
		m = append(m, awareness{words[0], order{words[1], words[1] & words[0]}, order{words[2], words[2] & words[0]}})
	}
	for len(m) < len(t.x.Next.Parts) || len(m) <= int(parts.OutputSlot) {
		m = append(m, awareness{})
	}
	t.slots = m
	return m
}

func (t *tracker) Step(thread parts.Slot, step *steps.Step) {
	m := t.load()
	if t.play(step.Detail, &m[thread], m) {
		t.Stale()
	}
	for _, c := range step.Changes {
		if t.x.From.At(c.Slot) == 0 && !t.x.Space.Slot(c.Slot).Thread {
			m[c.Slot] = newborn
		}
	}
	if step.Detail.Drops {
		t.x.Sweep(nil)
	}
	t.store(m)
}

// Tick orders everything so far before everything to come.
func (t *tracker) Tick() {
	m := t.load()
	for i := range m {
		m[i].accessed.known, m[i].written.known = ^uint32(0), ^uint32(0)
	}
	t.store(m)
}

// store encodes m in the next state, without what can no longer matter, and hashes that state.
func (t *tracker) store(m slotAwareness) {
	next := &t.x.Next
	var missed, present uint32 // by some thread; the atomics that exist
	for _, slot := range t.x.ThreadsOf(next) {
		if t.x.Space.Part(next.Parts[slot]).Status == parts.Running {
			missed |= m[slot].unacquired
		}
	}
	for i, slot := range t.racing {
		if next.At(slot) != 0 {
			present |= 1 << i
		}
	}
	next.Memory, next.Hash = next.Memory[:0], steps.Fingerprint{}
	for i, a := range m {
		slot, matters := parts.Slot(i), missed&present
		id := next.At(slot)
		if id == 0 && slot != parts.OutputSlot {
			matters = 0
		}
		if !t.x.Space.Slot(slot).Atomic {
			a.written = order{}
		}
		words := [trackedWords]uint32{a.unacquired & matters, a.accessed.known & matters, a.written.known & matters}
		if next.Memory = append(next.Memory, words[:]...); id != 0 || slot == parts.OutputSlot {
			next.Hash = next.Hash.Plus(steps.Fingerprint(t.x.Space.Part(id).Hash).MixedWith(words[:]))
		}
	}
}
