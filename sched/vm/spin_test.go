package vm_test

import (
	"runtime"
	"testing"

	"pepcheck/compiler"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

func TestSpinTickGivesUpOnManyLargeStates(t *testing.T) {
	lowered, diagnostics := compiler.CompileSource("large.pep", `
import async;
import os;
const turns = async.Atomic<int>(0);
main() {
    var began = os.Instant.now();
    var large = Array<long>();
    for (var i in 0..100000) { large.append(i); }
    for (var i in 0..2000) { turns.fetch_add(1); }
    assert(large.count > 0 && os.Instant.now() >= began, "both are kept");
}`, compiler.Options{})
	if lowered == nil {
		t.Fatal(diagnostics)
	}
	world, err := vm.NewWorld(compile(t, lowered, false), vm.Options{Config: sched.Config{Clock: sched.IdleClock}})
	if err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, spins := world.SpinTick()
	runtime.ReadMemStats(&after)
	if used := (after.TotalAlloc - before.TotalAlloc) >> 20; spins || used < 100 || used > 600 {
		t.Errorf("spins is %v, after %d MiB of copies", spins, used)
	}
}
