package steps

import (
	"cmp"
	"slices"

	"pepcheck/explore/internal/parts"
)

// wake branches on whom the step's notifies wake, from the one at index on.
func (x *Expander) wake(thread parts.Slot, step *Step, index int) {
	notifies := step.Detail.Notifies
	for index < len(notifies) && notifies[index].All {
		index++
	}
	if index == len(notifies) {
		x.build(thread, step)
		return
	}
	condition, depth, none := notifies[index].Condition, len(x.woken), true
	if !slices.Contains(notifies[:index], parts.Notify{Condition: condition, All: true}) {
		threads := x.ThreadsOf(x.From)
		sleeps := func(slot parts.Slot) bool {
			id := x.From.Parts[slot]
			return id != 0 && slot != thread && x.entry(id).asleep == condition && !slices.Contains(x.woken[:depth], slot)
		}
		for i, slot := range threads {
			twin := func(other parts.Slot) bool { return x.From.Parts[other] == x.From.Parts[slot] && sleeps(other) }
			if sleeps(slot) && (x.KeepTwins || !slices.ContainsFunc(threads[:i], twin)) {
				x.woken, none = append(x.woken[:depth], slot), false
				x.wake(thread, step, index+1)
			}
		}
	}
	if none {
		x.woken = append(x.woken[:depth], parts.NoSlot)
		x.wake(thread, step, index+1)
	}
	x.woken = x.woken[:depth]
}

// Put changes a slot of Next.
func (x *Expander) Put(slot parts.Slot, id parts.PartID) {
	before, after := x.Space.Part(x.Next.At(slot)), x.Space.Part(id)
	x.Next.Hash = x.Next.Hash.replace(before, after)
	x.scale.Replace(slot, before, after)
	x.Next.Set(slot, id)
}

// putOutput adds what a step prints or tallies to Next. It is false if the tally rules the step out.
func (x *Expander) putOutput(o *parts.Outcome) bool {
	switch output := x.Space.Part(x.Next.At(parts.OutputSlot)); {
	case o.Printed != "":
		x.Put(parts.OutputSlot, x.Stepper.WithPrinted(output, o.Printed).ID)
	case len(o.Passes) > 0:
		if output = x.Stepper.Tallied(output, o.Passes); output == nil {
			return false
		}
		x.Put(parts.OutputSlot, output.ID)
	}
	return true
}

func (x *Expander) notify(thread parts.Slot) {
	woken := x.Stepper.Notified(x.Space.Part(x.Next.Parts[thread])).ID
	if x.OnNotify != nil {
		x.OnNotify(x.Next.Parts[thread], woken)
	}
	x.Put(thread, woken)
}

// build makes the state after a step, whose choices are all made.
func (x *Expander) build(thread parts.Slot, step *Step) {
	o, next := step.Detail, &x.Next
	next.CopyFrom(x.From)
	if !x.putOutput(o) {
		return
	}
	for _, slot := range x.woken {
		if slot != parts.NoSlot {
			x.notify(slot)
		}
	}
	for _, n := range o.Notifies {
		for _, slot := range x.ThreadsOf(x.From) {
			if id := next.Parts[slot]; n.All && id != 0 && slot != thread && x.entry(id).asleep == n.Condition {
				x.notify(slot)
			}
		}
	}
	x.Put(thread, cmp.Or(x.tail, step.Thread))
	for _, c := range o.Counts {
		key := sum{uint64(next.Parts[c.Slot]), c.Amount}
		after, ok := x.sums[key]
		if !ok {
			after = x.Stepper.Counted(x.Space.Part(next.Parts[c.Slot]), c.Amount).ID
			x.sums[key] = after
		}
		x.Put(c.Slot, after)
	}
	for _, slot := range o.Joins {
		x.Put(slot, 0)
	}
	for _, c := range step.Changes {
		x.Put(c.Slot, c.Part)
	}
	if x.Monitor != nil && x.Histories == nil {
		x.logLines(thread, o)
	}
	if x.Memory != nil {
		x.Memory.Step(thread, step)
	} else if o.Drops {
		x.Sweep(nil)
	}
	x.hashTimes()
	rises := x.rise() > 0 && !o.Spurious
	x.Progress, x.Rises = x.Progress || !o.Spurious, x.Rises || rises
	x.emit(thread, step, rises)
}

// rise returns what Next adds to the potential of From.
func (x *Expander) rise() int64 {
	if x.Memory != nil {
		x.scale.Add(x.Memory.Weight(&x.Next) - x.Memory.Weight(x.From))
	}
	return x.scale.Settle()
}

// emit adds the move to Next.
func (x *Expander) emit(thread parts.Slot, step *Step, rises bool) {
	x.Moves = append(x.Moves, Move{x.Next.Hash, step, thread, 0, int32(len(x.Built)), rises, false})
	x.Built = append(append(append(x.Built, uint32(len(x.Next.Parts)), uint32(len(x.Next.Memory))), x.Next.Parts...), x.Next.Memory...)
	if x.Explains {
		b := Branch{Choice: x.choice, Woken: slices.Clone(x.woken)}
		if x.Age > 0 {
			b.Age = x.Histories.ScheduleAge(step.Detail, x.Age)
		}
		x.Branches = append(x.Branches, b)
	}
}

// Boot returns the first state, and how many kernel operations come before it.
func (x *Expander) Boot() (first State, ops int, err error) {
	x.begin(&State{})
	o := x.Stepper.Boot(env{x})
	if o.Limit != nil {
		return State{}, 0, o.Limit
	}
	x.Next = State{}
	x.Put(parts.MainSlot, o.Thread.ID)
	for _, c := range o.Changes {
		x.Put(c.Slot, c.Part.ID)
	}
	x.putOutput(o)
	if x.Histories == nil {
		x.logLines(parts.MainSlot, o)
	}
	if x.Memory != nil {
		x.Memory.Boot(o)
	}
	x.hashTimes()
	x.rise()
	return x.Next, o.Ops, nil
}

// Sweep empties the slots of Next that neither a thread nor one of also can reach.
func (x *Expander) Sweep(also []parts.PartID) {
	if x.KeepSlots {
		return
	}
	s := &x.Next
	x.Work += 8 * len(s.Parts)
	x.marked, x.pending = append(x.marked[:0], make([]bool, len(s.Parts))...), append(x.pending[:0], also...)
	for slot, id := range s.Parts {
		if status := x.Space.Part(id).Status; status != parts.NotThread && status != parts.Finished || x.Space.Slot(parts.Slot(slot)).Immortal {
			x.marked[slot], x.pending = true, append(x.pending, id)
		}
	}
	for len(x.pending) > 0 {
		part := x.Space.Part(x.pending[len(x.pending)-1])
		x.pending = x.pending[:len(x.pending)-1]
		for _, slot := range part.Slots {
			if int(slot) < len(s.Parts) && !x.marked[slot] {
				x.marked[slot], x.pending = true, append(x.pending, s.Parts[slot])
			}
		}
	}
	for slot, id := range s.Parts {
		if id != 0 && !x.marked[slot] {
			if x.Space.Part(id).Status == parts.Finished && x.OnDetach != nil {
				x.OnDetach(parts.Slot(slot))
			}
			x.Put(parts.Slot(slot), 0)
		}
	}
}
