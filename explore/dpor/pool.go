package dpor

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"pepcheck/explore/internal/attempt"
	"pepcheck/explore/internal/steps"
	"pepcheck/explore/search"
)

// DPOR needs its executions in no particular order, as long as the threads tried
// from a state keep theirs: each sleeps while the later ones are tried. So workers
// can share the top of the tree (Yang, Chen, Gopalakrishnan and Kirby 2007). Each
// takes a subtree that is due there, follows the steps that lead to it, and covers what
// lies below by itself. A race that calls for one more thread at a shared state
// becomes a new subtree, after all that are known.

// A fork is a state whose subtrees are shared.
type fork struct {
	from    *subtree        // nil for the first state
	threads steps.ThreadSet // that have subtrees, as frame.backtrack; under pool.mu
	depth   int
	runs    int // of a plan's executions, those that pass through it
}

// A subtree is all that lies below one move from a fork. One with branch 0 stands for all its thread's moves
// until it is taken, as only then are they counted.
type subtree struct {
	from           *fork
	after          steps.ThreadSet // the threads that are tried before it
	thread, branch int
	rank           int  // in a plan: about the logarithm of the work below it
	planned        bool // a plan has taken it
}

// A pool is the workers of one attempt at DPOR.
type pool struct {
	*attempt.Attempt
	width, size int

	spinsAdding atomic.Bool // a step that changes nothing adds to a sum
	hungry      atomic.Bool // a worker has nothing to do, or has yet to start
	stopped     atomic.Bool

	mu      sync.Mutex
	changed sync.Cond
	due     []*subtree // the last is taken first
	busy    int        // workers that may yet add to it
	err     error
	recruit func() // starts the other workers; nil once it has
}

// shareEvery is how many transitions a worker takes before it gives work away, and
// between two times. A search shorter than this is the same on any number of cores.
const shareEvery = 1 << 12

var errStopped = errors.New("another worker has ended the search")

func newPool(a *attempt.Attempt, width int) *pool {
	c := &pool{Attempt: a, width: width, size: max(1, a.Options.Jobs)}
	c.changed.L = &c.mu
	clear(a.Options.Tuning.Traces)
	return c
}

func (c *pool) run() error {
	turns := append(slices.Clone(c.Options.Turns), make([]*search.Turn, c.size)...)
	workers, crashes := make([]*worker, c.size), make([]error, c.size)
	work := func(i int) {
		defer func() {
			if crashes[i] = search.Crashed(recover()); crashes[i] != nil {
				c.stop(crashes[i])
			}
		}()
		workers[i] = c.newWorker(turns[i])
		defer workers[i].report()
		if err := workers[i].serve(i == 0); err != nil {
			c.stop(err)
		}
	}
	var others sync.WaitGroup
	c.recruit = func() {
		for i := 1; i < c.size; i++ {
			c.busy++
			others.Go(func() {
				turns[i].Take()
				defer turns[i].Leave()
				work(i)
			})
		}
	}
	c.busy = 1
	c.hungry.Store(c.size > 1)
	work(0)
	if c.recruit == nil {
		turns[0].Leave()
		others.Wait()
		turns[0].Take()
	}
	if crash := cmp.Or(crashes...); crash != nil {
		panic(crash)
	}
	summary := c.Options.Summary
	*summary = search.Summary{Weight: workers[0].weight}
	if !c.spinsAdding.Load() {
		summary.SumSteps = mostDepth
	}
	for _, r := range workers {
		if r != nil {
			summary.Executions += r.executions
			summary.Transitions += r.transitions
		}
	}
	return c.err
}

// stop ends the search with an error, unless it has one.
func (c *pool) stop(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.err = cmp.Or(c.err, err)
	c.stopped.Store(true)
	c.changed.Broadcast()
}

func (c *pool) noteTrace(hash uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.Options.Tuning.Traces[hash]++
}

// next returns a subtree to cover, or nil when the search is over. A worker gives up its
// core while it waits for one.
func (c *pool) next(turn *search.Turn) *subtree {
	c.mu.Lock()
	if c.busy--; len(c.due) == 0 && c.busy > 0 && c.err == nil {
		turn.Leave()
		defer turn.Take()
	}
	defer c.mu.Unlock()
	for len(c.due) == 0 && c.busy > 0 && c.err == nil {
		c.hungry.Store(true)
		c.changed.Wait()
	}
	if len(c.due) == 0 || c.err != nil {
		c.changed.Broadcast()
		return nil
	}
	w := c.due[len(c.due)-1]
	c.due, c.busy = c.due[:len(c.due)-1], c.busy+1
	return w
}

// offer adds subtrees, under c.mu.
func (c *pool) offer(subtrees ...*subtree) {
	c.due = append(c.due, subtrees...)
	if c.recruit == nil {
		c.hungry.Store(false)
		c.changed.Broadcast()
	}
}

