// Package ebpf measures lock contention and finds deadlocks in a live Linux
// process, which it never stops.
//
// Two sources make a report. Finished waits are summed in the kernel by package
// probe, and tally.go turns the sums into locks. Waits still under way, even
// those older than the trace, are read from /proc and the process's memory
// (blocked.go), and cycles among them are deadlocks (deadlock.go).
//
// A program of ours describes its futex words in headers (sched/rt/header). Its
// tasks wait without the kernel, so it lists them (tasks.go, workers.go), and sums
// their waits itself for as long as we keep one word of its memory changing
// (tasksums.go).
//
// In any other program, a word is named by its ELF symbol and classed by the stacks
// that wait on it (foreign.go), with what is known of glibc (glibc.go) and of the
// official Pepper runtime (package official).
//
// One goroutine does all the work, and sleeps between reports. The probes live
// only as long as our file descriptors, so nothing stays loaded however this
// process ends.
package ebpf

import (
	"os/exec"
	"time"

	"pepcheck/reports/result"
)

// Options are the settings of one trace.
type Options struct {
	// Command, unless it is nil, is started, traced from its first instruction,
	// and ended with the trace. Otherwise PID is the process to trace.
	Command *exec.Cmd
	PID     int

	Duration time.Duration // 0 for no limit
	Interval time.Duration // between looks at the process; 0 for a second

	// Observe, if set, gets a report when tracing has begun, and at each interval.
	Observe func(*result.Contention)
}

// A TargetError is a process or command that is not there to be traced.
type TargetError struct{ error }

func (e *TargetError) Unwrap() error { return e.error }

// An UnavailableError says what this machine or user lacks for tracing, and the remedy.
type UnavailableError struct{ error }

func (e *UnavailableError) Unwrap() error { return e.error }
