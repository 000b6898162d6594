//go:build linux && (amd64 || arm64)

package ebpf

import (
	"cmp"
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
	releasedTasksNote = "An older pepcheck built this program, so of its tasks' waits only those for a Mutex or an RwLock are visible. Build it again."
	scheduledNote     = "The program runs under the deterministic scheduler, whose waits are invisible here. Run it without PEP_SCHED."
	unwatchedNote     = "The finished waits of tasks are missing, because the tracer may not call process_vm_writev on this process."
)

// noteInvisible says so if the program has waits that cannot be seen.
func (t *tracer) noteInvisible(m *image) {
	has := func(part string) bool {
		return slices.ContainsFunc(m.ProgramSymbols(), func(s symbols.Symbol) bool { return strings.Contains(s.Name, part) })
	}
	if m.noted || !m.HasFiles() {
		return
	}
	m.noted = true
	switch isGo := m.goFutex.Size > 0; {
	case isGo && m.GoFunction(marks.CallFunction).Size == 0:
		t.notes[goNote] = true
	case isGo && cmp.Or(t.process.Getenv("PEP_SCHED"), "os") != "os":
		t.notes[scheduledNote] = true
	case isGo && m.registry == 0 && m.GoFunction(releasedTaskWait).Size > 0:
		t.notes[releasedTasksNote] = true
	case has("5tokio7runtime"):
		t.notes[tokioNote] = true
	case m.Official() && has("_async_fiber_main"):
		t.notes[officialTasksNote] = true
	}
}
