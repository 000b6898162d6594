package trace_test

import (
	"slices"
	"testing"

	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/trace"
	"pepcheck/trace/internal/tracetest"
)

// TestPassingRunsPass holds each run that a cause rests on to what is said of it.
func TestPassingRunsPass(t *testing.T) {
	explained := 0
	tracetest.Each(t, "testdata/corpus/*.pep", func(t *testing.T, path string) {
		p := load(t, path)
		run := p.Witness(t)
		for at, passing := range trace.PassingRuns(t.Context(), p.Program, p.Options(), run) {
			if !slices.Equal(passing[:at], run.Steps[:at]) {
				t.Errorf("the runs differ before step %d", at)
			}
			world, err := vm.NewWorld(p.Program, p.Options())
			if err != nil {
				t.Fatal(err)
			}
			for _, step := range passing {
				if step.Op == sched.Fail || !world.Allows(step) || world.Step(step) != nil {
					t.Fatalf("the run that changes step %d cannot take %v", at, step)
				}
			}
			if !world.Ended() && !p.Options().Config.Endless {
				t.Errorf("the run that changes step %d does not end", at)
			}
		}
		f, err := trace.Explain(p.Program, p.Options(), run)
		if err != nil {
			t.Fatal(err)
		}
		for _, cause := range trace.Causes(t.Context(), p.Program, p.Options(), run) {
			explained++
			for _, s := range cause.Steps {
				if s.Number > 0 && (s.Thread != "" && f.Steps[s.Number-1].Thread != s.Thread || s.Op != "" && f.Steps[s.Number-1].Location != s.Location) {
					t.Errorf("%s: step %d is %+v in the listing", cause.Message, s.Number, f.Steps[s.Number-1])
				}
			}
		}
	})
	if explained == 0 {
		t.Error("no bug has a cause")
	}
}
