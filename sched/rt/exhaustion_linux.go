package rt

import (
	"strings"
	"syscall"
	"unsafe"

	"pepcheck/sched/prim"
)

// When the system refuses memory or a thread, Go's runtime prints a fatal error
// with every stack, and no program can recover. But it makes all its writes through
// this variable, which it has promised to keep (go.dev/issue/67401). So the error is
// known by its first words, and the process ends with Pepper's panic instead.
//
//go:linkname overrideWrite runtime.overrideWrite
var overrideWrite func(fd uintptr, p unsafe.Pointer, n int32) int32

func catchExhaustion() { overrideWrite = runtimeWrite }

const (
	fatalHeading = "fatal error: " // the runtime writes it apart from the reason
	noThread     = "Thread.spawn: the operating system could not create a thread"
)

// The lines are made while there is still memory.
var outOfMemoryLine, noThreadLine = prim.PanicLine("", prim.OutOfMemory), prim.PanicLine("", noThread)

// headingHeld says that fatalHeading waits for its reason. Go's lock on printing guards it.
var headingHeld bool

// runtimeWrite runs inside Go's runtime, so it must not allocate, block, store a
// pointer or grow its stack.
//
//go:nosplit
func runtimeWrite(fd uintptr, p unsafe.Pointer, n int32) int32 {
	text := unsafe.String((*byte)(p), n)
	if fd != 2 {
		return rawWrite(fd, text)
	}
	switch {
	case text == fatalHeading:
		headingHeld = true
		return n
	case strings.HasPrefix(text, "runtime: failed to create new OS thread"):
		die(noThreadLine)
	case strings.HasPrefix(text, "runtime: out of memory"), headingHeld && lacksMemory(text):
		die(outOfMemoryLine)
	case headingHeld:
		headingHeld = false
		rawWrite(fd, fatalHeading)
	}
	return rawWrite(fd, text)
}

//go:nosplit
func lacksMemory(reason string) bool {
	return strings.HasPrefix(reason, "out of memory") || strings.HasSuffix(reason, "out of memory") ||
		reason == "runtime: cannot allocate memory"
}

// rawWrite returns how many bytes it wrote, or minus the error's number.
//
//go:nosplit
func rawWrite(fd uintptr, text string) int32 {
	n, _, errno := syscall.RawSyscall6(syscall.SYS_WRITE, fd, uintptr(unsafe.Pointer(unsafe.StringData(text))), uintptr(len(text)), 0, 0, 0)
	if errno != 0 {
		return -int32(errno)
	}
	return int32(n)
}

//go:nosplit
func die(line string) {
	rawWrite(2, line)
	_, _, _ = syscall.RawSyscall6(syscall.SYS_EXIT_GROUP, prim.PanicStatus, 0, 0, 0, 0, 0)
}
