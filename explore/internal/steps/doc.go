// Package steps finds the successors of a state, from memoised steps.
//
// A state is a vector of interned parts, one for each thread and shared object (package
// parts). A step depends only on its thread's part and on the answers to the few questions
// that it asks of the state, so the interpreter runs once for each such combination, and
// the result is kept in a decision tree (memo.go). Finding a successor is then a few table
// look-ups and an incremental hash (expand.go). Steps that do more than replace parts have
// their successors built in full (build.go).
//
// An Expander with no hooks knows no reduction and no weak memory: each reduction attaches
// itself through the fields of Hooks.
package steps
