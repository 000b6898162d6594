package robustness

import (
	"slices"

	"pepcheck/explore/internal/parts"
	"pepcheck/sched/vm/machine"
)

// Release/acquire allows no more than interleavings do, unless some thread can
// reach an atomic whose newest write is ordered before it by conflicts, although it has
// not acquired that write (Lahav and Margalit 2019). An awareness is what a thread
// or object knows of the newest writes, as sets of racing atomics. The tracker
// keeps one for each slot of a state; the dataflow analysis keeps one for each part,
// where the sets say what may hold in any state that has the part.
type awareness struct {
	unacquired uint32
	accessed   order // what comes before the holder's latest step or access
	written    order // and before an atomic's latest write
}

type order struct {
	known   uint32
	exposed uint32 // known and unacquired at once, which the two sets cannot tell if they are unions
}

// awarenessWidth is the most atomics that the sets can hold.
const awarenessWidth = 32

// follow orders what another holder knows before a, and passes no view.
func (a *awareness) follow(other order) {
	a.accessed.exposed |= other.known & a.unacquired
	a.accessed.known |= other.known
}

// acquire is follow where the other holder's view passes too.
func (a *awareness) acquire(other order, unacquired uint32) {
	a.accessed.exposed = a.accessed.exposed&unacquired | other.exposed&a.unacquired
	a.accessed.known |= other.known
	a.unacquired &= unacquired
}

// see makes the holder aware of an atomic's newest write.
func (a *awareness) see(bit uint32) {
	a.unacquired &^= bit
	a.accessed.exposed &^= bit
}

// overwrite makes it unaware.
func (a *awareness) overwrite(bit uint32) {
	a.unacquired |= bit
	a.accessed = order{a.accessed.known &^ bit, a.accessed.exposed &^ bit}
	a.written = order{a.written.known &^ bit, a.written.exposed &^ bit}
}

func (g *model) bit(atomic parts.Slot) uint32 {
	if i, ok := slices.BinarySearch(g.racing, atomic); ok {
		return 1 << i
	}
	return 0
}

// A cast is the holders that take part in a step.
type cast interface {
	holder(slot parts.Slot) *awareness
	overwrite(bit uint32) // for all of them
}

// play applies a step of the thread whose awareness is own. It reports whether one
// of the step's accesses could have missed a write.
func (g *model) play(o *parts.Outcome, own *awareness, holders cast) (stale bool) {
	passes := func(slot parts.Slot, way machine.Order) bool {
		// Unless some step only observes, every conflict on an object passes views.
		return !g.observes || slices.ContainsFunc(o.Events, func(e parts.Effect) bool { return e.Slot == slot && e.Order&way != 0 })
	}
	for _, slot := range o.Joins {
		own.acquire(holders.holder(slot).accessed, holders.holder(slot).unacquired)
	}
	for _, slot := range o.Touched {
		if !passes(slot, machine.Acquire) {
			own.follow(holders.holder(slot).accessed)
		}
	}
	for i := range o.Events {
		e := &o.Events[i]
		switch object := holders.holder(e.Slot); e.Kind {
		case parts.Synchronises:
			if e.Order&machine.Acquire != 0 {
				own.acquire(object.accessed, object.unacquired)
			}
			if e.Order&machine.Release != 0 {
				object.acquire(own.accessed, own.unacquired)
			}
		case parts.Accesses:
			bit := g.bit(e.Slot)
			// An update of an atomic that has only updates finds no gap to go into.
			lags := e.Access != machine.Update && e.Access != machine.Replace || e.Compares || g.stored&bit != 0
			stale = stale || lags && own.accessed.exposed&bit != 0
			playAccess(e.Access, bit, own, object, holders)
		case parts.Spawns:
			*object = *own
		}
	}
	for _, slot := range o.Touched {
		if !passes(slot, machine.Release) {
			holders.holder(slot).follow(own.accessed)
		}
	}
	return stale
}

func playAccess(kind machine.Access, bit uint32, own, atomic *awareness, holders cast) {
	before := atomic.written
	if kind.Writes() {
		before = atomic.accessed
	}
	if kind.Order()&machine.Acquire != 0 {
		own.acquire(before, atomic.unacquired)
	} else {
		own.follow(before)
	}
	if !kind.Writes() {
		own.see(bit)
		atomic.follow(own.accessed)
		return
	}
	holders.overwrite(bit)
	own.see(bit)
	own.accessed.known |= bit
	released := *own
	if kind == machine.Replace {
		released.acquire(order{}, atomic.unacquired)
	}
	released.written = released.accessed
	*atomic = released
}

// newborn is the awareness of an object that has just been shared. It passes
// nothing on: the step that shares it need not release.
var newborn = awareness{unacquired: ^uint32(0)}
