package explore_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"pepcheck/explore/abstract"
	"pepcheck/explore/gen"
	"pepcheck/explore/internal/tuning"
	"pepcheck/explore/plain"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/sched"
)

// TestGeneratedOpaque holds that a program keeps all its bugs without the values that seem never to steer it.
func TestGeneratedOpaque(t *testing.T) {
	var compared, named uint64
	for seed := *firstSeed; seed < *firstSeed+*programs/5; seed++ {
		p := gen.NewObserved(seed)
		t.Run(p.Name, func(t *testing.T) {
			s := compile(t, p)
			truth, err := s.search(plain.Capped(*maxStates), allBugs)
			if errors.Is(err, plain.ErrTooLarge) || s.races(err) {
				t.Skip(err)
			} else if err != nil {
				t.Fatal(err)
			}
			found, proof, finished := opaqueBugs(s, seed)
			if !finished {
				return
			}
			compared, named = compared+uint64(min(1, len(proof.Values))), named+uint64(len(proof.Names))
			for _, bug := range truth.Bugs {
				if !slices.Contains(found, bug) {
					t.Errorf("%q loses the %s of:\n%s", proof.Covered(), bug, p.Source)
				}
			}
		})
	}
	if t.Logf("%d programs were compared without some values, %d with names", compared, named); compared < *programs/20 {
		t.Error("that is too few")
	}
}

// TestGeneratedHorizon holds the same of timers that are taken never to fire, and of vague readings, to
// an enumeration in which a millisecond can pass before any step. A variant may hang in place of any bug.
func TestGeneratedHorizon(t *testing.T) {
	var compared uint64
	for seed := *firstSeed; seed < *firstSeed+*programs/2; seed++ {
		p := gen.NewGuarded(seed, []sched.Clock{"1ms", "2ms", sched.IdleClock}[seed%3])
		s := compile(t, p)
		found, proof, finished := opaqueBugs(s, seed)
		if !finished || !proof.Nanos && proof.Horizon == 0 || slices.Contains(found, string(sched.Deadlock)) {
			continue
		}
		compared++
		for _, bug := range everyMillisecond(t, s) {
			if !slices.Contains(found, bug) {
				t.Errorf("%q loses the %s of:\n%s", proof.Covered(), bug, p.Source)
			}
		}
	}
	if t.Logf("%d programs were compared", compared); compared < *programs/40 {
		t.Error("that is too few")
	}
}

// opaqueBugs returns all the bugs, as in findings, of the first variant that nothing refutes.
func opaqueBugs(s subject, seed uint64) (bugs []string, proof abstract.Proof, finished bool) {
	var summary search.Summary
	all := func(ctx context.Context, task *search.Task, _ int64) error {
		task.All, bugs = true, nil
		room := func(uint64) bool { return task.States.Load() <= 2*int64(*maxStates) }
		err := states.Search(search.Options{Room: room, Summary: &summary, Tuning: tuning.Tuning{AuditAll: true, Hasty: seed%2 == 0}})(ctx, task)
		for _, key := range task.Keys() {
			if kind, _, _ := strings.Cut(key, " "); kind == string(sched.Deadlock) || kind == string(sched.Livelock) {
				key = kind
			}
			bugs = append(bugs, key)
		}
		return err
	}
	// As another build, so that a bug in a rehearsal does not end the matter.
	options := abstract.Options{Search: all, Summary: &summary, Proof: &proof, Build: s.program.Source}
	err := abstract.Search(options)(context.Background(), &search.Task{Program: s.program, Config: s.config, Seed: seed})
	return bugs, proof, err == nil
}
