// Package abstract proves a program by proving one that keeps track of less, and so has
// fewer states. Every run of the program is a run of the new one, so if that has no bug,
// neither has the program. A bug in it may be one that the real program rules out, and
// is not reported.
//
// Livelock is the absence of a way out, which more runs could supply. So each section also
// says why its variant has no way out that the program lacks.
//
// # Opaque values
//
// Metrics, log text, the indices of threads and timestamps multiply the states, and seldom steer the
// program. No analysis is asked which do. Each source of such values (sources.go) gives an opaque word
// in place of the real one, which stands for an interval that holds it (package sched/vm/opaque).
// The variant has a guard before every instruction that does more than move its operands. If one is
// opaque, the instruction gives an opaque result that holds every real one, or takes the branch that all
// the real values would, or else refutes the sources and ends the attempt. Whatever the machine does not
// know to be harmless refutes. A refuted source keeps more in the next attempt, and at last is exact
// (refine.go). Random runs refute most before any search.
//
// Take a real run and follow it in the variant. Until a refutation the two take the same branches, fail
// alike and hold the same data, but for opaque words that hold the real values. The search comes to
// every step of the variant, so if it meets no refutation, the two have the same runs and ways out.
// That needs four things.
//
//   - No opaque word is read without a guard. Bools and bytes would be, and so would the value of
//     an atomic that is not left out, so none of those can be opaque.
//   - The library's formatting functions branch on their numbers, but cannot fail. Their calls are left out.
//   - No real value looks opaque. A constant that does is refused. One of 2^40 other 64-bit values
//     does, and is taken for any number unless it also names one of the few that the table has.
//   - Nothing looks at the output, or at a failure's message.
//
// # Atomics
//
// The atomic integers that one chain of calls makes are left out together: an update is no step, and
// a load gives an opaque word. Threads then pass fewer views, which only allows more stale reads. One of
// those could be a way out, so where stale reads matter the proof counts only if no run goes in circles.
//
// An atomic that is kept may still be logged. Such a load alone is left out in the same way (logged.go),
// so a counter that the program checks at its end stays one that is only counted.
//
// # Sums
//
// A field, variable or element that is added to holds one word whatever has been added (sums.go), and
// an atomic does if its loads go into arithmetic. That word stands for the middle half of its type,
// in which no sum overflows. The table keeps the largest start and amount outside the states, and the
// proof counts only if a run cannot make enough additions to leave that range. One of these says so.
//
//   - No step that adds is in a cycle. A run then has fewer such steps than there are states.
//   - The states count the additions. That is exact, but slower, and so comes last.
//   - It is assumed, and the report says so: of a sum of 64 bits, that a run makes at most 10^9
//     additions or more; of one whose only cycles have spurious wakeups, that it has at most 1,000
//     of those or more. Times that are summed in 64 bits are taken to come to less than 73 years.
//
// # Locks around metrics
//
// A lock whose value has only numbers, some of them sums, is left out (locks.go). Each holder gets a value of
// its own, in which all is opaque. If a holder comes to any operation before it gives the lock back, that
// refutes it. So in the real program too nobody waits for long, and what is done under the lock has no effect
// that another thread could act on. The value must have no other name, and the lock no other use: no try,
// no condition, and no task, which would let its worker's others run while it waited. Views are as
// for atomics. A map of sums in the value goes too, if nothing depends on its keys (registries.go).
//
// # Ids
//
// An atomic that is only drawn from, by fetch_add of a small positive number, gives no value twice. In the
// variant a draw is no step, and gives a name that depends on the thread and on its earlier draws, but not
// on the schedule. Two names are equal just if the real values are, given one atomic and one offset. The
// library's sorted maps may order them in any fixed way, if the program has no call that shows a map's
// order, and no destructor that would. All else is as for an interval. Names tell like threads apart, so
// they are not used where those draw them.
//
// # Time
//
// A reading of the clock is no step, and is any time in the run. The time since an earlier reading is
// then any length but 0; for a subtraction the code must show which is the earlier. If that decides
// every comparison, the program has the states that it would have without the readings. Otherwise:
//
// Under a clock that is a duration there is a horizon. Time passes by stalls, of which there is at most
// one allowance between two moments at which no thread can run, and up to the deadline of a timer.
// Each timer ends such a wait once. So a run lasts at most one allowance, and for each timer that it starts
// and that can fire, its length and another. The variant keeps that sum in its states, and a sum
// beyond the horizon starts it again with a later one. Readings are then bounded, a timer that is longer
// than the horizon never fires, and the others fire at any moment, as under sched.AnyClock. A real run
// that waited for a long timer would first be in a state where all threads wait or spin for good
// without it, which is a deadlock or livelock of the variant. An endless program has no livelocks, so
// it gets no horizon. No cycle starts a timer that can fire, since the sum grows; so those run out, and
// are no way out. The proof covers only the clock's own stalls.
//
// Under sched.IdleClock time is exact, and each thread keeps it. Only the nanoseconds that readings add are
// opaque, so readings do not conflict. Time that passes while threads spin may depend on a reading, and ends this.
//
// Failing both, the readings that steer are exact and the others opaque. The look ahead that picks the stalls
// must see every comparison, so then an opaque operand decides none.
//
// # Selects
//
// Each is one step, which fires any arm that is ready; see selects.go.
//
// # Loops that only count
//
// Threads that each do something a thousand times have a state for every combination
// of their counters, although no pass differs from the last. If a loop uses its
// counter for nothing but counting and opaque values, the counter can stand still while a choice
// at the head of the loop decides whether to go on. That choice is limited in one of two ways.
//
//   - A pooled loop keeps only the sum of what its threads have left to do, so they
//     make the right number of passes between them, shared out in any way.
//   - A free loop keeps nothing, so it makes any number. That suits a loop whose passes change
//     nothing, such as one that checks an invariant. It may also be left by a break or a return.
//
// That covers livelock only if no cycle of the program passes the head of
// such a loop, since leaving early might be a way out of the cycle. Every pass raises
// the real counter, so such a cycle must enter the loop anew. Each entry is tallied in
// the state: a cycle with one would make the states infinite, and there would be no proof.
package abstract
