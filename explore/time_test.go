package explore_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pepcheck/explore/gen"
	"pepcheck/explore/internal/tuning"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// TestGeneratedTime holds the times that the searches pick, and the states that they merge,
// to an enumeration in which a millisecond can pass before any step.
func TestGeneratedTime(t *testing.T) {
	clocks := []sched.Clock{sched.AnyClock, sched.IdleClock, "1ms", "2ms", "3ms", "5ms", "2ms"}
	varied := 0
	for seed := *firstSeed; seed < *firstSeed+*programs/25; seed++ {
		var before []string
		for i, clock := range clocks {
			p := gen.NewTimed(seed, clock)
			p.Name, p.Config.LongStalls = "timed.pep", i == len(clocks)-1
			s := compile(t, p)
			want := everyMillisecond(t, s)
			got, err := s.search(tuned(tuning.Tuning{AuditAll: true}), allBugs)
			if diff := cmp.Diff(want, got.Bugs); err != nil || diff != "" {
				t.Errorf("seed %d, clock %s: %v (-enumeration +got):\n%s\n%s", seed, clock, err, diff, p.Source)
			}
			if got, err := s.search(sampleBriefly, allBugs); err != nil || !got.within(findings{Bugs: want}) {
				t.Errorf("seed %d, clock %s: %v; sampling found %v, but there is only %v", seed, clock, err, got.Bugs, want)
			}
			if before != nil && !slices.Equal(before, want) {
				varied++
			}
			before = want
		}
	}
	if t.Logf("the clock made a difference %d times", varied); varied < int(*programs/50) {
		t.Error("that is too few")
	}
}

// everyMillisecond returns the keys of a program's failures. It knows nothing of which times matter.
func everyMillisecond(t *testing.T, s subject) (keys []string) {
	const mostUnderAny = 10 // stalls in one run where there is no limit, which is more than the programs can tell apart
	w, err := vm.NewWorld(s.program, (&search.Task{Config: s.config}).Options(context.Background()))
	if err != nil {
		t.Fatal(err)
	}
	type state struct {
		*vm.Snapshot
		stalls int
	}
	fewest := map[string]int{}
	for queue := []state{{w.Snapshot(), 0}}; len(queue) > 0; queue = queue[1:] {
		w.Restore(queue[0].Snapshot)
		var moves []sched.Step
		for _, thread := range w.Threads() {
			moves = w.Moves(moves, thread)
		}
		tick := sched.Step{Thread: sched.NoThread, Op: sched.Tick, Choice: int32(min(1, len(moves)))}
		if w.Allows(tick) && queue[0].stalls < mostUnderAny {
			moves = append(moves, tick)
		}
		for _, step := range moves {
			w.Restore(queue[0].Snapshot)
			if step.Op == sched.Fail {
				failure := w.Failure(step.Thread)
				keys = append(keys, search.Key(failure.Kind, failure.Span))
			}
			if err := w.Step(step); err != nil {
				t.Fatal(err)
			}
			next := state{w.Snapshot(), queue[0].stalls}
			if step.IsStall() && (s.config.Clock == sched.AnyClock || s.config.LongStalls) {
				next.stalls++
			}
			if known, seen := fewest[next.Key()]; !seen || next.stalls < known {
				fewest[next.Key()], queue = next.stalls, append(queue, next)
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// TestClocks checks the programs in testdata/time, whose first line gives the kind of bug that
// each has under some clocks. Most have no end of exact states, so plain enumeration cannot.
func TestClocks(t *testing.T) {
	const mostStates = 1 << 15
	paths, err := filepath.Glob("testdata/time/*.pep")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no programs (%v)", err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		line, _, _ := strings.Cut(strings.TrimPrefix(string(text), "# clocks:"), "\n")
		for _, setting := range strings.Fields(line) {
			clock, want, _ := strings.Cut(setting, "=")
			t.Run(filepath.Base(path)+"/"+clock, func(t *testing.T) {
				config := sched.Config{Memory: sched.ReleaseAcquire, Clock: sched.Clock(clock), CPUs: 2}
				if strings.Contains(string(text), "# memory: sc") {
					config.Memory = sched.Sequential
				}
				s := compile(t, gen.Program{Name: path, Source: string(text), Config: config})
				found, err := s.search(func(ctx context.Context, task *search.Task) error {
					few := func(uint64) bool { return task.States.Load() < mostStates }
					return states.Search(search.Options{Room: few, Tuning: tuning.Tuning{AuditAll: true}})(ctx, task)
				}, firstBug)
				if got := strings.Fields(append(found.Bugs, "none")[0])[0]; got != want || err != nil && !errors.Is(err, search.ErrStopped) {
					t.Errorf("found %s (%v), want %s", got, err, want)
				}
				if found, err := s.search(sampleBriefly, allBugs); err != nil || want == "none" && found.Bugs != nil {
					t.Errorf("sampling found %v (%v)", found.Bugs, err)
				}
			})
		}
	}
}
