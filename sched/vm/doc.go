// Package vm runs IR as a transition system whose states can be saved and
// compared.
//
// Compile turns a program into register code. All data, threads and their paused
// stacks included, are objects in one slice of words. Copying what some roots can
// reach, in a fixed order and without dead variables, is both the garbage
// collector and the canonical form of a state.
//
// One interpreter and one set of kernel operations serve two drivers:
//
//   - A World is a whole program state, stepped in place one kernel operation at
//     a time. It is what a schedule means; replay, sampling and plain enumeration
//     use it.
//   - A Stepper runs one thread against the few shared objects that it touches,
//     fusing operations where that hides no behaviour, and splits the result into
//     interned Parts. The state search memoises these steps.
package vm
