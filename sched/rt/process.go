package rt

import (
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"sync"

	"pepcheck/sched"
	"pepcheck/sched/prim"
)

// A Panic is a failure of the Pepper program.
type Panic struct {
	At      *Site
	Message string
}

// An Assertion is a Panic that comes from assert or expect_*.
type Assertion Panic

// NewPanic returns a Panic as the argument of Go's panic. At each of a program's
// many checks, this call is less for Go to compile than the conversion would be.
//
//go:noinline
func NewPanic(at *Site, message string) any { return Panic{at, message} }

// NewAssertion is NewPanic for an Assertion.
//
//go:noinline
func NewAssertion(at *Site, message string) any { return Assertion{at, message} }

// A Null is the Panic of an access through null. Being one pointer, it costs the
// many places that raise it next to no code.
type Null struct{ At *Site }

// catch is deferred at the root of a thread, and ends the process if it panics.
func (t *Thread) catch() {
	switch cause := recover().(type) {
	case nil:
	case Panic:
		t.fail(sched.Panic, cause)
	case Assertion:
		t.fail(sched.Assertion, Panic(cause))
	case Null:
		t.fail(sched.Panic, Panic{cause.At, prim.NullAccess})
	default:
		quit(statusFailure, "internal error in the runtime: %v", cause)
	}
}

// ending is locked, for good, by the first OS thread that ends the process.
var ending sync.Mutex

func (t *Thread) fail(kind sched.Kind, p Panic) {
	if a := t.actor; a != nil {
		a.begin(operation{Op: sched.Fail, At: p.At, message: p.Message})
		a.record()
		a.failed(kind, p)
	}
	ending.Lock()
	p.print()
	onFailure()
	handOverSums()
	os.Exit(prim.PanicStatus)
}

func (p Panic) print() {
	position := ""
	if p.At != nil {
		position = fmt.Sprintf("%s:%d:%d", p.At.File, p.At.Line, p.At.Column)
	}
	write(2, prim.Text(prim.PanicLine(position, p.Message)))
}

// Exit ends the process.
func (t *Thread) Exit(at *Site, status int32) {
	if a := t.actor; a != nil {
		a.begin(operation{Op: sched.Exit, At: at})
		a.record()
		a.exited(status)
	}
	ending.Lock()
	handOverSums()
	os.Exit(int(status))
}

// Print writes text to standard output (1) or standard error (2), in one piece.
func (t *Thread) Print(at *Site, stream int32, text []byte) {
	a := t.actor
	if a == nil {
		write(stream, text)
		return
	}
	a.begin(operation{Op: sched.Print, At: at})
	if sched.Stream(stream) >= sched.MadeStream {
		a.logged = append(a.logged, string(text))
	} else if !a.muted {
		write(stream, text)
	}
	a.end()
}

func write(stream int32, text []byte) {
	file := os.Stdout
	if stream == 2 {
		file = os.Stderr
	}
	_, _ = file.Write(text) // Pepper's print reports no errors
}

// Choose returns any number from 0 to n-1; on OS threads, 0.
func (t *Thread) Choose(at *Site, n int32) int32 {
	a := t.actor
	if a == nil {
		return 0
	}
	choice := a.begin(operation{Op: sched.Choose, At: at, options: n})
	a.end()
	return choice
}

// CPUs returns the number of logical CPUs, or of physical cores.
func (t *Thread) CPUs(physical bool) uint64 {
	switch {
	case t.actor != nil:
		return uint64(t.actor.config.CPUs)
	case physical:
		return uint64(physicalCPUs())
	}
	return uint64(runtime.NumCPU())
}

// Entropy returns random bits, or 0 under the deterministic scheduler.
func (t *Thread) Entropy() uint64 {
	if t.actor != nil {
		return 0
	}
	return rand.Uint64()
}
