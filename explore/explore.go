package explore

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"pepcheck/explore/hazard"
	"pepcheck/explore/search"
	"pepcheck/internal/crash"
	"pepcheck/internal/ir"
	"pepcheck/reports/result"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/bytecode"
)

// Explore searches the program's schedules until it has a verdict, a budget runs
// out or ctx ends. An error from options.Save is returned beside the full report.
func Explore(ctx context.Context, program *ir.Program, options Options) (result.Report, error) {
	options.Started = cmp.Or(options.Started, time.Now())
	started := time.Now()
	report := result.Report{Verdict: result.Inconclusive}
	var variant vm.Variant
	if options.Coverage {
		variant.Coverage = &vm.Coverage{}
	}
	compiled, err := bytecode.Compile(program, variant)
	if err != nil {
		report.Reason = err.Error()
		return report, nil
	}
	task := &search.Task{
		Program: compiled, Config: options.Config, All: options.All, Outcomes: options.Outcomes,
		Seed: options.Seed, MaxHeap: options.MaxMemory / 8 / uint64(max(1, options.Jobs)), Suspects: options.Suspects,
	}
	if program.ExpectedPanic == nil && program.Log == nil {
		task.Warnings = &search.Warnings{}
	}

	searching, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	defer enforce(task, options, abandon)()
	tasks := []*search.Task{task}
	if program.Log == nil {
		tasks = append(tasks, bypassLoops(searching, task, abandon))
	}
	rehearse := rehearsal(ctx, task.Derive(), options.Jobs > 1)
	run := byStalls
	if program.Log != nil {
		run = searchCalls
	}
	stopProgress := reportProgress(task, started, options.Progress)
	end := run(searching, task, options)
	stopProgress()
	alsoCovered := lookFurther(ctx, task, end, options)
	if end.narrow != nil {
		tasks = append(tasks, end.narrow)
	}

	report.Complete, report.Outcomes = end.err == nil, task.Endings()
	report.Assumptions = append(assumptions(compiled, options), stackAssumptions(compiled)...)
	if options.Reads != nil {
		options.Reads.Add(&compiled.Disk.Reads)
	}
	rehearse()
	report.Diagnostics = hazard.Warnings(compiled.Hazards.List())
	shown, runs, unsaved := warnings(task, options)
	report.Diagnostics, report.WarningRuns = append(report.Diagnostics, shown...), runs
	settled := end.settles(options)
	if !report.Complete && !settled && !errors.Is(end.err, search.ErrStopped) {
		explainEnd(&report, end, options)
		explainReach(&report, end, options)
	}
	end.summary.Growth = nil // which keeps all the search's parts in memory
	report.Findings, err = findings(ctx, tasks, options)
	switch {
	case len(report.Findings) > 0:
		report.Verdict = result.Bug
	case err != nil:
		report.Complete, report.Reason = false, err.Error()
	case report.Complete:
		report.Verdict, report.Covered = result.Verified, append(covered(end, options), alsoCovered...)
		report.Assumptions = append(report.Assumptions, end.without.Assumptions()...)
		if program.Log != nil {
			report.Covered = append(report.Covered, coveredCalls(program.Log))
		}
	default:
		if end.reach.record(&report); settled {
			report.Verdict, report.Covered = result.Bounded, end.reach.covered(options)
		}
	}
	if report.Covered != nil {
		report.Covered = append(report.Covered, coveredFaults(compiled, options.Config)...)
	}
	if options.Shard.Count > 0 {
		asShard(&report, end, options.Shard, compiled)
	}
	report.Marks, report.Stats = marks(variant.Coverage), end.stats(task)
	report.Stats.Seconds = time.Since(started).Seconds()
	return report, errors.Join(err, unsaved)
}

// rehearsal returns a function that waits for hazard.Rehearse. That starts at once if it may
// run beside the searches, as their head start leaves the other cores idle.
func rehearsal(ctx context.Context, task *search.Task, beside bool) (wait func()) {
	wait = sync.OnceFunc(func() { hazard.Rehearse(ctx, task) })
	if beside {
		go func() {
			defer crash.Guard()
			wait()
		}()
	}
	return wait
}

// reportProgress calls show until the function that it returns is called.
func reportProgress(task *search.Task, started time.Time, show func(result.Stats)) (stop func()) {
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

func counts(task *search.Task) result.Stats {
	return result.Stats{States: task.States.Load(), Transitions: task.Transitions.Load(), Executions: task.Executions.Load()}
}
