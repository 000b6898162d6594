// Package rt is the runtime of built programs. The code that compiler/gogen
// writes calls it for every kernel operation of package sched, and the variable
// PEP_SCHED picks at start-up how those are carried out.
//
// On OS threads, each Pepper thread is a goroutine locked to a thread of its
// own, and each object sleeps on its own futex word (see package header).
//
// Under the deterministic scheduler, each thread is a coroutine and one runs at
// a time. An operation announces itself with actor.begin, which returns once a
// policy (random or replay) has picked it; it then has its effect, and actor.end
// records the step. Each operation keeps both forms side by side.
//
// A Pepper panic is a Go panic with a Panic value, because the Go compiler
// treats that as a cold path that never returns. It is caught at the root of its
// thread, with the stack still in place for a debugger, and ends the process.
//
// This package is linked into built programs, and imports only Go's library.
package rt

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"unsafe"

	"pepcheck/sched/prim"
	"pepcheck/sched/rt/header"
)

// Site is a place in the user's source. Operations take the innermost one that
// led to them, or nil.
type Site = header.Site

// Label is the name and creation site of an object.
type Label = header.Label

// A Program is what the generated code hands to Main.
type Program struct {
	// These go into the schedules that the program writes. Paths are absolute.
	Path    string
	Hash    string
	Include []string
	Defines []string
	Test    string

	ThreadsOnly bool // it was built without what the deterministic scheduler needs

	NewLocals func() unsafe.Pointer // makes one thread's thread-local variables; may be nil
	Run       func(*Thread) int32   // initialises the module variables and runs main
}

// The exit statuses of the runtime itself, which are those of pepcheck.
const (
	statusBug          = 1
	statusUsage        = 2
	statusDiverged     = 3
	statusInconclusive = 3
	statusFailure      = 4
)

var (
	program   *Program
	arguments = os.Args
)

// A collection stops every OS thread twice, and Go starts one for each 4 MiB that
// a small program allocates. The ballast makes that rarer. Nothing touches it, so
// it takes no memory itself.
const ballastSize = 16 << 20

// Main runs p under the scheduler that PEP_SCHED names, and ends the process.
func Main(p *Program) {
	runtime.LockOSThread() // first, while this is still the process's own thread
	program = p
	catchExhaustion()
	// Pepper's own depth limit must be met before Go's limits, which are fatal.
	debug.SetMaxStack(math.MaxInt32)
	debug.SetMaxThreads(math.MaxInt32)

	ballast := make([]byte, ballastSize)
	defer runtime.KeepAlive(ballast)

	startRecording()
	setting := os.Getenv("PEP_SCHED")
	switch mode, argument, _ := strings.Cut(setting, ":"); {
	case setting == "" || setting == "os":
		t := newThread("main", nil)
		t.tid = threadID()
		t.party.ID = t.tid
		t.party.enrol()
		t.run(runMain)
	case p.ThreadsOnly:
		quit(statusUsage, "PEP_SCHED is %q, but this executable runs only on OS threads", setting)
	case mode == "random":
		newRandom(argument).run()
	case mode == "replay" && argument != "":
		newReplay(argument).run()
	default:
		quit(statusUsage, "PEP_SCHED is %q, and must be os, random:SEED or replay:SCHEDULE", setting)
	}
}

func runMain(t *Thread) { t.Exit(nil, program.Run(t)) }

// ArgumentSize returns the number of arguments, the program's name included.
func ArgumentSize() uint64 { return uint64(len(arguments)) }

// Argument returns argument i as a text.
func Argument(i uint64) []byte { return prim.Text(arguments[i]) }

// say writes one of the runtime's own messages.
func say(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "pepcheck: "+format+"\n", args...)
}

func quit(status int, format string, args ...any) {
	say(format, args...)
	os.Exit(status)
}
