package bounded_test

import (
	"context"
	"flag"
	"fmt"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pepcheck/compiler"
	"pepcheck/explore/bounded"
	"pepcheck/explore/gen"
	"pepcheck/explore/plain"
	"pepcheck/explore/search"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/trace"
)

var (
	programs  = flag.Uint64("programs", 40, "how many generated programs to compare")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first")
	mostSteps = flag.Int("steps", 10_000, "compare up to the highest bound that takes the oracle at most so many steps")
)

// findings is what the search and its oracle must agree on.
type findings struct {
	Bugs     []string // the key of each failure, and the kind of each other bug
	Outcomes []result.Outcome
}

func (f *findings) add(kind sched.Kind, key string) {
	if kind == sched.Deadlock || kind == sched.Livelock {
		key = string(kind)
	}
	if i, known := slices.BinarySearch(f.Bugs, key); !known {
		f.Bugs = slices.Insert(f.Bugs, i, key)
	}
}

func (f findings) with(task *search.Task) findings {
	for _, key := range task.Keys() {
		f.add(task.Run(key).Kind, key)
	}
	f.Outcomes = task.Endings()
	return f
}

func newTask(t *testing.T, p gen.Program) func() *search.Task {
	t.Helper()
	lowered, diagnostics := compiler.CompileSource(p.Name, p.Source, compiler.Options{})
	if lowered == nil {
		t.Fatalf("%s: %s", diagnostics[0].Span.Position(), diagnostics[0].Message)
	}
	program, err := vm.Compile(lowered)
	if err != nil {
		t.Fatal(err)
	}
	return func() *search.Task {
		return &search.Task{Program: program, Config: p.Config, All: true, Outcomes: true}
	}
}

// cover runs the search, and checks that its witnesses show what they claim.
func cover(t *testing.T, task *search.Task, options bounded.Options) (last bounded.Progress, err error) {
	t.Helper()
	options.Progress = func(p bounded.Progress) error {
		if last = p; p.Work > 200_000*int64(*mostSteps) {
			return plain.ErrTooLarge
		}
		return nil
	}
	err = bounded.Run(context.Background(), task, options)
	for _, key := range task.Keys() {
		run := task.Run(key)
		if finding, err := trace.Explain(task.Program, task.Options(context.Background()), run); err != nil || finding.Kind != run.Kind {
			t.Errorf("the witness of %s shows %s: %v", key, finding.Kind, err)
		}
	}
	return last, err
}

// compare holds the search to the oracle at rising bounds, and returns how many it could.
func compare(t *testing.T, fresh func() *search.Task, highest int, schedule bounded.Schedule) (bounds int) {
	t.Helper()
	for bound := 0; bound <= highest; bound++ {
		task := fresh()
		alone, err := cover(t, task, bounded.Options{Bound: bound, Schedule: schedule})
		if schedule.Brief && err == nil && alone.Schedule != schedule { // it has started again, and keeps what other runs have shown
			return compare(t, fresh, highest, alone.Schedule)
		}
		var want findings
		if err == nil {
			want, err = enumerate(fresh(), alone.Schedule, bound, *mostSteps)
		}
		if tooLarge(err) {
			return bound
		} else if diff := cmp.Diff(want, findings{}.with(task)); err != nil || diff != "" {
			t.Fatalf("bound %d: %v (-oracle +got):\n%s", bound, err, diff)
		}
		if bound != 2 {
			continue
		}
		if shared, err := cover(t, fresh(), bounded.Options{Bound: bound, Schedule: schedule, Jobs: 3}); err != nil || !cmp.Equal(alone, shared) {
			t.Fatalf("on three cores: %v (-one +three):\n%s", err, cmp.Diff(alone, shared))
		}
		compareShards(t, fresh, bound)
	}
	return highest + 1
}

func compareShards(t *testing.T, fresh func() *search.Task, bound int) {
	t.Helper()
	const count = 3
	task := fresh()
	var first bounded.Progress
	for i := range count {
		p, err := cover(t, task, bounded.Options{Bound: bound, Jobs: 1 + i, Shard: search.Shard{Index: i, Count: count}})
		if i == 0 {
			first = p
		}
		if tooLarge(err) {
			return
		} else if err != nil || !slices.Equal(p.Deals, first.Deals) {
			t.Fatalf("shard %d dealt %v, and the first %v: %v", i, p.Deals, first.Deals, err)
		}
	}
	want, err := enumerate(fresh(), first.Schedule, bound, *mostSteps)
	if diff := cmp.Diff(want, findings{}.with(task)); !tooLarge(err) && (err != nil || diff != "") {
		t.Fatalf("in shards: %v (-oracle +got):\n%s", err, diff)
	}
}

