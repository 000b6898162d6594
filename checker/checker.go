package checker

import (
	"context"
	"errors"
	"time"

	"pepcheck/compiler/ir"
	"pepcheck/compiler/source"
	"pepcheck/crash"
	"pepcheck/explore"
	"pepcheck/result"
	"pepcheck/sched/vm"
	"pepcheck/trace"
)

var errTime = errors.New("the time budget ran out")

const leftWaiting = "left-waiting"

// Explore searches the program's schedules until it has a verdict, a budget runs
// out or ctx ends. An error from options.Save is returned beside the full report.
func Explore(ctx context.Context, program *ir.Program, options Options) (result.Report, error) {
	started := time.Now()
	report := result.Report{Verdict: result.Inconclusive}
	var variant vm.Variant
	if options.Coverage {
		variant.Coverage = &vm.Coverage{}
	}
	compiled, err := vm.CompileVariant(program, variant)
	if err != nil {
		report.Reason = err.Error()
		return report, nil
	}
	task := &explore.Task{
		Program: compiled, Config: options.Config, All: options.All, Outcomes: options.Outcomes,
		Seed: options.Seed, MaxHeap: options.MaxMemory / 8 / uint64(max(1, options.Jobs)), Suspects: options.Suspects,
	}

	searching, cancel := WithBudget(ctx, options.Time)
	defer cancel()
	searching, abandon := context.WithCancelCause(searching)
	defer abandon(nil)
	defer newBudget(options.MaxMemory).enforce(task, abandon)()
	tasks := []*explore.Task{task}
	if program.Log == nil {
		tasks = append(tasks, bypassLoops(searching, task, abandon))
	}
	search := runSearches
	if program.Log != nil {
		search = searchCalls
	}
	stopProgress := reportProgress(task, started, options.Progress)
	end := search(searching, task, options)
	stopProgress()

	report.Complete, report.Outcomes = end.err == nil, task.Endings()
	report.Assumptions = assumptions(compiled, options)
	for _, place := range task.Waiting() {
		if !place.Ignores(leftWaiting) && program.ExpectedPanic == nil {
			report.Diagnostics = append(report.Diagnostics, source.Diagnostic{
				Severity: source.Warning, Code: leftWaiting, Span: place,
				Message: "a thread can still be waiting here when main returns",
			})
		}
	}
	report.Findings, err = findings(ctx, tasks, started, options)
	switch {
	case len(report.Findings) > 0:
		report.Verdict = result.Bug
	case err != nil:
		report.Complete, report.Reason = false, err.Error()
	case report.Complete:
		report.Verdict, report.Covered = result.Verified, covered(end, options)
		if program.Log != nil {
			report.Covered = append(report.Covered, coveredCalls(program.Log))
		}
		report.Unreached = unreached(variant.Coverage)
	}
	if !report.Complete && !errors.Is(end.err, explore.ErrStopped) && err == nil {
		explainEnd(&report, end, options)
	}
	if options.Shard.Count > 0 {
		asShard(&report, end, options.Shard, compiled)
	}
	report.Stats = end.stats(task)
	report.Stats.Seconds = time.Since(started).Seconds()
	return report, err
}

// WithBudget returns a context in which searches run out of time after limit, unless that is 0.
func WithBudget(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit, errTime)
}

// findings confirms, shrinks and saves each bug. That goes on after Ctrl-C and past
// the budgets, so that nothing found is lost; only the shrinking stops.
func findings(ctx context.Context, tasks []*explore.Task, started time.Time, options Options) (found []result.Finding, failure error) {
	seen := map[identity]bool{}
	for _, task := range tasks {
		machine := task.Options(context.WithoutCancel(ctx))
		machine.Claim, machine.Overdue, machine.MaxHeap = nil, nil, options.MaxMemory // it holds more than a search's machine: all threads, and the output
		for _, key := range task.Keys() {
			if len(found) > 0 && !options.All && !options.Outcomes {
				break
			}
			run := task.Run(key)
			shrinking, cancel := shrinkBudget(ctx, started, options.Time, len(run.Steps))
			run = trace.Shrink(shrinking, task.Program, machine, run)
			cancel()
			finding, err := trace.Explain(task.Program, machine, run)
			if err != nil {
				return found, err
			}
			if seen[identify(finding)] {
				continue
			}
			seen[identify(finding)] = true
			if options.Save != nil {
				finding.Schedule, err = options.Save(run, task.Config)
				failure = errors.Join(failure, err)
			}
			found = append(found, finding)
		}
	}
	return found, failure
}

// shrinkBudget lets shrinking go a little past the time limit, which a search for all
// bugs uses up, less the time that a run of this many steps will take to report.
func shrinkBudget(ctx context.Context, started time.Time, limit time.Duration, steps int) (context.Context, context.CancelFunc) {
	const reportStep = 5 * time.Microsecond
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, started.Add(limit).Add(limit/20-time.Duration(steps)*reportStep))
}

// reportProgress calls show until the function that it returns is called.
func reportProgress(task *explore.Task, started time.Time, show func(result.Stats)) (stop func()) {
	if show == nil {
		return func() {}
	}
	return every(200*time.Millisecond, func() {
		stats := counts(task)
		stats.Seconds = time.Since(started).Seconds()
		show(stats)
	})
}

// every calls tick now and then, from one goroutine, until the function that it returns is called.
func every(period time.Duration, tick func()) (stop func()) {
	quit, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		defer crash.Guard()
		ticker := time.NewTicker(period)
		defer ticker.Stop()
		for {
			select {
			case <-quit:
				return
			case <-ticker.C:
				tick()
			}
		}
	}()
	return func() {
		close(quit)
		<-done
	}
}

func counts(task *explore.Task) result.Stats {
	return result.Stats{States: task.States.Load(), Transitions: task.Transitions.Load(), Executions: task.Executions.Load()}
}
