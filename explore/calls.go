package explore

import (
	"context"
	"fmt"
	"slices"

	"pepcheck/explore/search"
	"pepcheck/internal/ir"
	"pepcheck/linearize/monitor"
	"pepcheck/sched"
)

// searchCalls is runSearches for a program that logs its calls. It first covers
// the runs without stale reads, whose calls are ordered by real time. The rest need
// only happens-before, by which many more of their histories are equal.
func searchCalls(ctx context.Context, task *search.Task, options Options) *ending {
	options.Strategy = States // the others take no monitor
	judge, err := monitor.New(task.Program.Source, task.Options(ctx))
	if err != nil {
		return &ending{strategy: States, err: err}
	}
	task.Monitor, task.Config.Memory = judge, sched.Sequential
	end := runSearches(ctx, task, options)
	task.Config.Memory = options.Config.Memory
	canLag := slices.ContainsFunc([]ir.Intrinsic{ir.AtomicLoad, ir.AtomicStore, ir.AtomicReplace, ir.CompareExchange}, task.Program.Uses)
	if end.err != nil || task.Config.Memory == sched.Sequential || !canLag {
		return end
	}
	return runSearches(ctx, task, options)
}

func coveredCalls(log *ir.CallLog) string {
	if log.Model != "" {
		return fmt.Sprintf("every history of calls on %s: each is linearizable as a %s", log.Type, log.Model)
	}
	return fmt.Sprintf("every history of calls on %s: each is linearizable", log.Type)
}
