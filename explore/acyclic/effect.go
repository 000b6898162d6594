package acyclic

import (
	"cmp"
	"encoding/binary"
	"slices"

	"pepcheck/explore/internal/conflict"
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
	"pepcheck/internal/ir"
	"pepcheck/sched/vm/machine"
)

// modes are ways to use an object. Three come in pairs, for a cell's two queues.
type modes uint16

const (
	reads modes = 1 << iota
	writes
	adds
	picks
	pushes
	_
	pops
	_
	glances
	_
	touches // any use at all, so that pasts which use an object in different ways still share that

	changes = writes | adds | picks | 3*pushes | 3*pops
	looks   = reads | 3*glances
)

// A use is what a step does to one object.
type use struct {
	slot  parts.Slot
	as    modes // it counts as these for earlier steps
	stops modes // the later uses that it does not let pass; of an attempt, those that may unblock it

	// See ir.Fills. Each is 0 if it does not apply.
	queue int // 1 + the index of the queue that it consumes from or fills
	needs int // so many must consume before one needs it
}

// useOf is the table of what commutes.
func useOf(slot parts.Slot, manner ir.Manner, changed, blocked bool) use {
	queue := modes(1)
	if manner&ir.Inbound != 0 {
		queue = 2
	}
	u, unblocking := use{slot: slot}, changes
	switch {
	case manner&ir.Waits != 0:
		u.as, u.stops, unblocking = queue*pushes, writes|queue*pushes, writes|queue*pops
		if manner&ir.Glances != 0 {
			u.stops |= queue * pops
		}
	case manner&ir.Pushes != 0:
		u.as, u.stops, unblocking = queue*pushes, reads|writes|queue*(pushes|glances), writes|queue*pushes|queue*pops
	case manner&ir.Pops != 0:
		u.as, u.stops, unblocking = queue*pops, reads|writes|queue*(pops|glances), writes|queue*pushes
	case manner&ir.Adds != 0:
		u.as, u.stops = adds, looks|writes
	case manner&ir.Picks != 0:
		u.as, u.stops, unblocking = picks, looks|writes|picks|adds, writes|adds
	case manner&ir.Drains != 0:
	case changed && !blocked:
		u.as, u.stops = writes, looks|changes|touches
	case manner&ir.Glances != 0:
		u.as, u.stops = queue*glances, writes|adds|picks|queue*(pushes|pops)
	default:
		u.as, u.stops = reads, changes
	}
	if blocked {
		u.stops = unblocking
		return u
	}
	if u.as |= touches; manner&ir.Glances != 0 {
		u.as |= queue * glances
	}
	if manner&(ir.Consumes|ir.Fills) != 0 {
		u.queue = int(queue)
	}
	if manner&ir.Fills != 0 {
		u.needs = manner.Ahead() + 1
	}
	return u
}

// An effect is all that matters of a step, or of a blocked thread's attempt.
type effect struct {
	id      uint32
	thread  int
	joins   steps.ThreadSet
	spawns  steps.ThreadSet
	uses    []use // by slot
	creates []parts.Slot
	rank    int // the lowest is tried first

	own []entry

	// How many sets have started with it, and how many of those needed the moves of other threads.
	seeds, forks int
}

// before reports whether a set should rather start with e than with another. Any choice is sound.
func (e *effect) before(other *effect) bool {
	if forks, others := 4*e.forks > e.seeds, 4*other.forks > other.seeds; forks != others && e.rank != piles && other.rank != piles {
		return others
	}
	return e.rank < other.rank
}

// The ranks. A step that commutes with most goes first, and queues are kept short.
const (
	takesOut = iota
	fillsUp
	competes
	piles
)

func rankOf(uses []use) (rank int) {
	for _, u := range uses {
		switch {
		case u.as&(writes|picks) != 0:
			rank = max(rank, competes)
		case u.stops&reads == 0:
		case u.as&(3*pushes) != 0 && u.needs != 1:
			rank = piles
		case u.as&(3*pushes|adds) != 0:
			rank = max(rank, fillsUp)
		}
	}
	return rank
}

