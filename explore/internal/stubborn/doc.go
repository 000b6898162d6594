// Package stubborn takes from some states only the moves of a few threads (Valmari 1990; the
// persistent sets of Godefroid 1996).
//
// # Claim
//
// Take a set of threads such that nothing the other threads can ever do conflicts with the next
// steps of those in it. Any run from the state then has an equivalent that starts with one of
// those steps, or can have one put before it. So it is enough to take their moves. The set is
// grown from one thread: it takes in every thread whose future may conflict with a member's next
// step; for a member that is blocked, every thread that may unblock it; and for one that joins,
// one of the threads that it waits for.
//
// A thread could be put off for ever around a cycle. So moves are left out only beside one that
// raises the potential. Every cycle then has a state with all its moves, which is the cycle
// proviso, with no need for a stack.
//
// # Assumption: learnt footprints
//
// What a thread can ever do is guessed: it touches only what its class has been seen to touch,
// in this attempt or an earlier one; and if it can still start threads, what their classes have.
// That tells apart objects that no static analysis would, such as the locks in an array.
//
// Each time that threads are left out, the footprint of the chosen steps is recorded against
// their class. If a class is later seen to touch something that conflicts with such a record,
// the guess is refuted. After a few refutations the reduction gives up.
//
// A contradiction cannot stay hidden. Take a state where moves were left out, and a shortest
// run from it, of threads outside the set, whose last step conflicts with a chosen one. The steps
// before that commute with the chosen ones, so the search has an equivalent of them after a
// chosen move, and the last thread comes to the same operation. It may then be blocked, or read
// another value, but it touches the same object first; and blocked steps are learnt too.
//
// # What it needs of the others
//
// Threads with equal parts have one list of moves between them, which is the first one's. A set
// that has a later one has the first too: they have one future, so a conflict takes in both; only
// a thread with moves is a seed; and a join, which waits for a whole symmetry class, takes in the
// first that has not finished. So a set may have only a part of a class.
//
// An access that fusion moves is in no footprint, on the strength of fusion's own guess. It is off
// when the order of output matters, as that order is a conflict between all who print, under a
// monitor of calls, for DPOR, and for a program that reads the clock. Views pass only through the
// objects that steps touch, so steps that do not conflict also commute under weak memory.
// The search for livelock follows all moves, so a search that prunes must
// itself visit the way out that it finds; see livelock.Finder.WayOut.
package stubborn
