package rt

import (
	"sync"
	"unsafe"

	"pepcheck/sched/rt/header"
	"pepcheck/sched/rt/marks"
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
	registry      = header.Registry{Magic: header.RegistryMagic}
	registryMutex sync.Mutex
	freePlaces    []int // in registry.Parties
)

// A party is a thread or fiber as a tracer knows it.
type party struct {
	header.Party
	place int
	limit *Timer // of a fiber's next or current wait
}

func (p *party) enrol() {
	registryMutex.Lock()
	defer registryMutex.Unlock()
	if last := len(freePlaces) - 1; last >= 0 {
		p.place, freePlaces = freePlaces[last], freePlaces[:last]
		registry.Parties[p.place] = &p.Party
	} else {
		p.place, registry.Parties = len(registry.Parties), append(registry.Parties, &p.Party)
	}
}

func (p *party) leave() {
	for _, room := range p.Receives {
		forgetReceiver(room)
	}
	registryMutex.Lock()
	defer registryMutex.Unlock()
	registry.Parties[p.place], freePlaces = nil, append(freePlaces, p.place)
}

// forgetReceiver may race with itself, harmlessly: only a tracer reads the word.
//
//go:norace
func forgetReceiver(room *header.Header) {
	if room != nil {
		room.Holder = header.Anyone
	}
}

// TraceReceives says that t is about to try to receive from a channel. Go can inline it.
func (t *Thread) TraceReceives(c *Cell) {
	if room := &c.queues[1].Header; t.party.Receives[0] != room {
		t.party.receives(room)
	}
}

//go:noinline
func (p *party) receives(room *header.Header) {
	displaced := room
	for i := range p.Receives {
		if p.Receives[i], displaced = displaced, p.Receives[i]; displaced == room {
			return
		}
	}
	forgetReceiver(displaced)
}

// TracePerforms says that t carries out a job from now on, or with nil, that it has.
func (t *Thread) TracePerforms(job unsafe.Pointer) { t.party.Job = uintptr(job) }

// Awaits says that the fiber's next Suspend is a wait for those who have one of
// these marks of c, which may be nil.
func (f *Fiber) Awaits(at *Site, c *Cell, holders int32) {
	if f.actor != nil {
		f.awaits = claim{Task: f.token, Object: claimed{cell: c}, Marks: uint32(holders)}
	} else if c != nil && f.own.party.Kind == 0 {
		f.own.TraceQueue(at, c, 0)
	}
}

// traced runs the body of fiber t as a party.
func (t *Thread) traced(body func(*Thread)) {
	t.party.Goroutine = marks.Goroutine()
	t.run(body)
	if t.actor == nil {
		t.party.leave()
	}
}

// enrolFiber shows a new fiber to tracers.
func (t *Thread) enrolFiber() {
	if t.party.ID, t.party.Thread = t.tid, t.host.ID; t.actor == nil {
		t.party.enrol()
	}
}

// beginTurn and endTurn enclose each Resume of fiber t.
func (t *Thread) beginTurn() {
	t.party.Turns++
	t.host.Turns++
	t.host.Running = t.tid
}

func (t *Thread) endTurn() { t.host.Running = 0 }

// These say what the next Suspend of fiber t waits for. Under the deterministic scheduler
// nothing reads that.

// TraceQueue names a queue of a cell.
func (t *Thread) TraceQueue(at *Site, c *Cell, queue int32) {
	h := &c.queues[min(queue, 1)].Header
	t.party.Object, t.party.Site, t.party.Kind = h, at, h.Kind
}

// TraceJoins names another task, which in a simulated run may be a stand-in without a fiber.
func (t *Thread) TraceJoins(at *Site, other *Fiber) {
	if other != nil {
		t.TraceWaits(at, header.Task, unsafe.Pointer(&other.own.party.Party))
	}
}

// TraceWaits names a kind of wait without a cell, and the job that it is for, if any.
func (t *Thread) TraceWaits(at *Site, kind header.Kind, job unsafe.Pointer) {
	t.party.Object, t.party.Site, t.party.Joins, t.party.Kind = nil, at, uintptr(job), kind
}

// TraceLimit names the timer that would end the wait.
func (t *Thread) TraceLimit(timer *Timer) { t.party.limit, t.party.Timed = timer, true }

// park suspends fiber t.
func (t *Thread) park() {
	p := &t.party
	if watch := registry.Watch.Load(); watch != 0 && p.Kind != 0 && t.actor == nil {
		t.parkWatched(watch)
	} else {
		t.fiber.yield(struct{}{})
	}
	p.Kind, p.Timed = 0, false
}
