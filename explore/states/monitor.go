package states

import "pepcheck/sched/vm"

// The monitor keeps each slot's exact awareness in the state, as this many words.
const monitorWords = 3

// A monitor is the awareness of each slot of the state being built.
type monitor []awareness

func (m monitor) holder(slot vm.Slot) *awareness { return &m[slot] }

func (m monitor) overwrite(bit uint32) {
	for i := range m {
		m[i].overwrite(bit)
	}
}

// loadMonitor decodes x.next's memory, with room for all its slots.
func (x *expander) loadMonitor() monitor {
	m, words := x.monitor[:0], x.next.memory
	for ; len(words) > 0; words = words[monitorWords:] {
		m = append(m, awareness{words[0], order{words[1], words[1] & words[0]}, order{words[2], words[2] & words[0]}})
	}
	for len(m) < len(x.next.parts) || len(m) <= int(vm.OutputSlot) {
		m = append(m, awareness{})
	}
	x.monitor = m
	return m
}

func (x *expander) applyMonitor(thread vm.Slot, step *step) {
	m := x.loadMonitor()
	if x.guess.play(step.detail, &m[thread], m) {
		x.facts.learn(func() bool { return raise(&x.facts.stale) })
	}
	for _, c := range step.changes {
		if x.from.at(c.slot) == 0 && !x.space.Slot(c.slot).Thread {
			m[c.slot] = newborn
		}
	}
	if step.detail.Drops {
		x.sweep(nil)
	}
	x.storeMonitor(m)
}

// tickMonitor orders everything so far before everything to come.
func (x *expander) tickMonitor() {
	m := x.loadMonitor()
	for i := range m {
		m[i].accessed.known, m[i].written.known = ^uint32(0), ^uint32(0)
	}
	x.storeMonitor(m)
}

// storeMonitor encodes m in x.next, without what can no longer matter, and hashes that state.
func (x *expander) storeMonitor(m monitor) {
	next := &x.next
	var missed, present uint32 // by some thread; the atomics that exist
	for _, slot := range x.threadsOf(next) {
		if x.space.Part(next.parts[slot]).Status == vm.Running {
			missed |= m[slot].unacquired
		}
	}
	for i, slot := range x.guess.racing {
		if next.at(slot) != 0 {
			present |= 1 << i
		}
	}
	next.memory, next.hash = next.memory[:0], fingerprint{}
	for i, a := range m {
		slot, matters := vm.Slot(i), missed&present
		id := next.at(slot)
		if id == 0 && slot != vm.OutputSlot {
			matters = 0
		}
		if !x.space.Slot(slot).Atomic {
			a.written = order{}
		}
		words := [monitorWords]uint32{a.unacquired & matters, a.accessed.known & matters, a.written.known & matters}
		if next.memory = append(next.memory, words[:]...); id != 0 || slot == vm.OutputSlot {
			next.hash = next.hash.plus(fingerprint(x.space.Part(id).Hash).mixedWith(words[:]))
		}
	}
}
