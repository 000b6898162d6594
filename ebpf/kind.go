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

// unknown is the kind of a word that nothing explains.
const unknown header.Kind = 0

// An identity is a lock as it is reported. The words that have one identity,
// such as the two queues of a channel, are one lock.
type identity struct {
	name string
	kind header.Kind
	site result.Location
}

// idle reports whether waiters of a kind wait for an event and not for their turn.
func idle(kind header.Kind) bool {
	return !slices.Contains([]header.Kind{unknown, header.Mutex, header.RwLock, header.Guard, header.Once}, kind)
}

// threadCalls names the kinds of words that belong to a thread.
var threadCalls = map[header.Kind]string{header.Join: "Thread.join", header.Sleep: "Thread.sleep", header.Select: "Select"}

// identifyPepper names a word that has a header. Only the library's own objects
// have no label.
func (m *image) identifyPepper(kind header.Kind, label uint64) identity {
	if call, found := threadCalls[kind]; found {
		return identity{name: call, kind: kind}
	}
	name, site := m.label(label)
	if site == nil {
		return identity{name: "(library)", kind: kind}
	}
	return identity{name, kind, *site}
}

// maxPrimitive is the size of the largest pthread object, a rwlock.
const maxPrimitive = 56

// identifyForeign names any other word.
func (m *image) identifyForeign(word uint64, kind header.Kind) identity {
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
// wait in C libraries, C++, Rust and the official Pepper runtime.
var waitFunctions = []struct {
	kind  header.Kind
	parts []string
}{
	{header.RwLock, []string{"rwlock"}},
	{header.Mutex, []string{"pthread_mutex_", "lll_lock_wait", "mutex::lock", "mutex_lock", "lock_contended"}},
	{header.Condition, []string{"pthread_cond_", "condvar", "condition_wait", "condition_variable"}},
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
	// glibc waits for a semaphore, and joins, in functions that have no symbol.
	case call.value == 0:
		return header.Semaphore
	case call.op&uint32(probe.BpfFutexFUTEX_PRIVATE_FLAG) == 0:
		return header.Join // the value is the id of the thread
	}
	return unknown
}

// inGlibc reports whether glibc made a futex call for itself, not for its caller.
func inGlibc(frames []result.Frame) bool {
	return len(frames) > 0 && frames[0].Function != "syscall" &&
		(strings.HasPrefix(frames[0].File, "libc.so") || strings.HasPrefix(frames[0].File, "libc-") || strings.HasPrefix(frames[0].File, "libpthread"))
}

func calls(frames []result.Frame, parts ...string) bool {
	return slices.ContainsFunc(frames, func(f result.Frame) bool {
		name := strings.ToLower(f.Function)
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
	})
}

// pthreadOwnerOffset is that of __owner in glibc's pthread_mutex_t.
const pthreadOwnerOffset = 8

// foreignHolder returns the thread that a wait on a word without a header is
// for, or 0 if its library does not record that.
func (m *image) foreignHolder(word uint64, kind header.Kind, call futexCall, frames []result.Frame) uint32 {
	switch {
	case kind == header.Join:
		return call.value
	case kind != header.Mutex:
		return 0
	case call.inherits() || inGlibc(frames) && call.value&futexWaiters != 0:
		return m.read(word, 4).uint32(0) & futexOwner
	case calls(frames[:min(len(frames), 3)], "pthread_mutex_", "pthread_cond_"):
		return m.read(word+pthreadOwnerOffset, 4).uint32(0)
	}
	return 0
}
