package states

import (
	"slices"

	"pepcheck/sched/ra"
	"pepcheck/sched/vm"
)

// views runs the release/acquire model on the racing atomics. Its holders are
// slots, and the value of a write is the part that the atomic then was. A slot
// holds its newest write. Atomics that do not race just pass views on.
type views struct {
	racing    []vm.Slot
	locations []ra.Location
	ordered   []ra.Location // see all

	current       *state // the state that before is decoded from
	before, after ra.Memory
	counts        bool // keep what ra.Memory.ScheduleAge needs
	tokens        []vm.PartID
	holders       []ra.Holder
}

func (v *views) init(g *guess) {
	v.racing = g.racing
	for i := range g.racing {
		v.locations = append(v.locations, ra.Location(i))
	}
}

func (v *views) location(slot vm.Slot) (ra.Location, bool) {
	i, ok := slices.BinarySearch(v.racing, slot)
	return ra.Location(i), ok
}

func (v *views) of(s *state) *ra.Memory {
	if v.current != s {
		v.current = s
		v.before.Decode(s.memory)
	}
	return &v.before
}

func (v *views) visible(s *state, thread, atomic vm.Slot) int {
	x, _ := v.location(atomic)
	return v.of(s).Visible(ra.Holder(thread), x)
}

func (v *views) written(s *state, atomic vm.Slot, age int) vm.PartID {
	x, _ := v.location(atomic)
	return vm.PartID(v.of(s).Value(x, age))
}

// A step that reads a history does so in its first event.

func (v *views) allows(s *state, o *vm.Outcome, age int) bool {
	x, _ := v.location(o.Events[0].Slot)
	return !o.Events[0].Access.Writes() || v.of(s).Open(x, age)
}

func (v *views) scheduleAge(s *state, o *vm.Outcome, age int) int {
	x, _ := v.location(o.Events[0].Slot)
	return v.of(s).ScheduleAge(x, age)
}

// history returns the writes of s other than the newest, until the next call.
func (v *views) history(s *state) []vm.PartID { return v.oldWrites(v.of(s)) }

func (v *views) oldWrites(m *ra.Memory) []vm.PartID {
	v.tokens = v.tokens[:0]
	for _, x := range v.locations {
		for age := 1; age < m.Len(x); age++ {
			v.tokens = append(v.tokens, vm.PartID(m.Value(x, age)))
		}
	}
	return v.tokens
}

// viewsSize measures the histories and views of s. Each slot's view has a length
// word, which is left out: equal states can have different numbers of empty slots.
func (s *state) viewsSize() int64 { return int64(len(s.memory) - len(s.parts)) }

func (x *expander) startViews(boot *vm.Outcome) {
	for i, slot := range x.views.racing {
		x.views.after.Create(ra.Location(i), uint64(x.next.at(slot)))
	}
	x.logLines(vm.MainSlot, boot)
	x.finishViews(false)
}

func (x *expander) applyViews(thread vm.Slot, step *step) {
	o, m, own := step.detail, &x.views.after, ra.Holder(thread)
	m.Decode(x.from.memory)
	for _, slot := range o.Joins {
		m.Pass(ra.Holder(slot), own)
	}
	for _, c := range step.changes {
		if location, ok := x.views.location(c.slot); ok {
			m.Create(location, uint64(c.part))
		}
	}
	for i := range o.Events {
		e := &o.Events[i]
		object := ra.Holder(e.Slot)
		order := e.Order
		if location, racing := x.views.location(e.Slot); racing {
			x.accessHistory(own, location, e, o.Stored)
			continue
		}
		switch e.Kind {
		case vm.Logs:
			x.logLine(thread, e)
		case vm.Spawns:
			order = vm.Release
		case vm.Accesses:
			order = e.Access.Order()
			if e.Access == vm.Write {
				m.Forget(object)
			}
		}
		if order&vm.Acquire != 0 {
			m.Pass(object, own)
		}
		if order&vm.Release != 0 {
			m.Pass(own, object)
		}
	}
	x.finishViews(true)
}

func (x *expander) accessHistory(thread ra.Holder, location ra.Location, e *vm.Effect, stored *vm.Part) {
	m := &x.views.after
	if e.Access != vm.Write {
		m.Read(thread, location, x.age, e.Access.Order()&vm.Acquire != 0)
	}
	if e.Access.Writes() {
		m.Write(thread, location, x.age, uint64(stored.ID), e.Access != vm.Write)
		x.put(e.Slot, vm.PartID(m.Value(location, 0)))
	}
}

// finishViews puts x.views.after in canonical form, and stores and hashes it in x.next.
func (x *expander) finishViews(sweep bool) {
	v, m, next := &x.views, &x.views.after, &x.next
	v.holders = v.holders[:0]
	for _, slot := range x.threadsOf(next) {
		if part := x.space.Part(next.parts[slot]); part.Status == vm.Running {
			v.holders = append(v.holders, ra.Holder(slot))
			if part.Joining != vm.NoSlot { // it does nothing before it has this view
				m.Pass(ra.Holder(part.Joining), ra.Holder(slot))
			}
		}
	}
	m.Trim(v.holders)
	m.Merge()
	if sweep && !x.keepSlots {
		x.sweep(v.oldWrites(m))
	}
	for i, slot := range v.racing {
		if next.at(slot) == 0 {
			m.Create(ra.Location(i), 0)
		}
	}

	locations := v.all(m)
	next.memory = m.AppendWrites(next.memory[:0], locations, v.counts)
	next.hash = fingerprint{}.mixedWith(next.memory)
	for slot, id := range next.parts {
		if id == 0 {
			m.Forget(ra.Holder(slot))
		}
		start := len(next.memory)
		if next.memory = m.AppendView(next.memory, ra.Holder(slot), locations); id != 0 {
			next.hash = next.hash.plus(fingerprint(x.space.Part(id).Hash).mixedWith(next.memory[start+1:]))
		}
	}
	if x.from != nil {
		x.scale.rise += next.viewsSize() - x.from.viewsSize()
	}
}
