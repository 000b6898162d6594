package vm_test

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pepcheck/compiler"
	"pepcheck/explore/gen"
	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/bytecode"
)

var programs = flag.Uint64("programs", 60, "how many generated programs to compare")

// TestOptimised holds optimised code, in a world that keeps its threads' registers, to plain code
// in one that saves them after each step and poisons the dead ones.
func TestOptimised(t *testing.T) {
	var all []gen.Program
	for seed := range *programs {
		all = append(all, []func(uint64) gen.Program{gen.New, gen.NewTasks}[seed%2](seed))
	}
	for _, folder := range []string{"../../compiler/testdata/run", "../../explore/testdata/time"} {
		paths, err := filepath.Glob(folder + "/*.pep")
		if err != nil || len(paths) == 0 {
			t.Fatalf("no programs in %s: %v", folder, err)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			all = append(all, gen.Program{Name: path, Source: string(text), Config: sched.Config{Memory: sched.ReleaseAcquire, Clock: sched.TestClock, CPUs: 2}})
		}
	}
	compared, before, after := 0, 0, 0
	for i, p := range all {
		if lowered, _ := compiler.CompileSource(p.Name, p.Source, compiler.Options{}); lowered != nil { // some have only tests
			plain, optimised := compile(t, lowered, true), compile(t, lowered, false)
			t.Run(filepath.Base(p.Name), func(t *testing.T) { compareRuns(t, plain, optimised, p.Config, uint64(i)) })
			compared, before, after = compared+1, before+len(plain.Code), after+len(optimised.Code)
		}
	}
	if t.Logf("%d of %d programs had %d instructions, and have %d", compared, len(all), before, after); compared < len(all)*3/4 || after > before*3/4 {
		t.Error("too few programs were compared, or too few instructions removed")
	}
}

func compile(t *testing.T, lowered *ir.Program, unoptimised bool) *vm.Program {
	t.Helper()
	program, err := bytecode.Compile(lowered, vm.Variant{Unoptimised: unoptimised})
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func compareRuns(t *testing.T, plain, optimised *vm.Program, config sched.Config, seed uint64) {
	const mostSteps = 300
	want, wantErr := vm.NewWorld(plain, vm.Options{Config: config, Poison: true})
	got, gotErr := vm.NewWorld(optimised, vm.Options{Config: config})
	random := rand.New(rand.NewPCG(seed, 0))
	for n := 0; n < mostSteps && wantErr == nil && gotErr == nil; n++ {
		moves := want.AllMoves(nil)
		if others := got.AllMoves(nil); !slices.Equal(moves, others) || !slices.Equal(want.Stdout(), got.Stdout()) {
			t.Fatalf("step %d: the moves are %v, not %v, after the output %q, not %q", n, others, moves, got.Stdout(), want.Stdout())
		} else if len(moves) == 0 {
			return
		}
		step := moves[random.IntN(len(moves))]
		if step.Op == sched.Fail && want.Failure(step.Thread) != got.Failure(step.Thread) {
			t.Fatalf("it fails with %v, not %v", got.Failure(step.Thread), want.Failure(step.Thread))
		}
		if random.IntN(16) == 0 {
			fingerprint, snapshot := got.Fingerprint(), got.Snapshot()
			if got.Restore(snapshot); got.Fingerprint() != fingerprint || snapshot.Words() > want.Snapshot().Words() {
				t.Fatalf("step %d: the state has changed in a snapshot, or is larger than the plain one", n)
			}
			continue // that may have merged some writes
		}
		wantErr, gotErr = want.Step(step), got.Step(step)
	}
	if (wantErr == nil) != (gotErr == nil) {
		t.Errorf("it stops with %v, not %v", gotErr, wantErr)
	}
}
