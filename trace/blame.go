package trace

import (
	"slices"
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/reports/result"
	"pepcheck/sched/vm"
)

// This file names what keeps a thread or task from going on, and tells the threads that
// cause a deadlock from those that have merely run out of work.

const fullBuffer = "the socket's buffer is full, and the other end does not read"

// whyBlocked says what a library call waits for, where its name does not.
func whyBlocked(call *ir.Func) string {
	if call == nil {
		return ""
	}
	onSocket := strings.HasPrefix(call.Name, "TcpStream.") || strings.HasPrefix(call.Name, "UnixStream.")
	if onSocket && (strings.HasPrefix(call.Short, "write") || strings.HasPrefix(call.Short, "print")) {
		return fullBuffer
	}
	return ""
}

// innocence is lower for a wait that is more likely to be at fault. A thread that has
// something to give, or waits for a condition, is held up. One that waits for input may
// only be idle, and one that waits for a client nearly always is.
func innocence(w result.Wait) int {
	switch w.Op {
	case "accept":
		return 3
	case "read", "read_line", "receive_from":
		return 2
	case "receive":
		return 1
	}
	return 0
}

func byInnocence(waits []result.Wait) {
	slices.SortStableFunc(waits, func(a, b result.Wait) int { return innocence(a) - innocence(b) })
}

const remarkLateCancel = "after a cancel"

// noteLateCancel marks a step in which a cancelled task receives a value, which it is likely to drop.
func noteLateCancel(e *entry, event vm.Event, cancelled bool) {
	if cancelled && e.step.Op == "receive" && event.Growth < 0 && e.step.Remark == "" {
		e.step.Remark = remarkLateCancel
	}
}
