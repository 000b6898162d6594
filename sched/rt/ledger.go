package rt

import (
	"time"
	"unsafe"

	"pepcheck/sched/rt/header"
	"pepcheck/sched/rt/marks"
)

// A ledger is where one thread sums the waits of its tasks for a tracer, so that
// no other writes to those sums.
type ledger struct {
	sums   map[uint64]*header.Sum // by a hash of what they have in common
	frames [len(header.Sum{}.Frames)]uintptr

	watch  uint64 // as it last was in the registry
	seenAt uint64 // since when, on the clock that Now reads
	zero   int64  // of that clock, in Unix time
}

// spareLedgers are those of threads that have ended, under registryMutex.
var spareLedgers []*ledger

func (c *carrier) openLedger() {
	registryMutex.Lock()
	defer registryMutex.Unlock()
	if last := len(spareLedgers) - 1; last >= 0 {
		c.ledger, spareLedgers = spareLedgers[last], spareLedgers[:last]
	} else {
		c.ledger = &ledger{sums: map[uint64]*header.Sum{}}
	}
}

func (c *carrier) closeLedger() {
	if c.ledger != nil {
		registryMutex.Lock()
		defer registryMutex.Unlock()
		spareLedgers = append(spareLedgers, c.ledger)
	}
}

// parkWatched yields, and adds the wait to its sum if one trace has seen all of it.
//
//go:noinline
func (t *Thread) parkWatched(watch uint64) {
	if t.ledger == nil {
		t.openLedger()
	}
	l, p, start := t.ledger, &t.party, realNow()
	if l.watch != watch {
		l.watch, l.seenAt, l.zero = watch, start, time.Now().UnixNano()-int64(realNow())
	} else if start-l.seenAt > header.Lease {
		registry.Watch.CompareAndSwap(watch, 0)
	}
	var label *Label
	var heldAt *Site
	if p.Object != nil {
		label, heldAt = p.Object.Label, p.Object.HolderSite
	}
	p.Since = l.zero + int64(start)
	t.fiber.yield(struct{}{})
	p.Since = 0

	// A thread's wait for a socket is not counted either.
	if p.Kind == header.Socket || registry.Watch.Load()>>32 != watch>>32 {
		return
	}
	end, sum := realNow(), l.sum(p.Kind, label, heldAt)
	if sum == nil {
		registry.Lost.Add(1)
		return
	}
	sum.Total, sum.Max = sum.Total+end-start, max(sum.Max, end-start)
	if p.Timed && p.limit.deadline <= end {
		sum.Timeouts++
	}
	sum.Buckets[header.Bucket(end-start)]++
}

// sum returns the one for the running task's stack; nil if there is no room for it.
func (l *ledger) sum(kind header.Kind, label *Label, heldAt *Site) *header.Sum {
	const multiplier = 0x9e3779b97f4a7c15
	depth := marks.Callers(&l.frames)
	hash := (uint64(uintptr(unsafe.Pointer(label)))*multiplier+uint64(uintptr(unsafe.Pointer(heldAt))))*multiplier + uint64(kind)
	for _, address := range l.frames[:depth] {
		hash = hash*multiplier + uint64(address)
	}
	sum := l.sums[hash]
	if sum == nil {
		registryMutex.Lock()
		defer registryMutex.Unlock()
		if len(registry.Sums) < header.MostSums {
			sum = &header.Sum{Label: label, HolderSite: heldAt, Kind: kind, Depth: uint32(depth), Frames: l.frames}
			l.sums[hash], registry.Sums = sum, append(registry.Sums, sum)
		}
	}
	return sum
}

// handOverSums is called as the process ends, and with it the memory that a tracer reads.
func handOverSums() {
	if registry.Watch.Load() != 0 {
		registryMutex.Lock()
		defer registryMutex.Unlock()
		for _, sum := range registry.Sums {
			finalSum(sum)
		}
	}
}
