// Package states covers every behaviour of a program by storing its states.
//
// The search is breadth first, on all cores. Workers take chunks of states from one queue
// (frontier.go), find their successors (package steps, under the reductions), and keep a 96-bit
// fingerprint of each (visited.go) with 6 bytes that say how it was reached. Each state is judged
// as it is expanded, for livelock too. Shards divide the search at one level (shard.go).
package states

import (
	"context"
	"errors"
	"slices"
	"sync"

	"pepcheck/explore/internal/attempt"
	"pepcheck/explore/internal/audit"
	"pepcheck/explore/internal/livelock"
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
	"pepcheck/explore/internal/tuning"
	"pepcheck/explore/internal/witness"
	"pepcheck/explore/search"
)

// Search returns the search that stores states. It is breadth first, so its
// witnesses are short and an infinite space does not hide a shallow bug.
func Search(options search.Options) search.Func {
	return func(ctx context.Context, task *search.Task) error {
		return attempt.Run(ctx, task, options, false, breadthFirst)
	}
}

var errTooManyMoves = errors.New("a state has more than 65,536 successors")

// breadth is what the workers of one attempt share.
type breadth struct {
	*attempt.Attempt
	visited  visited
	frontier frontier
	trail    trail

	chunkWords int // of states, before a worker shares them
	batchMoves int // that are looked up together

	circles bool // it matters whether runs go in circles

	forgotten int64 // states that all shards expanded, and that are no longer in visited
}

// A worker expands states in batches, so that the cache misses of their
// successors' look-ups overlap.
type worker struct {
	*witness.Judge
	shared    *breadth
	auditor   audit.Auditor
	turn      *search.Turn
	livelocks *livelock.Finder
	aftermath *livelock.Finder
	rounds    rounds
	dividing  bool // it is in the levels that all shards expand
	leads     bool // it started the search

	batch       []expanded
	output      chunk
	spilled     bool   // it has queued a chunk in this batch
	links       []link // the unused part of its block of the trail
	number      uint32 // of the state that links[0] is for
	transitions int64
	unreported  [2]int64 // states and transitions
	table       extent   // of visited, when it last looked
	earned      int64    // the transitions that have earned credit for warnings
}

type expanded struct {
	steps.State
	number uint32
	end    int // of its moves
}

func breadthFirst(a *attempt.Attempt) error {
	b := &breadth{Attempt: a, circles: a.Task.Warnings != nil && (a.Task.Warnings.WantsCircles || a.Task.Warnings.WantsSums || a.Task.WaitsOnCondition())}
	b.chunkWords, b.batchMoves = tuning.Pick(a.Options.Tuning.Hasty, usualChunk, 8), tuning.Pick(a.Options.Tuning.Hasty, 192, 4)
	b.visited.room, b.frontier.changed.L = a.Options.Room, &b.frontier.mu
	b.visited.ended = func() error { return context.Cause(a.Ctx) }
	defer func() { free(b.visited.buckets) }()
	workers := make([]*worker, max(1, a.Options.Jobs))
	for i := range workers {
		workers[i] = &worker{shared: b, leads: i == 0}
		if a.Options.Turns != nil {
			workers[i].turn = a.Options.Turns[i]
		}
	}
	if err := workers[0].seed(); err != nil {
		return err
	}

	// Most programs are done before there is enough to share.
	b.frontier.busy = 1
	var others sync.WaitGroup
	shared := false
	crashes := make(chan error, len(workers))
	run := func(w *worker, share func()) { // no panic may free the table while others use it
		defer func() {
			if crash := search.Crashed(recover()); crash != nil {
				b.frontier.stop(crash)
				crashes <- crash
			}
		}()
		w.run(share)
	}
	run(workers[0], sync.OnceFunc(func() {
		b.frontier.mu.Lock()
		defer b.frontier.mu.Unlock()
		for _, w := range workers[1:] {
			b.frontier.busy++
			shared = true
			others.Go(func() {
				w.turn.Take()
				defer w.turn.Leave()
				run(w, func() {})
			})
		}
	}))
	if shared {
		workers[0].turn.Leave()
		others.Wait()
		workers[0].turn.Take()
	}
	if len(crashes) > 0 {
		panic(<-crashes)
	}

	found := cycles{adding: true}
	if b.circles && b.frontier.err == nil {
		found = mayGoRound(workers)
		a.Task.Warnings.MayCircle.CompareAndSwap(false, found.any)
		a.Task.Warnings.MayStarve.CompareAndSwap(false, found.changing)
	}
	summary := a.Options.Summary
	*summary = search.Summary{States: b.forgotten + b.visited.size.Load()}
	if !found.adding && a.Task.Warnings.WantsSums { // each step that adds starts from another state
		summary.SumSteps, summary.SumsWake = summary.States, found.woken
	}
	for _, w := range workers {
		if summary.Transitions += w.transitions; w.Judge != nil {
			summary.Projected += w.HalvedMoves
		}
	}
	summary.Collision = collisionChance(summary.States, len(workers[0].ThreadSlots))
	return b.frontier.err
}

