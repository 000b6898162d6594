package explore

import (
	"context"
	"errors"
	"sync"

	"pepcheck/explore/sample"
	"pepcheck/explore/search"
)

// bypassLoops looks for the bugs that local code which never ends would hide. A step
// runs up to its thread's next operation, so no search gets past such code, although
// the other threads of a real run do.
//
// The first time that a step of task is overdue, it waits while schedules are sampled
// in which any thread that computes for long is left behind. Those are real runs of a
// machine on which that thread is slow. Their bugs are in the task that this returns.
func bypassLoops(ctx context.Context, task *search.Task, stop context.CancelCauseFunc) *search.Task {
	const (
		patience = 16      // see sched.Config
		mostWork = 1 << 23 // in loop passes: half of what the overdue step has taken
		steps    = 64
		stepWork = 32
	)
	bypass := task.Derive()
	bypass.All = task.All
	task.Overdue = sync.OnceFunc(func() {
		bypass.Config.Patience = patience
		sampler, err := sample.New(ctx, bypass, sample.Options{})
		for work := 0; err == nil && work+sampler.Computed() < mostWork; work += steps * stepWork {
			err = sampler.Advance(steps)
		}
		// When garbage is collected has a little say in how far patience goes, so a replay gets more.
		if bypass.Config.Patience *= 4; errors.Is(err, search.ErrStopped) {
			stop(err)
		}
	})
	return bypass
}
