package loose

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"pepcheck/explore/acyclic"
	"pepcheck/explore/internal/parts"
	"pepcheck/internal/ir"
	"pepcheck/sched/vm/bytecode"
)

var errReordered = errors.New("a channel has been given another order")

// bags learns which channels to make bags of. Those with one label have one order.
type bags struct {
	off    bool
	orders map[bytecode.Label]ir.QueueOrder
	users  map[bytecode.Label]*users
}

// users is what has been seen of the channels with one label.
type users struct {
	senders, receivers, folders crowd // of one search
	seenOtherwise               bool  // in any search: something other than a fold receives or looks
	watched                     bool  // in any search: a call looks at it without waiting, or waits for room in a bag
	folded                      bool
}

// A crowd tells whether two threads have used one channel.
type crowd struct {
	first map[parts.Slot]parts.Slot // by cell
	two   bool
}

func (c *crowd) add(use acyclic.CellUse) {
	if first, known := c.first[use.Cell]; known {
		c.two = c.two || use.Thread != first
	} else if c.first == nil {
		c.first = map[parts.Slot]parts.Slot{use.Cell: use.Thread}
	} else {
		c.first[use.Cell] = use.Thread
	}
}

// begin forgets which threads it has seen, as a new search gives them other slots.
func (b *bags) begin() {
	for _, u := range b.users {
		u.senders.first, u.receivers.first, u.folders.first = nil, nil, nil
	}
}

// see implements acyclic.Options.See.
func (b *bags) see(use acyclic.CellUse) error {
	if b.off || use.Contents.Counted || !use.Contents.Library || !strings.HasPrefix(use.Contents.Name, "_Queue<") {
		return nil
	}
	u := b.users[use.Label]
	if u == nil {
		u = &users{}
		b.users[use.Label] = u
	}
	u.watched = u.watched || use.Manner&ir.Glances != 0 || use.Manner&(ir.Pushes|ir.Pops|ir.Adds|ir.Picks) == 0 && !use.Changes
	switch {
	case use.Manner&ir.Ended != 0: // so any fold is over
	case use.Manner&ir.Folds != 0:
		u.folders.add(use)
		u.folded, u.seenOtherwise = true, u.seenOtherwise || use.Manner&ir.Consumes != 0 && use.MeetsMates
	case use.Manner&(ir.Pops|ir.Picks) != 0:
		u.receivers.add(use)
		u.seenOtherwise = true
	case use.Manner&(ir.Pushes|ir.Adds) != 0:
		u.senders.add(use)
	case !use.Changes:
		u.seenOtherwise = true
	}
	if order := u.order(); order != b.orders[use.Label] {
		b.orders[use.Label] = order
		return errReordered
	}
	return nil
}

// order leaves a channel as it is unless its order depends on the schedule, and is lost anyway.
// Unwatched and WhenClosed must be right; the others lose no run.
func (u *users) order() ir.QueueOrder {
	switch {
	case !u.senders.two:
		return ir.FirstIn
	case (u.receivers.two || u.folders.two) && u.watched:
		return ir.AnyOrder
	case u.receivers.two || u.folders.two:
		return ir.Unwatched
	case !u.folded || u.seenOtherwise:
		return ir.FirstIn
	}
	return ir.WhenClosed
}

// stopDelaying keeps folds from waiting until their channels are closed, and reports whether any did.
func (b *bags) stopDelaying() (did bool) {
	for label, u := range b.users {
		if b.orders[label] == ir.WhenClosed {
			u.seenOtherwise, did = true, true
			b.orders[label] = u.order()
		}
	}
	return did
}

// stop puts every channel in order for the rest of a search, and reports whether any was not.
func (b *bags) stop() (did bool) {
	for _, order := range b.orders {
		did = did || order != ir.FirstIn
	}
	if did {
		clear(b.orders)
		b.off = true
	}
	return did
}

// names lists the channels that are bags.
func (b *bags) names() (names []string) {
	for label, order := range b.orders {
		if order != ir.FirstIn {
			names = append(names, cmp.Or(label.Name, "a channel"))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
