package abstract_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"pepcheck/compiler"
	"pepcheck/explore/abstract"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/bytecode"
)

// Two threads run the first piece of code, and main runs the second after them.
const frame = `import async;
struct Box { var n: int; }
const level = async.Atomic<int>(0);
const ticks = async.Atomic<long>(0);
const alias = level;
[ThreadLocal]
var own: async.Atomic<int>;
const box = async.Mutex<Box>(Box());
add(n: int) { with (var b = box.lock()) { b.n += n; } }
total(): int { with (var b = box.lock()) { return b.n; } return 0; }
work(id: int, count: int) { %s }
main(): int {
    var threads = Array<async.Thread>();
    for (var id in 1..3) { threads.append(async.Thread.spawn(() => { work(id, 300); })); }
    level.store(1);
    for (var thread in threads) { thread.join(); }
    %s
    return 0;
}`

func compile(t *testing.T, work, after string) *vm.Program {
	t.Helper()
	lowered, diagnostics := compiler.CompileSource("loop.pep", fmt.Sprintf(frame, work, after), compiler.Options{})
	if lowered == nil {
		t.Fatal(diagnostics)
	}
	program, err := vm.Compile(lowered)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func TestCountable(t *testing.T) {
	for work, want := range map[string]int{
		`for (var i in 0..9) { add(1); }`:                                                  1,
		`for (var i in id..count) { if (total() > 5) { continue; } add(1); }`:              1,
		`var i = 0; while (i < count) { if (total() > 5) { add(1); } i++; add(1); }`:       1,
		`for (var i in 0..9) { for (var j in 0..9) { add(1); } }`:                          2,
		`var i = 0; while (i <= 9) { add(1); i++; } i = 0; while (i < 9) { add(1); i++; }`: 2,
		`for (var i in 0..9) { if (total() > 5) { break; } }`:                              1,
		`for (var i in 0..9) { if (total() > 5) { return; } }`:                             1,

		`for (var i in 0..9) { add(i); }`:                                   0,
		`var i = 0; while (i < 9) { add(1); i++; } add(i);`:                 0,
		`var i = 0; while (i < 9) { add(1); i++; } while (i < 20) { i++; }`: 0,
		`var i = 0; while (i < 9) { if (total() > 5) { i++; } }`:            0,
		`var i = 0; while (i < 9) { if (total() > 5) { continue; } i++; }`:  0,
		`var i = 0; while (i < 9) { while (total() > 5) { i++; } }`:         0,
		`var i = 0; while (i < 9) { i++; add(1); i++; }`:                    0,
		`var i = 0; while (i < 9) { i += 2; }`:                              0,
		`var i = 0; var end = 9; while (i < end) { end = total(); i++; }`:   0,
		`var i: u8 = 0; while (i <= 255) { add(1); i++; }`:                  0,
	} {
		if got := len(abstract.Countable(compile(t, work, "").Source)); got != want {
			t.Errorf("%s\nhas %d loops that only count, want %d", work, got, want)
		}
	}
}

func bounded(ctx context.Context, task *search.Task, _ int64) error {
	return states.Search(search.Options{Room: func(uint64) bool { return task.States.Load() < 20000 }})(ctx, task)
}

// The inner loop always flips twice, so the outer never ends. Leaving it early would.
func TestLeavingHidesNoLivelock(t *testing.T) {
	counted := compile(t, `var odd = false; while (!odd) { for (var i in 0..2) { level.load(); odd = !odd; } }`, "")
	for _, pooled := range []bool{false, true} {
		loops := abstract.Countable(counted.Source)
		loops[0].Pooled = pooled
		program, err := bytecode.Compile(counted.Source, vm.Variant{Loops: loops})
		if err != nil {
			t.Fatal(err)
		}
		task := &search.Task{Program: program, Config: sched.Config{Memory: sched.Sequential}}
		if bounded(t.Context(), task, 0) == nil {
			t.Errorf("there is a proof with pooled = %t", pooled)
		}
	}
}

func TestSearch(t *testing.T) {
	type proof struct{ free, pooled int }
	for _, c := range []struct {
		name, work, after string
		want              proof // zero if there must be none
	}{
		{"quiet", `for (var i in 0..1000000) { assert(level.load() <= 1, "low"); }`, ``, proof{free: 1}},
		{"a sum", `for (var i in 0..count) { add(1); }`, `assert(total() == 600, "all");`, proof{pooled: 1}},
		{"an inclusive range", `for (var i in 0..>300) { add(1); }`, `assert(total() == 602, "all");`, proof{pooled: 1}},
		{"unequal counts", `for (var i in id..count) { add(1); }`, `assert(total() == 597, "all");`, proof{pooled: 1}},
		{"both", `for (var i in 0..50) { add(1); } for (var i in 0..999) { total(); }`, `assert(total() == 100, "all");`, proof{1, 1}},

		{"a stale read", `for (var i in 0..1000) { assert(level.load() == 0, "unset"); }`, ``, proof{}},
		{"a wrong sum", `for (var i in 0..count) { add(1); }`, `assert(total() == 599, "all");`, proof{}},
		{"a bug late in the pool", `for (var i in 0..9) { var n = total(); add(1); assert(n < 16 || total() == n + 1, "alone"); }`, ``, proof{}},
		{"shares that matter", `for (var i in 0..count) { add(id); }`, `assert(total() == 900, "all");`, proof{}},
		{"a counter that overflows", `var i = 2147483640; while (i <= 2147483647) { level.load(); i++; }`, ``, proof{}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var without abstract.Proof
			task := &search.Task{Program: compile(t, c.work, c.after), Config: sched.Config{Memory: sched.ReleaseAcquire}}
			err := abstract.Search(abstract.Options{Search: bounded, Proof: &without})(t.Context(), task)
			var got proof
			for _, loop := range without.Loops {
				if loop.Pooled {
					got.pooled++
				} else {
					got.free++
				}
			}
			if got != c.want || errors.Is(err, abstract.ErrNoProof) != (c.want == proof{}) || len(task.Keys()) > 0 {
				t.Errorf("%+v with error %v and bugs %q; want %+v", got, err, task.Keys(), c.want)
			}
		})
	}
}
