package sample

import (
	"errors"
	"slices"
	"testing"

	"pepcheck/explore/search"
	"pepcheck/sched"
)

func TestSweepMovesOneLag(t *testing.T) {
	program := compile(t, read(t, "../../testdata/portfolio/late_writer.pep"))
	const seeds = 10
	bySweep := 0
	for seed := range uint64(seeds) {
		var s *Sampler
		var origin []sched.Step
		observe := func(steps []sched.Step) {
			const start = 5 // steps, before any lag but the first
			if s.run.lag.oneIn > 0 && s.sweep.lines == 0 {
				origin = slices.Clone(steps)
			} else if s.run.lag.oneIn > 0 && (s.run.lag.chances < s.sweep.chance || s.sweep.chance > 1 && !slices.Equal(steps[:start], origin[:start])) {
				t.Errorf("seed %d: run %d does not repeat the one that it sweeps", seed, s.runs)
			}
		}
		task := newTask(program, seed)
		task.Config.CPUs = 2
		s, err := New(t.Context(), task, Options{Executions: 1000, Observe: observe})
		for err == nil {
			err = s.Advance(1 << 16)
		}
		if !errors.Is(err, search.ErrStopped) {
			t.Errorf("seed %d: %v", seed, err)
		} else if s.run.lag.oneIn > 0 && s.sweep.lines > 0 {
			bySweep++
		}
	}
	if bySweep == 0 {
		t.Error("no sweep found the bug")
	}
}
