package sample

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pepcheck/compiler"
	"pepcheck/explore/search"
	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/trace"
)

var methods = []Method{Rotate, SURW, PCT, POS}

func read(tb testing.TB, name string) string {
	tb.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		tb.Fatal(err)
	}
	return string(text)
}

func compile(tb testing.TB, text string) *vm.Program {
	tb.Helper()
	lowered, diagnostics := compiler.CompileSource("test.pep", text, compiler.Options{})
	if lowered == nil {
		tb.Fatalf("%s: %s", diagnostics[0].Span.Position(), diagnostics[0].Message)
	}
	program, err := vm.Compile(lowered)
	if err != nil {
		tb.Fatal(err)
	}
	return program
}

func newTask(program *vm.Program, seed uint64) *search.Task {
	return &search.Task{Program: program, Seed: seed, Config: sched.Config{Memory: sched.ReleaseAcquire, Clock: sched.AnyClock}}
}

// medianSchedules returns the median, over seeds, of the runs up to the first bug.
// A seed that finds none counts as options.Executions.
func medianSchedules(tb testing.TB, program *vm.Program, options Options, seeds uint64, suspects ...source.Span) int64 {
	tb.Helper()
	var counts []int64
	for seed := range seeds {
		task := newTask(program, seed)
		task.Suspects = suspects
		if err := Search(options)(tb.Context(), task); !errors.Is(err, search.ErrStopped) && !errors.Is(err, ErrExhausted) {
			tb.Fatal(err)
		}
		counts = append(counts, task.Executions.Load())
	}
	slices.Sort(counts)
	return counts[len(counts)/2]
}

func TestFindsBugs(t *testing.T) {
	files, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		text := read(t, file.Name())
		program := compile(t, text)
		for _, method := range methods {
			if method != Rotate && strings.HasPrefix(file.Name(), "needle") {
				continue // each needle is out of reach of some method
			}
			t.Run(fmt.Sprint(file.Name(), "/", method), func(t *testing.T) {
				task := newTask(program, 1)
				if err := Search(Options{Method: method, Executions: 20000})(t.Context(), task); !errors.Is(err, search.ErrStopped) {
					t.Fatal(err)
				}
				finding, err := trace.Explain(program, task.Options(t.Context()), task.Run(task.Keys()[0]))
				if err != nil {
					t.Fatal(err)
				}
				if !strings.HasPrefix(text, "# expect: "+string(finding.Kind)) {
					t.Errorf("found a %s", finding.Kind)
				}
				t.Logf("%d runs", task.Executions.Load())
			})
		}
	}
}

func TestSuspectsShortenTheSearch(t *testing.T) {
	program := compile(t, read(t, "lock_ring.pep"))
	task := newTask(program, 0)
	w, err := vm.NewWorld(program, task.Options(t.Context()))
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range []sched.Step{{Thread: sched.Main, Op: sched.Spawn}, {Thread: 1, Op: sched.Lock}} {
		if err := w.Step(step); err != nil {
			t.Fatal(err)
		}
	}
	options := Options{Executions: 1000}
	blind, aimed := medianSchedules(t, program, options, 15), medianSchedules(t, program, options, 15, w.Describe(1).Span)
	if 2*aimed > blind {
		t.Errorf("%d runs when aiming at the inner lock, and %d when not", aimed, blind)
	}
}

// SURW's promise: the one look falls in each gap between the other thread's ten
// updates equally often, where a random walk would nearly always put it early.
func TestSURWIsUniform(t *testing.T) {
	program := compile(t, `import async;
		const count = async.Atomic<int>(0);
		main(): int {
			var adder = async.Thread.spawn(() => { for (var i in 0..10) { count.fetch_add(1); } });
			var looker = async.Thread.spawn(() => { print(count.fetch_add(0)); });
			adder.join();
			looker.join();
			return 0;
		}`)
	s, err := New(t.Context(), newTask(program, 1), Options{Method: SURW})
	seen := map[string]int{}
	for runs := 0; runs < 11*400 && err == nil; {
		if err = s.Advance(1); !s.running && s.run.policy != s.profile {
			seen[string(s.world.Stdout())]++
			runs++
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	for gap := range 11 {
		if n := seen[fmt.Sprintln(gap)]; n < 320 || n > 480 { // four standard deviations
			t.Errorf("gap %d was drawn %d times, not about 400", gap, n)
		}
	}
}

func TestSchedulesDependOnlyOnSeedAndPart(t *testing.T) {
	program := compile(t, read(t, "needle_reorder_20.pep"))
	witness := func(seed uint64, options Options, slice int) sched.Run {
		task := newTask(program, seed)
		s, err := New(t.Context(), task, options)
		for err == nil {
			err = s.Advance(slice)
		}
		if !errors.Is(err, search.ErrStopped) {
			t.Fatal(err)
		}
		return task.Run(task.Keys()[0])
	}
	want := witness(1, Options{}, 1<<20)
	if diff := cmp.Diff(want, witness(1, Options{}, 7)); diff != "" {
		t.Errorf("slicing changed the witness:\n%s", diff)
	}
	if cmp.Equal(want, witness(2, Options{}, 1<<20)) || cmp.Equal(want, witness(1, Options{Part: 1, Parts: 2}, 1<<20)) {
		t.Error("another seed or part gave the same witness")
	}
}

func TestStopsWithItsContext(t *testing.T) {
	cause := errors.New("out of time")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(cause)
	if err := Search(Options{})(ctx, newTask(compile(t, "main(): int { return 0; }"), 0)); !errors.Is(err, cause) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkNeedles reports the schedules up to the first bug, surveys included,
// as the median of 21 seeds. A figure of 10000 means at least that.
func BenchmarkNeedles(b *testing.B) {
	reorder := func(threads int) string {
		return strings.Replace(read(b, "needle_reorder_20.pep"), "PUBLISHERS = 19", fmt.Sprint("PUBLISHERS = ", threads-1), 1)
	}
	for _, needle := range [][2]string{
		{"reorder_10", reorder(10)},
		{"reorder_20", reorder(20)},
		{"reorder_100", reorder(100)},
		{"segment_rollover", read(b, "needle_segment_rollover.pep")},
	} {
		program := compile(b, needle[1])
		for _, method := range methods {
			b.Run(fmt.Sprint(needle[0], "/", method), func(b *testing.B) {
				var median int64
				for b.Loop() {
					median = medianSchedules(b, program, Options{Method: method, Executions: 10000}, 21)
				}
				b.ReportMetric(float64(median), "schedules")
			})
		}
	}
}
