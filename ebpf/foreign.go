//go:build linux && (amd64 || arm64)

package ebpf

import (
	"fmt"
	"slices"
	"strings"

	"pepcheck/ebpf/probe"
	"pepcheck/reports/result"
	"pepcheck/sched/rt/header"
)

// This file tells what a futex word without a header is, from the calls that wait on it.

// maxPrimitive is the size of the largest pthread object, a rwlock.
const maxPrimitive = 56

// identifyForeign names a word from one wait on it.
func (m *image) identifyForeign(word uint64, call futexCall, frames []result.Frame) identity {
	if lock, found := m.identifyOfficial(word, frames); found {
		return lock.identity
	}
	return m.identifyVariable(word, classify(call, frames))
}

// identifyVariable names a word after the static variable that it is in, or else its address.
func (m *image) identifyVariable(word uint64, kind header.Kind) identity {
	variable, found := m.Variable(word)
	switch {
	case kind == header.Join:
		return identity{name: "pthread_join", kind: kind}
	case !found:
		return identity{name: fmt.Sprintf("%#x", word), kind: kind}
	// Conditions and the like have several words, somewhere inside.
	case word == variable.Start, variable.Size <= maxPrimitive && kind != header.Mutex && kind != unknown:
		return identity{name: variable.Name, kind: kind}
	}
	return identity{name: fmt.Sprintf("%s+%#x", variable.Name, word-variable.Start), kind: kind}
}

// A futexCall is the operation of a wait, and the value that it expects.
type futexCall struct{ op, value uint32 }

func (c futexCall) command() probe.BpfFutex {
	return probe.BpfFutex(c.op) & probe.BpfFutexFUTEX_CMD_MASK
}

func (c futexCall) inherits() bool {
	return c.command() == probe.BpfFutexFUTEX_LOCK_PI || c.command() == probe.BpfFutexFUTEX_LOCK_PI2
}

func (c futexCall) waits() bool {
	plain := []probe.BpfFutex{probe.BpfFutexFUTEX_WAIT, probe.BpfFutexFUTEX_WAIT_BITSET, probe.BpfFutexFUTEX_WAIT_REQUEUE_PI}
	return c.inherits() || slices.Contains(plain, c.command())
}

// The parts of the word of a robust or priority-inheriting mutex.
const (
	futexWaiters = 1 << 31
	futexOwner   = 1<<30 - 1
)

// waitFunctions are parts of the names, in lower case, of the functions that
// wait in C libraries, C++ and Rust.
var waitFunctions = []struct {
	kind  header.Kind
	parts []string
}{
	{header.RwLock, []string{"rwlock"}},
	{header.Mutex, []string{"pthread_mutex_", "lll_lock_wait", "mutex::lock", "mutex_lock", "lock_contended"}},
	{header.Condition, []string{"pthread_cond_", "condvar", "condition_variable"}},
	{header.Semaphore, []string{"sem_wait", "sem_timedwait", "sem_clockwait"}},
	{header.Barrier, []string{"barrier_wait"}},
	{header.Once, []string{"pthread_once", "once::"}},
	{header.Join, []string{"pthread_join", "pthread_clockjoin", "pthread_timedjoin", "thread::join"}},
	{header.Channel, []string{"mpmc::", "mpsc::"}},
}

// maxWaitDepth is how many frames may lie between a futex call and its purpose.
const maxWaitDepth = 12

// classify tells the kind of a word without a header, from one wait on it.
func classify(call futexCall, frames []result.Frame) header.Kind {
	glibc := inGlibc(frames)
	// Only its mutexes wait in these ways, also when a condition locks one again.
	if call.inherits() || glibc && (call.value&futexWaiters != 0 || call.command() == probe.BpfFutexFUTEX_WAIT && call.value == 2) &&
		!calls(frames, "barrier_wait") {
		return header.Mutex
	}
	for i := range frames[:min(len(frames), maxWaitDepth)] {
		for _, functions := range waitFunctions {
			if calls(frames[i:i+1], functions.parts...) {
				return functions.kind
			}
		}
	}
	switch {
	case calls(frames[:min(len(frames), maxWaitDepth)], "::park"): // Rust's, for no purpose that we know
		return header.Queue
	case !glibc:
		return unknown
	// glibc waits for a semaphore, joins, and locks with a time limit in functions that have no symbol.
	case call.value == 0:
		return header.Semaphore
	case call.op&uint32(probe.BpfFutexFUTEX_PRIVATE_FLAG) == 0:
		return header.Join
	case call.value == 2:
		return header.Mutex
	}
	return unknown
}

func calls(frames []result.Frame, parts ...string) bool {
	return slices.ContainsFunc(frames, func(f result.Frame) bool {
		name := strings.ToLower(f.Function)
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
	})
}
