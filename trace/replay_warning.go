package trace

import (
	"context"
	"fmt"
	"slices"

	"pepcheck/internal/source"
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
	r.Report.Run, r.Report.Advice = f.run(f.names()), f.omissions()
	return nil
}
