package trace

import (
	"context"

	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// PassingRuns returns the runs that a bug's causes rest on, by the step at which each leaves the failing run.
func PassingRuns(ctx context.Context, program *vm.Program, options vm.Options, run sched.Run) map[int][]sched.Step {
	turns, _ := compare(ctx, program, options, run)
	runs := map[int][]sched.Step{}
	for _, t := range turns {
		runs[t.at] = t.passing
	}
	return runs
}
