package explore_test

import (
	"testing"

	"pepcheck/compiler"
	"pepcheck/explore/plain"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// TestTrapInRecursion has a call's frame lie over a register that a head lacks and no longer needs,
// so that a tail must not put it back. Only the variables of an inlined function are ever there,
// and only the library's functions are inlined, so the test makes one of the program's count as such.
func TestTrapInRecursion(t *testing.T) {
	lowered, diagnostics := compiler.CompileSource("recursion.pep", `import async;
		const x = async.Atomic<int>(0);
		inlined(number: int) {
			var a = number + 1;
			var b = a + 1;
			var c = b + 1;
			var d = c + 1;
			var e = d + 1;
			if (x.exchange(1) == 7) { x.store(c + d + e); }
		}
		visit(depth: int): int {
			var square = depth * depth;
			if (depth == 9) { return square; }
			inlined(depth);
			return visit(9);
		}
		main() {
			var other = async.Thread.spawn(() => { x.exchange(2); });
			var result = visit(0);
			print(result + x.exchange(3));
			other.join();
		}`, compiler.Options{})
	if lowered == nil {
		t.Fatal(diagnostics)
	}
	for _, f := range lowered.Funcs {
		f.Library = f.Library || f.Short == "inlined"
	}
	program, err := vm.Compile(lowered)
	if err != nil {
		t.Fatal(err)
	}
	s := subject{program: program, config: sched.Config{Memory: sched.Sequential, Clock: sched.AnyClock}}
	s.crossCheck(t, s.consult(t, plain.Search), "states with projection")
}
