// Package views runs the release/acquire model (sched/ra) inside the states of a search, for a
// program that is not robust. It is no reduction, but the meaning that they are held to.
//
// Only the racing atomics get histories of writes; the others just pass views on, as locks do.
// A view belongs to a slot, and the value of a write is the part that the atomic then was. A
// slot holds its newest write. Writes that no thread can read are dropped, and updates that
// change nothing are merged, so that spin loops come back to the same state.
package views

import (
	"cmp"
	"slices"

	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
	"pepcheck/sched"
	"pepcheck/sched/ra"
	"pepcheck/sched/vm/machine"
)

type views struct {
	x         *steps.Expander
	racing    []parts.Slot
	locations []ra.Location
	ordered   []ra.Location // see all

	epoch         uint64 // of the state that before is decoded from
	before, after ra.Memory
	tokens        []parts.PartID
	holders       []ra.Holder
}

// Attach gives an expander histories for some atomics, which are in order.
func Attach(x *steps.Expander, racing []parts.Slot) {
	v := &views{x: x, racing: racing}
	for i := range racing {
		v.locations = append(v.locations, ra.Location(i))
	}
	x.Memory, x.Histories, x.KeepTwins = v, v, true // twins' views may differ
	x.Stepper.Rules.Weak = func(slot parts.Slot) bool {
		_, weak := v.location(slot)
		return weak
	}
}

func (v *views) location(slot parts.Slot) (ra.Location, bool) {
	i, ok := slices.BinarySearch(v.racing, slot)
	return ra.Location(i), ok
}

// from returns the memory of the state at hand.
func (v *views) from() *ra.Memory {
	if v.epoch != v.x.Epoch {
		v.epoch = v.x.Epoch
		v.before.Decode(v.x.From.Memory)
	}
	return &v.before
}

func (v *views) Visible(thread, atomic parts.Slot) int {
	x, _ := v.location(atomic)
	return v.from().Visible(ra.Holder(thread), x)
}

func (v *views) Written(atomic parts.Slot, age int) parts.PartID {
	x, _ := v.location(atomic)
	return parts.PartID(v.from().Value(x, age))
}

// A step that reads a history does so in its first event.

func (v *views) Allows(o *parts.Outcome, age int) bool {
	x, _ := v.location(o.Events[0].Slot)
	return !o.Events[0].Access.Writes() || v.from().Open(x, age)
}

func (v *views) ScheduleAge(o *parts.Outcome, age int) int {
	x, _ := v.location(o.Events[0].Slot)
	return v.from().ScheduleAge(x, age)
}

func (v *views) Old() []parts.PartID { return v.oldWrites(v.from()) }

func (v *views) oldWrites(m *ra.Memory) []parts.PartID {
	v.tokens = v.tokens[:0]
	for _, x := range v.locations {
		for age := 1; age < m.Len(x); age++ {
			v.tokens = append(v.tokens, parts.PartID(m.Value(x, age)))
		}
	}
	return v.tokens
}

// Weight measures the histories and views, so that the potential rises along a history that
// only grows. Each slot's view has a length word, which is left out: equal states can have
// different numbers of empty slots.
func (*views) Weight(s *steps.State) int64 { return int64(len(s.Memory) - len(s.Parts)) }

func (v *views) Boot(o *parts.Outcome) {
	for i, slot := range v.racing {
		v.after.Create(ra.Location(i), uint64(v.x.Next.At(slot)))
	}
	for i := range o.Events {
		if e := &o.Events[i]; e.Kind == parts.Logs {
			v.log(parts.MainSlot, e)
		}
	}
	v.finish(false)
}

func (v *views) Tick() {
	v.after.Decode(v.x.From.Memory)
	v.finish(false)
}