// usesOf lists the uses of an outcome. Changed says which parts it replaces.
func (s *searcher) usesOf(o *parts.Outcome, changed []steps.Change, blocked bool) (uses []use) {
	for touch, commutes := range conflict.Touches(o) {
		if commutes {
			continue
		}
		info, manner := s.Space.Slot(touch.Slot), o.MannerOn(touch.Slot)
		changes := touch.Writes
		if info.Family != nil && info.Family.KeepsItsState() {
			changes = s.alters(changed, touch.Slot) || guardsWrite(o, touch.Slot)
		}
		if order := orderOn(o, touch.Slot); s.tracksViews && order&machine.Release != 0 && (manner&ir.Adds == 0 || order&machine.Acquire != 0) {
			manner, changes = 0, true
		}
		u := useOf(touch.Slot, manner, changes, blocked)
		if i := slices.IndexFunc(uses, func(other use) bool { return other.slot == u.slot }); i >= 0 {
			uses[i].as, uses[i].stops = uses[i].as|u.as, uses[i].stops|u.stops
		} else {
			uses = append(uses, u)
		}
	}
	slices.SortFunc(uses, func(a, b use) int { return cmp.Compare(a.slot, b.slot) })
	return uses
}

// alters reports whether some changes to the state at hand make a difference to a slot.
func (s *searcher) alters(changes []steps.Change, slot parts.Slot) bool {
	return slices.ContainsFunc(changes, func(c steps.Change) bool {
		return c.Slot == slot && !s.Stepper.OnlyRecounts(slot, s.Part(slot), s.Space.Part(c.Part))
	})
}

// guardsWrite reports whether a step writes an atomic that has no use of its own, as a lock stands for it.
func guardsWrite(o *parts.Outcome, lock parts.Slot) bool {
	return slices.ContainsFunc(o.Events, func(e parts.Effect) bool { return e.Moved && e.Access.Writes() && slices.Contains(e.Locks, lock) })
}

// orderOn returns the ways in which a step passes views through an object.
func orderOn(o *parts.Outcome, slot parts.Slot) (order machine.Order) {
	for i := range o.Events {
		if e := &o.Events[i]; e.Kind == parts.Synchronises && e.Slot == slot {
			order |= e.Order
		}
	}
	return order
}

// effectOf returns the effect of a step from the state at hand.
func (s *searcher) effectOf(thread parts.Slot, step *steps.Step) *effect {
	if missing := int(step.Serial) + 1 - len(s.bySerial); missing > 0 {
		s.bySerial = append(s.bySerial, make([]*effect, missing)...)
	}
	if s.bySerial[step.Serial] == nil {
		o := step.Detail
		e := effect{thread: s.indexOf(thread), joins: s.setOf(o.Joins), uses: s.usesOf(o, step.Changes, false)}
		for _, c := range step.Changes {
			if s.From.At(c.Slot) != 0 {
				continue
			} else if s.Space.Slot(c.Slot).Thread {
				e.spawns |= 1 << s.indexOf(c.Slot)
			} else {
				e.creates = append(e.creates, c.Slot)
			}
		}
		s.bySerial[step.Serial] = s.intern(e)
		s.show(thread, o, step.Changes)
	}
	return s.bySerial[step.Serial]
}

// attemptOf returns the effect of a blocked thread's attempt. What follows a join is no part of that.
func (s *searcher) attemptOf(thread parts.Slot, o *parts.Outcome) *effect {
	e := s.attempts[o]
	if e == nil {
		made := effect{thread: s.indexOf(thread), joins: s.setOf(o.Joins), rank: -1}
		if made.joins == 0 {
			made.uses = s.usesOf(o, nil, true)
			s.show(thread, o, nil)
		}
		e = s.intern(made)
		s.attempts[o] = e
	}
	return e
}

func (s *searcher) intern(e effect) *effect {
	key := binary.AppendVarint(nil, int64(e.rank))
	for _, number := range [...]uint64{uint64(e.thread), uint64(e.joins), uint64(e.spawns), uint64(len(e.uses))} {
		key = binary.AppendUvarint(key, number)
	}
	for _, u := range e.uses {
		key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(u.slot)), uint64(u.as)|uint64(u.stops)<<16|uint64(u.queue)<<32|uint64(u.needs)<<34)
	}
	for _, slot := range e.creates {
		key = binary.AppendUvarint(key, uint64(slot))
	}
	if s.effects[string(key)] == nil {
		e.id, e.rank, e.own = uint32(len(s.effects)), rankOf(e.uses), s.futures.entriesOf(&e)
		s.effects[string(key)] = &e
	}
	return s.effects[string(key)]
}
