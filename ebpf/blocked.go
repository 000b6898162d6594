//go:build linux && (amd64 || arm64)

package ebpf

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"pepcheck/ebpf/official"
	"pepcheck/ebpf/procfs"
	"pepcheck/ebpf/symbols"
	"pepcheck/reports/result"
	"pepcheck/sched/rt/header"
)

// A wait is a thread or task that is blocked now.
type wait struct {
	result.Blocked
	self     party
	kind     header.Kind
	object   uint64 // the address of its header, if it has one
	thread   party  // that sleeps, which is self unless a task makes a blocking call; 0 for a parked task
	timed    bool
	inherits bool           // it is for a priority-inheriting lock
	holder   func() party   // reads whom it waits for
	needs    func() []party // reads whom else it cannot go on without, in time or not; may be nil
	lasts    func() bool    // reads whether it is still in this same wait

	// helpers, unless it is nil, are those of whom any one could end the wait.
	helpers *group
}

// A group is parties that can stand in for each other.
type group struct{ members []party }

// A party is a thread, by its id in the target's PID namespace, or a task: what a
// header's Holder is. 0 is nobody.
type party uint32

func (p party) isTask() bool { return uint32(p)&header.TaskBit != 0 }

func nobody() party { return 0 }

// A census is one look at the threads and tasks of the process, which runs on meanwhile.
type census struct {
	*kernel
	*image
	began time.Duration

	threads     map[party]thread
	descriptors map[uint64]party // see threadDescribedAt
	waits       []*wait
	waitOf      map[party]*wait

	// These are empty unless the program has a header.Registry.
	members          []*member
	memberOf         map[party]*member
	turns, lastTurns map[party]turn
	parks, lastParks map[uint64]park
	settled          map[party]bool // see hasSettled
}

type thread struct {
	procfs.Thread
	name string
}

func (t *tracer) takeCensus(m *image) *census {
	c := &census{kernel: t.kernel, image: m, began: t.began, threads: map[party]thread{}, waitOf: map[party]*wait{}}
	c.turns, c.lastTurns, c.parks, c.lastParks, c.settled = map[party]turn{}, t.turns, map[uint64]park{}, t.parks, map[party]bool{}
	m.objects = nil
	c.readMembers()
	for _, found := range t.process.Threads() {
		if name, inner := found.Identity(); inner != 0 {
			c.threads[party(inner)] = thread{found, name}
			c.add(c.onBehalf(c.threadWait(party(inner))))
		}
	}
	for _, w := range m.rollWaits() {
		c.add(w)
	}
	c.addTasks()
	return c
}

func (c *census) add(w *wait) {
	if w != nil {
		c.waits, c.waitOf[w.self] = append(c.waits, w), w
	}
}

// name returns what a report calls a party; "" for one that is not there.
func (c *census) name(p party) (name string, tid int) {
	if p.isTask() {
		return taskName(p), 0
	}
	return c.threads[p].name, c.threads[p].ID
}

// blocked lists the waits under way, those that most likely tell of trouble first, and
// then the longest. Who only sleeps is left out, unless others wait for them.
func (c *census) blocked() []result.Blocked {
	wanted := map[party]bool{}
	for _, w := range c.waits {
		holder := w.holder()
		wanted[holder] = wanted[holder] || !w.Idle
		w.Thread, w.TID = c.name(w.self)
		if w.Holder, w.HolderTID = c.name(holder); w.Holder == "" {
			w.HeldAt = nil
		}
		if task := c.memberOf[w.self]; task != nil && task.thread != 0 {
			w.Worker, w.WorkerTID = c.name(task.thread)
		}
	}
	slices.SortStableFunc(c.waits, func(a, b *wait) int {
		return cmp.Or(falseFirst(!wanted[a.self], !wanted[b.self]), falseFirst(a.Idle, b.Idle), falseFirst(!a.Full, !b.Full),
			falseFirst(a.isRest(), b.isRest()), cmp.Compare(b.For, a.For), cmp.Compare(a.self, b.self))
	})
	blocked := []result.Blocked{}
	for _, w := range c.waits {
		if w.kind != header.Sleep || wanted[w.self] {
			blocked = append(blocked, w.Blocked)
		}
	}
	return blocked
}

// isRest reports whether a wait is of a sort that a server without work is full of.
func (w *wait) isRest() bool { return w.kind == header.Socket || w.Lock == libraryLock }

// threadWait returns nil unless a thread sleeps in a futex wait that we report.
func (c *census) threadWait(self party) *wait {
	thread, seen := c.threads[self], c.waitingSince(uint32(self))
	call, asleep := thread.Call()
	word, futex, since := call.Args[0], futexCall{uint32(call.Args[1]), uint32(call.Args[2])}, seen
	// A timed wait that was stopped goes on in restart_syscall, with its arguments in place.
	if asleep && call.Number == unix.SYS_RESTART_SYSCALL && strings.Contains(thread.SleepsIn(), "futex") {
		if stopped := c.diverted(uint32(self)); stopped.Word == word {
			since = time.Duration(stopped.Start)
		}
	} else if !asleep || call.Number != unix.SYS_FUTEX {
		return nil
	}
	if !futex.waits() || c.goFutex.Has(call.PC) {
		return nil
	}
	w := &wait{self: self, thread: self, timed: call.Args[3] != 0, inherits: futex.inherits(), lasts: func() bool {
		again, _ := thread.Call()
		return again == call && c.waitingSince(uint32(self)) == seen
	}}
	w.For, w.Longer = now()-cmp.Or(since, c.began), since == 0
	w.Frames = c.frames(c.threadStack(call))
	if !c.readHeader(w, word) {
		c.readForeign(w, word, futex, symbols.Registers{PC: call.PC, SP: call.SP})
	}
	// A thread that has moved on meanwhile gave us a stack that never was.
	if !w.lasts() {
		return nil
	}
	return w
}

// threadStack unwinds a thread that sleeps in a call, from the two registers that /proc gives.
func (m *image) threadStack(call procfs.Call) []uint64 {
	addresses, _ := m.Unwind(symbols.Registers{PC: call.PC, SP: call.SP}, m, nil)
	return addresses
}

// readHeader fills in what a wait is for from the header of a word, if it has one.
func (m *image) readHeader(w *wait, word uint64) bool {
	h := m.read(word, header.Size)
	if h.uint32(header.MagicOffset) != header.Magic {
		return false
	}
	kind := header.Kind(h.uint32(header.KindOffset))
	w.object, w.Full, w.HeldAt = word, kind == header.Room, m.site(h.uint64(header.HolderSiteOffset))
	holder := func() party { return party(m.read(word, header.Size).uint32(header.HolderOffset)) }
	if w.Full {
		holder = nobody
	}
	w.on(m.identifyPepper(kind, h.uint64(header.LabelOffset)), holder)
	return true
}

// readForeign is readHeader for any other word.
func (c *census) readForeign(w *wait, word uint64, call futexCall, stack symbols.Registers) {
	if lock, found := c.identifyOfficial(word, w.Frames); found {
		w.on(lock.identity, c.officialHolder(word, lock, stack.SP))
		w.Frames = official.FromCaller(w.Frames)
	} else if c.hasGivenUp(word, call, stack, w.Frames) {
		c.refusedLock(w)
	} else {
		kind := classify(call, w.Frames)
		w.on(c.identifyVariable(word, kind), func() party { return c.foreignHolder(word, kind, call, w.Frames) })
	}
}

func (w *wait) on(lock identity, holder func() party) {
	w.Lock, w.kind, w.Kind, w.Idle, w.holder = lock.name, lock.kind, lock.kind.String(), idle(lock.kind), holder
}
