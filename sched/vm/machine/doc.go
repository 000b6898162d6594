// Package machine runs bytecode, one thread at a time, on one heap.
//
// It is all that a program's operations mean, and knows nothing of searches. A thread runs local
// code until it comes to a kernel operation (interpret.go). Whoever drives the machine then decides
// whether that is taken (kernel.go), and as its Host supplies what reaches beyond one thread.
// There are two hosts: a vm.World, which is a whole state, and the stepper of the searches.
//
// Copying what some roots can reach, in a fixed order and without dead registers, is both the
// garbage collector and the canonical form of a state (copier.go).
package machine

import "pepcheck/sched/vm/mem"

type word = mem.Word
