package explore_test

import (
	"context"
	"errors"
	"flag"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pepcheck/explore/abstract"
	"pepcheck/explore/gen"
	"pepcheck/explore/internal/tuning"
	"pepcheck/explore/plain"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
)

var (
	programs  = flag.Uint64("programs", 200, "how many generated programs to check, and a tenth as many large ones")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first generated program")
	maxStates = flag.Int("states", 4000, "skip generated programs with more states than this")
)

// TestGenerated holds each search to plain enumeration on random programs. A
// program that fails is printed in the form that testdata takes. For a long run:
//
//	go test ./explore -run Generated -programs 10000 -timeout 0
func TestGenerated(t *testing.T) {
	if skipped := checkGenerated(t, gen.New, *programs, plain.Capped(*maxStates)); skipped > 10+*programs/4 {
		t.Error("too many programs were skipped")
	}
}

// TestGeneratedTasks is TestGenerated for programs with tasks.
func TestGeneratedTasks(t *testing.T) {
	if skipped := checkGenerated(t, gen.NewTasks, *programs/8, plain.Capped(*maxStates)); skipped > 5+*programs/24 {
		t.Error("too many programs were skipped")
	}
}

// TestGeneratedLarge is for faults that need more threads and steps than plain
// enumeration can cover. Its oracle is the state search without its reductions,
// which TestGenerated vouches for.
func TestGeneratedLarge(t *testing.T) {
	if skipped := checkGenerated(t, gen.NewLarge, *programs/10, unreduced); skipped > 5+*programs/15 {
		t.Error("too many programs were skipped")
	}
}

// TestGeneratedLong holds the default search to plain enumeration on programs for which
// it takes up what pays only in a large space.
func TestGeneratedLong(t *testing.T) {
	var projected, pages, abstracted int
	for seed := *firstSeed; seed < *firstSeed+max(6, *programs/100); seed++ {
		p := gen.NewLong(seed)
		t.Run(p.Name, func(t *testing.T) {
			s, summary := compile(t, p), &search.Summary{}
			want := s.consult(t, plain.Capped(1<<17))
			got, err := s.search(states.Search(search.Options{Tuning: tuning.Tuning{AuditAll: true}, Summary: summary}), withOutcomes)
			if diff := cmp.Diff(want, got); err != nil || diff != "" || want.Bugs != nil {
				t.Errorf("%v (-oracle +got):\n%s\n%s", err, diff, p.Source)
			}
			projected, pages = projected+int(min(1, summary.Projected)), pages+strings.Count(p.Source, "resize(600")
			prove := abstract.Search(abstract.Options{Search: func(ctx context.Context, task *search.Task, most int64) error {
				return states.Search(search.Options{Room: func(uint64) bool { return task.States.Load() < min(most, 1<<15) }})(ctx, task)
			}})
			if _, err := s.search(prove, firstBug); err == nil {
				abstracted++
			}
		})
	}
	if t.Logf("%d had projection, %d pages, and %d a proof by abstraction", projected, pages, abstracted); min(projected, pages, abstracted) == 0 {
		t.Error("that is too few")
	}
}

func unreduced(ctx context.Context, task *search.Task) error {
	room := func(uint64) bool { return task.States.Load() <= 4*int64(*maxStates) }
	err := states.Search(search.Options{Tuning: tuning.Tuning{Off: only()}, Room: room})(ctx, task)
	if errors.Is(err, search.ErrMemory) {
		return plain.ErrTooLarge
	}
	return err
}

func checkGenerated(t *testing.T, generate func(uint64) gen.Program, count uint64, oracle search.Func) (skipped uint64) {
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // the live heap is tiny
	finished := map[string]int{}
	for i := range count {
		p := generate(*firstSeed + i)
		t.Run(p.Name, func(t *testing.T) {
			defer func() {
				if t.Failed() {
					t.Logf("the program:\n%s", p.Source)
				} else if t.Skipped() {
					skipped++
				}
			}()
			s := compile(t, p)
			unfinished := s.crossCheck(t, s.consult(t, oracle))
			for _, prover := range provers {
				if !unfinished[prover.name] {
					finished[prover.name]++
				}
			}
		})
	}
	t.Logf("of %d programs, %d were too large for the oracle; each search finished %v", count, skipped, finished)
	if compared := int(count - skipped); compared >= 100 && finished["dpor"] < compared/2 {
		t.Error("DPOR finished too few")
	}
	return skipped
}
