// Package official reads the waits of programs that Pepper's official compiler built.
//
// Its runtime makes every primitive of two kinds of futex word, locks and conditions,
// so a futex call says little: a reader waits for an RwLock on a condition, and so does
// an idle receiver for a Channel. The stack tells them apart (call.go). The words are on
// the heap and have no symbols, but the objects that point to them have a name if they
// are in module variables, and some record their holder (layout.go).
//
// The facts are those of the runtime's async module, and of the compiler's struct
// layout and symbol names. None of them is a promised interface.
package official

import (
	"slices"
	"strings"

	"pepcheck/reports/result"
	"pepcheck/sched/rt/header"
)

// A Call is what a thread has asked the library for.
type Call struct {
	Kind      header.Kind // 0 if no frame of the library is left to tell
	Primitive string      // such as "RwLock"; "" if its frames were inlined without a trace
	Arguments string      // of that type, such as "<Config>"
	Caller    string      // the innermost function of the user's; "" if there is none
}

// kinds has the primitives of the library.
var kinds = map[string]header.Kind{
	"Mutex": header.Mutex, "Condition": header.Condition, "RwLock": header.RwLock, "Channel": header.Channel,
	"Select": header.Select, "Semaphore": header.Semaphore, "Barrier": header.Barrier, "Latch": header.Latch,
	"Once": header.Once, "Lazy": header.Once,
}

// helpers has the types that wait on behalf of a primitive.
var helpers = map[string]string{
	"MutexGuard": "Mutex", "RwLockReadGuard": "RwLock", "RwLockWriteGuard": "RwLock",
	"ChannelIterator": "Channel", "SemaphorePermit": "Semaphore",
}

// Classify reads the stack of a futex wait, innermost call first. It reports false if
// the C library waits for a purpose of its own.
func Classify(frames []result.Frame) (call Call, ours bool) {
	entry := slices.IndexFunc(frames, isEntry)
	if entry < 0 {
		return call, false
	}
	locks, queues := strings.HasPrefix(frames[entry].Function, "pthread_mutex_"), false
	for _, f := range frames[entry+1:] {
		owner, arguments, library := split(f.Function)
		if !library {
			if !strings.Contains(f.File, ".so") { // the C library calls a thread's first function
				call.Caller = withoutNamespaces(f.Function)
			}
			break
		}
		if primitive, found := helpers[owner]; found {
			owner = primitive
		}
		switch {
		case kinds[owner] != 0:
			call.Kind, call.Primitive, call.Arguments = kinds[owner], owner, withoutNamespaces(arguments)
		case owner == "_async_lock_contended", owner == "_async_sys_mutex_lock":
			locks = true
		case owner == "_SyncQueue":
			queues = true
		case strings.HasPrefix(owner, "_async_sys_condition_wait") && call.Kind == 0:
			call.Kind = header.Condition
		}
	}
	// A wait for a lock word is one for a turn, whatever the primitive is for.
	switch {
	case !locks:
	case queues, call.Primitive != "" && call.Kind != header.Mutex && call.Kind != header.Condition:
		call.Kind = header.Guard
	case call.Primitive == "Condition":
		call.Kind, call.Primitive = header.Mutex, "Mutex"
	default:
		call.Kind = header.Mutex
	}
	return call, true
}

// isEntry reports whether a frame is where the runtime enters the C library to wait.
// Older runtimes use its mutexes and conditions.
func isEntry(f result.Frame) bool {
	return f.Function == "syscall" || strings.HasPrefix(f.Function, "pthread_mutex_") || strings.HasPrefix(f.Function, "pthread_cond_")
}

// FromCaller returns a stack that Classify has read, from the frame of its Caller on.
func FromCaller(frames []result.Frame) []result.Frame {
	calls := frames[slices.IndexFunc(frames, isEntry)+1:]
	return calls[max(0, slices.IndexFunc(calls, func(f result.Frame) bool { _, _, library := split(f.Function); return !library })):]
}

// split returns the type of a method with its arguments, or else the name of a function,
// and whether that is the async module's. A private name ends in "@" and its file.
func split(function string) (owner, arguments string, library bool) {
	owner, rest := function, ""
	if end := strings.IndexAny(function, "<.@"); end >= 0 {
		owner, rest = function[:end], function[end:]
	}
	if start, end := strings.IndexByte(rest, '<'), strings.LastIndex(rest, ">."); 0 <= start && start < end {
		arguments = rest[start : end+1]
	}
	if strings.HasPrefix(rest, "@") {
		return owner, arguments, strings.HasPrefix(rest, "@async/")
	}
	return owner, arguments, owner == "_SyncQueue" || strings.HasPrefix(owner, "_async_") || rest != "" && (kinds[owner] != 0 || helpers[owner] != "")
}

// withoutNamespaces spells a name as the source does.
func withoutNamespaces(name string) string {
	for {
		before, after, found := strings.Cut(name, "@")
		if !found {
			return name
		}
		name = before + after[strings.IndexAny(after+".", "<>,.)"):]
	}
}
