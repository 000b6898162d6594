package explore

import (
	"context"
	"sync/atomic"

	"pepcheck/explore/abstract"
	"pepcheck/explore/dpor"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
)

// The shares of the work, where each worker of the state search has 1, while a variant is searched.
const (
	looserPart = 3 // it tends to win by far

	// To pick a variant takes a few whole runs, and the rivals of a long program would waste as much again.
	preparingPart = 6.0

	// A faithful variant meets any bug about as soon as the program does, and then gives way.
	outdonePart, outdoneForAnswer = 0.04, 0.15
)

// An abstraction is what the searches of one race know of its variants.
type abstraction struct {
	useless atomic.Bool // no value is worth leaving out
}

// states returns the state search on a program that keeps track of less, with the
// cores of own. While that is sure to be the smaller, it has the share of its rivals.
func (a *abstraction) states(c *contender, own search.Options, rivals []*search.Turn, settle bool) search.Func {
	var faithful atomic.Bool // it has had such a variant
	var hope atomic.Int32    // 1 + an abstract.Hope; 0 outside a search
	share := func(idle, looser, faithful float64) func(int64) float64 {
		return func(int64) float64 { return [...]float64{idle, looser, faithful}[hope.Load()] }
	}
	outdone, preparing, faithfulPart := outdonePart, preparingPart, 1.5
	if settle {
		outdone, preparing, faithfulPart = outdoneForAnswer, 1, looserPart
	}
	for _, turn := range rivals {
		turn.Weigh = share(1, 1, outdone)
	}
	for _, turn := range own.Turns {
		turn.Weigh = share(preparing, looserPart, faithfulPart)
	}
	return func(ctx context.Context, task *search.Task) error {
		run := func(ctx context.Context, variant *search.Task, mostStates int64) error {
			defer hope.Store(0)
			if hope.Load() == 1+int32(abstract.Faithful) {
				faithful.Store(true)
			}
			a.useless.Store(!faithful.Load())
			return searchVariant(ctx, task, variant, own, mostStates)
		}
		defer func() { a.useless.Store(!faithful.Load()) }()
		return abstract.Search(abstract.Options{
			Search: run, Summary: own.Summary, Turn: c.turn, Proof: &c.without, Hope: func(h abstract.Hope) { hope.Store(1 + int32(h)) },
		})(ctx, task)
	}
}

// reductionDelay is the work before DPOR is tried on a variant. By then it is mostly known whether there is one.
const reductionDelay = 8 * headStart

// reduction returns DPOR on a program without the values that never steer it.
func (a *abstraction) reduction(c *contender, own search.Options) search.Func {
	own.Shard = search.Shard{}
	run := func(ctx context.Context, variant *search.Task, _ int64) error {
		// It passes over the steps of a spin, and keeps no count of them.
		if variant.Program.Variant.Opaque.MostCounted > 0 {
			return dpor.ErrUnsuited
		}
		err := dpor.Search(own)(ctx, variant)
		variant.Warnings.MayCircle.Store(true)
		return err
	}
	return func(ctx context.Context, task *search.Task) error {
		if a.useless.Load() {
			return abstract.ErrNoProof
		}
		return abstract.Search(abstract.Options{Search: run, Summary: own.Summary, Turn: c.turn, Proof: &c.without, Counted: true, NoHorizon: true})(ctx, task)
	}
}

// searchVariant runs the state search on a variant, whose states count as its task's progress.
func searchVariant(ctx context.Context, task, variant *search.Task, options search.Options, mostStates int64) error {
	var counted atomic.Int64
	room := options.Room
	options.Shard, options.Room = search.Shard{}, func(bytes uint64) bool {
		states := variant.States.Load()
		task.States.Add(states - counted.Swap(states))
		return states < mostStates && room(bytes)
	}
	return states.Search(options)(ctx, variant)
}

// abstractBriefly is briefly for the state search on a variant, with these settings.
func abstractBriefly(ctx context.Context, task *search.Task, options Options, work int, how abstract.Options, end *ending) error {
	return briefly(ctx, work, never, func(ctx context.Context, turn *search.Turn) error {
		own := search.Options{Turns: []*search.Turn{turn}, Room: newMemory(options.MaxMemory).room, Summary: &end.summary}
		how.Turn, how.Summary, how.Proof = turn, &end.summary, &end.without
		how.Search = func(ctx context.Context, variant *search.Task, mostStates int64) error {
			return searchVariant(ctx, task, variant, own, mostStates)
		}
		return abstract.Search(how)(ctx, task)
	})
}
