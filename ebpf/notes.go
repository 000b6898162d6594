//go:build linux && (amd64 || arm64)

package ebpf

import (
	"slices"
	"strings"

	"pepcheck/ebpf/symbols"
	"pepcheck/sched/rt/marks"
)

// The notes of a report.
const (
	childrenNote = "The process started others, which are not traced. Trace one with --pid."
	brokenNote   = "Some stacks are cut short, in code without unwind tables or frame pointers. Build it with -fno-omit-frame-pointer."

	goNote = "This is a Go program. Goroutines wait for mutexes and channels without a futex call, " +
		"so their waits and deadlocks are invisible here. Use Go's mutex, block and goroutine profiles."
	tokioNote = "This program uses Tokio. Its tasks wait without a futex call, " +
		"so their waits and deadlocks are invisible here. Use tokio-console."
	officialTasksNote = "This program has tasks of the official Pepper runtime, which wait without a futex call, " +
		"so their waits and deadlocks are invisible here. Build it with pepcheck build."
)

// invisible returns a note if the program has waits that cannot be seen.
func (m *image) invisible() string {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(m.ProgramSymbols(), func(s symbols.Symbol) bool {
			return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s.Name, part) })
		})
	}
	switch {
	case m.noted || m.ProgramSymbols() == nil && m.goFutex.Size == 0:
		return ""
	case m.goFutex.Size > 0 && m.GoFunction(marks.CallFunction).Size == 0:
		return goNote
	case has("5tokio7runtime"):
		return tokioNote
	case m.Official() && has("_async_fiber_main"):
		return officialTasksNote
	}
	m.noted = true
	return ""
}
