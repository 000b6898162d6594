//go:build linux && (amd64 || arm64)

package ebpf

import (
	"math"
	"slices"
	"strings"

	"pepcheck/ebpf/probe"
	"pepcheck/ebpf/symbols"
	"pepcheck/reports/result"
	"pepcheck/sched/rt/header"
)

// This file finds whom a wait in the C library is for. It relies on the kernel's
// protocols, and on the fields that glibc's public headers declare. The value that
// pthread_join waits on, for one, was a thread's id, and from 2.43 on is not.

// inGlibc reports whether glibc made a futex call for itself, not for its caller.
func inGlibc(frames []result.Frame) bool {
	return len(frames) > 0 && frames[0].Function != "syscall" && isGlibc(frames[0])
}

func isGlibc(f result.Frame) bool {
	return strings.HasPrefix(f.File, "libc.so") || strings.HasPrefix(f.File, "libc-") || strings.HasPrefix(f.File, "libpthread")
}

// The fields of pthread_mutex_t and pthread_rwlock_t.
const (
	mutexOwnerOffset = 8

	rwlockWordsOffset  = 8 // of the words for a change of phase, and for the next writer
	rwlockWriterOffset = 24
	rwlockWritten      = 3 // in the first field: it is in a write phase, and a writer has it
)

// foreignHolder returns the thread that a wait on a word without a header is
// for, or 0 if its library does not record that.
func (c *census) foreignHolder(word uint64, kind header.Kind, call futexCall, frames []result.Frame) party {
	innermost := frames[:min(len(frames), 3)]
	switch {
	case kind == header.Join:
		return c.threadDescribedAt(word)
	case kind == header.RwLock && inGlibc(frames) && call.value|1 == 3: // on its first field it waits for more
		if lock := c.read(word&^7-rwlockWordsOffset, rwlockWriterOffset+4); lock.uint32(0)&rwlockWritten == rwlockWritten {
			return party(lock.uint32(rwlockWriterOffset))
		}
	case kind != header.Mutex:
	case call.inherits() || inGlibc(frames) && call.value&futexWaiters != 0:
		return c.inheritingHolder(word)
	// Its own locks, which have no owner, are taken by other functions and without a time limit.
	case calls(innermost, "pthread_mutex_", "pthread_cond_"), inGlibc(frames) && call.command() == probe.BpfFutexFUTEX_WAIT_BITSET:
		return party(c.read(word+mutexOwnerOffset, 4).uint32(0))
	}
	return 0
}

// inheritingHolder reads the word of a robust or priority-inheriting mutex.
func (m *image) inheritingHolder(word uint64) party {
	return party(m.read(word, 4).uint32(0) & futexOwner)
}

// descriptorSize is at least that of what a pthread_t points to, and far less than the
// stack that lies between two of those.
const descriptorSize = 2560

// threadDescribedAt returns the thread whose descriptor has an address, or 0. Each
// has in it the head of its robust list, which the kernel knows.
func (c *census) threadDescribedAt(address uint64) party {
	if c.descriptors == nil {
		c.descriptors = map[uint64]party{}
		for id, thread := range c.threads {
			if head := thread.RobustList(); head != 0 {
				c.descriptors[head/descriptorSize] = id
			}
		}
	}
	for near := address/descriptorSize - 1; address > descriptorSize && near <= address/descriptorSize+1; near++ {
		if id, found := c.descriptors[near]; found && c.threads[id].RobustList()-address+descriptorSize < 2*descriptorSize {
			return id
		}
	}
	return 0
}

// hasGivenUp reports whether glibc has put a thread to sleep for good, on a word in one
// of its own frames. It does so when the kernel refuses a priority-inheriting lock.
func (c *census) hasGivenUp(word uint64, call futexCall, stack symbols.Registers, frames []result.Frame) bool {
	own := slices.IndexFunc(frames, func(f result.Frame) bool { return !isGlibc(f) })
	if call.value != 0 || !inGlibc(frames) || own < 0 || word < stack.SP || word-stack.SP > math.MaxUint16 {
		return false
	}
	// The word is below the return address into its caller, so the stack up to it does not lead there.
	addresses, _ := c.Unwind(stack, c.stackFrom(stack.SP, int(word-stack.SP)), nil)
	return len(addresses) <= own
}

// refusedLock fills in the wait of a thread that has given up.
func (c *census) refusedLock(w *wait) {
	if refused := c.diverted(uint32(w.self)); (futexCall{op: refused.Op}).inherits() {
		w.on(c.identifyVariable(refused.Word, header.Mutex), func() party { return c.inheritingHolder(refused.Word) })
		return
	}
	// That was before the trace, and nothing says which lock it was. But the kernel
	// refuses one whose holder waits, through other such locks, for the thread itself.
	w.on(identity{name: "(a priority-inheriting mutex)", kind: header.Mutex}, nobody)
	w.needs = func() (behind []party) {
		for _, other := range c.waits {
			if c.leadsTo(other, w.self) {
				behind = append(behind, other.self)
			}
		}
		return behind
	}
}

// leadsTo reports whether a chain of waits for priority-inheriting locks ends at a thread.
func (c *census) leadsTo(w *wait, end party) bool {
	for range c.waits {
		if w == nil || !w.inherits {
			break
		}
		holder := w.holder()
		if holder == end {
			return true
		}
		w = c.waitOf[holder]
	}
	return false
}
