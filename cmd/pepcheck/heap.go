package main

import (
	"os"
	"runtime"
	"unsafe"
)

// heapPerByte is about how much checking allocates for each byte of source.
const heapPerByte = 80

// prepareHeap readies the heap for checking the largest of files, if that is
// large. Nearly all that a check allocates stays alive until it ends, so
// collections and page faults are pure cost: a quarter of the time for 100,000
// lines. The result puts off collections for as long as it is kept alive.
func prepareHeap(files []string) (ballast []byte) {
	const least, most = 16 << 20, 512 << 20
	var size int64
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			size = max(size, min(heapPerByte*info.Size(), most))
		}
	}
	if size < least {
		return nil
	}
	// Neither slice is touched, so neither takes memory. The allocator hands out
	// the second again once it has been collected, while another core maps it in.
	ballast = make([]byte, 2*size*100/gcPercent) // no collection until twice the estimate
	room := uintptr(unsafe.Pointer(unsafe.SliceData(make([]byte, size))))
	runtime.GC()
	go mapIn(room, uintptr(size))
	return ballast
}
