package states

import "math/rand/v2"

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
	b, wide := w.shared, w.options.Shard.Count
	if !w.options.EarlySplit {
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
			if err := w.check(); err != nil {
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
			e.number, c = c.first(&e.state)
			list = append(list, e)
		}
	}
	return list
}

func (w *worker) keepOwn(level []expanded) error {
	b := w.shared
	if !w.options.EarlySplit {
		w.scout(level)
	}
	w.checkFlow(true)
	if err := w.check(); err != nil {
		return err
	}
	d := w.newDeal("states")
	for _, e := range level {
		d.describe(b.trail.moves(e.number), e.parts)
	}
	b.forgotten, w.trap = b.visited.size.Swap(0)-int64(len(level)), nil
	clear(b.visited.buckets)
	shard := w.accept(d)
	for i := range level { // neighbours have much of their future in common, so they stay together
		if e := &level[i]; shard.Owns(i * shard.Count / len(level)) {
			if err := w.admit(&e.state, e.number); err != nil {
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
	var at, next state
	for walk, spent := 0, 0; walk < scoutingWalks; walk++ {
		at.copyFrom(&level[random.IntN(len(level))].state)
		// Some walks switch threads at every step, and others let one run far ahead.
		for pick, stay := 0, 1<<(walk%8); spent < scoutingWork && w.check() == nil; at, next = next, at {
			w.tidy()
			w.forget()
			if w.expand(&at); !w.progress || w.ending || w.limit != nil {
				break
			}
			if pick >= len(w.moves) || random.IntN(stay) == 0 {
				pick = random.IntN(len(w.moves))
			}
			w.apply(&next, &at, &w.moves[pick])
			w.work += slowWork
			spent += w.work
			w.report()
		}
	}
}
