//go:build linux && (amd64 || arm64)

package ebpf

import (
	"cmp"
	"fmt"
	"time"

	"pepcheck/ebpf/symbols"
	"pepcheck/reports/result"
	"pepcheck/sched/rt/header"
)

// This file reads what the tasks of a built program wait for now, and whom that depends on.

func taskName(task party) string { return fmt.Sprint("task ", uint32(task)&^header.TaskBit) }

// A member is a copy of a header.Party.
type member struct {
	record
	address             uint64
	id, thread, running party
	turns               uint32
	tasks               []*member // of a thread
}

func (m *image) member(address uint64) *member {
	r := m.read(address, header.PartySize)
	return &member{
		record: r, address: address, turns: r.uint32(header.PartyTurnsOffset), id: party(r.uint32(header.PartyIDOffset)),
		thread: party(r.uint32(header.PartyThreadOffset)), running: party(r.uint32(header.PartyRunningOffset)),
	}
}

// isStill reports whether a task has had no turn since it was read, or a thread given none.
func (c *census) isStill(m *member) bool {
	again := c.member(m.address)
	return again.id == m.id && again.turns == m.turns && again.running == m.running
}

func (c *census) readMembers() {
	c.memberOf = map[party]*member{}
	if c.registry == 0 {
		return
	}
	for _, address := range c.pointers(c.registry + header.RegistryPartiesOffset) {
		if address != 0 {
			m := c.member(address)
			c.members, c.memberOf[m.id] = append(c.members, m), m
		}
	}
	delete(c.memberOf, 0)
	for _, m := range c.members {
		if worker := c.memberOf[m.thread]; worker != nil {
			worker.tasks = append(worker.tasks, m)
		}
	}
}

// onBehalf makes a worker's wait that of the task whose turn it is.
func (c *census) onBehalf(w *wait) *wait {
	if w == nil || c.memberOf[w.self] == nil || c.memberOf[w.self].running == 0 {
		return w
	}
	worker, lasts := c.memberOf[w.self], w.lasts
	w.self, w.lasts = worker.running, func() bool { return lasts() && c.isStill(worker) }
	if !c.isStill(worker) {
		return nil
	}
	return w
}

// addTasks follows the waits of threads.
func (c *census) addTasks() {
	performers := map[uint64]party{}
	for _, m := range c.members {
		performers[m.address], performers[m.uint64(header.PartyJobOffset)] = m.id, m.id
	}
	delete(performers, 0)
	for _, m := range c.members {
		worker := c.memberOf[m.thread]
		if worker == nil || worker.running == m.id {
			continue
		}
		w, blocker := c.taskWait(m, performers), c.waitOf[worker.running]
		if blocker != nil && blocker.kind != header.Guard {
			if w == nil {
				w = c.turnWait(m, blocker)
			}
			w.StalledBy = taskName(blocker.self)
			w.needs = func() []party { return []party{blocker.self} }
		}
		c.add(w)
	}
	c.findReceivers()
}

// taskWait returns nil unless a task is parked.
func (c *census) taskWait(m *member, performers map[uint64]party) *wait {
	kind := header.Kind(m.uint32(header.PartyKindOffset))
	if kind == unknown {
		return nil
	}
	w := &wait{self: m.id, timed: m.record[header.PartyTimedOffset] != 0, lasts: func() bool { return c.isStill(m) }}
	if !c.readHeader(w, m.uint64(header.PartyObjectOffset)) {
		joined := performers[m.uint64(header.PartyJoinsOffset)]
		w.on(c.identifyPepper(kind, 0), func() party { return joined })
	}
	if w.Full { // a receive may have woken it already
		w.lasts = func() bool { return c.hasSettled(c.memberOf[m.thread]) && c.isStill(m) }
	}
	if since := m.uint64(header.PartySinceOffset); since != 0 {
		w.For = max(time.Since(time.Unix(0, int64(since))), 0)
	} else {
		w.For, w.Longer = now()-c.began, true
	}
	w.Frames = c.taskFrames(m)
	return w
}

// turnWait is the wait of a task that could go on, if another's blocking call did not hold its worker.
func (c *census) turnWait(m *member, blocker *wait) *wait {
	w := &wait{self: m.id, holder: func() party { return blocker.self }, lasts: func() bool { return c.isStill(m) }}
	w.Lock, w.Kind, w.Longer, w.Frames = c.threads[m.thread].name, "worker", true, c.taskFrames(m)
	return w
}

