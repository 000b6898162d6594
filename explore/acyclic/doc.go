// Package acyclic proves a program all of whose runs end, by a depth-first search that stores
// states and takes from each only a persistent set of moves (Godefroid 1996). It writes no schedules.
//
// Package stubborn guesses what each thread can ever touch. This search knows what can still be
// touched after each state, and by what that must be preceded, because it has been there: it is
// DPOR (Flanagan and Godefroid 2005) with a summary of the future kept for each state (Yang et al. 2008).
//
// # Commuting
//
// A step lets a later step of another thread pass if it could as well have come first: both then do
// what they did, and lead to the same state. That need not be mutual. An addition to a bag lets a
// receive pass, but not the other way round. effect.go has the table. The attempt of a blocked thread
// counts as a step that changes nothing.
//
// # Summaries
//
// A summary has an entry for each way in which each thread may come to use each object. The entry's
// past is some of the steps that come before that use in every run: earlier steps of its thread, and
// steps that do not let one of the past go by. For every run from a state, and every step or attempt
// after it, the state's summary has that step's uses, with pasts that lie within the run.
//
// # Persistent sets
//
// The set starts with one thread that can make progress, and grows until these hold.
//
//   - Each entry that a move of the set does not let pass has a thread of the set in its past.
//   - So has each entry that could unblock a thread of the set.
//   - A thread of the set that waits to join has one of those that it waits for in the set.
//
// Take a run with no step of the set, and in it the first step that a move of the set does not let
// pass, or that unblocks one of its threads. That move lets all before it pass, so they can follow the
// move, and the step's thread then comes to the same object. By induction the summary after the move
// has that entry, with no thread of the set in its past, which the rules forbid. So every run either
// has an equivalent that starts with a move of the set, or can have one put before it. That carries the
// claim on summaries to this state, and keeps every failure, deadlock and exit.
//
// The move may change a timed receive from one that fails to one that succeeds. So the one that succeeds
// also counts as a read. A blocked attempt must use no object that the step does not use once it goes on.
//
// # Cycles
//
// A cycle without a spurious wakeup ends the search, so a proof rules out livelock too, even for a
// program that has more runs than the real one. States in the other cycles take all their moves, and share one summary.
//
// # What it needs of the others
//
// Entries name threads, so symmetry is off. Where views are kept, an operation that releases writes.
// An access that fusion moves is left out, on the strength of fusion's guess; one that writes counts as a change
// of the locks around it. Time does not commute with anything, so the program must take no Tick.
package acyclic
