package explore_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"pepcheck/explore/abstract"
	"pepcheck/explore/gen"
	"pepcheck/explore/internal/reductions"
	"pepcheck/explore/internal/tuning"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/bytecode"
)

// TestGeneratedAbstract holds that a program keeps all its bugs without
// the counts of its loops, whichever are pooled. That is what makes a
// proof without them a proof.
func TestGeneratedAbstract(t *testing.T) {
	var compared, buggy uint64
	for seed := *firstSeed; seed < *firstSeed+*programs/2; seed++ {
		p := gen.NewLooped(seed)
		t.Run(p.Name, func(t *testing.T) {
			s := compile(t, p)
			truth := s.consult(t, unreduced)
			for variant, options := range []search.Options{{}, {Tuning: tuning.Tuning{Eager: reductions.Names}}, {Tuning: tuning.Tuning{Hasty: true}, Jobs: 2}} {
				loops := abstract.Countable(s.program.Source)
				for i := range loops {
					loops[i].Pooled = !loops[i].Breaks && (variant == 0 || (seed>>i+uint64(variant))%2 == 0)
				}
				found, finished := abstractBugs(t, s, loops, options)
				if !finished || len(loops) == 0 {
					continue
				}
				compared, buggy = compared+1, buggy+uint64(min(1, len(truth.Bugs)))
				for _, bug := range truth.Bugs {
					if !slices.Contains(found, bug) {
						t.Errorf("%+v with loops %+v loses the %s of:\n%s", options, loops, bug, p.Source)
					}
				}
			}
		})
	}
	if t.Logf("%d searches were compared, %d on programs with bugs", compared, buggy); buggy < *programs/8 {
		t.Error("that is too few")
	}
}

// abstractBugs returns the bugs as in findings, unless the states are too many.
func abstractBugs(t *testing.T, s subject, loops []bytecode.Loop, options search.Options) (bugs []string, finished bool) {
	program, err := bytecode.Compile(s.program.Source, vm.Variant{Loops: loops})
	if err != nil {
		t.Fatal(err)
	}
	task := &search.Task{Program: program, Config: s.config, All: true}
	options.Room = func(uint64) bool { return task.States.Load() <= 2*int64(*maxStates) }
	if err := states.Search(options)(context.Background(), task); errors.Is(err, search.ErrMemory) || s.races(err) {
		return nil, false
	} else if err != nil {
		t.Fatal(err)
	}
	for _, key := range task.Keys() {
		if kind, _, _ := strings.Cut(key, " "); kind == string(sched.Deadlock) || kind == string(sched.Livelock) {
			key = kind
		}
		bugs = append(bugs, key)
	}
	return bugs, true
}