// A park is the stack that a task had between two of its turns.
type park struct {
	task   party
	turns  uint32
	frames []result.Frame // nil if it could not be read
	origin string
}

// Where a runtime.g keeps the registers of a goroutine that is not running, and after
// those its own address. They have been there since Go 1.4.
const (
	goroutineSPOffset   = 56
	goroutinePCOffset   = 64
	goroutineSelfOffset = 72
)

// park returns the stack of a task that is not running. Most of a server's have not
// moved since the last look.
func (c *census) park(m *member) park {
	p, known := c.parks[m.address]
	if !known {
		p = c.lastParks[m.address]
	}
	if p.task != m.id || p.turns != m.turns {
		addresses := c.goroutineStack(m.uint64(header.PartyGoroutineOffset))
		if addresses == nil || !c.isStill(m) {
			return park{}
		}
		p = park{m.id, m.turns, c.frames(addresses), c.Origin(addresses)}
	}
	c.parks[m.address] = p
	return p
}

// taskFrames returns the stack of a task that is not running, or failing that its line.
func (c *census) taskFrames(m *member) []result.Frame {
	if frames := c.park(m).frames; frames != nil {
		return frames
	}
	return c.siteFrames(m.uint64(header.PartySiteOffset))
}

// goroutineStack returns nil if the stack is not there, as when the collector has just moved it.
func (m *image) goroutineStack(address uint64) []uint64 {
	g := m.read(address, goroutineSelfOffset+8)
	if address == 0 || g.uint64(goroutineSelfOffset) != address {
		return nil
	}
	registers := symbols.Registers{PC: g.uint64(goroutinePCOffset), SP: g.uint64(goroutineSPOffset)}
	addresses, ending := m.Unwind(registers, m.stackFrom(registers.SP, 4<<10), nil)
	if ending != symbols.Whole {
		addresses, ending = m.Unwind(registers, m, nil)
	}
	if ending == symbols.Broken || m.pointer(address+goroutineSPOffset) != registers.SP {
		return nil
	}
	return addresses
}

// findReceivers gives each wait for room in a channel its helpers.
//
// Nothing says who will receive from a channel, so we go by who has. That is no guide if
// one of them has ended, for another may start: such a channel is in no deadlock.
func (c *census) findReceivers() {
	groups := map[uint64]*group{}
	for _, w := range c.waits {
		if w.Full && c.read(w.object, header.Size).uint32(header.HolderOffset) != header.Anyone {
			if groups[w.object] == nil {
				groups[w.object] = new(group)
			}
			w.helpers = groups[w.object]
		}
	}
	if len(groups) == 0 {
		return
	}
	origins, byOrigin := map[party]string{}, map[string][]party{}
	for _, m := range c.members {
		for _, room := range m.record[header.PartyReceivesOffset:header.PartyKindOffset].uint64s() {
			if g := groups[room]; g != nil {
				g.members = append(g.members, m.id)
			}
		}
		if origin, acts := c.origin(m); acts {
			origins[m.id], byOrigin[origin] = origin, append(byOrigin[origin], m.id)
		}
	}
	// Those that began in the same function may yet have their first time. So may those of
	// unknown origin, if a receiver also sends, as the users of a channel of permits do.
	for room, g := range groups {
		alike := map[string]bool{}
		for _, receiver := range g.members {
			alike[origins[receiver]] = true
			if w := c.waitOf[receiver]; w != nil && w.object == room {
				alike[""] = true
			}
		}
		for origin := range alike {
			g.members = append(g.members, byOrigin[origin]...)
		}
	}
}

// origin returns the function that a party began in, or "" if it is running. It reports
// false for a thread that only serves others.
func (c *census) origin(m *member) (origin string, acts bool) {
	thread, found := c.threads[cmp.Or(m.thread, m.id)]
	switch worker := c.memberOf[m.thread]; {
	case worker != nil && worker.running != m.id:
		return c.park(m).origin, true
	case worker == nil && m.turns > 0:
		return "", false
	case !found:
		return "", true
	}
	call, asleep := thread.Call()
	if !asleep || c.goFutex.Has(call.PC) {
		return "", true
	}
	origin = c.Origin(c.threadStack(call))
	return origin, origin != ""
}
