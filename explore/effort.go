package explore

import (
	"context"
	"errors"

	"pepcheck/explore/bounded"
	"pepcheck/explore/sample"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
)

// The searches in this file answer a side question after the verdict. Their budgets are counted
// work, in about nanoseconds, so that the answer is the same on any machine.

var errEnough = errors.New("a short search has used up its work")

// briefly runs a search on one core until it has done so much work, or until found is true.
func briefly(ctx context.Context, work int, found func() bool, run func(context.Context, *search.Turn) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	cores := search.NewCores()
	cores.Meter = func(done int) {
		if work -= done; work < 0 || found() {
			stop(errEnough)
		}
	}
	turn := cores.Queue(1, 0)
	defer cores.Start(1, 0)()
	turn.Take()
	return run(ctx, turn)
}

// coverBriefly is briefly for the state search. It returns nil if that is complete.
func coverBriefly(ctx context.Context, task *search.Task, options Options, work int, found func() bool) error {
	return briefly(ctx, work, found, func(ctx context.Context, turn *search.Turn) error {
		return states.Search(search.Options{Turns: []*search.Turn{turn}, Room: newMemory(options.MaxMemory).room})(ctx, task)
	})
}

// boundBriefly is briefly for the bounded search.
func boundBriefly(ctx context.Context, task *search.Task, options Options, work int, found func() bool) error {
	return briefly(ctx, work, found, func(ctx context.Context, turn *search.Turn) error {
		return bounded.Run(ctx, task, bounded.Options{Bound: highestBound, Turns: []*search.Turn{turn}, Room: newMemory(options.MaxMemory).room})
	})
}

// sampleBriefly is briefly for sampling.
func sampleBriefly(ctx context.Context, task *search.Task, options sample.Options, work int, found func() bool) error {
	const steps, stepWork, passWork = 64, 400, 30
	return briefly(ctx, work, found, func(ctx context.Context, turn *search.Turn) error {
		sampler, err := sample.New(ctx, task, options)
		for err == nil && ctx.Err() == nil {
			before := sampler.Computed()
			err = sampler.Advance(steps)
			turn.Spend(steps*stepWork + (sampler.Computed()-before)*passWork)
		}
		return errors.Join(err, context.Cause(ctx))
	})
}

func never() bool { return false }
