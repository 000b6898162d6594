//go:build linux && (amd64 || arm64)

package ebpf

import (
	"bytes"
	"fmt"
	"time"

	"pepcheck/reports/result"
	"pepcheck/sched/rt/header"
)

func taskName(task party) string { return fmt.Sprint("task ", uint32(task)&^header.TaskBit) }

// taskWaits lists the tasks that are parked for a lock. The list changes as we
// follow it, so some may be missed, and a link may lead anywhere.
func (m *image) taskWaits() (waits []*wait) {
	if m.roll == 0 {
		return nil
	}
	const most = 1 << 16
	seen := map[uint64]bool{0: true}
	for address := m.read(m.roll, header.RollSize).uint64(header.RollFirstOffset); !seen[address] && len(seen) < most; {
		seen[address] = true
		parked := m.read(address, header.ParkedSize)
		if w := m.taskWait(address, parked); w != nil {
			waits = append(waits, w)
		}
		address = parked.uint64(header.ParkedNextOffset)
	}
	return waits
}

func (m *image) taskWait(address uint64, parked record) *wait {
	w := &wait{self: party(parked.uint32(header.ParkedTaskOffset)), lasts: func() bool {
		return bytes.HasPrefix(m.read(address, header.ParkedSize), parked[:header.ParkedNextOffset])
	}}
	if !w.self.isTask() || !m.readHeader(w, parked.uint64(header.ParkedHeaderOffset)) {
		return nil
	}
	w.Thread, w.Frames = taskName(w.self), []result.Frame{}
	w.For = max(time.Since(time.Unix(0, int64(parked.uint64(header.ParkedSinceOffset)))), 0)
	if site := m.site(parked.uint64(header.ParkedSiteOffset)); site != nil {
		w.Frames = append(w.Frames, result.Frame{Function: "task", Location: result.Location{File: site.File, Line: site.Line}})
	}
	return w
}