func (v *views) Step(thread parts.Slot, step *steps.Step) {
	o, m, own := step.Detail, &v.after, ra.Holder(thread)
	m.Decode(v.x.From.Memory)
	for _, slot := range o.Joins {
		m.Pass(ra.Holder(slot), own)
	}
	for _, c := range step.Changes {
		if location, ok := v.location(c.Slot); ok {
			m.Create(location, uint64(c.Part))
		}
	}
	for i := range o.Events {
		e := &o.Events[i]
		object := ra.Holder(e.Slot)
		order := e.Order
		if location, racing := v.location(e.Slot); racing {
			v.access(own, location, e, o.Stored)
			continue
		}
		switch e.Kind {
		case parts.Logs:
			v.log(thread, e)
		case parts.Spawns:
			order = machine.Release
		case parts.Accesses:
			order = e.Access.Order()
			if e.Access == machine.Write {
				m.Forget(object)
			}
		}
		if order&machine.Acquire != 0 {
			m.Pass(object, own)
		}
		if order&machine.Release != 0 {
			m.Pass(own, object)
		}
	}
	v.finish(true)
}

func (v *views) access(thread ra.Holder, location ra.Location, e *parts.Effect, stored *parts.Part) {
	m := &v.after
	if e.Access != machine.Write {
		m.Read(thread, location, v.x.Age, e.Access.Order()&machine.Acquire != 0)
	}
	if e.Access.Writes() {
		m.Write(thread, location, v.x.Age, uint64(stored.ID), e.Access != machine.Write)
		v.x.Put(e.Slot, parts.PartID(m.Value(location, 0)))
	}
}

// log orders a call by happens-before: each return leaves a mark, which the views carry to the calls after it.
func (v *views) log(thread parts.Slot, e *parts.Effect) {
	line, m := sched.Logged{Thread: sched.ThreadID(thread), Stream: e.Stream, Text: e.Text, Weak: true}, &v.after
	if marks := v.all(m)[len(v.racing):]; e.Stream == sched.CallStream {
		line.Seen = m.Seen(ra.Holder(thread), marks)
	} else if e.Stream == sched.ReturnStream && len(marks) < sched.MaxMarks {
		m.Mark(ra.Holder(thread), ra.Location(m.Locations()))
	}
	v.x.Log(line)
}

// all returns the locations of m, until the next call: the racing atomics, and
// then the marks, by thread so that the order of unrelated returns does not count.
func (v *views) all(m *ra.Memory) []ra.Location {
	v.ordered = append(v.ordered[:0], v.locations...)
	for x := len(v.locations); x < m.Locations(); x++ {
		v.ordered = append(v.ordered, ra.Location(x))
	}
	slices.SortStableFunc(v.ordered[len(v.locations):], func(x, y ra.Location) int { return cmp.Compare(m.Value(x, 0), m.Value(y, 0)) })
	return v.ordered
}

// finish puts v.after in canonical form, and stores and hashes it in the next state.
func (v *views) finish(sweep bool) {
	x, m, next := v.x, &v.after, &v.x.Next
	v.holders = v.holders[:0]
	for _, slot := range x.ThreadsOf(next) {
		if part := x.Space.Part(next.Parts[slot]); part.Status == parts.Running {
			v.holders = append(v.holders, ra.Holder(slot))
			if part.Joining != parts.NoSlot { // it does nothing before it has this view
				m.Pass(ra.Holder(part.Joining), ra.Holder(slot))
			}
		}
	}
	m.Trim(v.holders)
	m.Merge()
	if sweep && !x.KeepSlots {
		x.Sweep(v.oldWrites(m))
	}
	for i, slot := range v.racing {
		if next.At(slot) == 0 {
			m.Create(ra.Location(i), 0)
		}
	}

	locations := v.all(m)
	next.Memory = m.AppendWrites(next.Memory[:0], locations, x.Explains) // with what ScheduleAge needs
	next.Hash = steps.Fingerprint{}.MixedWith(next.Memory)
	for slot, id := range next.Parts {
		if id == 0 {
			m.Forget(ra.Holder(slot))
		}
		start := len(next.Memory)
		if next.Memory = m.AppendView(next.Memory, ra.Holder(slot), locations); id != 0 {
			next.Hash = next.Hash.Plus(steps.Fingerprint(x.Space.Part(id).Hash).MixedWith(next.Memory[start+1:]))
		}
	}
}