func (w *worker) equip() {
	x := w.shared.NewExpander()
	if w.shared.circles {
		x.Lister, w.rounds.sums = &w.rounds, w.shared.Task.Warnings.WantsSums
	}
	w.Judge, w.auditor = witness.New(w.shared.Attempt, x), audit.New(w.shared.Attempt, x)
}

// prunes reports whether the worker may leave moves out.
func (w *worker) prunes() bool { return w.Pruner != nil && !w.dividing }

func (w *worker) seed() error {
	w.equip()
	w.unreported[0]++
	number, err := w.link(0, 0)
	if err == nil {
		err = w.admit(&w.shared.First, number)
	}
	if err == nil && w.shared.Options.Shard.Count > 1 {
		err = w.divide()
	}
	return err
}

// admit queues a state that the search starts from.
func (w *worker) admit(s *steps.State, number uint32) error {
	if err := w.shared.visited.reserve(1); err != nil {
		return err
	}
	w.shared.visited.insert(&s.Hash)
	w.shared.visited.release(0)
	w.output = w.output.add(s, number)
	return nil
}

// run expands chunks until none is left. It calls share after it has queued one.
func (w *worker) run(share func()) {
	if w.Judge == nil {
		w.equip()
	}
	defer w.report()
	var c chunk
	for count := 0; ; count++ {
		if c = w.shared.frontier.next(c, &w.output, w.turn); c == nil {
			return
		}
		err := w.expandChunk(c, share)
		if err == nil {
			err = w.shared.Check()
		}
		if err == nil && count%64 == 63 && !w.shared.Options.Room(0) {
			err = search.ErrMemory
		}
		if err != nil {
			w.shared.frontier.stop(err)
			return
		}
		w.report()
	}
}

func (w *worker) report() {
	w.shared.Task.States.Add(w.unreported[0])
	w.shared.Task.Transitions.Add(w.unreported[1])
	w.transitions += w.unreported[1]
	w.earn()
	w.turn.Spend(w.Work + steps.MoveWork*int(w.unreported[1]))
	w.unreported, w.Work = [2]int64{}, 0
}

func (w *worker) expandChunk(c chunk, share func()) error {
	for len(c) > 0 {
		w.Tidy()
		w.Forget()
		for w.batch = w.batch[:0]; len(c) > 0 && len(w.Moves) < w.shared.batchMoves && w.Work < steps.HeavyWork; {
			w.batch = slices.Grow(w.batch, 1)[:len(w.batch)+1]
			e, start := &w.batch[len(w.batch)-1], len(w.Moves)
			e.number, c = c.first(&e.State)
			w.Expand(&e.State)
			w.auditor.Sample(parts.NoSlot, w.Moves[start:])
			if e.end = len(w.Moves); e.end-start > mostMoves {
				return errTooManyMoves
			}
			if !w.Rises || w.Remarkable() {
				if err := w.examine(e); err != nil {
					return err
				}
			}
			if w.shared.Task.Warnings != nil {
				if err := w.watch(e, w.Moves[start:]); err != nil {
					return err
				}
			}
			if w.Rises && w.prunes() {
				w.Pruner.Prune(w.Moves[start:], w.leads)
			}
			for i := start; i < e.end; i++ {
				if m := &w.Moves[i]; !m.Pruned {
					w.table.prefetch(m.Hash[0])
				}
			}
		}
		if err := w.insertBatch(); err != nil {
			return err
		}
		if len(w.output) >= w.shared.chunkWords {
			w.output, w.spilled = w.shared.frontier.swap(w.output), true
		}
		if w.spilled {
			w.spilled = false
			share()
		}
		if w.Work >= steps.HeavyWork {
			if w.report(); w.shared.Ctx.Err() != nil {
				return context.Cause(w.shared.Ctx)
			} else if !w.shared.Options.Room(0) {
				return search.ErrMemory
			}
		}
	}
	return nil
}

func (w *worker) examine(e *expanded) error {
	routeHere := func() (steps.Route, error) { return w.shared.routeTo(e.number) }
	if w.Remarkable() {
		if ends, err := w.Examine(routeHere); ends || err != nil || w.Rises {
			return err
		}
	}
	return w.look(&w.livelocks, livelock.New, e)
}

