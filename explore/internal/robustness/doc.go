// Package robustness runs interleavings only, as long as no stale read could make a difference.
//
// # Claim
//
// A program is robust if every run that release/acquire allows has an interleaving with the same
// reads and the same order of writes. It is, unless in some interleaving a thread comes to an
// atomic whose newest write is ordered before the thread by conflicts, although the thread has not
// acquired that write (Lahav and Margalit 2019). So robustness can be decided on interleavings
// alone, and the first run that contradicts the guess is one that the search covers.
//
// # Tiers
//
// An atomic races if no lock guards it, one thread writes it, and another has an access that
// could miss that write: a load, a store or a compare_exchange. The search starts at the first
// tier, and moves down only when a check fails.
//
//  1. Coherence. A run that no interleaving explains has a cycle of conflicts, and coherence
//     rules out one whose unsynchronised edges are all on a single atomic. So with at most one
//     racing atomic, and no other way to learn of an order without acquiring it, such as a failed
//     try_lock or the clock, nothing need be recorded.
//  2. Dataflow (dataflow.go). The criterion is checked on the distinct steps, with each part
//     standing for all the states that have it. That adds no states, and may raise a false alarm.
//  3. Tracking (tracker.go). The criterion is checked exactly, in each state. That is finite, but
//     multiplied the states of a work-stealing deque by 25, which is why dataflow comes first.
//  4. Views (package views). The program is not robust, or over 32 atomics race, and stale reads are enumerated.
//
// # What it needs of the others
//
// Package lockset says which atomics a lock guards. Accesses from one slot are ordered only if
// its threads follow one another, each started and joined by main (package lifetimes), and if
// no twin can swap into it (package symmetry). Past the first tier, fusion must leave the racing
// atomics unmoved. DPOR checks the criterion itself, on each execution, and calls Stale.
package robustness
