// Package retry makes one step of the load and the compare_exchange of a retry loop.
//
// # Claim
//
// A retry loop loads an atomic, computes, and tries a compare_exchange. Suppose that a failure
// would bring the thread back to the state that it had before the load, or to another load that
// goes on in just the same way. Then a pass that fails changes nothing, and can be cut from any
// run. And in the pass that succeeds, the atomic holds at the exchange what the load read, so the
// load could as well have come just before it. So no state need show a thread between the two.
// Flanagan, Freund and Qadeer (2004) call such loops pure.
//
// # Assumptions
//
// None is guessed. At each such step the failure is followed on a copy of the thread, and the
// state that it comes to is compared with the one before the load. It must meet nothing shared
// on the way. A sleep that only backs off is allowed where sleeps order nothing.
//
// What is lost is the runs in which a thread fails for ever. They are no livelock, since a way
// out is always there.
//
// # What it needs of the others
//
// Fusion asks it, and starts a step at any load that might begin such a loop. The atomic must
// have no history: a stale load can fail where a fresh one would not. So package robustness treats
// even an exchange that succeeds as one that could have read an old write. A thread at a load is never
// projected, as the comparison needs all its variables.
package retry

import "pepcheck/sched/vm/mem"

type word = mem.Word
