package steps

import (
	"math/bits"
	"slices"

	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/potential"
)

// wake branches on whom the step's notifies wake, from the one at index on.
func (x *Expander) wake(thread parts.Slot, step *Step, index int) {
	notifies := step.extras.notifies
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
	switch before := x.Next.At(parts.OutputSlot); {
	case o.Printed != "":
		x.Put(parts.OutputSlot, x.Stepper.WithPrinted(x.Space.Part(before), o.Printed).ID)
	case len(o.Passes) > 0:
		output := x.Stepper.Tallied(x.Space.Part(before), o.Passes)
		if output == nil {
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
	x.listEffect(Cause{Kind: Notify, Of: uint64(x.entry(x.Next.Parts[thread]).asleep)}, x.Next.Parts[thread], woken)
	x.Put(thread, woken)
}

// sumOf returns what a count does to the atomic in From. The rest of the move rises by so much.
func (x *Expander) sumOf(c parts.Count, rest int64) *sum {
	if x.sums == nil {
		x.sums = new([len(x.sums)]sum)
	}
	id := x.From.Parts[c.Slot]
	known := &x.sums[(uint64(id)+c.Amount)*0x9e3779b97f4a7c15>>32%uint64(len(x.sums))]
	if known.before != id || known.amount != c.Amount {
		var scale potential.Scale
		before := x.Space.Part(id)
		after := x.Stepper.Counted(before, c.Amount)
		scale.Add(rest)
		scale.Replace(c.Slot, before, after)
		*known = sum{c.Amount, id, after.ID, Fingerprint{}.replace(before, after), scale.Settle() - rest}
		x.listEffect(Cause{Kind: Count, Slot: c.Slot, Of: c.Amount}, id, after.ID)
	}
	return known
}

// replacing returns what the thread becomes after a step that is weighed, and after its tail if
// it is a head, and what those add to the hash and the potential.
func (x *Expander) replacing(step *Step) (part parts.PartID, delta0, delta1 uint64, rise int64) {
	if tail := x.tail; tail != nil {
		return tail.Thread, step.delta[0] + tail.delta[0], step.delta[1] + tail.delta[1], step.rise + tail.rise
	}
	return step.Thread, step.delta[0], step.delta[1], step.rise
}

// addLight adds the move of a light step without building its state, if it can.
func (x *Expander) addLight(thread parts.Slot, step *Step) bool {
	e := step.extras
	if x.Explains {
		return false
	}
	for _, n := range e.notifies {
		for _, slot := range x.ThreadsOf(x.From) {
			if id := x.From.Parts[slot]; id != 0 && x.entry(id).asleep == n.Condition {
				return false
			}
		}
	}
	part, delta0, delta1, rise := x.replacing(step)
	if len(e.counts) == 0 {
		x.addSimple(thread, step, part, delta0, delta1, rise > 0)
		return true
	}
	s := x.sumOf(e.counts[0], rise)
	x.addSimple(thread, step, part, delta0+s.delta[0], delta1+s.delta[1], rise+s.rise > 0)
	x.Moves[len(x.Moves)-1].Counted = Change{e.counts[0].Slot, s.after}
	return true
}

// build makes the state after a step, whose choices are all made.
func (x *Expander) build(thread parts.Slot, step *Step) {
	o, e, next := step.Detail, step.extras, &x.Next
	next.CopyFrom(x.From)
	if !e.suffice && !x.putOutput(o) {
		return
	}
	for _, slot := range x.woken {
		if slot != parts.NoSlot {
			x.notify(slot)
		}
	}
	for _, n := range e.notifies {
		if !n.All {
			continue
		}
		for _, slot := range x.ThreadsOf(x.From) {
			if id := next.Parts[slot]; id != 0 && slot != thread && x.entry(id).asleep == n.Condition {
				x.notify(slot)
			}
		}
	}
	part, delta0, delta1, rise := x.replacing(step)
	if step.weighed {
		next.Parts[thread], next.Hash = part, next.Hash.Plus(Fingerprint{delta0, delta1})
	} else {
		x.Put(thread, part)
	}
	for _, c := range e.counts {
		s := x.sumOf(c, rise)
		next.Parts[c.Slot], next.Hash, rise = s.after, next.Hash.Plus(s.delta), rise+s.rise
	}
	x.scale.Add(rise)
	for i := 0; !e.suffice && i < len(o.Joins); i++ {
		x.Put(o.Joins[i], 0)
	}
	for _, c := range step.Changes {
		if step.weighed {
			next.Set(c.Slot, c.Part)
		} else {
			x.Put(c.Slot, c.Part)
		}
	}
	if x.Monitor != nil && x.Histories == nil {
		x.logLines(thread, o)
	}
	if x.Memory != nil {
		x.Memory.Step(thread, step)
	} else if e.drops {
		x.Sweep(nil)
	}
	x.hashTimes()
	if x.Lister != nil && !e.suffice && !listedWhenComputed(step, o) && mayRepeat(o) {
		x.listWhole(thread, o)
	}
	rises := x.rise() > 0 && !e.spurious
	x.Progress, x.Rises = x.Progress || !e.spurious, x.Rises || rises
	x.emit(thread, step, rises)
}

// rise returns what Next adds to the potential of From.
func (x *Expander) rise() int64 {
	if x.Memory != nil {
		x.scale.Add(x.Memory.Weight(&x.Next) - x.Memory.Weight(x.From))
	}
	return x.scale.Settle()
}

// newMove makes room for a move, whose fields the caller must all set. To append a whole
// one has the processor wait for the stores to its copy.
func (x *Expander) newMove() *Move {
	if len(x.Moves) == cap(x.Moves) {
		x.Moves = append(x.Moves, Move{})
	} else {
		x.Moves = x.Moves[:len(x.Moves)+1]
	}
	return &x.Moves[len(x.Moves)-1]
}

// addSimple adds a move that needs no state built.
func (x *Expander) addSimple(thread parts.Slot, step *Step, part parts.PartID, delta0, delta1 uint64, rises bool) {
	m := x.newMove()
	m.Hash[0], m.Hash[1] = x.From.Hash[0]+delta0, x.From.Hash[1]+delta1
	m.Step, m.Thread, m.Part, m.Built, m.Rises, m.Pruned, m.Counted.Part = step, thread, part, -1, rises, false, 0
	if x.Progress = true; rises {
		x.Rises = true
	}
}

// emit adds the move to Next.
func (x *Expander) emit(thread parts.Slot, step *Step, rises bool) {
	m := x.newMove()
	m.Hash[0], m.Hash[1] = x.Next.Hash[0], x.Next.Hash[1]
	m.Step, m.Thread, m.Part, m.Built, m.Rises, m.Pruned = step, thread, 0, int32(len(x.Built)), rises, false
	x.Built = append(append(x.Built, uint32(len(x.Next.Parts)), uint32(len(x.Next.Memory))), x.Next.Parts...)
	if len(x.Next.Memory) > 0 {
		x.Built = append(x.Built, x.Next.Memory...)
	}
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
	s := &x.Next
	if x.KeepSlots {
		return
	} else if x.Work += 8 * len(s.Parts); x.reachesAll(also) {
		return
	}
	x.marked, x.pending = append(x.marked[:0], make([]bool, len(s.Parts))...), append(x.pending[:0], also...)
	for slot, id := range s.Parts {
		if isRoot(x.Space.Part(id)) || x.Space.Slot(parts.Slot(slot)).Immortal {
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
			x.listEffect(Cause{Kind: Drop}, id, 0)
			x.Put(parts.Slot(slot), 0)
		}
	}
}

// reachesAll reports whether Sweep would empty nothing, as is usual. It looks only at a state of up to 64 slots.
func (x *Expander) reachesAll(also []parts.PartID) bool {
	ids := x.Next.Parts
	if len(ids) > 64 {
		return false
	}
	for ; x.immortalsOf < len(ids); x.immortalsOf++ {
		if x.Space.Slot(parts.Slot(x.immortalsOf)).Immortal {
			x.immortals |= 1 << x.immortalsOf
		}
	}
	var reached, left uint64
	for _, id := range also {
		reached |= x.Space.Part(id).SlotBits
	}
	for slot, id := range ids {
		if bit := uint64(1) << (slot & 63); (reached|x.immortals)&bit != 0 {
			reached |= x.Space.Part(id).SlotBits
		} else if part := x.Space.Part(id); isRoot(part) {
			reached |= part.SlotBits
		} else if id != 0 {
			left |= bit
		}
	}
	for left&reached != 0 {
		slot := bits.TrailingZeros64(left & reached)
		reached, left = reached|x.Space.Part(ids[slot]).SlotBits, left&^(1<<slot)
	}
	return left == 0
}

func isRoot(part *parts.Part) bool {
	return part.Status != parts.NotThread && part.Status != parts.Finished
}
