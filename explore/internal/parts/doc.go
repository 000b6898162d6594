// Package parts represents a state as interned parts, and computes steps on them.
//
// Pepper's threads share only synchronisation objects, so a state splits into one Part for each
// thread, with its private heap, and one for each shared object that can change. A Stepper runs
// one thread on the machine, against the few objects that it touches, and splits the result
// again (split.go). It leaves out no behaviour, and a Driver decides where its steps end.
//
//   - An object is private until two parts can reach it. Then it is published under a name
//     (names.go). Only operations on named objects can be seen by other threads.
//   - A locked value is in its holder's part. A thread that waits on a condition keeps tokens
//     in place of its references into the value (pins.go).
//   - A long buffer is saved as pages (pages.go), and a part that has changed only in its
//     numbers is saved without following its references (recopy.go).
//   - A large part is kept packed, in pieces that it shares with others (packed.go).
//
// All of this takes local code to be invisible to other threads. That is checked, not assumed:
// a split refuses data that two parts reach unless it is thread-safe, handover.go refuses its use
// after the operation that gave it away, and leaks.go an object that is changed after it has got
// out of its constructor. Each ends the search with machine.ErrRace.
package parts

import "pepcheck/sched/vm/mem"

type word = mem.Word
