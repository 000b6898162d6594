package dpor

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"pepcheck/explore/internal/conflict"
	"pepcheck/explore/internal/steps"
)

// Shards divide DPOR as a pool does, but cannot hand each other subtrees. So each first
// runs the same few executions, the plan, and the subtrees that are then due are dealt out.
//
// A shard can still find a race that calls for one more thread at a fork of the plan.
// It cannot tell the others, so it tries that thread itself. Several shards may do
// so, which repeats work but loses none. The plan therefore has two aims:
//
//   - To leave no large subtree, it takes in turn the one with the most races below it
//     and the shallowest. Either measure alone misses some.
//   - To leave few races unknown, it looks one step ahead in every thread, spends half
//     its executions on dives to the end of the tree, and keeps together the subtrees
//     below any fork that few executions have passed.

const (
	fewestPlanned   = 128 // executions for each shard, which double while the plan is cheap
	cheapPlan       = 16  // times its steps, that a shard has left; this doubles too, so a plan grows as the root of the work
	subtreesWeighed = 16
	runsPerFork     = 4

	mostPlanned   = 1 << 13 // executions for each shard
	mostPlanSteps = 1 << 25 // in all its executions, whose shared beginnings cost time too
	mostPlanParts = 1 << 20 // forks and subtrees
)

type planner struct {
	*worker
	byRank, byDepth queues
	runs, dives     int // executions
	steps, parts    int
	rivals          []int // by depth: the threads whose next steps conflict with the one taken
	sum             steps.Fingerprint
}

// queues holds subtrees by a small number, oldest first. Some have been taken since.
type queues [][]*subtree

func (q *queues) add(at int, w *subtree) {
	for len(*q) <= at {
		*q = append(*q, nil)
	}
	(*q)[at] = append((*q)[at], w)
}

// first returns the first subtree that is due, with the queues in this order, or nil.
func (q queues) first(order iter.Seq2[int, []*subtree]) *subtree {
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
	ranksPerRace = 2    // a race is taken to double the executions
	highestRank  = 1000 // so that sizes stay finite
)

// size is a guess at the executions below w.
func (w *subtree) size() float64 { return math.Exp2(float64(w.rank) / ranksPerRace) }

// plan runs the executions that all shards share, and leaves this shard's subtrees due.
func (r *worker) plan() error {
	p, count := &planner{worker: r}, r.pool.Options.Shard.Count
	goal := fewestPlanned
	if r.pool.Options.Tuning.EarlySplit {
		goal = 1
	}
	_, err := p.execute(nil, false)
	for more := true; more && err == nil; goal *= 2 {
		if err = p.grow(goal * count); err == nil {
			more, err = p.cheap(cheapPlan * goal / fewestPlanned)
		}
		more = more && goal < mostPlanned
	}
	if err == nil {
		err = p.pool.Check() // a guess that fails before the deal fails in every shard alike
	}
	if err == nil {
		p.deal()
	}
	return err
}

func (p *planner) full() bool { return p.steps >= mostPlanSteps || p.parts >= mostPlanParts }

