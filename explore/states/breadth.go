package states

import (
	"context"
	"errors"
	"slices"
	"sync"

	"pepcheck/explore/search"
	"pepcheck/sched/vm"
)

// Search returns the search that stores states. It is breadth first, so its
// witnesses are short and an infinite space does not hide a shallow bug.
func Search(options Options) search.Func {
	return func(ctx context.Context, task *search.Task) error {
		return attempts(ctx, task, options, &guess{}, breadthFirst)
	}
}

var errTooManyMoves = errors.New("a state has more than 65,536 successors")

// breadth is what the workers of one attempt share.
type breadth struct {
	*attempt
	visited  visited
	frontier frontier
	trail    trail

	forgotten int64 // states that all shards expanded, and that are no longer in visited
}

// A worker expands states in batches, so that the cache misses of their
// successors' look-ups overlap.
type worker struct {
	*expander
	shared   *breadth
	turn     *search.Turn
	trap     *trap
	dividing bool // it is in the levels that all shards expand
	pruner   pruner
	leads    bool // it started the search

	batch       []expanded
	output      chunk
	links       []link // the unused part of its block of the trail
	number      uint32 // of the state that links[0] is for
	transitions int64
	unreported  [2]int64 // states and transitions
	touched     uint64
}

type expanded struct {
	state
	number uint32
	end    int // of its moves
}

