//go:build linux && (amd64 || arm64)

package ebpf

import (
	"cmp"
	"slices"

	"golang.org/x/sys/unix"

	"pepcheck/ebpf/procfs"
	"pepcheck/ebpf/symbols"
	"pepcheck/reports/result"
	"pepcheck/sched/rt/header"
)

// A wait is a thread or task that is blocked now.
type wait struct {
	result.Blocked
	self   party
	timed  bool
	holder func() party // reads whom it waits for
	lasts  func() bool  // reads whether it is still in this same wait
}

// A party is a thread, by its id in the target's PID namespace, or a task: what a
// header's Holder is. 0 is nobody.
type party uint32

func (p party) isTask() bool { return uint32(p)&header.TaskBit != 0 }

// blocked lists the waits under way, contention first and then the longest.
func (t *tracer) blocked(m *image) []*wait {
	waits, threads := m.taskWaits(), map[party]result.Blocked{}
	for _, thread := range t.process.Threads() {
		name, inner := thread.Identity()
		if inner == 0 {
			continue
		}
		threads[party(inner)] = result.Blocked{Thread: name, TID: thread.ID}
		if w := t.threadWait(m, thread, inner); w != nil {
			w.Thread, w.TID = name, thread.ID
			waits = append(waits, w)
		}
	}
	for _, w := range waits {
		holder := w.holder()
		if w.Holder, w.HolderTID = threads[holder].Thread, threads[holder].TID; holder.isTask() {
			w.Holder = taskName(holder)
		}
		if w.Holder == "" {
			w.HeldAt = nil
		}
	}
	slices.SortStableFunc(waits, func(a, b *wait) int { return cmp.Or(falseFirst(a.Idle, b.Idle), cmp.Compare(b.For, a.For)) })
	return waits
}

// threadWait returns nil unless a thread sleeps in a futex wait that we report.
func (t *tracer) threadWait(m *image, thread procfs.Thread, inner uint32) *wait {
	since := t.waitingSince(inner)
	call, asleep := thread.Call()
	word, futex := call.Args[0], futexCall{uint32(call.Args[1]), uint32(call.Args[2])}
	if !asleep || call.Number != unix.SYS_FUTEX || !futex.waits() || m.goFutex.Has(call.PC) {
		return nil
	}
	w := &wait{self: party(inner), timed: call.Args[3] != 0, lasts: func() bool {
		again, _ := thread.Call()
		return again == call && t.waitingSince(inner) == since
	}}
	w.For, w.Longer = now()-cmp.Or(since, t.began), since == 0
	// /proc does not give the frame pointer, so this ends at a function that needs it.
	addresses, _ := m.Unwind(symbols.Registers{PC: call.PC, SP: call.SP}, m, nil)
	w.Frames = m.frames(addresses)
	if !m.readHeader(w, word) {
		id := m.identifyForeign(word, classify(futex, w.Frames))
		w.on(id, func() party { return party(m.foreignHolder(word, id.kind, futex, w.Frames)) })
	}
	// A thread that has moved on meanwhile gave us a stack that never was.
	if w.Kind == header.Sleep.String() || !w.lasts() {
		return nil
	}
	return w
}

// readHeader fills in what a wait is for from the header of a word, if it has one.
func (m *image) readHeader(w *wait, word uint64) bool {
	h := m.read(word, header.Size)
	if h.uint32(header.MagicOffset) != header.Magic {
		return false
	}
	w.HeldAt = m.site(h.uint64(header.HolderSiteOffset))
	id := m.identifyPepper(header.Kind(h.uint32(header.KindOffset)), h.uint64(header.LabelOffset))
	w.on(id, func() party { return party(m.read(word, header.Size).uint32(header.HolderOffset)) })
	return true
}

func (w *wait) on(lock identity, holder func() party) {
	w.Lock, w.Kind, w.Idle, w.holder = lock.name, lock.kind.String(), idle(lock.kind), holder
}
