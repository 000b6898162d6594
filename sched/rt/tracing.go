package rt

import (
	"sync"
	"time"

	"pepcheck/sched/rt/header"
)

// This file keeps up what only a tracer reads; see package header.

// The marks of the library's RwLock, whose readers await queue 0 and writers queue 1.
const (
	reading = 1 << iota
	writing
	announced
)

// heldUp returns the queues whose waiters cannot go on while anyone has the mark bit.
func (c *Cell) heldUp(bit int32) []queue {
	switch {
	case c.queues[0].Kind != header.RwLock || bit == announced:
		return c.queues[:1]
	case bit == reading:
		return c.queues[1:]
	}
	return c.queues[:]
}

// showHolder names t as whom the cell's waiters wait for. Of several readers, the
// latest is named.
func (c *Cell) showHolder(t *Thread, at *Site, bit int32) {
	queues := c.heldUp(bit)
	for i := range queues {
		queues[i].Holder, queues[i].HolderSite = t.tid, at
	}
}

// hideHolder undoes showHolder. It does so whoever is named, because a guard may
// be given up by another thread than took it.
func (c *Cell) hideHolder(bit int32) {
	queues := c.heldUp(bit)
	for i := range queues {
		queues[i].Holder = 0
	}
}

var (
	roll      = header.Roll{Magic: header.RollMagic}
	rollMutex sync.Mutex
)

// Awaits says that the fiber's next Suspend is a wait for those who have one of
// these marks of c, which may be nil.
func (f *Fiber) Awaits(at *Site, c *Cell, holders int32) {
	switch {
	case f.actor != nil:
		f.awaits = claim{Task: f.token, Object: claimed{cell: c}, Marks: uint32(holders)}
	case c == nil:
	case c.queues[0].Kind == header.RwLock && holders&reading != 0:
		f.parked.Header, f.parked.Site = &c.queues[1].Header, at
	case c.queues[0].Kind == header.RwLock, c.queues[0].Kind == header.Mutex:
		f.parked.Header, f.parked.Site = &c.queues[0].Header, at
	}
}

// suspendForLock is Suspend for a fiber that waits for a lock.
//
//go:noinline
func (t *Thread) suspendForLock() {
	p, start := &t.fiber.parked, time.Now()
	lock, heldAt := p.Header, p.Header.HolderSite
	p.Since, p.Task = start.UnixNano(), t.tid
	rollMutex.Lock()
	roll.Add(p)
	rollMutex.Unlock()

	t.fiber.yield(struct{}{})

	rollMutex.Lock()
	roll.Remove(p)
	rollMutex.Unlock()
	taskWaited(lock, time.Since(start), heldAt)
}
