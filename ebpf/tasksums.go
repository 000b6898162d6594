//go:build linux && (amd64 || arm64)

package ebpf

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"pepcheck/ebpf/probe"
	"pepcheck/reports/result"
	"pepcheck/sched/rt/header"
)

// This file reads the finished waits of tasks, which a built program sums for itself
// while we keep its header.Registry.Watch alive.

// sumInterval is how often they are read. A program that a signal kills takes the rest with it.
const sumInterval = 100 * time.Millisecond

// A taskSum is a header.Sum.
type taskSum struct {
	lock   identity
	stack  result.Stack
	heldAt *result.Location

	before, latest probe.BpfStats // what earlier traces left in it, and what it is now
}

// programs returns one image of each program that the process has run.
func (t *tracer) programs() []*image {
	return slices.CompactFunc(slices.Clone(t.images), func(a, b *image) bool { return a.program == b.program })
}

// watchTasks reads the program's sums, and has it go on with them.
func (t *tracer) watchTasks(m *image) {
	registry, alive := m.liveRegistry()
	if !alive {
		return
	}
	first := m.taskSums == nil
	if first {
		m.taskSums, m.lostSums.before = map[uint64]*taskSum{}, registry.uint64(header.RegistryLostOffset)
	}
	m.lostSums.now = registry.uint64(header.RegistryLostOffset)
	for _, address := range m.pointers(m.registry + header.RegistrySumsOffset) {
		if sum := m.noteSum(address, m.read(address, header.SumSize)); sum != nil && first {
			sum.before = sum.latest
		}
	}
	// Tracers that watch at once share one upper half.
	m.watch = registry.uint64(header.RegistryWatchOffset)
	if m.watch == 0 {
		m.watch = rand.Uint64() | 1<<63
	}
	m.watch = m.watch>>32<<32 | uint64(uint32(m.watch)+1)
	if err := t.setWatch(m, m.watch); err != nil && !errors.Is(err, unix.ESRCH) && !errors.Is(err, unix.EFAULT) { // or it has just ended
		t.notes[unwatchedNote] = true
	}
}

// unwatchTasks spares the program the rest of its lease.
func (t *tracer) unwatchTasks(m *image) {
	if _, alive := m.liveRegistry(); alive && m.watch != 0 {
		_ = t.setWatch(m, 0)
	}
}

func (t *tracer) setWatch(m *image, watch uint64) error {
	return t.process.Write(m.registry+header.RegistryWatchOffset, binary.NativeEndian.AppendUint64(nil, watch))
}

// liveRegistry reads the registry, and reports whether the process still runs the program
// that has it. Only then may it be written to.
func (m *image) liveRegistry() (record, bool) {
	if m.registry == 0 {
		return nil, false
	}
	r := make(record, header.RegistrySize)
	_, err := m.memory.ReadAt(r, int64(m.registry))
	return r, err == nil && r.uint64(0) == header.RegistryMagic
}

// noteSum takes a copy of a header.Sum, unless it has a later one. It returns nil for a
// copy that could not be read.
func (m *image) noteSum(address uint64, r record) *taskSum {
	if m.taskSums == nil || len(r) < header.SumSize || r.uint32(header.SumKindOffset) == 0 {
		return nil
	}
	sum := m.taskSums[address]
	if sum == nil {
		frames := r[header.SumFramesOffset:header.SumTotalOffset].uint64s()
		depth := min(int(r.uint32(header.SumDepthOffset)), len(frames))
		sum = &taskSum{
			lock:   m.identifyPepper(header.Kind(r.uint32(header.SumKindOffset)), r.uint64(header.SumLabelOffset)),
			stack:  result.Stack{Frames: m.frames(frames[:depth]), Truncated: depth == len(frames)},
			heldAt: m.site(r.uint64(header.SumHolderSiteOffset)),
		}
		m.taskSums[address] = sum
	}
	stats := probe.BpfStats{TotalNs: r.uint64(header.SumTotalOffset), MaxNs: r.uint64(header.SumMaxOffset), Timeouts: r.uint64(header.SumTimeoutsOffset)}
	for i := range stats.Buckets {
		stats.Buckets[i] = r.uint64(header.SumBucketsOffset + 8*i)
		stats.Waits += stats.Buckets[i]
	}
	if stats.Waits >= sum.latest.Waits {
		sum.latest = stats
	}
	return sum
}

// sinceStart returns the part of a sum that is of this trace.
func (s *taskSum) sinceStart() *probe.BpfStats {
	stats := s.latest
	stats.Waits, stats.TotalNs, stats.Timeouts = stats.Waits-s.before.Waits, stats.TotalNs-s.before.TotalNs, stats.Timeouts-s.before.Timeouts
	var bound uint64
	for i := range stats.Buckets {
		if stats.Buckets[i] -= s.before.Buckets[i]; stats.Buckets[i] > 0 {
			bound = probe.BucketStart(i + 1)
		}
	}
	if stats.MaxNs == s.before.MaxNs { // an earlier trace had the longest
		stats.MaxNs = min(stats.MaxNs, stats.TotalNs, bound)
	}
	return &stats
}

func (t *tracer) taskLosses() (losses []result.Loss) {
	for _, m := range t.programs() {
		if lost := m.lostSums.now - m.lostSums.before; lost > 0 {
			losses = append(losses, result.Loss{Cause: "the program's table of its tasks' stacks was full", Events: lost})
		}
	}
	return losses
}
