// Package probe is the tracer's eBPF program, futex.c, with the objects and
// bindings that bpf2go makes of it. They are committed, so that building needs
// no C compiler.
//
// The program runs at the entry and exit of the futex call, on tracepoints or on the
// marks of a built program, and returns at once for any process but the target. It
// sums each finished futex wait into two maps: by lock, and by lock and party (the
// waiter's stack, the waker's, or the site where the holder locked). Nothing goes to
// user space per wait. Every map has a fixed size, and what does not fit is counted in lost.
//
// A stack is known by its hash, and is sent through a ring buffer when it is
// first seen. Pepper stacks follow frame pointers. Other code often has none, so
// the program unwinds it by rules that it learns: at an address without a rule
// it sends a copy of the stack, which user space unwinds from the call frame
// information, supplying the rule of each address on the way. After a moment a
// program's waits all take known paths, and no more is copied.
//
// An exec starts a new epoch, and so does loading a library, which may take the
// place of one that was unloaded. Addresses mean something only within theirs.
package probe

//go:generate go tool bpf2go -cc clang-14 -strip llvm-strip-14 -target amd64,arm64 -tags linux -output-stem futex -type stack -type role -type base -type ending -type loss -type futex -type header_layout Bpf futex.c -- -Wall -Werror

// BucketStart returns the shortest wait, in nanoseconds, that a bucket of a
// lock's histogram counts. No bucket past the eighth is wider than 1/8 of that.
func BucketStart(i int) uint64 {
	if i < 8 {
		return uint64(i) << 7
	}
	return uint64(8+i%8) << (7 + i/8 - 1)
}