// grow adds executions until there are this many, or no subtree is due.
func (p *planner) grow(executions int) error {
	for p.runs+p.dives < executions && !p.full() {
		w := p.byRank.first(slices.Backward(p.byRank))
		if p.runs%2 == 0 {
			w = p.byDepth.first(slices.All(p.byDepth))
		}
		if w == nil {
			break
		}
		found, err := p.execute(w, false)
		for diving := p.dives < p.runs; diving && len(found) > 0 && !p.full(); p.dives++ {
			found, err = p.execute(found[len(found)-1], true)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// cheap reports whether each shard has this many times the plan's steps left, by covering a
// few of the subtrees until that is clear. Their ranks would be out by a factor of five.
func (p *planner) cheap(times int) (bool, error) {
	due := p.due()
	if len(due) == 0 || p.full() || p.pool.Options.Tuning.EarlySplit {
		return false, nil
	}
	var weighed []*subtree
	for subtrees := range slices.Chunk(due, max(1, len(due)/subtreesWeighed)) {
		weighed = append(weighed, subtrees[len(subtrees)/2])
	}
	enough := p.transitions + p.transitions*int64(times*p.pool.Options.Shard.Count*len(weighed))/int64(len(due))
	for len(weighed) > 0 && !p.full() {
		last := len(weighed) - 1
		found, err := p.execute(weighed[last], true)
		if weighed = append(weighed[:last], found...); err != nil || p.transitions >= enough {
			return true, err
		}
	}
	return false, nil
}

// due lists the subtrees that the plan has not taken, from the shallowest.
func (p *planner) due() []*subtree {
	return slices.DeleteFunc(slices.Concat(p.byDepth...), func(w *subtree) bool { return w.planned })
}

// execute runs one execution through w, and queues and returns the subtrees that it calls
// for, from the shallowest. A dive says little of the races at the forks above it.
func (p *planner) execute(w *subtree, diving bool) (found []*subtree, err error) {
	if w != nil {
		w.planned = true
	}
	if !diving {
		p.runs++
	}
	if err := p.reach(w); err != nil {
		return nil, err
	}
	floor := len(p.trunk)
	p.rivals = append(p.rivals, make([]int, floor)...)[:floor]
	for p.depth >= floor && len(p.frames[p.depth].moves) > 0 {
		f := &p.frames[p.depth]
		if p.rivals = append(p.rivals, p.lookAhead(f)); p.Limit != nil {
			return nil, p.Limit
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
		if p.sum = p.sum.MixedWith([]uint32{uint32(taken.thread), uint32(taken.branch)}); !diving {
			taken.from.runs++
		}
	}
	ranks := p.ranks()
	found, p.pool.due = p.pool.due, nil
	for _, due := range found {
		due.rank = ranks[due.from.depth]
		p.byRank.add(due.rank, due)
		p.byDepth.add(due.from.depth, due)
	}
	p.steps, p.parts = p.steps+p.depth, p.parts+len(p.trunk)-floor+len(found)
	return found, nil
}

// lookAhead makes due each thread whose next step conflicts with the one chosen at f,
// which otherwise only some executions would show, and counts them.
func (p *planner) lookAhead(f *frame) (rivals int) {
	chosen := slices.Clone(p.touchesOf(f.moves[0].Step))
	conflicts := func(t conflict.Touch) bool { return slices.ContainsFunc(chosen, t.Conflicts) }
	for thread := range p.ThreadsOf(&f.State) {
		if thread == f.thread || f.asleep&(1<<thread) != 0 {
			continue
		}
		if moves := p.movesOf(&f.State, thread, p.spun[thread]); p.Limit != nil {
			break
		} else if len(moves) > 0 && slices.ContainsFunc(p.touchesOf(moves[0].Step), conflicts) {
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

// A piece is some subtrees that go to one shard.
type piece struct {
	subtrees []*subtree
	size     float64
}

// deal hands out the pieces from the largest down, to and fro along the shards. That
// relies only on the order of their sizes, which can be far from the truth.
func (p *planner) deal() {
	pieces := p.pieces()
	if len(pieces) == 0 {
		return // the plan was the whole search
	}
	slices.SortStableFunc(pieces, func(a, b *piece) int { return cmp.Compare(b.size, a.size) })
	d := p.pool.NewDeal("dpor")
	for _, each := range pieces {
		for _, w := range each.subtrees {
			p.sum = p.sum.MixedWith([]uint32{uint32(w.from.depth), uint32(w.thread), uint32(w.branch)})
		}
		p.sum = p.sum.MixedWith([]uint32{uint32(len(each.subtrees))})
	}
	d.Describe(fmt.Sprint(p.sum))
	shard, count := p.pool.Accept(d), p.pool.Options.Shard.Count
	for i, each := range pieces {
		if i/count%2 == 1 {
			i = count - 1 - i%count
		}
		if shard.Owns(i) {
			p.pool.due = append(p.pool.due, each.subtrees...)
		}
	}
}

func (p *planner) pieces() (pieces []*piece) {
	leastRuns := runsPerFork
	if p.pool.Options.Tuning.EarlySplit {
		leastRuns = 1
	}
	under := map[*subtree]*piece{}
	for _, w := range p.due() {
		top := w
		for top.from.runs < leastRuns && top.from.from != nil {
			top = top.from.from
		}
		if under[top] == nil {
			under[top] = &piece{}
			pieces = append(pieces, under[top])
		}
		under[top].subtrees, under[top].size = append(under[top].subtrees, w), under[top].size+w.size()
	}
	return pieces
}
