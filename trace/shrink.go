package trace

import (
	"context"
	"errors"
	"math"
	"slices"

	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// The budget of a shrink, in steps: a fixed part, so that ordinary findings take
// a few milliseconds, and a number of passes over a long run. A long run that a few
// passes in a row do not improve is taken to be as good as it gets.
const (
	baseBudget = 20_000
	runPasses  = 40
	maxBudget  = 4_000_000

	basePatience = 100_000
	idlePasses   = 3

	movesPerStep = 64 // as many are copied in the time of a step
)

// Shrink returns a run with the same bug as run that is as easy to follow as it
// can find: with the fewest faults, then stale reads, spurious wakeups and timeouts, then the least
// stalling, the fewest context switches, then the fewest steps. Unless ctx ends first, the
// result depends only on the arguments. If run is no witness, it is returned.
//
// The method is that of Jalbert and Sen, "A trace simplification technique for
// effective debugging of concurrent programs" (2010): drop or join the stretches
// in which one thread runs, and keep each change after which the bug remains.
func Shrink(ctx context.Context, program *vm.Program, options vm.Options, run sched.Run) sched.Run {
	if ctx.Err() != nil || len(run.Steps) > maxBudget/idlePasses {
		return run
	}
	s, err := newShrinker(ctx, program, options, run)
	if err != nil {
		return run
	}
	for before := (cost{faults: math.MaxInt}); s.best.cost.below(before) && s.going(); {
		before = s.best.cost
		s.dropFaults()
		s.dropOddities()
		s.dropStalls()
		s.dropActors()
		s.groupWindows()
		s.joinStretches()
		s.trimStretches()
	}
	if run.Cycle == 0 && slices.Equal(s.best.steps, run.Steps) {
		return run
	} else if shrunk, ok := s.result(); ok {
		return shrunk
	}
	return run
}

var errSpent = errors.New("the budget is spent")

type shrinker struct {
	player
	ctx     context.Context
	endless bool
	limit   int // the most steps worth trading for fewer switches
	best    attempt
	price   int // of one pass over the first run
	floor   int // the budget at which it gives up, unless it finds a better run first
}

func newShrinker(ctx context.Context, program *vm.Program, options vm.Options, run sched.Run) (*shrinker, error) {
	s := &shrinker{ctx: ctx, endless: options.Config.Endless, limit: 2*len(run.Steps) + 64}
	s.player = player{budget: math.MaxInt, actors: map[descent]actor{}, ids: map[actor]sched.ThreadID{}}
	var err error
	if s.monitor, err = monitorOf(program, options); err != nil {
		return nil, err
	}
	// Local code is paid for too: in another order it may run for long, or for ever.
	options.Interrupt = func() error {
		if s.budget -= pollPrice; s.budget <= 0 {
			return errSpent
		}
		return ctx.Err()
	}
	world, err := vm.NewWorld(program, options)
	if err != nil {
		return nil, err
	}
	s.world, s.start = world, world.Snapshot()
	if s.goal, err = s.goalOf(run); err != nil {
		return nil, err
	}
	s.budget = math.MaxInt
	s.rewind()
	for _, step := range run.Steps[:len(run.Steps)-run.Cycle] {
		s.take(step)
	}
	if s.keep(); s.budget == 0 {
		return nil, errSpent
	}
	if s.price = math.MaxInt - s.budget; run.Cycle > 0 {
		if s.goal.loop, err = newLoop(world, run.Steps[len(run.Steps)-run.Cycle:]); err != nil {
			return nil, err
		}
	}
	s.budget = min(baseBudget+runPasses*len(run.Steps), maxBudget)
	s.budget += runPasses * pollPrice * min(options.Config.Patience, 100)
	s.renew()
	s.offer(s.best.moves) // the goal may come before the end
	return s, nil
}

// goalOf confirms a run, and returns its bug.
func (s *shrinker) goalOf(run sched.Run) (goal, error) {
	s.world.Restore(s.start)
	x := witness{world: s.world, endless: s.endless, monitor: s.monitor}
	found, err := x.confirm(run, x.step)
	if err != nil {
		return goal{}, err
	}
	return goal{kind: found.kind, places: found.places(s.world)}, nil
}

// result returns the best run, if it still has the bug.
func (s *shrinker) result() (sched.Run, bool) {
	run := sched.Run{Kind: s.goal.kind, Steps: s.best.steps}
	s.budget = math.MaxInt
	if s.goal.loop != nil {
		s.world.Restore(s.start)
		for _, step := range run.Steps {
			if s.world.Step(step) != nil {
				return run, false
			}
		}
		cycle := s.goal.loop.enter(s.world)
		run.Steps, run.Cycle = append(run.Steps, cycle...), len(cycle)
	}
	g, err := s.goalOf(run)
	return run, err == nil && (s.goal.loop != nil || slices.Equal(g.places, s.goal.places))
}

func (s *shrinker) going() bool { return s.budget > s.floor && s.ctx.Err() == nil }

func (s *shrinker) renew() {
	s.floor = max(0, s.budget-basePatience-idlePasses*s.price)
}

func (s *shrinker) keep() { s.best = attempt{slices.Clone(s.steps), slices.Clone(s.moves), s.cost} }

// offer plays a plan, and keeps the run if it is the best so far.
func (s *shrinker) offer(plan []move) bool {
	s.budget -= len(s.best.moves) / movesPerStep // for making the plan, however soon it fails
	better := s.going() && s.play(plan, s.limit, s.best.cost)
	if better {
		s.keep()
		s.renew()
	}
	return better
}

// stretches splits the best run where the thread changes.
func (s *shrinker) stretches() (all [][]move) {
	for moves := s.best.moves; len(moves) > 0; {
		n := 1
		for n < len(moves) && moves[n].actor == moves[0].actor {
			n++
		}
		all, moves = append(all, moves[:n]), moves[n:]
	}
	return all
}

// dropOddities makes the odd moves in ever smaller parts of the run ordinary.
func (s *shrinker) dropOddities() {
	for size := len(s.best.moves); size > 0; size /= 2 {
		for from := 0; from < len(s.best.moves) && s.going(); from += size {
			to := min(from+size, len(s.best.moves))
			if !slices.ContainsFunc(s.best.moves[from:to], move.odd) {
				continue
			}
			plan := slices.Clone(s.best.moves)
			for i := from; i < to; i++ {
				if plan[i].odd() {
					plan[i].choice = 0
				}
			}
			s.offer(plan)
		}
	}
}

// dropActors leaves out ever smaller groups of threads.
func (s *shrinker) dropActors() {
	for size := actor(len(s.actors)); size > 0; size /= 2 {
		for from := mainActor + 1; int(from) <= len(s.actors) && s.going(); from += size {
			among := func(m move) bool { return from <= m.actor && m.actor < from+size }
			if slices.ContainsFunc(s.best.moves, among) {
				s.offer(slices.DeleteFunc(slices.Clone(s.best.moves), among))
			}
		}
	}
}

// groupWindows takes ever fewer stretches at a time, and drops them, or lets each
// thread take all its steps among them at once.
func (s *shrinker) groupWindows() {
	all := s.stretches()
	for size := len(all); size > 0; size /= 2 {
		for from := 0; from < len(all) && s.going(); from += size {
			to := min(from+size, len(all))
			before, after := slices.Concat(all[:from]...), slices.Concat(all[to:]...)
			if s.offer(slices.Concat(before, after)) || to-from > 2 && s.offer(slices.Concat(before, grouped(all[from:to]), after)) {
				all = s.stretches()
			}
		}
	}
}

func grouped(stretches [][]move) []move {
	var groups [][]move
	places := map[actor]int{}
	for _, stretch := range stretches {
		at, seen := places[stretch[0].actor]
		if !seen {
			at, places[stretch[0].actor], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], stretch...)
	}
	return slices.Concat(groups...)
}

// joinStretches moves a stretch up or down to the next of the same thread.
func (s *shrinker) joinStretches() {
	all := s.stretches()
	for i := 0; i < len(all) && s.going(); i++ {
		gap := slices.IndexFunc(all[i+1:], func(stretch []move) bool { return stretch[0].actor == all[i][0].actor })
		if gap < 0 {
			continue
		}
		j := i + 1 + gap
		before, between, after := slices.Concat(all[:i]...), slices.Concat(all[i+1:j]...), slices.Concat(all[j+1:]...)
		if s.offer(slices.Concat(before, all[i], all[j], between, after)) || s.offer(slices.Concat(before, between, all[i], all[j], after)) {
			all = s.stretches()
			i--
		}
	}
}

// trimStretches takes steps off the end of each stretch.
func (s *shrinker) trimStretches() {
	all := s.stretches()
	for i := 0; i < len(all); i++ {
		for cut := len(all[i]) / 2; cut > 0 && i < len(all) && s.going(); {
			kept := all[i][:max(len(all[i])-cut, 0)]
			if s.offer(slices.Concat(slices.Concat(all[:i]...), kept, slices.Concat(all[i+1:]...))) {
				all = s.stretches()
			} else {
				cut /= 2
			}
		}
	}
}
