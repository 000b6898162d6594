//go:build linux && (amd64 || arm64)

package ebpf

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
	"time"

	"pepcheck/ebpf/probe"
	"pepcheck/ebpf/symbols"
	"pepcheck/reports/result"
	"pepcheck/sched/rt/header"
)

// A tally is the sums of one lock. The probe's stacks differ by address, and
// those that read the same are joined here.
type tally struct {
	result.Lock
	histogram      histogram
	stacks, wakers stackShares
	holders        map[result.Location]result.Share
}

type stackShares map[string]*result.Stack

// tally turns the kernel's sums, and the program's own, into the locks of a report.
func (t *tracer) tally(s sums) []result.Lock {
	parties := map[probe.BpfLock][]probe.BpfParty{}
	for party := range s.parties {
		parties[party.Lock] = append(parties[party.Lock], party)
	}
	tallies := map[identity]*tally{}
	tallyOf := func(id identity) *tally {
		if tallies[id] == nil {
			tallies[id] = newTally(id)
		}
		return tallies[id]
	}
	for _, m := range t.programs() {
		for _, sum := range m.taskSums {
			if stats := sum.sinceStart(); stats.Waits > 0 {
				tallyOf(sum.lock).addTasks(sum, stats)
			}
		}
	}
	for key, stats := range s.locks {
		m := t.image(key.Epoch)
		if m.goFutex.Has(stats.Pc) { // from before we knew to ignore it
			continue
		}
		lock := tallyOf(t.identify(key, stats, parties[key]))
		lock.add(stats)
		for _, party := range parties[key] {
			share := result.Share{Waits: s.parties[party].Waits, Total: time.Duration(s.parties[party].TotalNs)}
			switch probe.BpfRole(party.Role) {
			case probe.BpfRoleROLE_WAITER:
				lock.stacks.add(t.stack(party), share)
			case probe.BpfRoleROLE_WAKER:
				lock.wakers.add(t.stack(party), share)
			case probe.BpfRoleROLE_HOLDER:
				if site := m.site(party.Id); site != nil {
					lock.holders[*site] = plus(lock.holders[*site], share)
				}
			}
		}
	}
	locks := []result.Lock{}
	for _, lock := range tallies {
		locks = append(locks, lock.finish())
	}
	slices.SortFunc(locks, func(a, b result.Lock) int {
		return cmp.Or(falseFirst(a.Idle, b.Idle), cmp.Compare(b.Total, a.Total), cmp.Compare(b.Immediate, a.Immediate), cmp.Compare(a.Name, b.Name))
	})
	return locks
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

func (t *tracer) identify(key probe.BpfLock, stats *probe.BpfStats, parties []probe.BpfParty) identity {
	m := t.image(key.Epoch)
	if kind := header.Kind(key.Kind); kind != unknown {
		return m.identifyPepper(kind, key.Id)
	}
	// The deepest stack tells most. A word on which nobody slept has only its first frame.
	deepest := m.frames([]uint64{stats.Pc})
	for _, party := range parties {
		if frames := t.stack(party).Frames; probe.BpfRole(party.Role) == probe.BpfRoleROLE_WAITER && len(frames) > len(deepest) {
			deepest = frames
		}
	}
	return m.identifyForeign(key.Id, futexCall{stats.Op, stats.Value}, deepest)
}

// stack returns the stack of a party, without its share.
func (t *tracer) stack(party probe.BpfParty) result.Stack {
	s := t.stacks[party.Id]
	if s == nil { // lost, and counted so
		return result.Stack{Frames: []result.Frame{}, Truncated: true}
	}
	if s.frames == nil {
		s.frames = s.image.frames(s.addresses)
	}
	if s.ending == symbols.Broken {
		t.notes[brokenNote] = true
	}
	return result.Stack{Frames: s.frames, Truncated: s.ending != symbols.Whole}
}

func newTally(id identity) *tally {
	t := &tally{stacks: stackShares{}, wakers: stackShares{}, holders: map[result.Location]result.Share{}}
	t.Name, t.Kind, t.Idle = id.name, id.kind.String(), idle(id.kind)
	if id.site.File != "" {
		t.Location = &id.site
	}
	return t
}

func (t *tally) add(stats *probe.BpfStats) {
	t.Timeouts += stats.Timeouts
	t.Immediate += stats.Immediate
	t.Total += time.Duration(stats.TotalNs)
	t.Max = max(t.Max, time.Duration(stats.MaxNs))
	for i, waits := range stats.Buckets {
		t.histogram[i] += waits
		t.Waits += waits
	}
}

func (t *tally) addTasks(sum *taskSum, stats *probe.BpfStats) {
	share := result.Share{Waits: stats.Waits, Total: time.Duration(stats.TotalNs)}
	t.add(stats)
	t.stacks.add(sum.stack, share)
	if sum.heldAt != nil {
		t.holders[*sum.heldAt] = plus(t.holders[*sum.heldAt], share)
	}
}

func (t *tally) finish() result.Lock {
	lock := t.Lock
	percentile := func(fraction float64) time.Duration { return min(t.histogram.percentile(fraction, t.Waits), t.Max) }
	lock.P50, lock.P90, lock.P99 = percentile(0.5), percentile(0.9), percentile(0.99)
	lock.Histogram, lock.Stacks, lock.Wakers = t.histogram.buckets(), t.stacks.sorted(), t.wakers.sorted()
	lock.Holders = []result.Holder{}
	for site, share := range t.holders {
		lock.Holders = append(lock.Holders, result.Holder{Share: share, Location: site})
	}
	slices.SortFunc(lock.Holders, func(a, b result.Holder) int { return cmp.Compare(b.Total, a.Total) })
	return lock
}

func plus(a, b result.Share) result.Share {
	return result.Share{Waits: a.Waits + b.Waits, Total: a.Total + b.Total}
}

func (s stackShares) add(stack result.Stack, share result.Share) {
	key := fmt.Sprint(stack.Frames, stack.Truncated)
	if s[key] == nil {
		s[key] = &stack
	}
	s[key].Share = plus(s[key].Share, share)
}

func (s stackShares) sorted() []result.Stack {
	stacks := []result.Stack{}
	for _, key := range slices.Sorted(maps.Keys(s)) {
		stacks = append(stacks, *s[key])
	}
	slices.SortStableFunc(stacks, func(a, b result.Stack) int { return cmp.Compare(b.Total, a.Total) })
	return stacks
}

// A histogram counts waits in the probe's buckets.
type histogram [len(probe.BpfStats{}.Buckets)]uint64

// percentile returns the middle of the bucket that has the wait of that rank.
func (h *histogram) percentile(fraction float64, waits uint64) time.Duration {
	rank, seen := uint64(math.Ceil(fraction*float64(waits))), uint64(0)
	for i, n := range h {
		if seen += n; n > 0 && seen >= rank {
			return time.Duration(probe.BucketStart(i)+probe.BucketStart(i+1)) / 2
		}
	}
	return 0
}

// buckets joins the buckets of each power of two.
func (h *histogram) buckets() []result.Bucket {
	buckets := []result.Bucket{}
	for i, waits := range h {
		if waits == 0 {
			continue
		}
		below := max(time.Duration(1)<<bits.Len64(probe.BucketStart(i)), result.ShortestBucket)
		if len(buckets) == 0 {
			buckets = append(buckets, result.Bucket{Below: below})
		}
		for last := buckets[len(buckets)-1].Below; last < below; last *= 2 {
			buckets = append(buckets, result.Bucket{Below: 2 * last})
		}
		buckets[len(buckets)-1].Waits += waits
	}
	return buckets
}