// look has a finder, which is made at its first use, look for a way out of a state.
func (w *worker) look(finder **livelock.Finder, create func(*witness.Judge, func()) *livelock.Finder, e *expanded) error {
	if *finder == nil {
		*finder = create(w.Judge, func() {
			w.turn.Spend((*finder).Work)
			(*finder).Work = 0
		})
	}
	f := *finder
	err := f.Inspect(&e.State, func() (steps.Route, error) { return w.shared.routeTo(e.number) })
	if f.Expander != w.Expander {
		w.Work, f.Work = w.Work+f.Work, 0
	}
	if err != nil {
		return err
	}
	return w.queueWayOut(f, e.number)
}

// insertBatch queues the successors that are new.
func (w *worker) insertBatch() (err error) {
	visited, moves := &w.shared.visited, w.Moves
	unused := int64(len(moves))
	if err := visited.reserve(unused); err != nil {
		return err
	}
	w.table = visited.extent()
	taken, start := unused, 0
	for b := range w.batch {
		from := &w.batch[b]
		for i := start; i < from.end && err == nil; i++ {
			if m := &moves[i]; m.Pruned {
				taken--
			} else if visited.insert(&m.Hash) {
				unused--
				var number uint32
				number, err = w.link(from.number, i-start)
				w.queue(&from.State, m, number)
			}
		}
		start = from.end
	}
	visited.release(unused)
	w.unreported[0] += int64(len(moves)) - unused
	w.unreported[1] += taken
	return err
}

// link adds a state to the trail, and returns its number.
func (w *worker) link(parent uint32, move int) (number uint32, err error) {
	if len(w.links) == 0 {
		if w.links, w.number, err = w.shared.trail.reserve(); err != nil {
			return 0, err
		}
	}
	w.links[0] = link{[2]uint16{uint16(parent), uint16(parent >> 16)}, uint16(move)}
	w.links, w.number = w.links[1:], w.number+1
	return w.number - 1, nil
}

func (w *worker) queue(from *steps.State, m *steps.Move, number uint32) {
	w.Work += 3 * len(from.Parts)
	if headerWords+len(from.Parts)+len(from.Memory) > cap(w.output)-len(w.output) { // a batch of wide states fills several chunks
		w.output, w.spilled = w.shared.frontier.swap(w.output), w.spilled || len(w.output) > 0
	}
	if m.Built >= 0 {
		whole := m.State(w.Built)
		w.output = w.output.add(&whole, number)
		return
	}
	// The last state in the output is built in place, and can grow there.
	start := len(w.output) + headerWords
	output := append(w.output.header(uint32(len(from.Parts)), 0, number, m.Hash), from.Parts...)
	if output[start+int(m.Thread)] = m.Part; m.Counted.Part != 0 {
		output[start+int(m.Counted.Slot)] = m.Counted.Part
	}
	for _, c := range m.Step.Changes {
		for start+int(c.Slot) >= len(output) {
			output = append(output, 0)
			output[start-headerWords+atParts]++
		}
		output[start+int(c.Slot)] = c.Part
	}
	w.output = output
}

// routeTo finds again how the search reached a state.
func (b *breadth) routeTo(number uint32) (path steps.Route, err error) {
	x, routes := b.NewExpander(), b.NewRouteExpander()
	x.Stepper.M.Options.Interrupt, routes.Stepper.M.Options.Interrupt = b.Lenient, b.Lenient
	at, next := b.First.Clone(), &steps.State{}
	for _, index := range slices.Backward(b.trail.moves(number)) {
		x.Tidy()
		x.Forget()
		if x.Expand(at); x.Limit != nil {
			return nil, x.Limit
		}
		x.Moves[index].Apply(next, at, x.Built)
		t := x.TurnOf(index)
		// The search leaves out moves that mirror earlier ones, and wakeups that leave a thread blocked.
		if t.Branch > 0 || slices.Contains(x.BlockedThreads(), t.Thread) {
			routes.Tidy()
			if routes.ExpandThread(at, t.Thread); routes.Limit != nil {
				return nil, routes.Limit
			}
			t.Branch = slices.IndexFunc(routes.Moves, func(m steps.Move) bool {
				var other steps.State
				m.Apply(&other, at, routes.Built)
				return slices.Equal(other.Parts, next.Parts) && slices.Equal(other.Memory, next.Memory)
			})
		}
		path, at, next = append(path, t), next, at
	}
	return path, nil
}

// queueWayOut adds the state that the look for livelock has just climbed to, as the moves to it may be pruned.
func (w *worker) queueWayOut(f *livelock.Finder, number uint32) error {
	higher, moves := f.WayOut()
	if higher == nil || !w.prunes() {
		return nil
	}
	visited := &w.shared.visited
	if err := visited.reserve(1); err != nil {
		return err
	}
	if !visited.insert(&higher.Hash) {
		visited.release(1)
		return nil
	}
	visited.release(0)
	w.unreported[0]++
	for _, move := range moves {
		var err error
		if number, err = w.link(number, move); err != nil {
			return err
		}
	}
	w.output = w.output.add(higher, number)
	return nil
}