func breadthFirst(a *attempt) error {
	b := &breadth{attempt: a}
	b.visited.room, b.frontier.changed.L = a.options.Room, &b.frontier.mu
	b.visited.ended = func() error { return context.Cause(a.ctx) }
	defer func() { free(b.visited.buckets) }()
	workers := make([]*worker, max(1, a.options.Jobs))
	for i := range workers {
		workers[i] = &worker{shared: b, leads: i == 0}
		if workers[i].pruner.active = a.guess.earlySets; !a.guess.earlySets {
			workers[i].pruner.rest = a.limits.statesBeforeSets
		}
		if a.options.Turns != nil {
			workers[i].turn = a.options.Turns[i]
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

	summary := a.options.Summary
	*summary = Summary{States: b.forgotten + b.visited.size.Load()}
	for _, w := range workers {
		if summary.Transitions += w.transitions; w.expander != nil {
			summary.Cores += w.coreMoves
		}
	}
	summary.Collision = collisionChance(summary.States, len(workers[0].threadSlots))
	return b.frontier.err
}

func (w *worker) seed() error {
	w.expander = w.shared.newExpander()
	w.unreported[0]++
	number, err := w.link(0, 0)
	if err == nil {
		err = w.admit(&w.first, number)
	}
	if err == nil && w.options.Shard.Count > 1 {
		err = w.divide()
	}
	return err
}

// admit queues a state that the search starts from.
func (w *worker) admit(s *state, number uint32) error {
	if err := w.shared.visited.reserve(1); err != nil {
		return err
	}
	w.shared.visited.insert(s.hash)
	w.shared.visited.release(0)
	w.output = w.output.add(s, number)
	return nil
}

// run expands chunks until none is left. It calls share before it queues one.
func (w *worker) run(share func()) {
	if w.expander == nil {
		w.expander = w.shared.newExpander()
	}
	defer w.report()
	var c chunk
	for count := 0; ; count++ {
		if c = w.shared.frontier.next(c, &w.output, w.turn); c == nil {
			return
		}
		err := w.expandChunk(c, share)
		if err == nil {
			err = w.check()
		}
		if err == nil && count%64 == 63 && !w.options.Room(0) {
			err = ErrMemory
		}
		if err != nil {
			w.shared.frontier.stop(err)
			return
		}
		w.report()
	}
}

func (w *worker) report() {
	w.task.States.Add(w.unreported[0])
	w.task.Transitions.Add(w.unreported[1])
	w.transitions += w.unreported[1]
	w.turn.Spend(w.work + moveWork*int(w.unreported[1]))
	w.unreported, w.work = [2]int64{}, 0
}

func (w *worker) expandChunk(c chunk, share func()) error {
	for len(c) > 0 {
		w.tidy()
		w.forget()
		for w.batch = w.batch[:0]; len(c) > 0 && len(w.moves) < w.limits.batchMoves && w.work < heavyWork; {
			w.batch = append(w.batch, expanded{})
			e, start := &w.batch[len(w.batch)-1], len(w.moves)
			e.number, c = c.first(&e.state)
			w.expand(&e.state)
			w.audit(vm.NoSlot, start)
			if e.end = len(w.moves); e.end-start > mostMoves {
				return errTooManyMoves
			}
			if !w.rises || w.remarkable() {
				if err := w.examine(e); err != nil {
					return err
				}
			}
			if w.rises && w.task.Monitor == nil { // it sees the order of all calls and stale reads
				w.prune(w.moves[start:])
			}
		}
		if err := w.insertBatch(); err != nil {
			return err
		}
		if len(w.output) >= w.limits.chunkWords {
			share()
			w.output = w.shared.frontier.swap(w.output)
		}
		if w.work >= heavyWork {
			if w.report(); w.ctx.Err() != nil {
				return context.Cause(w.ctx)
			} else if !w.options.Room(0) {
				return ErrMemory
			}
		}
	}
	return nil
}

func (w *worker) examine(e *expanded) error {
	routeHere := func() (route, error) { return w.shared.routeTo(e.number) }
	if w.remarkable() {
		if ends, err := w.judge(routeHere); ends || err != nil || w.rises {
			return err
		}
	}
	if w.trap == nil {
		w.trap = w.newTrap(func() {
			w.turn.Spend(w.trap.work)
			w.trap.work = 0
		})
	}
	err := w.trap.inspect(&e.state, routeHere)
	if w.work, w.trap.work = w.work+w.trap.work, 0; err != nil {
		return err
	}
	return w.queueWayOut(e.number)
}

// insertBatch queues the successors that are new.
func (w *worker) insertBatch() (err error) {
	visited, moves := &w.shared.visited, w.moves
	unused := int64(len(moves))
	if err := visited.reserve(unused); err != nil {
		return err
	}
	var touched uint64
	var taken int64
	for i := range moves {
		if !moves[i].pruned {
			touched += visited.touch(moves[i].hash)
			taken++
		}
	}
	w.touched = touched
	start := 0
	for b := range w.batch {
		from := &w.batch[b]
		for i := start; i < from.end && err == nil; i++ {
			if m := &moves[i]; !m.pruned && visited.insert(m.hash) {
				unused--
				var number uint32
				number, err = w.link(from.number, i-start)
				w.queue(&from.state, m, number)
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

func (w *worker) queue(from *state, m *move, number uint32) {
	w.work += 3 * len(from.parts)
	if need := headerWords + len(from.parts); need > cap(w.output)-len(w.output) {
		w.output = slices.Grow(w.output, len(w.output)+need) // wide states outgrow a chunk many times over
	}
	if m.built >= 0 {
		words := w.built[m.built:]
		w.output = append(w.output.header(words[0], words[1], number, m.hash), words[2:2+words[0]+words[1]]...)
		return
	}
	// The last state in the output is built in place, and can grow there.
	start := len(w.output) + headerWords
	output := append(w.output.header(uint32(len(from.parts)), 0, number, m.hash), from.parts...)
	output[start+int(m.thread)] = m.part
	for _, c := range m.step.changes {
		for start+int(c.slot) >= len(output) {
			output = append(output, 0)
			output[start-headerWords+atParts]++
		}
		output[start+int(c.slot)] = c.part
	}
	w.output = output
}

// routeTo finds again how the search reached a state.
func (b *breadth) routeTo(number uint32) (path route, err error) {
	x, routes := b.newExpander(), b.newRouteExpander()
	x.stepper.SetInterrupt(b.lenient)
	routes.stepper.SetInterrupt(b.lenient)
	at, next := b.first.clone(), &state{}
	for _, index := range slices.Backward(b.trail.moves(number)) {
		x.tidy()
		x.forget()
		if x.expand(at); x.limit != nil {
			return nil, x.limit
		}
		x.apply(next, at, &x.moves[index])
		t := x.turnOf(index)
		// The search leaves out moves that mirror earlier ones, and wakeups that leave a thread blocked.
		if t.branch > 0 || slices.Contains(x.blockedThreads(), t.thread) {
			if routes.expandThread(at, t.thread); routes.limit != nil {
				return nil, routes.limit
			}
			t.branch = slices.IndexFunc(routes.moves, func(m move) bool {
				var other state
				routes.apply(&other, at, &m)
				return slices.Equal(other.parts, next.parts) && slices.Equal(other.memory, next.memory)
			})
		}
		path, at, next = append(path, t), next, at
	}
	return path, nil
}
