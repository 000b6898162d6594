package trace

import (
	"slices"
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/reports/result"
	"pepcheck/sched"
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

// An innocence is lower for a wait that is more likely to be at fault.
type innocence int

const (
	heldUp    innocence = iota // it has something to give, or waits for a condition
	awaited                    // it waits for input, and main cannot go on without it
	receiving                  // it may only have run out of work
	reading                    // which is likelier still on a socket
	accepting                  // and nearly certain of one that waits for a client
)

// innocenceAmong returns the innocence of each of some waits, given the name of the thread or task that is main.
func innocenceAmong(waits []result.Wait, main string) func(result.Wait) innocence {
	needed, seen := map[result.Location]bool{}, map[string]bool{}
	for work := []string{main}; len(work) > 0; work = work[1:] {
		if i := slices.IndexFunc(waits, func(w result.Wait) bool { return w.Thread == work[0] }); i >= 0 && !seen[work[0]] {
			seen[work[0]], needed[waits[i].Location], work = true, true, append(work, waits[i].For...)
		}
	}
	return func(w result.Wait) innocence {
		input := map[string]innocence{"accept": accepting, "read": reading, "read_line": reading, "receive_from": reading, "receive": receiving}[w.Op]
		if needed[w.Location] {
			return min(input, awaited)
		}
		return input
	}
}

// mainOf returns the name of main's first task if that is among the tasks, and otherwise of main.
func mainOf(tasks []task, names *names) string {
	for _, u := range tasks {
		if u.thread == sched.Main && strings.HasSuffix(u.Name, "#1") {
			return names.thread(u.thread, u.Name)
		}
	}
	return names.threads[sched.Main]
}

const remarkLateCancel = "after a cancel"

// noteLateCancel marks a step in which a cancelled task receives a value, which it is likely to drop.
func noteLateCancel(e *entry, event vm.Event, cancelled bool) {
	if cancelled && e.step.Op == "receive" && event.Growth < 0 && e.step.Remark == "" {
		e.step.Remark = remarkLateCancel
	}
}
