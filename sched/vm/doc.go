// Package vm says what a program means: a World is the whole state of one run, stepped in place
// one kernel operation at a time. A schedule is a list of its steps. Replay, sampling and plain
// enumeration use it, and the other searches are held to it.
//
// It has no reductions. Below it are the compiler (bytecode), the interpreter (machine) and the
// format of memory (mem); this file has what a user of a World needs from them.
package vm

import (
	"pepcheck/internal/ir"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/mem"
)

type word = mem.Word

// These are defined by the packages below.
type (
	Program  = bytecode.Program
	Variant  = bytecode.Variant
	Coverage = bytecode.Coverage
	Limit    = bytecode.Limit
	Options  = machine.Options
	Failure  = machine.Failure
	Object   = machine.Object
	Task     = machine.Task
)

// Compile translates a program. The only error is a *Limit.
func Compile(program *ir.Program) (*Program, error) { return bytecode.Compile(program, Variant{}) }
