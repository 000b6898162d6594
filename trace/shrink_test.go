package trace_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pepcheck/explore/gen"
	"pepcheck/explore/plain"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/trace"
	"pepcheck/trace/internal/tracetest"
)

func switches(steps []sched.Step) (n int) {
	for i := 1; i < len(steps); i++ {
		if steps[i].Thread != steps[i-1].Thread {
			n++
		}
	}
	return n
}

func isOdd(step sched.Step) bool {
	return step.Choice != 0 && (step.Op <= sched.CompareExchange || step.Op == sched.Wake || step.Op == sched.Rouse)
}

func newWorld(t testing.TB, p tracetest.Program) *vm.World {
	w, err := vm.NewWorld(p.Program, p.Options())
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// bugAt identifies the failure or deadlock that a world has come to; "" if there is none.
func bugAt(w *vm.World, last sched.Step) string {
	if last.Op == sched.Fail {
		return w.Failure(last.Thread).Span.Position().String()
	}
	threads := w.WaitCycle()
	if threads == nil && w.Stalled() {
		threads = w.Threads()
	}
	var places []string
	for _, t := range threads {
		places = append(places, w.Describe(t).Span.Position().String())
	}
	if slices.Sort(places); places == nil {
		return ""
	}
	return fmt.Sprint(slices.Compact(places))
}

// ending identifies how a run ends: by its bug, or by the state that its cycle starts from.
func ending(t testing.TB, p tracetest.Program, run sched.Run) func(*vm.World, sched.Step) bool {
	w, last := newWorld(t, p), sched.Step{}
	for _, last = range run.Steps[:len(run.Steps)-run.Cycle] {
		if err := w.Step(last); err != nil {
			t.Fatal(err)
		}
	}
	if state := w.Fingerprint(); run.Cycle > 0 {
		return func(w *vm.World, _ sched.Step) bool { return w.Fingerprint() == state }
	}
	bug := bugAt(w, last)
	return func(w *vm.World, last sched.Step) bool { return bugAt(w, last) == bug }
}

// fewestSwitches searches by the number of context switches for a run that ends as
// this one does, and is no odder. It returns false if that takes too many states.
func fewestSwitches(t testing.TB, p tracetest.Program, run sched.Run, maxStates int) (int, bool) {
	type node struct {
		state  *vm.Snapshot
		thread sched.ThreadID
		odd    int
	}
	arrived, w := ending(t, p, run), newWorld(t, p)
	maxOdd := len(slices.DeleteFunc(slices.Clone(run.Steps), func(step sched.Step) bool { return !isOdd(step) }))
	seen := map[string]bool{}
	for count, level := 0, []node{{state: w.Snapshot()}}; len(level) > 0; count++ {
		var next []node
		for i := 0; i < len(level); i++ {
			n := level[i]
			w.Restore(n.state)
			key := fmt.Sprint(slices.Index(w.Threads(), n.thread), n.thread == sched.NoThread, n.odd, n.state.Key())
			if seen[key] {
				continue
			}
			if seen[key] = true; len(seen) > maxStates {
				return 0, false
			}
			for _, other := range append(slices.Clone(w.Threads()), sched.NoThread) {
				next = append(next, node{n.state, other, n.odd})
			}
			for _, step := range w.Moves(nil, n.thread) {
				odd := n.odd
				if isOdd(step) {
					odd++
				}
				if w.Restore(n.state); odd > maxOdd || w.Step(step) != nil {
					continue
				}
				if arrived(w, step) {
					return count, true
				}
				level = append(level, node{w.Snapshot(), n.thread, odd})
			}
		}
		level = next
	}
	return 0, len(run.Steps) == run.Cycle
}

// stumble looks for a failure or deadlock by random steps, which makes a witness
// with much to take away.
func stumble(t testing.TB, p tracetest.Program, seed uint64, tries int) (sched.Run, bool) {
	random, w := rand.New(rand.NewPCG(seed, 0)), newWorld(t, p)
	start := w.Snapshot()
	for range tries {
		w.Restore(start)
		for run := (sched.Run{Kind: sched.Deadlock}); len(run.Steps) < 2000 && !w.Ended(); {
			moves := w.AllMoves(nil)
			if len(moves) == 0 {
				break
			}
			step := moves[random.IntN(len(moves))]
			if run.Steps = append(run.Steps, step); step.Op == sched.Fail {
				run.Kind = w.Failure(step.Thread).Kind
			}
			if w.Step(step) != nil || step.Op == sched.Exit {
				break
			} else if bugAt(w, step) != "" {
				return run, true
			}
		}
	}
	return sched.Run{}, false
}

// shrink shrinks a run, and checks all that holds whatever the budget.
func shrink(t *testing.T, p tracetest.Program, run sched.Run) sched.Run {
	t.Helper()
	shrunk := trace.Shrink(t.Context(), p.Program, p.Options(), run)
	var findings [2]result.Finding
	for i, run := range []sched.Run{run, shrunk} {
		var err error
		if findings[i], err = trace.Explain(p.Program, p.Options(), run); err != nil {
			t.Fatalf("%s: run %d: %v", p.Source.Files[0].Path, i, err)
		}
	}
	if before, after := findings[0], findings[1]; before.Kind != after.Kind || len(before.Waits)+run.Cycle == 0 && before.Location != after.Location {
		t.Errorf("the bug has changed from\n%sto\n%s", spell(&before), spell(&after))
	}
	if diff := cmp.Diff(shrunk, trace.Shrink(t.Context(), p.Program, p.Options(), run)); diff != "" {
		t.Errorf("a second shrink differs:\n%s", diff)
	}
	return shrunk
}

func TestShrinkIsWithinOneSwitchOfTheFewest(t *testing.T) {
	tracetest.Each(t, "testdata/corpus/*.pep", func(t *testing.T, path string) {
		p := load(t, path)
		runs := []sched.Run{p.Witness(t)}
		for seed := range uint64(3) {
			if run, found := stumble(t, p, seed, 100); found {
				runs = append(runs, shrink(t, p, run))
			}
		}
		for i, run := range runs {
			// The needles are too large to search, but cannot do without a switch.
			got := switches(run.Steps[:len(run.Steps)-run.Cycle])
			if got <= 2 && strings.Contains(path, "needle") {
				continue
			}
			if fewest, known := fewestSwitches(t, p, run, 20_000); !known || got > fewest+1 {
				t.Errorf("run %d has %d switches; the fewest are %d (known: %t)", i, got, fewest, known)
			}
		}
	})
}

func TestShrinkKeepsTheBugsOfGeneratedPrograms(t *testing.T) {
	bugs, far := 0, 0
	for seed := range uint64(90) {
		generated := gen.New(seed)
		p := tracetest.Compile(t, generated.Name, generated.Source)
		p.Config = generated.Config
		if run, found := p.Search(t, plain.Capped(2000)); found {
			shrink(t, p, run)
		}
		if run, found := stumble(t, p, seed, 5); found {
			run = shrink(t, p, run)
			if fewest, known := fewestSwitches(t, p, run, 2000); known && switches(run.Steps) > fewest+1 {
				far++
			}
			bugs++
		}
	}
	if t.Logf("%d of %d runs are more than one switch from the fewest", far, bugs); bugs < 30 || far*20 > bugs {
		t.Fail()
	}
}

const rounds = `import async;
const count = async.Atomic<int>(0);
const noise = async.Atomic<int>(0);
work() { for (var i in 0..300) { count.fetch_add(1); } }
chatter() { for (var i in 0..300) { noise.store(noise.load() + 1); } }
main(): int {
    var a = async.Thread.spawn(work);
    var b = async.Thread.spawn(chatter);
    var c = async.Thread.spawn(work);
    a.join();
    c.join();
    assert(count.load() < 600, "some are missing");
    return 0;
}`

func TestShrinkUntanglesALongRun(t *testing.T) {
	p := tracetest.Compile(t, "rounds.pep", rounds)
	run, _ := stumble(t, p, 1, 1)
	if switches(run.Steps) < 300 {
		t.Fatalf("the random run has only %d switches", switches(run.Steps))
	}
	run = shrink(t, p, run)
	if n := switches(run.Steps); n > 3 {
		t.Errorf("%d switches are left", n)
	}
	if i := slices.IndexFunc(run.Steps, func(step sched.Step) bool { return step.Thread == 2 || isOdd(step) }); i >= 0 {
		t.Errorf("step %d is needless: %+v", i, run.Steps[i])
	}
}

func TestShrinkSurvivesAnOrderThatNeverEnds(t *testing.T) {
	p := tracetest.Compile(t, "long.pep", `import async;
		const ready = async.Atomic<bool>(false);
		main(): int {
			async.Thread.spawn(() => { ready.store(true); });
			var n: ulong = 0;
			if (!ready.load()) { while (n < 9000000000000000000) { n++; } }
			assert(false, "ready");
			return 0;
		}`)
	steps := []sched.Step{{Op: sched.Spawn}, {Thread: 1, Op: sched.Store}, {Op: sched.Load}, {Op: sched.Fail}}
	if got := shrink(t, p, sched.Run{Kind: sched.Assertion, Steps: steps}); !slices.Equal(got.Steps, steps) {
		t.Errorf("got %v", got)
	}
}

func BenchmarkShrinkAndExplain(b *testing.B) {
	for _, name := range []string{"lease_name_index", "mailbox_notify_one", "needle_segment_rollover"} {
		p := load(b, "testdata/corpus/"+name+".pep")
		run := p.Witness(b)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := trace.Explain(p.Program, p.Options(), trace.Shrink(b.Context(), p.Program, p.Options(), run)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
