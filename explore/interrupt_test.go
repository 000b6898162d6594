package explore_test

import (
	"context"
	"errors"
	"testing"

	"pepcheck/compiler"
	"pepcheck/explore/dpor"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// An expiring context ends once it has been asked often enough.
type expiring struct {
	context.Context
	cancel context.CancelFunc
	left   int
}

func (e *expiring) Err() error {
	if e.left--; e.left < 0 {
		e.cancel()
	}
	return e.Context.Err()
}

// Each step of this is long enough to be interrupted, also when it is taken again for the witness.
const slowFailure = `import async;

const turn = async.Atomic<int>(0);

work() {
    for (var round in 0..2) {
        turn.store(turn.load() + 1);
        for (var i in 0..5000) {}
    }
}

main() {
    var other = async.Thread.spawn(work);
    work();
    other.join();
    assert(turn.load() == 4, "no update is lost");
}`

func TestSearchCanEndAtAnyMoment(t *testing.T) {
	source, diagnostics := compiler.CompileSource("slow.pep", slowFailure, compiler.Options{})
	if source == nil {
		t.Fatal(diagnostics)
	}
	program, err := vm.Compile(source)
	if err != nil {
		t.Fatal(err)
	}
	for name, run := range map[string]search.Func{"states": states.Search(search.Options{}), "dpor": dpor.Search(search.Options{})} {
		for looks, found := 0, false; !found; looks++ {
			ctx, cancel := context.WithCancel(t.Context())
			task := &search.Task{Program: program, Config: sched.Config{Memory: sched.Sequential, Clock: sched.AnyClock}}
			err := run(&expiring{ctx, cancel, looks}, task)
			cancel()
			if found = errors.Is(err, search.ErrStopped); found != (len(task.Keys()) == 1) || !found && !errors.Is(err, context.Canceled) {
				t.Fatalf("%s, ended after %d looks: %v, with the bugs %q", name, looks, err, task.Keys())
			}
		}
	}
}
