//go:build linux && (amd64 || arm64)

package ebpf

import (
	"cmp"
	"fmt"

	"pepcheck/ebpf/official"
	"pepcheck/reports/result"
)

// An officialLock is an object of the official Pepper runtime's.
type officialLock struct {
	identity
	call official.Call // as the stack told it
}

// heap returns the objects of a program from the official compiler, as they are at this look.
func (m *image) heap() *official.Heap {
	if m.objects == nil {
		m.objects = official.NewHeap(m, m.ModuleVariables())
	}
	return m.objects
}

// identifyOfficial names a word after its module variable, or else its type and who
// first waited on it. It reports false unless the official runtime waits.
func (m *image) identifyOfficial(word uint64, frames []result.Frame) (officialLock, bool) {
	if !m.Official() {
		return officialLock{}, false
	}
	call, ours := official.Classify(frames)
	if known, found := m.officialLocks[word]; found && ours && known.call.Kind == call.Kind && known.call.Primitive == call.Primitive {
		return known, true
	} else if !ours {
		return officialLock{}, false
	}
	lock := officialLock{identity{kind: call.Kind}, call}
	object, found := m.heap().Find(word, call.Primitive, nil)
	if found {
		lock.kind = object.Kind
	}
	switch {
	case lock.kind == unknown:
		return lock, false
	case object.Variable != "":
		lock.name = object.Variable
	case call.Caller == "":
		return officialLock{identity{name: libraryLock, kind: lock.kind}, call}, true // or the stack is cut short
	default:
		lock.name = fmt.Sprintf("%s%s in %s", cmp.Or(call.Primitive, lock.kind.String()), call.Arguments, call.Caller)
	}
	if len(m.officialLocks) < mostOfficialLocks {
		m.officialLocks[word] = lock
	}
	return lock, true
}

const mostOfficialLocks = 1 << 14

// officialHolder returns what reads the holder of a lock, for a thread that waits for
// it with this stack pointer. The library's calls keep the object on the stack.
func (c *census) officialHolder(word uint64, lock officialLock, sp uint64) func() party {
	if idle(lock.kind) {
		return nobody
	}
	object, _ := c.heap().Find(word, lock.call.Primitive, record(c.stackFrom(sp, 2<<10).bytes).uint64s())
	return func() party { return c.threadDescribedAt(c.pointer(object.Holder)) }
}
