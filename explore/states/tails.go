package states

import (
	"context"
	"errors"
	"math/bits"
	"math/rand/v2"

	"pepcheck/explore/internal/attempt"
	"pepcheck/explore/internal/steps"
	"pepcheck/explore/search"
)

// Tails returns a search for bugs that lie too deep for breadth first, and need too many
// switches for sampling. It takes a random run, and covers all that can follow its last state,
// then the state before, and so on. Near its end a large program is a small one. When the
// states grow too many it starts again with another run.
//
// It uses one core, and returns nil if it gets back to the start of a run. That is no proof.
func Tails(options search.Options) search.Func {
	return func(ctx context.Context, task *search.Task) error {
		random := rand.New(rand.NewPCG(task.Seed, uint64(options.Shard.Index)))
		runs := uint(0)
		return attempt.Run(ctx, task, options, false, func(a *attempt.Attempt) error {
			w := &worker{shared: &breadth{Attempt: a}, leads: true}
			if options.Turns != nil {
				w.turn = options.Turns[0]
			}
			w.equip()
			for {
				// Most runs get few states and a few ever more (Luby, Sinclair and Zuckerman 1993).
				const fewStates, mostDoublings = 1 << 17, 6
				runs++
				err := w.searchTail(random, fewStates<<min(bits.TrailingZeros(runs), mostDoublings))
				if !errors.Is(err, errWide) {
					return err
				}
			}
		})
	}
}

var errWide = errors.New("the tail of a run has too many states")

func (w *worker) searchTail(random *rand.Rand, mostStates int64) error {
	b := &breadth{Attempt: w.shared.Attempt, chunkWords: usualChunk, batchMoves: 192}
	b.visited.room, b.frontier.changed.L = b.Options.Room, &b.frontier.mu
	b.visited.ended = func() error { return context.Cause(b.Ctx) }
	defer func() { free(b.visited.buckets) }()
	w.shared, w.links, w.output = b, nil, nil
	run, err := w.wander(random)
	for i := len(run) - 1; i >= 0 && err == nil; i-- {
		b.frontier.busy = 1
		if err = w.admit(&run[i].State, run[i].number); err != nil {
			break
		}
		w.run(func() {
			if b.visited.size.Load() > mostStates {
				b.frontier.stop(errWide)
			}
		})
		err = b.frontier.err
	}
	return err
}

// wander returns the states of a random run, which it adds to the trail.
func (w *worker) wander(random *rand.Rand) (run []expanded, err error) {
	const longest = 1 << 12
	at := expanded{State: *w.shared.First.Clone()}
	at.number, err = w.link(0, 0)
	for pick, stay := 0, 1<<random.IntN(4); err == nil; err = errors.Join(err, w.shared.Check()) {
		run = append(run, at)
		w.Tidy()
		w.Forget()
		if w.Expand(&run[len(run)-1].State); !w.Progress || w.Ending || w.Limit != nil || len(w.Moves) > mostMoves || len(run) == longest {
			break
		}
		if pick >= len(w.Moves) || random.IntN(stay) == 0 {
			pick = random.IntN(len(w.Moves))
		}
		var next expanded
		w.Moves[pick].Apply(&next.State, &at.State, w.Built)
		next.number, err = w.link(at.number, pick)
		at = next
		w.Work += steps.SlowWork
		w.report()
	}
	return run, err
}
