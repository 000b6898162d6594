package robustness

import (
	"slices"
	"sync"

	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
)

// A flow rules out stale reads without adding to the states, which tracking can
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
	step    *parts.Outcome // nil if the thread is only notified
	thread  holder
	objects []holder
}

type holder struct {
	slot          parts.Slot
	before, after parts.PartID
	awareness     // while it is played
}

// mostPassages bounds the analysis; past it tracking takes over.
const mostPassages = 1 << 20

// A flowWatcher tells the flow of the steps that one expander takes.
type flowWatcher struct {
	*Reduction
	x           *steps.Expander
	known       []stepFlow // a step's number is its index here, plus 2
	overwritten []uint32   // by PartID: what the flow has been told
	woken       map[parts.PartID]bool
}

func (*flowWatcher) Wants(step *steps.Step, _ *parts.Outcome) (int32, bool) {
	return int32(min(1, step.Thread)), true
}

func (w *flowWatcher) See(thread parts.Slot, step *steps.Step, number int32, taken bool) int32 {
	if !taken {
		return number
	}
	if number == 1 {
		w.known, number = append(w.known, w.newPassage(thread, step)), int32(len(w.known))+2
	}
	x, known := w.x, &w.known[number-2]
	bits := known.overwrites
	if bits == 0 {
		return 0
	}
	x.Work += len(x.From.Parts) / 2
	// The step's own holders learn of its writes when it is played.
	for slot, id := range x.From.Parts {
		for int(id) >= len(w.overwritten) {
			w.overwritten = append(w.overwritten, 0)
		}
		if w.overwritten[id]&bits != bits && parts.Slot(slot) != thread && !slices.Contains(known.slots, parts.Slot(slot)) {
			w.overwritten[id] |= bits
			w.flow.change(func() { w.flow.part(id).unacquired |= bits })
		}
	}
	return number
}

// stepFlow is what See needs of a step each time.
type stepFlow struct {
	overwrites uint32
	slots      []parts.Slot
}

func (w *flowWatcher) newPassage(thread parts.Slot, step *steps.Step) stepFlow {
	x, o, summary := w.x, step.Detail, stepFlow{}
	summary.slots = slices.Concat(o.Joins, o.Touched)
	for _, e := range o.Events {
		if summary.slots = append(summary.slots, e.Slot); e.Kind == parts.Accesses && e.Access.Writes() {
			summary.overwrites |= w.bit(e.Slot)
		}
	}
	for _, c := range step.Changes {
		summary.slots = append(summary.slots, c.Slot)
	}
	slices.Sort(summary.slots)
	summary.slots = slices.Compact(summary.slots)

	p := passage{step: o, thread: holder{slot: thread, before: x.From.Parts[thread], after: step.Thread}}
	for _, slot := range summary.slots {
		h := holder{slot: slot}
		if slot != parts.OutputSlot {
			h.before, h.after = x.From.At(slot), x.From.At(slot)
		}
		if i := slices.IndexFunc(step.Changes, func(c steps.Change) bool { return c.Slot == slot }); i >= 0 {
			h.after = step.Changes[i].Part
		}
		p.objects = append(p.objects, h)
	}
	w.flow.change(func() { w.flow.passages = append(w.flow.passages, p) })
	return summary
}

// notified records that a thread's part changes without a step of its own.
func (w *flowWatcher) notified(before, after parts.PartID) {
	if !w.woken[before] {
		w.woken[before] = true
		w.flow.change(func() {
			w.flow.passages = append(w.flow.passages, passage{thread: holder{before: before, after: after}})
		})
	}
}

func (f *flow) change(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
}

func (f *flow) part(id parts.PartID) *awareness {
	if missing := int(id) + 1 - len(f.parts); missing > 0 {
		f.parts = append(f.parts, make([]awareness, missing)...)
	}
	return &f.parts[id]
}

func (f *flow) holder(slot parts.Slot) *awareness {
	return &f.holders[slices.IndexFunc(f.holders[1:], func(h *holder) bool { return h.slot == slot })+1].awareness
}

func (f *flow) overwrite(bit uint32) {
	for _, h := range f.holders {
		h.overwrite(bit)
	}
}

// Settle refutes the guess if the steps so far might allow a stale read. Unless
// the answer must be final, it does the work only when the steps have doubled.
func (r *Reduction) Settle(final bool) {
	if r.tier != Dataflow {
		return
	}
	f := r.flow
	f.mu.Lock()
	defer f.mu.Unlock()
	if !final && len(f.passages) <= 2*f.solved {
		return
	}
	if f.solved = len(f.passages); f.solved > mostPassages || !f.solve(&r.model) {
		r.facts.Raise(&r.doubted)
	}
}

// solve reports whether the fixed point has no stale read.
func (f *flow) solve(g *model) bool {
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
				spawned := func(e parts.Effect) bool { return e.Kind == parts.Spawns && e.Slot == h.slot }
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
