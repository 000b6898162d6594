package main

import (
	"os"
	"runtime"
	"runtime/metrics"
	"time"
	"unsafe"
)

// heapPerByte is about the most that checking allocates for each byte of source, which
// is where every few lines specialise generics anew. Ordinary code takes an eighth of it.
const heapPerByte = 500

// prepareHeap readies the heap for checking the largest of files, if that is
// large. Nearly all that a check allocates stays alive until it ends, so
// collections and page faults are pure cost: a third of the time for 100,000
// lines. The result must be called when the check is over.
func prepareHeap(files []string) (done func()) {
	const smallest, limit = 64 << 10, 1 << 30
	var source int64
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			source = max(source, info.Size())
		}
	}
	if source < smallest {
		return func() {}
	}
	size := min(uint64(heapPerByte*source), limit, memoryBudget(0)/2)
	// Neither slice is touched, so neither takes memory. The allocator hands out
	// the second again once it has been collected, while another core maps it in.
	ballast := make([]byte, size*100/gcPercent) // no collection until size has been allocated
	room := uintptr(unsafe.Pointer(unsafe.SliceData(make([]byte, size))))
	preferHugePages(room, uintptr(size))
	runtime.GC()
	over := make(chan struct{})
	go mapAhead(room, uintptr(size), over)
	return func() {
		close(over)
		runtime.KeepAlive(ballast)
	}
}

// mapAhead maps a range in a little ahead of the allocator, which fills it from the start.
func mapAhead(start, size uintptr, over <-chan struct{}) {
	const lead = 8 << 20
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(allocated)
	before := allocated[0].Value.Uint64()
	for mapped := uintptr(0); mapped < size; metrics.Read(allocated) {
		wanted := min(size, uintptr(allocated[0].Value.Uint64()-before)&^(1<<20-1)+lead)
		mapIn(start+mapped, wanted-mapped)
		mapped = wanted
		select {
		case <-over:
			return
		case <-time.After(time.Millisecond):
		}
	}
}
