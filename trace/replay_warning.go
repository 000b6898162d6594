package trace

import (
	"context"
	"fmt"
	"slices"

	"pepcheck/internal/source"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/trace/warning"
)

// concludeWarning is conclude for a schedule of a warning, all of whose steps were taken.
func (f *follower) concludeWarning(ctx context.Context, program *vm.Program, r *Replayed) (err error) {
	options := Options(ctx, f.schedule.Config)
	run := sched.Run{Kind: f.schedule.Kind, Steps: f.took, Cycle: f.taken}
	if r.Report.Diagnostics, err = warning.Confirm(program, options, run); err != nil {
		return err
	}
	r.Report.Diagnostics = slices.DeleteFunc(r.Report.Diagnostics, func(d source.Diagnostic) bool { return d.Span.Ignores(d.Code) })
	// The search showed only of the old program that no thread can get out of the cycle.
	if run.Kind == sched.LeftWaiting && run.Cycle > 0 && f.edited {
		if trapped, err := warning.EndsTrapped(program, options, run.Steps); err != nil {
			return err
		} else if !trapped {
			r.Report.Diagnostics = nil
		}
	}
	switch {
	case len(r.Report.Diagnostics) == 0:
		r.Report.Reason = fmt.Sprintf("this schedule no longer shows the warning %s%s", run.Kind, noProof)
	case run.Kind == sched.StatusVaries:
		r.Report.Reason = "this schedule shows one exit status and no bug; only 'pepcheck explore' can tell if there are others"
	default:
		r.Report.Reason = fmt.Sprintf("this schedule shows the warning %s, and no bug", run.Kind)
	}
	r.Report.Run = f.warningRun(run.Kind == sched.LeftWaiting && len(r.Report.Diagnostics) > 0)
	r.Report.Advice = f.omissions()
	return nil
}

// ExplainWarning tells a run that shows a warning. The error is a *vm.Limit, or says that the program cannot take its steps.
func ExplainWarning(program *vm.Program, options vm.Options, run sched.Run) (*result.Run, error) {
	n, err := newNarrator(program, options)
	if err == nil {
		err = n.takeAll(run, n.take)
	}
	if err != nil {
		return nil, err
	}
	return n.warningRun(run.Kind == sched.LeftWaiting), nil
}

// warningRun tells the run so far and, if main has left them, where the others wait.
func (n *narrator) warningRun(left bool) *result.Run {
	var stuck bug
	if left && n.taken > 0 {
		stuck.threads, stuck.tasks = n.stuck, slices.DeleteFunc(slices.Clone(n.unrun), func(u task) bool { return u.Running })
	} else if left {
		stuck.threads = slices.Clone(n.world.Threads()[1:])
		stuck.tasks = n.tasksOf(stuck.threads)
	}
	run, _ := n.runTo(&stuck)
	return run
}
