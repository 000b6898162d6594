// Package bytecode compiles IR to register code, and says which registers are live where.
//
// Each function has a frame of registers, one word each. A kernel operation is one instruction,
// at which the machine pauses. The library's smaller functions are inlined, since most of a step's
// instructions are theirs, and optimise.go tidies up after that.
// A Program also has what all its machines share: the layouts of objects,
// interned texts, and the objects that live outside any heap.
package bytecode

import "pepcheck/sched/vm/mem"

type word = mem.Word
