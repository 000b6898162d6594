package states

import (
	"slices"
	"sync"

	"pepcheck/sched/vm"
)

// A flow rules out stale reads without adding to the states, which the monitor can
// multiply many times over. It gives each part the union of the awarenesses that it
// has in any state, found as a fixed point over the distinct steps. That is often
// precise enough, because a part is specific: a consumer that is about to read a
// slot never meets the write to that slot.
type flow struct {
	mu       sync.Mutex
	parts    []awareness // by PartID; part 0 stands for the output
	passages []passage
	solved   int // how many passages there were at the last solve

	holders []*holder // of the passage being played
}

// A passage is a distinct step, by the parts that it takes and leaves.
type passage struct {
	step    *vm.Outcome // nil if the thread is only notified
	thread  holder
	objects []holder
}

type holder struct {
	slot          vm.Slot
	before, after vm.PartID
	awareness     // while it is played
}

// mostPassages bounds the analysis; past it the monitor takes over.
const mostPassages = 1 << 20

// noteFlow records that a step is taken from x.from.
func (x *expander) noteFlow(thread vm.Slot, step *step) {
	if step.flow == nil {
		step.flow = x.newPassage(thread, step)
	}
	bits := step.flow.overwrites
	if bits == 0 {
		return
	}
	x.work += len(x.from.parts) / 2
	// The step's own holders learn of its writes when it is played.
	for slot, id := range x.from.parts {
		for int(id) >= len(x.overwritten) {
			x.overwritten = append(x.overwritten, 0)
		}
		if x.overwritten[id]&bits != bits && vm.Slot(slot) != thread && !slices.Contains(step.flow.slots, vm.Slot(slot)) {
			x.overwritten[id] |= bits
			x.flow.change(func() { x.flow.part(id).unacquired |= bits })
		}
	}
}

// stepFlow is what noteFlow needs of a step each time.
type stepFlow struct {
	overwrites uint32
	slots      []vm.Slot
}

func (x *expander) newPassage(thread vm.Slot, step *step) *stepFlow {
	o, summary := step.detail, &stepFlow{}
	summary.slots = slices.Concat(o.Joins, o.Touched)
	for _, e := range o.Events {
		if summary.slots = append(summary.slots, e.Slot); e.Kind == vm.Accesses && e.Access.Writes() {
			summary.overwrites |= x.guess.bit(e.Slot)
		}
	}
	for _, c := range step.changes {
		summary.slots = append(summary.slots, c.slot)
	}
	slices.Sort(summary.slots)
	summary.slots = slices.Compact(summary.slots)

	p := passage{step: o, thread: holder{slot: thread, before: x.from.parts[thread], after: step.thread}}
	for _, slot := range summary.slots {
		h := holder{slot: slot}
		if slot != vm.OutputSlot {
			h.before, h.after = x.from.at(slot), x.from.at(slot)
		}
		if i := slices.IndexFunc(step.changes, func(c change) bool { return c.slot == slot }); i >= 0 {
			h.after = step.changes[i].part
		}
		p.objects = append(p.objects, h)
	}
	x.flow.change(func() { x.flow.passages = append(x.flow.passages, p) })
	return summary
}

// noteNotified records that a thread's part changes without a step of its own.
func (x *expander) noteNotified(before, after vm.PartID) {
	if entry := x.entry(before); !entry.notified {
		entry.notified = true
		x.flow.change(func() {
			x.flow.passages = append(x.flow.passages, passage{thread: holder{before: before, after: after}})
		})
	}
}

func (f *flow) change(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
}

func (f *flow) part(id vm.PartID) *awareness {
	if missing := int(id) + 1 - len(f.parts); missing > 0 {
		f.parts = append(f.parts, make([]awareness, missing)...)
	}
	return &f.parts[id]
}

func (f *flow) holder(slot vm.Slot) *awareness {
	return &f.holders[slices.IndexFunc(f.holders[1:], func(h *holder) bool { return h.slot == slot })+1].awareness
}

func (f *flow) overwrite(bit uint32) {
	for _, h := range f.holders {
		h.overwrite(bit)
	}
}

// checkFlow refutes the guess if the steps so far might allow a stale read. Unless
// the answer must be final, it does the work only when the steps have doubled.
func (a *attempt) checkFlow(final bool) {
	if a.guess.tier != flowTier {
		return
	}
	f := a.flow
	f.mu.Lock()
	defer f.mu.Unlock()
	if !final && len(f.passages) <= 2*f.solved {
		return
	}
	if f.solved = len(f.passages); f.solved > mostPassages || !f.solve(a.guess) {
		a.facts.learn(func() bool { return raise(&a.facts.blurred) })
	}
}

// solve reports whether the fixed point has no stale read.
func (f *flow) solve(g *guess) bool {
	for changed := true; changed; {
		changed = false
		for i := range f.passages {
			p := &f.passages[i]
			f.holders = append(f.holders[:0], &p.thread)
			for j := range p.objects {
				f.holders = append(f.holders, &p.objects[j])
			}
			for _, h := range f.holders {
				h.awareness = *f.part(h.before)
			}
			if p.step != nil && g.play(p.step, &p.thread.awareness, f) {
				return false
			}
			for _, h := range f.holders {
				spawned := func(e vm.Effect) bool { return e.Kind == vm.Spawns && e.Slot == h.slot }
				if h.before == 0 && h.after != 0 && !slices.ContainsFunc(p.step.Events, spawned) {
					h.awareness = newborn
				}
				changed = f.part(h.after).include(h.awareness) || changed
			}
		}
	}
	return true
}

// include widens a to cover other too, and reports whether that changed it.
func (a *awareness) include(other awareness) bool {
	before := *a
	a.unacquired |= other.unacquired
	a.accessed = order{a.accessed.known | other.accessed.known, a.accessed.exposed | other.accessed.exposed}
	a.written = order{a.written.known | other.written.known, a.written.exposed | other.written.exposed}
	return *a != before
}
