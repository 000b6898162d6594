//go:build linux && (amd64 || arm64)

package ebpf

import (
	"cmp"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"pepcheck/ebpf/procfs"
	"pepcheck/ebpf/symbols"
	"pepcheck/result"
	"pepcheck/sched/rt/header"
)

// A wait is a thread or task that is blocked now.
type wait struct {
	result.Blocked
	self party

	// holder reads whom it waits for. It is nil if a time limit may end the wait.
	holder func() party
	// lasts reports whether it is still in this same wait.
	lasts func() bool
}

// A party is a thread by its id in the target's PID namespace. The zero value is nobody.
type party struct{ thread uint32 }

// blocked lists the waits under way, contention first and then the longest.
func (t *tracer) blocked(m *image) (waits []*wait) {
	names := map[party]result.Blocked{}
	for _, thread := range t.process.Threads() {
		name, inner := thread.Identity()
		names[party{inner}] = result.Blocked{Thread: name, TID: thread.ID}
		if w := t.threadWait(m, thread, inner); w != nil {
			w.Thread, w.TID = name, thread.ID
			waits = append(waits, w)
		}
	}
	delete(names, party{})
	for _, w := range waits {
		if w.holder != nil {
			holder := names[w.holder()]
			w.Holder, w.HolderTID = holder.Thread, holder.TID
		}
	}
	slices.SortStableFunc(waits, func(a, b *wait) int { return cmp.Or(falseFirst(a.Idle, b.Idle), cmp.Compare(b.For, a.For)) })
	return waits
}

// threadWait returns nil unless a thread sleeps in a futex wait that we report.
func (t *tracer) threadWait(m *image, thread procfs.Thread, inner uint32) *wait {
	since := t.waitingSince(inner)
	call, asleep := thread.Call()
	word, futex, timed := call.Args[0], futexCall{uint32(call.Args[1]), uint32(call.Args[2])}, call.Args[3] != 0
	if !asleep || call.Number != unix.SYS_FUTEX || !futex.waits() || m.goFutex.Has(call.PC) {
		return nil
	}
	w := &wait{self: party{inner}, lasts: func() bool {
		again, _ := thread.Call()
		return again == call && t.waitingSince(inner) == since
	}}
	// /proc does not give the frame pointer, so this ends at a function that needs it.
	addresses, _ := m.Unwind(symbols.Registers{PC: call.PC, SP: call.SP}, m, nil)
	w.Frames = m.frames(addresses)

	var id identity
	if h := m.read(word, header.Size); h.uint32(header.MagicOffset) == header.Magic {
		id = m.identifyPepper(word, header.Kind(h.uint32(header.KindOffset)), h.uint64(header.LabelOffset))
		w.HeldAt = m.site(h.uint64(header.HolderSiteOffset))
		w.holder = func() party { return party{m.read(word, header.Size).uint32(header.HolderOffset)} }
	} else {
		id = m.identifyForeign(word, classify(futex, w.Frames))
		w.holder = func() party { return party{m.foreignHolder(word, id.kind, futex, w.Frames)} }
	}
	if timed {
		w.holder = nil
	}
	// A thread that has moved on meanwhile gave us a stack that never was.
	if id.kind == header.Sleep || !w.lasts() {
		return nil
	}
	t.describe(w, id, since)
	return w
}

func (t *tracer) describe(w *wait, id identity, since time.Duration) {
	w.Lock, w.Kind, w.Idle = id.name, id.kind.String(), idle(id.kind)
	w.For, w.Longer = now()-cmp.Or(since, t.began), since == 0
}
