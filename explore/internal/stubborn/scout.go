package stubborn

import (
	"math/rand/v2"

	"pepcheck/explore/internal/steps"
)

// scout takes a few random runs from the state at hand, for the learner to see. Breadth first,
// what threads do last is seen last, and would refute the guess when the search is nearly done.
func scout(x *steps.Expander) {
	const runs, mostWork = 8, 1_000_000
	from, limit, random := x.From, x.Work+mostWork, rand.New(rand.NewPCG(0, 0))
	x.Aside(func() {
		at, next := &steps.State{}, &steps.State{}
		for range runs {
			for at.CopyFrom(from); x.Work < limit; at, next = next, at {
				if x.ExpandOnly(at); !x.Progress || x.Ending || x.Limit != nil {
					break
				}
				x.Moves[random.IntN(len(x.Moves))].Apply(next, at, x.Built)
				x.Work += steps.SlowWork
			}
		}
	})
}
