// Package fusion makes one step of several kernel operations, by Lipton's reduction (1975).
//
// # Claim
//
// Call an operation a right mover if it can be put off past any operation of another thread
// that follows it, and a left mover if it can be brought forward past any that precedes it.
// Right movers, then at most one non-mover, then left movers can run as one step: any run that
// splits them has an equivalent that does not, with the same failures, deadlocks, livelocks and ends.
// A step that goes in circles or grows too long is cut, so it cannot keep the others from running.
//
//	lock                        right mover; so is an action that takes a cell as a lock
//	unlock, spawn, finish       left movers; so is an action that gives a cell back, or the release of a spare closure
//	anything on a private object, an atomic under its lock, a blind count       both ways
//	a notify under its lock     both ways, unless a wait can time out
//	other operations on shared objects                                          non-movers
//
// A blind count is a fetch_add or fetch_sub whose result is unused. The library gives a guarded
// action a role to declare how it commutes; classify.go has the argument for each.
//
// A step also ends before an operation that is not enabled, so a blocked thread is always at
// the start of a step. And it branches at most once, at its first operation, so that a memo can
// hold it. A branch that chooses an arm of a whole Select (package abstract) is blocked if that arm's action is, while
// others may go on. Local code that reads or starts a clock makes a non-mover of the operation before it.
// So does the end of a sleep, of the sleep itself. Where that comes too late, the step is taken
// again without it. A sleep is classed in advance only to save that work.
//
// # Assumptions, and why a contradiction is seen
//
//   - Nobody tries a lock. A try can see it held, which fusion hides. The try itself is still
//     reached, as up to then the run is equivalent to a fused one, and that refutes the guess.
//   - Nested locks have no cycle in their order. A thread that takes both in one step is never
//     seen with only the outer, which hides a deadlock only if there is such a cycle. Each edge
//     of the cycle shows in the run in which its thread goes first.
//   - An atomic that is used under a lock is always used under that lock, or one that is
//     counted is only counted (package lockset). The access that breaks the rule is reached
//     after the fused ones or before them, and either way both are observed.
//
// One more fusion needs no guess: consecutive joins by a main thread that holds no lock. Nobody
// can wait for it, so it cannot matter which join it is at, unless it looks at the time in between.
//
// # What it needs of the others
//
// Where views are tracked, counts and shared holds do not commute, since their order decides
// which views pass on; and a racing atomic is never moved. It asks package robustness for both.
// A task that is parked on a cell is woken by whichever action comes first, so no role holds among tasks.
//
// For DPOR the steps are gated: a lock or action that may wait starts its step. A step that ended
// at one only when it had to wait would have looked at the object, and DPOR would run every order of such looks.
package fusion

import "pepcheck/sched/vm/mem"

type word = mem.Word
