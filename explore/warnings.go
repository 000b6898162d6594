package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"pepcheck/explore/internal/judge"
	"pepcheck/explore/sample"
	"pepcheck/explore/search"
	"pepcheck/explore/starvation"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/trace"
	"pepcheck/trace/warning"
)

// The work of each search for a warning: a least amount, and some for each of the verdict's transitions.
const (
	leastWarningWork         = 25_000_000
	warningWorkPerTransition = 6
)

// lookFurther runs the searches for the warnings that the verdict's own search could not rule
// out, and returns what a proof may say of those.
func lookFurther(ctx context.Context, task *search.Task, end *ending, options Options) (covered []string) {
	const leastTime = 150 * time.Millisecond
	if task.Warnings == nil || errors.Is(end.err, search.ErrStopped) || len(task.Keys()) > 0 || options.Shard.Index > 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, max(options.timeLeft()/2, leastTime))
	defer cancel()
	found, timed := task.Warnings, task.Program.TimedWaits
	work := leastWarningWork + warningWorkPerTransition*int(task.Transitions.Load())
	whole := end.err == nil && options.Shard.Count <= 1
	lingers := task.TimeStops() && task.Program.Uses(ir.Spawn) && (!whole || found.Lingers.Load() || end.loosely.Doubts)
	cycles := !whole || found.MayStarve.Load() && !end.loosely.Made
	covered = sampleForWarnings(ctx, task, end.loosely, leastWarningWork)

	done := true
	if lingers || timed && (!whole || task.Config.Clock != sched.IdleClock || end.loosely.Made) {
		done = searchWithoutStalls(ctx, task, lingers, options, work)
	}
	if lingers && !done {
		covered = append(covered, partly("threads that are left waiting after a timer"))
	}
	if timed && done && !found.Skipped.Load() {
		covered = append(covered, "wakeups that are missed until a timeout, in runs without a stall")
	} else if timed {
		covered = append(covered, partly("missed wakeups"))
	}
	switch {
	case !task.WaitsOnCondition():
		return covered
	case !cycles, searchFairCycles(ctx, task, work):
		return append(covered, "starvation in a wait on a Condition")
	}
	return append(covered, partly("starvation"))
}

func partly(what string) string { return "but not " + what + ": only some runs were searched for that" }

// searchWithoutStalls looks for missed wakeups and, if it lingers, for threads that are left once time
// has passed after main's return. It reports whether it covered all such runs. Their bugs are not its business.
func searchWithoutStalls(ctx context.Context, task *search.Task, lingers bool, options Options, work int) bool {
	healthy := task.Derive()
	healthy.Warnings, healthy.All = task.Warnings, true
	healthy.Config.Clock, healthy.Config.LongStalls, healthy.Config.NoSpurious = sched.IdleClock, false, true
	idle := healthy.Config
	if lingers {
		healthy.Config = warning.Lingering(idle)
		healthy.Config.Linger = true
	}
	err := coverBriefly(ctx, healthy, options, work, never)
	if healthy.Config = idle; errors.Is(err, errEnough) && task.Program.TimedWaits {
		observe := func(steps []sched.Step) { judge.Timeouts(healthy, healthy.Options(ctx), steps) }
		_ = sampleBriefly(ctx, healthy, sample.Options{Observe: observe}, work/2, never)
	}
	return err == nil
}

// searchFairCycles looks for starvation, and reports whether it covered all runs.
func searchFairCycles(ctx context.Context, task *search.Task, work int) bool {
	fair := task.Derive()
	fair.Config, fair.Warnings = starvation.Config(task.Config), task.Warnings
	stalls := task.Config.Clock == sched.AnyClock || task.Config.LongStalls
	return starvation.Search(starvation.Options{Work: work, Stalls: stalls})(ctx, fair) == nil
}

// mostWarningSteps is how many steps are told of all the warnings' runs together. The others have only their schedules.
const mostWarningSteps = 10_000

// warnings returns what the runs have shown that the program does not ask to ignore.
// It saves their schedules, and returns the steps of each.
func warnings(task *search.Task, options Options) (list []source.Diagnostic, told map[string]*result.Run, failure error) {
	if task.Warnings == nil {
		return nil, nil, nil
	}
	machine := task.Options(context.Background())
	machine.Claim, machine.Overdue = nil, nil
	told, room := map[string]*result.Run{}, mostWarningSteps
	save := func(w search.Warning) (path string) {
		// A run from a narrower search is one of the user's own, but a task's wait has a step more there.
		if w.Config.Memory = task.Config.Memory; !task.Program.Uses(ir.FiberResume) {
			w.Config.NoSpurious = task.Config.NoSpurious
		}
		if options.Save != nil {
			var err error
			path, err = options.Save(w.Run, w.Config)
			failure = errors.Join(failure, err)
		}
		if path != "" && told[path] == nil && len(w.Run.Steps) <= room {
			machine.Config, room = w.Config, room-len(w.Run.Steps)
			if run, err := trace.ExplainWarning(task.Program, machine, w.Run); err == nil { // a limit costs only the listing
				told[path] = run
			}
		}
		return path
	}
	for _, w := range task.Warnings.List() {
		if !w.Span.Ignores(w.Code) {
			w.Schedule = save(w)
			list = append(list, w.Diagnostic)
		}
	}
	runs := task.Warnings.Statuses()
	if len(runs) < 2 {
		return list, told, failure
	}
	statuses := slices.SortedFunc(maps.Keys(runs), func(a, b int) int { return cmp.Compare(uint(b), uint(a)) }) // 0 comes last
	first := runs[statuses[0]]
	machine.Config = first.Config
	shown, err := warning.Confirm(task.Program, machine, first.Run)
	if err != nil || shown[0].Span.Ignores(shown[0].Code) {
		return list, told, errors.Join(failure, err)
	}
	d := shown[0]
	d.Schedule = save(first)
	for _, status := range statuses[1:] {
		note := fmt.Sprintf("it can also be %d", status)
		if status != 0 && options.Save != nil {
			note += ", as in " + save(runs[status])
		}
		d.Notes = append(d.Notes, source.Note{Message: note})
	}
	return append(list, d), told, failure
}
