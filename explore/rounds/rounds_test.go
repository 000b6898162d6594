package rounds_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"pepcheck/compiler"
	"pepcheck/compiler/source"
	"pepcheck/explore"
	"pepcheck/explore/rounds"
	"pepcheck/explore/states"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

const frame = `import async;
const level = async.Atomic<int>(0);
const open = async.Atomic<int>(0);
watch() { %s }
main(): int {
    var watcher = async.Thread.spawn(watch);
    level.store(1);
    watcher.join();
    return 0;
}`

func TestFreeing(t *testing.T) {
	for _, c := range []struct {
		name, body string
		every      bool
		freed      int // 0 if there must be no proof
	}{
		{"while", `var i = 0; while (i < 1000000) { assert(level.load() <= 1, "low"); i = i + 1; }`, false, 1},
		{"range", `for (var i in 0..1000000) { assert(level.load() <= 1, "low"); }`, false, 1},
		{"counter used twice over", `var i = 0; while (i <= 999) { level.load(); i++; } i = 0; while (i < 999) { level.load(); i++; }`, false, 2},
		{"a bug", `for (var i in 0..1000) { assert(level.load() == 0, "unset"); }`, true, 0},
		{"a pass that changes something", `for (var i in 0..1000) { open.fetch_add(1); }`, false, 0},
		{"counter read in the loop", `for (var i in 0..1000) { assert(level.load() + i < 900, "low"); }`, true, 0},
		{"counter read after the loop", `var i = 0; while (i < 1000) { if (level.load() == 1) { break; } i++; } assert(i != 7, "not 7");`, true, 0},
		{"increment in an inner loop", `var i = 0; while (i < 9) { while (level.load() == 0) { i++; } i++; }`, true, 0},
		{
			// The inner loop always flips twice, so the outer never ends. Leaving it early would.
			"a cycle that leaves the loop",
			`var odd = false; while (!odd) { for (var i in 0..2) { level.load(); odd = !odd; } }`, true, 0,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			lowered, diagnostics := compiler.CompileSource("loop.pep", fmt.Sprintf(frame, c.body), compiler.Options{})
			if lowered == nil {
				t.Fatal(diagnostics)
			}
			program, err := vm.Compile(lowered)
			if err != nil {
				t.Fatal(err)
			}
			var freed []source.Span
			bounded := func(ctx context.Context, task *explore.Task) error {
				return states.Search(states.Options{Room: func(uint64) bool { return task.States.Load() < 5000 }})(ctx, task)
			}
			task := &explore.Task{Program: program, Config: sched.Config{Memory: sched.ReleaseAcquire}}
			err = rounds.Search(rounds.Options{Search: bounded, Freed: &freed, Every: c.every})(t.Context(), task)
			if len(freed) != c.freed || errors.Is(err, rounds.ErrNoProof) != (c.freed == 0) || len(task.Keys()) > 0 {
				t.Errorf("freed %d loops with error %v and bugs %q; want %d loops", len(freed), err, task.Keys(), c.freed)
			}
		})
	}
}
