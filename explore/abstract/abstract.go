// Package abstract proves a program by proving one that keeps track of less, and so has
// fewer states. Every run of the program is a run of the new one, so if that has no bug,
// neither has the program. A bug in it may be one that the real program rules out, and
// is not reported.
//
// # Values that are only printed
//
// These are made zero; see Printed. No branch depends on them, so only the output changes.
//
// # Selects
//
// Each is one step, which fires any arm that is ready; see selects.go.
//
// # Loops that only count
//
// Threads that each do something a thousand times have a state for every combination
// of their counters, although no pass differs from the last. If a loop uses its
// counter for nothing but counting, the counter can stand still while a choice at the
// head of the loop decides whether to go on. That choice is limited in one of two ways.
//
//   - A pooled loop keeps only the sum of what its threads have left to do, so they
//     make the right number of passes between them, shared out in any way.
//   - A free loop keeps nothing, so it makes any number. That suits a loop whose
//     passes change nothing, such as one that checks an invariant.
//
// That covers livelock only if no cycle of the program passes the head of
// such a loop, since leaving early might be a way out of the cycle. Every pass raises
// the real counter, so such a cycle must leave the loop. Each leaving is tallied in
// the state: a cycle with one would make the states infinite, and there would be no
// proof. A loop that can also be left by a break or a return, which nothing tallies,
// stays counted.
package abstract
