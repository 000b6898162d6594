// Package bounded covers every run with at most N deviations, for rising N. It proves nothing
// about the other runs.
//
// One fixed schedule (pace.go) gives each state a default step. A deviation is any other
// enabled step, whatever makes it possible: another thread, a stale read, a spurious wakeup,
// a stall, another answer to a Choose. The idea is delay bounding (Emmi, Qadeer and Rakamaric
// 2011), but going to any other thread costs one, however many are passed over. The search
// runs whole Worlds with no reduction, since a reduction may hide the cheapest way to a state.
//
// # Levels
//
// A branch is one deviation and the default steps after it, until the program ends or comes to
// a state that an earlier branch has been in. Level k holds the branches that leave those of
// level k-1, and level 0 is the default run. Levels are made in order, so a state is first
// reached with its fewest deviations, and whatever can follow it is covered from there. States
// are compared only now and then, which costs repeated work and never coverage.
//
// Each level is made twice. The first pass judges it. It has no deviation left to spend, so no
// stale read can follow, and it compares states without their views: far more of them are
// equal, and it stores no branch. Only if a higher bound is wanted does a second pass, which
// compares whole states, list the branches. They hold no state, and are replayed.
//
// The schedule is the simplest under which the program's runs end; see Fairness and Schedule.Brief.
//
// # Cores and shards
//
// A pass goes in rounds of a fixed number of pieces. A piece sees the states of earlier rounds
// and its own, and results are taken in order. So what is found, and the work that is counted
// for it, do not depend on the number of cores. Shards all list the same branches, which is the
// smaller part of the work, and divide each judging pass. See lanes.go.
//
// # Runs that do not end
//
// A branch that comes back to a state of its own is a livelock only if no schedule at all can
// end the program from there; see circles.go. Threads that are stuck in an endless program are
// left to the searches that prove.
package bounded
