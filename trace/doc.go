// Package trace turns the witness of a bug into something that a person can use.
//
//   - Shrink looks for a simpler run with the same bug.
//   - Explain confirms a run, and tells it in the terms of the user's source. Of a very
//     long one it lists only the end (abridge.go).
//   - Causes compares it with the nearest runs that pass, for the few steps that decide.
//   - Replay follows a saved schedule through a program that may have been edited.
//
// All of them step a vm.World, so they mean by a schedule just what the searches
// do. None trusts its input: a finding is made only of a run whose every step was
// enabled and whose last state has the bug.
//
// The debugger is in the packages below.
package trace