// TestGenerated holds the search to its oracle on random programs. For a long run:
//
//	go test ./explore/bounded -run Generated -programs 10000 -timeout 0 -v | tail
func TestGenerated(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // the live heap is tiny
	const highest = 3
	var reached [highest + 2]uint64
	for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
		p := gen.New(seed)
		if seed%5 == 4 {
			p = gen.NewTasks(seed)
		}
		if !t.Run(p.Name, func(t *testing.T) {
			reached[compare(t, newTask(t, p), highest, bounded.Schedule{Brief: seed%4 == 3, Eager: seed%8 == 7})]++
		}) {
			t.Logf("the program, under %+v:\n%s", p.Config, p.Source)
		}
	}
	t.Logf("%d programs were too large for any bound; the highest compared was 0, 1, 2 and 3 for %v", reached[0], reached[1:])
	if reached[3]+reached[4] < *programs/2 {
		t.Error("too few were compared at a bound of 2")
	}
}

// TestLeastBound checks how many deviations some bugs need, and that the schedule is fair.
func TestLeastBound(t *testing.T) {
	const never = -1
	for _, c := range []struct {
		name, body string
		clock      sched.Clock
		kind       sched.Kind
		least      int
		fairness   bounded.Fairness
	}{
		{"every run", `expect_true(x.load() == 1);`, sched.IdleClock, sched.Assertion, 0, bounded.Patient},
		{"lost update", `var t = spawn(() => { x.store(x.load() + 1); }); x.store(x.load() + 1); t.join(); expect_true(x.load() == 2);`,
			sched.IdleClock, sched.Assertion, 1, bounded.Patient},
		{"stale read", `var t = spawn(() => { y.store(1); z.store(x.load()); }); x.store(1); var seen = y.load(); t.join(); expect_true(seen + z.load() > 0);`,
			sched.IdleClock, sched.Assertion, 1, bounded.Patient},
		{"there and back", `var t = spawn(() => { x.fetch_add(1); x.fetch_add(1); }); expect_true(x.fetch_add(0) != 1); t.join();`,
			sched.IdleClock, sched.Assertion, 2, bounded.Patient},
		{"early timer", `var t = spawn(() => { async.Thread.sleep(5); x.fetch_add(1); }); expect_true(x.fetch_add(0) == 0); t.join();`,
			sched.AnyClock, sched.Assertion, 1, bounded.Patient},
		{"polls", `spawn(() => { x.store(1); }); while (x.load() == 0) {}`, sched.IdleClock, "", never, bounded.Patient},
		{"polls under a lock", `spawn(() => { with (var s = m.lock()) { s.done = true; } }); while (true) { with (var s = m.lock()) { if (s.done) { break; } } }`,
			sched.IdleClock, "", never, bounded.Sliced},
		{"works until a timer", `spawn(() => { async.Thread.sleep(5); x.store(1); }); var n = 0; while (x.load() == 0) { n++; } print(n > 0);`,
			sched.AnyClock, "", never, bounded.Hurried},
		{"spins until a timer", `spawn(() => { async.Thread.sleep(900); x.store(1); }); while (x.load() == 0) {} expect_true(false);`,
			sched.IdleClock, sched.Assertion, 0, bounded.Watchful},
		{"stall", `spawn(() => { async.Thread.sleep(5); x.fetch_add(1); }); var t = spawn(() => { y.fetch_add(1); expect_true(x.fetch_add(0) == 0); }); t.join();`,
			sched.TestClock, sched.Assertion, 1, bounded.Patient},
		{"hangs beside a ticker", `spawn(() => { while (true) { async.Thread.sleep(5); y.store(1); } }); async.Latch(1).wait();`,
			sched.IdleClock, sched.Livelock, 0, bounded.Sliced},
	} {
		t.Run(c.name, func(t *testing.T) {
			fresh := newTask(t, gen.Program{Name: "least.pep", Config: sched.Config{Memory: sched.ReleaseAcquire, Clock: c.clock, CPUs: 2}, Source: fmt.Sprintf(`
				import async;
				struct State { var done: bool = false; }
				const m = async.Mutex<State>(State());
				const x = async.Atomic<int>(0);
				const y = async.Atomic<int>(0);
				const z = async.Atomic<int>(0);
				spawn(body: shared () => void): async.Thread { return async.Thread.spawn(body); }
				main(): int { %s return 0; }`, c.body)})
			for bound := 0; bound <= max(c.least, 1) && (c.least == never || bound <= c.least); bound++ {
				task := fresh()
				p, err := cover(t, task, bounded.Options{Bound: bound})
				keys := task.Keys()
				if err != nil || p.Bound() != bound || p.Schedule.Fairness != c.fairness {
					t.Fatalf("bound %d: got to %d under %+v: %v", bound, p.Bound(), p.Schedule, err)
				} else if (len(keys) > 0) != (bound == c.least) || len(keys) > 0 && task.Run(keys[0]).Kind != c.kind {
					t.Errorf("bound %d finds %v", bound, keys)
				}
			}
		})
	}
}
