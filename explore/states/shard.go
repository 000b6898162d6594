package states

import (
	"fmt"
	"math/rand/v2"

	"pepcheck/explore/internal/steps"
)

// The state search is divided at one level of its breadth-first order. A shard
// covers all that its states of that level can reach, so whatever several shards
// can reach is repeated. It even forgets the states before that level: a run may
// come back through them to another shard's state, and must still be seen whole.
// The same goes for a livelock, which needs nothing more. No moves are left out
// before that level, so each shard's stubborn sets are its own affair.

const (
	statesPerShard = 64      // a level this wide is divided
	mostShared     = 1 << 15 // and so is any level after this many states

	scoutingWalks = 64
	scoutingWork  = 1 << 26
)

// divide expands the levels that all shards share, and leaves this shard's states
// of the next level to be searched. It leaves none if the levels run out.
func (w *worker) divide() error {
	b, wide := w.shared, w.shared.Options.Shard.Count
	if !w.shared.Options.Tuning.EarlySplit {
		wide *= statesPerShard
	}
	w.dividing = true
	defer func() { w.dividing = false }()
	for {
		chunks := append(b.frontier.queue, w.output)
		b.frontier.queue, w.output = nil, nil
		level := statesIn(chunks)
		if len(level) == 0 {
			return nil
		} else if len(level) >= wide || b.visited.size.Load() >= mostShared {
			return w.keepOwn(level)
		}
		for _, c := range chunks {
			if err := w.expandChunk(c, func() {}); err != nil {
				return err
			}
			if err := w.shared.Check(); err != nil {
				return err
			}
			w.report()
		}
	}
}

func statesIn(chunks []chunk) (list []expanded) {
	for _, c := range chunks {
		for len(c) > 0 {
			var e expanded
			e.number, c = c.first(&e.State)
			list = append(list, e)
		}
	}
	return list
}

func (w *worker) keepOwn(level []expanded) error {
	b := w.shared
	if !w.shared.Options.Tuning.EarlySplit {
		w.scout(level)
	}
	w.shared.Reductions.Settle(true)
	if err := w.shared.Check(); err != nil {
		return err
	}
	d := b.NewDeal("states")
	for _, e := range level {
		d.Describe(fmt.Sprint(b.trail.moves(e.number), e.Parts))
	}
	b.forgotten, w.livelocks = b.visited.size.Swap(0)-int64(len(level)), nil
	clear(b.visited.buckets)
	shard := b.Accept(d)
	for i := range level { // neighbours have much of their future in common, so they stay together
		if e := &level[i]; shard.Owns(i * shard.Count / len(level)) {
			if err := w.admit(&e.State, e.number); err != nil {
				return err
			}
		}
	}
	return nil
}

// scout takes random walks from a level, for the facts that lie deep in the program.
// A guess that fails now fails in every shard alike.
func (w *worker) scout(level []expanded) {
	random := rand.New(rand.NewPCG(0, 0))
	var at, next steps.State
	for walk, spent := 0, 0; walk < scoutingWalks; walk++ {
		at.CopyFrom(&level[random.IntN(len(level))].State)
		// Some walks switch threads at every step, and others let one run far ahead.
		for pick, stay := 0, 1<<(walk%8); spent < scoutingWork && w.shared.Check() == nil; at, next = next, at {
			w.Tidy()
			w.Forget()
			if w.Expand(&at); !w.Progress || w.Ending || w.Limit != nil {
				break
			}
			if pick >= len(w.Moves) || random.IntN(stay) == 0 {
				pick = random.IntN(len(w.Moves))
			}
			w.Moves[pick].Apply(&next, &at, w.Built)
			w.Work += steps.SlowWork
			spent += w.Work
			w.report()
		}
	}
}