// offerBranches adds the moves of w's thread that come after w, under c.mu.
func (c *pool) offerBranches(w *subtree, count int) {
	for branch := w.branch + 1; branch < count; branch++ {
		c.offer(&subtree{from: w.from, after: w.after, thread: w.thread, branch: branch})
	}
}

// serve covers subtrees until none is left. The worker that leads starts from the first state.
func (r *worker) serve(leads bool) (err error) {
	r.putOffSharing()
	if leads && r.pool.Options.Shard.Count > 1 {
		err = r.plan()
	} else if leads {
		err = r.cover(nil)
	}
	for err == nil {
		w := r.pool.next(r.turn)
		if w == nil {
			break
		}
		err = r.cover(w)
	}
	return err
}

func (r *worker) cover(w *subtree) error {
	if err := r.reach(w); err != nil {
		return err
	}
	if err := r.exhaust(); err != nil {
		return err
	}
	r.share(0)
	return nil
}

// reach goes back as far as it must, and then on through w; for nil, to the first state.
func (r *worker) reach(w *subtree) error {
	var route []*subtree
	for at := w; at != nil; at = at.from.from {
		route = append(route, at)
	}
	slices.Reverse(route)
	common := 0
	for common < min(len(r.trunk), r.depth) && route[common] == r.trunk[common] { // w is in no trunk yet
		common++
	}
	for r.trunk = r.trunk[:common]; r.depth > common; {
		r.retreat()
	}
	if r.depth < 0 {
		r.depth = 0
		if err := r.arrive(); err != nil {
			return err
		}
	}
	for _, each := range route[common:] {
		f := &r.frames[r.depth]
		r.trunk = append(r.trunk, each)
		if r.face(f, each, each == w); r.Limit != nil || len(f.moves) == 0 {
			return r.Limit
		}
		if err := r.step(f); err != nil {
			return err
		}
	}
	return nil
}

// face makes w the next move from f, whatever has been tried from there before.
func (r *worker) face(f *frame, w *subtree, fresh bool) {
	inherited := slices.DeleteFunc(r.sleepSet[f.sleepSet:], func(n sleeper) bool { return f.tried&(1<<n.thread) != 0 })
	r.sleepSet, f.asleep, f.tried = r.sleepSet[:f.sleepSet+len(inherited)], f.asleep&^f.tried, 0
	for earlier := w.after; earlier != 0; earlier &= earlier - 1 {
		r.turnTo(f, earlier.First())
		r.sleep(f)
	}
	r.turnTo(f, w.thread)
	r.pool.mu.Lock()
	defer r.pool.mu.Unlock()
	if f.backtrack, f.branch = w.from.threads, w.branch; fresh && w.branch == 0 {
		r.pool.offerBranches(w, len(f.moves))
	}
}

// open reports whether a frame has a move that is still to be taken.
func (f *frame) open() bool { return f.due() != 0 || f.branch < len(f.moves) }

// give lets the other workers have what is due from the first open frame, which is
// likely to be the most.
func (r *worker) give() {
	r.putOffSharing()
	depth := len(r.trunk)
	for depth < r.depth-1 && !r.frames[depth].open() {
		depth++
	}
	if r.frames[depth].open() {
		r.share(min(depth+1, r.depth))
	} else {
		r.share(0)
	}
	r.pool.mu.Lock()
	defer r.pool.mu.Unlock()
	if recruit := r.pool.recruit; recruit != nil {
		r.pool.recruit = nil
		recruit()
	}
}

func (r *worker) putOffSharing() {
	if !r.pool.Options.Tuning.EarlySplit {
		r.nextShare = r.transitions + shareEvery
	}
}

// share makes forks of the first frames, up to a depth, and offers the subtrees that
// are newly due from any fork.
func (r *worker) share(depth int) {
	c := r.pool
	c.mu.Lock()
	defer c.mu.Unlock()
	for d := len(r.trunk); d < depth; d++ {
		f := &r.frames[d]
		w := &subtree{from: &fork{threads: f.tried | 1<<f.thread, depth: d}, after: f.tried, thread: f.thread, branch: f.branch - 1}
		if d > 0 {
			w.from.from = r.trunk[d-1]
		}
		r.trunk = append(r.trunk, w)
		c.offerBranches(w, len(f.moves))
	}
	for d, w := range r.trunk {
		f, at := &r.frames[d], w.from
		for due := f.due() &^ at.threads; due != 0; due &= due - 1 {
			c.offer(&subtree{from: at, after: at.threads, thread: due.First()})
			at.threads |= 1 << due.First()
		}
		f.backtrack = at.threads
	}
}
