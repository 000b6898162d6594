// Package foreign lets built programs call C. Each function is the intrinsic of that name,
// after Foreign, in package ir. It needs cgo, and only programs that can reach a C function
// which the library does not model import it.
//
// C is handed addresses in Go's heap, which does not move. The library keeps each such
// object alive for as long as Pepper would.
//
// # Why cgo and not purego
//
// A call of labs costs, as the median of five benchmarks with Go 1.26 on an AMD EPYC:
//
//	cgo                                             26 ns
//	Call, with its look-up, errno and flush         73 ns
//	purego 0.11 SyscallN, which takes no floats    126 ns
//	purego 0.11 RegisterFunc                       304 ns
//
// A few lines of C also set and read errno on the OS thread that makes the call, and tell a
// callback which Pepper thread is below it. And purego is a module, which a built program would
// have to download or carry. The price is that a program which calls C needs a C compiler.
package foreign

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"sync"
	"unsafe"

	"pepcheck/sched/prim"
)

func memory(address int64, size uint64) []byte {
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size)
}

// Load reads up to 8 bytes, the lowest first.
func Load(address int64, width uint64) uint64 {
	var word [8]byte
	copy(word[:], memory(address, width))
	return binary.LittleEndian.Uint64(word[:])
}

// Store writes up to 8 bytes, the lowest first.
func Store(address int64, width, bits uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	copy(memory(address, width), word[:])
}

// Text copies bytes out of memory.
func Text(address int64, size uint64) []byte { return prim.Text(string(memory(address, size))) }

// sink is always nil. What may be stored through it cannot live on a stack, which moves.
var sink *unsafe.Pointer

// Address returns where a buffer's items are.
func Address[T any](items []T) int64 {
	start := unsafe.Pointer(unsafe.SliceData(items))
	if sink != nil {
		*sink = start
	}
	return int64(uintptr(start))
}

// Texts share their bytes, so C gets a copy with a zero after it. The text's spare room
// holds the copy's address and then a seal, which last until the text is appended to.
const (
	seal    = "\x00\xffpep\xfeC\xfd"
	trailer = 8 + len(seal)
)

// Lend returns a text that has a copy for C, and is what C has left in the copy if it had one.
func Lend(text []byte) []byte {
	size := len(text)
	var lent []byte
	if cap(text) != size+trailer || !bytes.HasSuffix(text[:cap(text)], []byte(seal)) {
		lent = append(append(make([]byte, 0, size+1), text...), 0)
	} else if lent = memory(Lent(text), uint64(size)+1); bytes.Equal(text, lent[:size]) {
		return text
	}
	own := append(make([]byte, 0, size+trailer), lent[:size]...)
	own = append(binary.LittleEndian.AppendUint64(own, uint64(Address(lent))), seal...)
	runtime.AddCleanup(&own[0], func([]byte) {}, lent) // which keeps the copy for as long as the text
	runtime.KeepAlive(text)
	return own[:size]
}

// Lent returns the address of the copy that Lend has made.
func Lent(text []byte) int64 { return int64(binary.LittleEndian.Uint64(text[len(text):cap(text)])) }

var literals sync.Map

// Literal returns the address of a copy of text that lasts for ever.
func Literal(text []byte) int64 {
	kept, ok := literals.Load(string(text))
	if !ok {
		kept, _ = literals.LoadOrStore(string(text), append(bytes.Clone(text), 0))
	}
	return Address(kept.([]byte))
}
