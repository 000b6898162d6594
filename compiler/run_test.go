package compiler_test

import (
	"testing"

	"pepcheck/compiler/internal/runtest"
	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

func TestLanguage(t *testing.T) {
	for _, c := range runtest.Load(t, "testdata/run") {
		t.Run(c.Name, func(t *testing.T) { c.Check(t, run(t, c.Compile(t))) })
	}
}

// run gives each step to the oldest thread that can take one.
func run(t *testing.T, program *ir.Program) (got runtest.Outcome) {
	t.Helper()
	code, err := vm.Compile(program)
	if err != nil {
		t.Fatal(err)
	}
	config := sched.Config{Memory: sched.Sequential, Clock: sched.IdleClock, CPUs: 2, Args: []string{"test"}}
	world, err := vm.NewWorld(code, vm.Options{Config: config})
	for err == nil && !world.Ended() {
		step := firstMove(t, world)
		switch step.Op {
		case sched.Exit:
			got.Exit = world.ExitStatus(step.Thread)
		case sched.Fail:
			failure := world.Failure(step.Thread)
			got.Kind, got.Message, got.Line = failure.Kind, failure.Message, failure.Span.Position().Line
		}
		err = world.Step(step)
	}
	if err != nil {
		t.Fatal(err)
	}
	got.Stdout = string(world.Stdout())
	return got
}

func firstMove(t *testing.T, world *vm.World) sched.Step {
	t.Helper()
	for _, step := range world.AllMoves(nil) {
		if !vm.IsSpurious(step) && step.Op != sched.Spin {
			return step
		}
	}
	t.Fatalf("the program is stuck, having printed %q", world.Stdout())
	return sched.Step{}
}
