package states

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// Shards divide DPOR as a crew does, but cannot hand each other ways. So each first
// runs the same few executions, the plan, and the ways that are then due are dealt out.
//
// A shard can still find a race that calls for one more thread at a fork of the plan.
// It cannot tell the others, so it tries that thread itself. Several shards may do
// so, which repeats work but loses none. The plan therefore has two aims:
//
//   - To leave no large way, it takes in turn the one with the most races below it
//     and the shallowest. Either measure alone misses some.
//   - To leave few races unknown, it looks one step ahead in every thread, spends half
//     its executions on dives to the end of the tree, and keeps together the ways
//     below any fork that few executions have passed.

const (
	fewestPlanned = 256 // executions for each shard
	mostPlanned   = 4096
	planShare     = 1.0 / 32 // between those, of the executions that a shard seems to have left
	runsPerFork   = 4

	mostPlanSteps = 1 << 24
	mostPlanParts = 1 << 20 // forks and ways
)

type planner struct {
	*reduction
	byRank, byDepth queues
	left            float64 // the size of the ways that are due
	parts           int
	rivals          []int // by depth: the threads whose next steps conflict with the one taken
	sum             fingerprint
}

// queues holds ways by a small number, oldest first. Some have been taken since.
type queues [][]*way

func (q *queues) add(at int, w *way) {
	for len(*q) <= at {
		*q = append(*q, nil)
	}
	(*q)[at] = append((*q)[at], w)
}

// first returns the first way that is due, with the queues in this order, or nil.
func (q queues) first(order iter.Seq2[int, []*way]) *way {
	for at := range order {
		for ; len(q[at]) > 0; q[at] = q[at][1:] {
			if w := q[at][0]; !w.planned {
				return w
			}
		}
	}
	return nil
}

const (
	ranksPerRace = 2   // a race is taken to double the executions
	highestRank  = 100 // so that sums of sizes keep their small terms
)

// size is a guess at the executions below w.
func (w *way) size() float64 { return math.Exp2(float64(w.rank) / ranksPerRace) }

// plan runs the executions that all shards share, and leaves this shard's ways due.
func (r *reduction) plan() error {
	p := &planner{reduction: r}
	var w *way
	for runs, dives, diving := 0, 0, false; ; {
		deepest, err := p.execute(w, diving)
		if err != nil {
			return err
		}
		if diving {
			dives++
		} else {
			runs++
		}
		if diving = deepest != nil && (diving || dives < runs); diving {
			w = deepest
		} else if runs%2 == 0 {
			w = p.byDepth.first(slices.All(p.byDepth))
		} else {
			w = p.byRank.first(slices.Backward(p.byRank))
		}
		if w == nil {
			return nil
		} else if p.enough(runs + dives) {
			p.deal()
			return nil
		}
	}
}

func (p *planner) enough(executions int) bool {
	count := p.options.Shard.Count
	switch {
	case p.options.EarlySplit:
		return executions >= count
	case executions >= count*mostPlanned || p.transitions >= mostPlanSteps || p.parts >= mostPlanParts:
		return true
	}
	return executions >= count*fewestPlanned && float64(executions) >= planShare*p.left/float64(count)
}

// execute runs one execution through w, and queues the ways that it calls for. It
// returns the deepest of them, or nil.
func (p *planner) execute(w *way, diving bool) (deepest *way, err error) {
	if w != nil {
		w.planned, p.left = true, p.left-w.size()
	}
	if err := p.reach(w); err != nil {
		return nil, err
	}
	floor := len(p.trunk)
	p.rivals = append(p.rivals, make([]int, floor)...)[:floor]
	for p.depth >= floor && len(p.frames[p.depth].moves) > 0 {
		f := &p.frames[p.depth]
		if p.rivals = append(p.rivals, p.lookAhead(f)); p.limit != nil {
			return nil, p.limit
		}
		if err := p.step(f); err != nil {
			return nil, err
		}
	}
	depth := p.depth
	for depth > floor && !p.frames[depth-1].open() {
		depth--
	}
	p.share(depth)
	for _, taken := range p.trunk {
		if p.sum = p.sum.mixedWith([]uint32{uint32(taken.thread), uint32(taken.branch)}); !diving {
			taken.from.runs++
		}
	}
	ranks := p.ranks()
	for _, due := range p.crew.due {
		due.rank, deepest = ranks[due.from.depth], due
		p.byRank.add(due.rank, due)
		p.byDepth.add(due.from.depth, due)
		p.left += due.size()
	}
	p.parts += len(p.trunk) - floor + len(p.crew.due)
	p.crew.due = p.crew.due[:0]
	return deepest, nil
}

// lookAhead makes due each thread whose next step conflicts with the one chosen at f,
// which otherwise only some executions would show, and counts them.
func (p *planner) lookAhead(f *frame) (rivals int) {
	chosen := slices.Clone(p.touchesOf(f.moves[0].step))
	conflicts := func(t touch) bool { return slices.ContainsFunc(chosen, t.conflicts) }
	for thread := range p.threadsOf(&f.state) {
		if thread == f.thread || f.asleep&(1<<thread) != 0 {
			continue
		}
		if moves := p.movesOf(&f.state, thread, p.spun[thread]); p.limit != nil {
			break
		} else if len(moves) > 0 && slices.ContainsFunc(p.touchesOf(moves[0].step), conflicts) {
			f.backtrack |= 1 << thread
			rivals++
		}
	}
	return rivals
}

// ranks returns for each depth a guess at the work below it, from this execution.
func (p *planner) ranks() []int {
	races, ranks := make([]float64, p.depth+1), make([]int, p.depth+1)
	for _, depth := range p.races {
		races[depth]++
	}
	below := 0.0
	for d := p.depth - 1; d >= 0; d-- {
		below += max(races[d], math.Log2(float64(1+p.rivals[d]))) + math.Log2(float64(len(p.frames[d].moves)))
		ranks[d] = min(int(ranksPerRace*below), highestRank)
	}
	return ranks
}

// A piece is some ways that go to one shard.
type piece struct {
	ways []*way
	size float64
}

// deal hands out the pieces from the largest down, to and fro along the shards. That
// relies only on the order of their sizes, which can be far from the truth.
func (p *planner) deal() {
	pieces := p.pieces()
	slices.SortStableFunc(pieces, func(a, b *piece) int { return cmp.Compare(b.size, a.size) })
	d := p.newDeal("dpor")
	for _, each := range pieces {
		for _, w := range each.ways {
			p.sum = p.sum.mixedWith([]uint32{uint32(w.from.depth), uint32(w.thread), uint32(w.branch)})
		}
		p.sum = p.sum.mixedWith([]uint32{uint32(len(each.ways))})
	}
	d.describe(p.sum)
	shard, count := p.accept(d), p.options.Shard.Count
	for i, each := range pieces {
		if i/count%2 == 1 {
			i = count - 1 - i%count
		}
		if shard.Owns(i) {
			p.crew.due = append(p.crew.due, each.ways...)
		}
	}
}

func (p *planner) pieces() (pieces []*piece) {
	leastRuns := runsPerFork
	if p.options.EarlySplit {
		leastRuns = 1
	}
	under := map[*way]*piece{}
	for _, w := range slices.Concat(p.byDepth...) {
		if w.planned {
			continue
		}
		top := w
		for top.from.runs < leastRuns && top.from.from != nil {
			top = top.from.from
		}
		if under[top] == nil {
			under[top] = &piece{}
			pieces = append(pieces, under[top])
		}
		under[top].ways, under[top].size = append(under[top].ways, w), under[top].size+w.size()
	}
	return pieces
}
