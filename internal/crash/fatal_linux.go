package crash

import (
	"os"
	"strings"
	"syscall"
	"unsafe"
)

// The runtime ends the process by itself when memory, a stack or threads run out, and
// nothing can recover from that. It does send all that it prints through this variable,
// which it promises to keep (go.dev/issue/67401). A parent process that watched for the
// same would cost every command a second start.
//
//go:linkname overrideWrite runtime.overrideWrite
var overrideWrite func(fd uintptr, p unsafe.Pointer, n int32) int32

// fatal is read and written under the runtime's lock on printing.
var fatal struct {
	status         int
	memory, other  string
	begun, starved bool
}

// OnFatal makes a fatal error of Go's runtime end the process with this status. After its
// first line comes one of the messages, instead of every goroutine's stack. Setting
// GOTRACEBACK turns that off. Call it before any goroutine starts.
func OnFatal(status int, starved, other string) {
	if os.Getenv("GOTRACEBACK") == "" {
		fatal.status, fatal.memory, fatal.other = status, starved, other
		overrideWrite = intercept
	}
}

// intercept runs inside the runtime, so it must not allocate, block or store a pointer.
//
//go:norace
func intercept(fd uintptr, p unsafe.Pointer, n int32) int32 {
	text := unsafe.String((*byte)(p), n)
	written := write(fd, text)
	switch {
	case fd != uintptr(syscall.Stderr):
	case !fatal.begun:
		fatal.starved = text == "SIGABRT: abort" // how cgo fails to start a thread
		fatal.begun = fatal.starved || strings.HasPrefix(text, "fatal error: ") || text == "panic: "
	case !strings.HasSuffix(text, "\n"):
		fatal.starved = fatal.starved || strings.Contains(text, "memory") || text == "newosproc"
	case fatal.starved:
		exit(fatal.memory)
	default:
		exit(fatal.other)
	}
	return written
}

//go:norace
func write(fd uintptr, text string) int32 {
	n, _, errno := syscall.RawSyscall(syscall.SYS_WRITE, fd, uintptr(unsafe.Pointer(unsafe.StringData(text))), uintptr(len(text)))
	if errno != 0 {
		return -int32(errno)
	}
	return int32(n)
}

//go:norace
func exit(message string) {
	write(uintptr(syscall.Stderr), message)
	_, _, _ = syscall.RawSyscall(syscall.SYS_EXIT_GROUP, uintptr(fatal.status), 0, 0)
}
