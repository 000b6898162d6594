// Package hazard warns of the uses of the library that the official runtime appears to
// mishandle, although our own primitives do not. Each warning comes from a real run.
//
// Most shapes show in one thread's own code. The library reports them as it goes, so
// every search finds them, and a complete one finds them all.
//
// Two depend on where other threads have paused: an Atomic's object that dies during a
// load, and a wake that a Select swallows. States do not record that, and would be
// many more if they did. So a program that has the parts for either is rehearsed: it is
// run under a bounded number of random schedules, beside a model of what the official
// runtime would do. That is the same for every strategy, and can miss a rare shape.
package hazard

import (
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched/vm/bytecode"
)

// Code is the code of the warnings.
const Code = "runtime-hazard"

var wording = map[ir.Shape]struct{ danger, wayRound string }{
	ir.EndlessLimit: {
		"the official runtime adds this time limit to its clock, which overflows and panics",
		"use the call that has no limit, or a limit such as a year",
	},
	ir.SilentUnlock: {
		"a thread can wait here while a task is parked on the Mutex; the official runtime then frees the lock without waking the task",
		"let only threads, or only tasks, use this Mutex; a Channel is safe between the two",
	},
	ir.InnerUnlock: {
		"a thread can start to wait here while a task calls the same object; the official runtime can then leave that task parked",
		"wait from a task, or let only threads use this object; a Channel is safe between the two",
	},
	ir.FalseReentry: {
		"another task of this worker is parked in the body, which the official runtime takes for a nested call, and panics",
		"make the first call before the tasks start, or guard the value with a Mutex",
	},
	ir.LockedDrop: {
		"this runs in the destructor of a value that the same channel refused; the official runtime still holds the channel's lock then, and hangs",
		"keep a reference to the value until 'send' has returned, or do not use the channel in the destructor",
	},
	ir.SwallowedWake: {
		"this Select can be woken for one channel and take from another; the official runtime then leaves the next task or Select asleep although the first channel is ready",
		"give the channel one waiter, or the same arms to every Select that shares it",
	},
	ir.UncountedValue: {
		"another thread can replace this Atomic's object and free it; the official runtime counts the reference only after reading it, and so can use freed memory",
		"keep the value in an RwLock or a Mutex, or keep every object that the Atomic has held",
	},
}

// Warnings returns a diagnostic for each hazard whose line does not ask to ignore it.
func Warnings(hazards []bytecode.Hazard) (warnings []source.Diagnostic) {
	for _, h := range hazards {
		if text := wording[h.Shape]; !h.Span.Ignores(Code) {
			warnings = append(warnings, source.Diagnostic{
				Severity: source.Warning, Code: Code, Span: h.Span, Message: text.danger, Notes: []source.Note{{Message: text.wayRound}},
			})
		}
	}
	return warnings
}
