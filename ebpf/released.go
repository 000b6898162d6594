//go:build linux && (amd64 || arm64)

package ebpf

import (
	"bytes"
	"time"
)

// Programs from the first release have no header.Registry. Their tasks show only waits for
// a Mutex or a RwLock: each is on a linked list, the roll, while it waits, and then calls
//
//	futex(header, taskWaited, nanoseconds, HolderSite when it began)
const (
	taskWaited = 0x50

	releasedTaskWait = "pepcheck/sched/rt.(*Thread).suspendForLock" // only in a program with tasks

	rollMagic       = 0x9e6c_f1d7_5045_5001
	rollFirstOffset = 8

	parkedHeaderOffset = 0
	parkedSiteOffset   = 8
	parkedSinceOffset  = 16 // in nanoseconds of Unix time
	parkedTaskOffset   = 24
	parkedNextOffset   = 32
	parkedSize         = 48
)

// rollWaits lists the tasks that are parked for a lock. The list changes as we
// follow it, so some may be missed, and a link may lead anywhere.
func (m *image) rollWaits() (waits []*wait) {
	if m.roll == 0 {
		return nil
	}
	const most = 1 << 16
	seen := map[uint64]bool{0: true}
	for address := m.pointer(m.roll + rollFirstOffset); !seen[address] && len(seen) < most; {
		seen[address] = true
		parked := m.read(address, parkedSize)
		if w := m.rollWait(address, parked); w != nil {
			waits = append(waits, w)
		}
		address = parked.uint64(parkedNextOffset)
	}
	return waits
}

func (m *image) rollWait(address uint64, parked record) *wait {
	w := &wait{self: party(parked.uint32(parkedTaskOffset)), lasts: func() bool {
		return bytes.HasPrefix(m.read(address, parkedSize), parked[:parkedNextOffset])
	}}
	if !w.self.isTask() || !m.readHeader(w, parked.uint64(parkedHeaderOffset)) {
		return nil
	}
	w.For = max(time.Since(time.Unix(0, int64(parked.uint64(parkedSinceOffset)))), 0)
	w.Frames = m.siteFrames(parked.uint64(parkedSiteOffset))
	return w
}
