package states

import (
	"math/bits"
	"math/rand/v2"
	"slices"
)

// DPOR needs its executions in no particular order, as long as the threads tried
// from a state keep theirs: each sleeps while the later ones are tried. So every
// shard makes the same plan, by running one random execution from the shallowest
// way that is due, again and again. The ways at which the plan ends are dealt out.
//
// A shard can find a race that calls for one more thread at a state of the plan.
// It cannot tell the others, so it tries that thread itself, after the planned
// ones. Several shards may do so, which repeats work but loses none.

const (
	plannedPerShard = 256 // executions
	runsPerFork     = 4
	mostForks       = 1 << 19
)

// A fork is a state in the plan.
type fork struct {
	from    *way // nil for the first state
	depth   int
	runs    int       // of the plan's executions, those that pass through it
	threads threadSet // as frame.backtrack
	ways    []*way    // the moves of those threads, in the order that they are tried
}

// A way is a move from a fork.
type way struct {
	from           *fork
	to             *fork // nil if the plan ends here
	thread, branch int
	wanted         bool // it is, or leads to, a piece of this shard
}

type planner struct {
	*reduction
	random *rand.Rand
	due    [][]*way // by depth; some have been taken since
	forks  int
}

// divide covers this shard's part of the executions.
func (r *reduction) divide() error {
	root, err := r.plan()
	if root == nil {
		return err
	}
	if err := r.restart(); err != nil {
		return err
	}
	return r.cover(root)
}

// plan runs the executions that all shards share, and marks this shard's pieces.
// It returns nil if those executions were all that there are.
func (r *reduction) plan() (*fork, error) {
	p, root := &planner{reduction: r, random: rand.New(rand.NewPCG(0, 0))}, &fork{}
	executions, leastRuns := r.options.Shard.Count*plannedPerShard, runsPerFork
	if r.options.EarlySplit {
		executions, leastRuns = r.options.Shard.Count, 2
	}
	for at := root; ; {
		if err := p.execute(at); err != nil {
			return nil, err
		}
		next := p.shallowest()
		if next == nil {
			return nil, nil
		}
		if executions--; executions == 0 || p.forks >= mostForks {
			break
		}
		at = next.extend()
	}
	d, pieces := r.newDeal("dpor"), root.cut(nil, leastRuns)
	slices.SortStableFunc(pieces, func(a, b *way) int { return a.from.depth - b.from.depth })
	root.describe(d)
	shard := r.accept(d)
	for i, w := range pieces {
		for mine := shard.Owns(i); mine && w != nil && !w.wanted; w = w.from.from {
			w.wanted = true
		}
	}
	return root, nil
}

func (w *way) extend() *fork {
	w.to = &fork{from: w, depth: w.from.depth + 1}
	return w.to
}

// cut drops the forks that too few executions have passed to show their races, and
// appends the ways at which the plan then ends.
func (n *fork) cut(ends []*way, least int) []*way {
	for _, w := range n.ways {
		if w.to != nil && w.to.runs >= least {
			ends = w.to.cut(ends, least)
		} else {
			w.to, ends = nil, append(ends, w)
		}
	}
	return ends
}

func (n *fork) describe(d deal) {
	d.describe(n.threads, len(n.ways))
	for _, w := range n.ways {
		if d.describe(w.thread, w.to != nil); w.to != nil {
			w.to.describe(d)
		}
	}
}

func (p *planner) shallowest() *way {
	for depth := range p.due {
		for ways := &p.due[depth]; len(*ways) > 0; *ways = (*ways)[1:] {
			if w := (*ways)[0]; w.to == nil {
				return w
			}
		}
	}
	return nil
}

// execute runs one execution through a new fork, and adds it to the plan with the
// ways that its races call for.
func (p *planner) execute(at *fork) error {
	if err := p.reach(at); err != nil {
		return err
	}
	for ; p.frames[p.depth].backtrack != 0; at = at.ways[0].extend() {
		f := &p.frames[p.depth]
		for len(at.ways) == 0 { // arrive has found that some thread can go
			if thread := p.random.IntN(len(p.threadsOf(&f.state))); f.asleep&(1<<thread) == 0 {
				if err := p.addWays(at, thread); err != nil {
					return err
				}
			}
		}
		p.forks++
		at.threads = 1 << at.ways[0].thread
		if err := p.pass(at.ways[0]); err != nil {
			return err
		}
	}
	for p.retreat(); at.from != nil; p.retreat() {
		at = at.from.from
		f := &p.frames[p.depth]
		for due := f.backtrack &^ f.asleep &^ at.threads; due != 0; due &= due - 1 {
			if err := p.addWays(at, bits.TrailingZeros64(uint64(due))); err != nil {
				return err
			}
		}
		at.threads = f.backtrack
		at.runs++
	}
	return nil
}

// addWays plans the moves of a thread from the current state.
func (p *planner) addWays(at *fork, thread int) error {
	for len(p.due) <= at.depth {
		p.due = append(p.due, nil)
	}
	for branch := range p.movesOf(&p.frames[p.depth].state, thread, p.spun[thread]) {
		w := &way{from: at, thread: thread, branch: branch}
		at.ways, p.due[at.depth] = append(at.ways, w), append(p.due[at.depth], w)
	}
	return p.limit
}

// reach starts an execution, and takes it as far as a fork.
func (p *planner) reach(at *fork) error {
	if at.from == nil {
		return p.restart()
	}
	if err := p.reach(at.from.from); err != nil {
		return err
	}
	return p.pass(at.from)
}

// pass takes a way from the state just arrived at.
func (p *planner) pass(w *way) error {
	f := &p.frames[p.depth]
	f.backtrack = w.from.threads
	for _, each := range w.from.ways[:slices.Index(w.from.ways, w)+1] {
		p.turnTo(f, each)
	}
	return p.step(f)
}

// turnTo makes w the next move from f. It must be called for each way in turn.
func (r *reduction) turnTo(f *frame, w *way) {
	if w.branch == 0 {
		if w != w.from.ways[0] {
			r.sleep(f)
		}
		r.choose(f, w.thread, r.movesOf(&f.state, w.thread, r.spun[w.thread]))
	}
	f.branch = w.branch
}

// cover is exhaust for a state of the plan, where it takes only this shard's ways.
func (r *reduction) cover(at *fork) error {
	r.frames[r.depth].backtrack = at.threads
	for _, w := range at.ways {
		f := &r.frames[r.depth]
		if r.turnTo(f, w); !w.wanted {
			continue
		}
		err := r.step(f)
		if err == nil && w.to != nil {
			err = r.cover(w.to)
		} else if err == nil {
			err = r.exhaust()
		}
		if err != nil {
			return err
		}
	}
	f := &r.frames[r.depth]
	f.branch = len(f.moves)
	return r.exhaust()
}
