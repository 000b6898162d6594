package bounded

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"pepcheck/explore/search"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// Options are the settings of a bounded search. The zero value covers the default run, on one core.
type Options struct {
	Bound int // the highest to finish

	// Schedule is the first to try. A Brief one that is Patient becomes Eager where that makes the default run far shorter.
	Schedule Schedule

	Jobs  int
	Turns []*search.Turn // the first is held throughout; jobs without one need no turn to run
	Room  func(bytes uint64) bool
	Shard search.Shard

	// Progress, if set, is called after each round, by the goroutine that holds the first turn.
	// An error ends the search.
	Progress func(Progress) error
}

// Progress is how far a search has got.
type Progress struct {
	// Deals has an entry for each bound that is finished, from 0. Shards have together covered
	// a bound if they agree up to its entry.
	Deals []string

	Schedule Schedule

	Work      int64 // so far, in the units of search.Turn
	Remaining int64 // a guess at the work left in the pass under way
}

// Bound returns the highest bound that is finished; -1 if there is none.
func (p Progress) Bound() int { return len(p.Deals) - 1 }

// Run covers every run up to options.Bound, and returns nil if it has. That is not what
// a search.Func means by nil. Its errors are those of one, or ErrEndless.
func Run(ctx context.Context, task *search.Task, options Options) error {
	s := &levels{ctx: ctx, task: task, options: options, workers: make([]*worker, max(1, min(options.Jobs, roundPieces)))}
	var err error
	if s.guide, err = s.newWorker(); err != nil {
		return err
	}
	s.start = s.guide.world.Snapshot()
	switch s.progress.Schedule = options.Schedule; {
	case options.Shard.Count > 1: // a run that needs it may fall to another shard
		s.progress.Schedule.Fairness = max(Sliced, options.Schedule.Fairness)
	case options.Schedule == Schedule{Brief: true}:
		s.progress.Schedule.Eager = s.guide.eagerIsShorter()
	}
	var blamed unfair
	for err = s.rise(); errors.As(err, &blamed); err = s.rise() {
		if s.progress.Deals = nil; s.progress.Schedule.Eager {
			s.progress.Schedule.Eager = false
		} else {
			s.progress.Schedule.Fairness = blamed.fairer
		}
	}
	return err
}

// levels is the state of one search. Workers only read it, while a round lasts.
type levels struct {
	ctx     context.Context
	task    *search.Task
	options Options
	start   *vm.Snapshot

	guide   *worker // follows long branches, and writes bugs down
	workers []*worker

	judged, listed stateSet // by the two kinds of pass
	longest        int      // steps of the default run
	shortens       bool     // histories, in the pass under way. A listed step must stay possible, so only the first to judge deviations does
	progress       Progress
}

// A branch is a deviation and the default steps after it. The default run has no parent.
type branch struct {
	parent *branch
	at     int32      // how many of the parent's default steps come first
	states int32      // that deviations can leave from; the first is the one after step
	step   sched.Step // as a schedule has it
}

// A place is one of the states of a branch.
type place struct {
	*branch
	offset int32
}

func (s *levels) rise() error {
	s.judged, s.listed, s.longest = stateSet{}, stateSet{}, 0
	var level []*branch // whose deviations make the next; nil stands for the start
	deal := xxh3.New()
	_, _ = fmt.Fprint(deal, s.progress.Schedule)
	for bound := 0; ; bound++ {
		if s.shortens = s.progress.Schedule.Brief && bound == 1; bound == 0 || len(level) > 0 {
			if _, err := s.pass(level, true); err != nil {
				return err
			}
		}
		s.progress.Deals, s.progress.Remaining = append(s.progress.Deals, fmt.Sprintf("%016x", deal.Sum64())), 0
		if err := s.report(); bound >= s.options.Bound {
			return nil
		} else if err != nil {
			return err
		}
		if s.shortens = false; bound == 0 || len(level) > 0 {
			var err error
			if level, err = s.pass(level, false); err != nil {
				return err
			}
		}
		for _, b := range level {
			_, _ = deal.Write([]byte{byte(b.at), byte(b.states), byte(b.states >> 8), byte(b.step.Thread), byte(b.step.Choice)})
		}
	}
}

// A piece is some states to deviate from, and what came of that.
type piece struct {
	from     []place // nil for the default run
	first    int     // the number of the first, in its course
	trail    trail   // that leads towards the first
	onward   trail   // that leads to the last
	seen     stateSet
	branches []*branch
	sights   []sight
	steps    int
	work     int
	err      error
}

// pass makes the level after parents, and either judges it or returns its branches.
func (s *levels) pass(parents []*branch, judging bool) (level []*branch, err error) {
	if parents == nil {
		p := &piece{}
		err = s.finish([]*piece{p}, judging)
		return p.branches, err
	}
	var shard search.Shard
	if judging {
		shard = s.options.Shard
	}
	made := map[int][]*branch{}
	for c := newCourse(parents, shard); len(c.lanes) > 0; {
		round := c.round()
		if err := s.finish(round, judging); err != nil {
			return nil, err
		}
		for _, p := range round {
			if len(p.branches) > 0 {
				made[p.first] = p.branches
			}
		}
		if s.progress.Remaining = c.advance(round); len(c.lanes) > 0 {
			if err := s.report(); err != nil {
				return nil, err
			}
		}
	}
	for _, first := range slices.Sorted(maps.Keys(made)) {
		level = append(level, made[first]...)
	}
	return level, nil
}

// finish works on a round, and takes in what it finds.
func (s *levels) finish(round []*piece, judging bool) error {
	s.runRound(round, judging)
	for _, p := range round {
		if err := s.absorb(p, judging); err != nil {
			return err
		}
	}
	s.spend(s.guide.takeWork())
	return nil
}

// runRound works on pieces, with as many cores as there are.
func (s *levels) runRound(round []*piece, judging bool) {
	var taken atomic.Int32
	work := func(job int) {
		for i := int(taken.Add(1)) - 1; i < len(round); i = int(taken.Add(1)) - 1 {
			if s.workers[job] == nil {
				if s.workers[job], round[i].err = s.newWorker(); round[i].err != nil {
					return
				}
			}
			s.workers[job].do(round[i], judging, false)
		}
	}
	helpers := max(0, min(len(s.workers), len(round))-1)
	var running sync.WaitGroup
	crashes := make(chan error, helpers)
	for job := 1; job <= helpers; job++ {
		running.Go(func() {
			s.turn(job).Take()
			defer s.turn(job).Leave()
			defer func() {
				if crash := search.Crashed(recover()); crash != nil {
					crashes <- crash
				}
			}()
			work(job)
		})
	}
	work(0)
	if helpers > 0 && s.turn(1) != nil {
		s.turn(0).Leave()
		defer s.turn(0).Take()
	}
	if running.Wait(); len(crashes) > 0 {
		panic(<-crashes)
	}
}

func (s *levels) turn(job int) *search.Turn {
	if job < len(s.options.Turns) {
		return s.options.Turns[job]
	}
	return nil
}

// absorb takes in what a piece has found.
func (s *levels) absorb(p *piece, judging bool) error {
	if errors.Is(p.err, errLong) { // alone, it can share its core and be stopped
		s.spend(p.work + s.guide.takeWork())
		s.guide.do(p, judging, true)
	}
	s.spend(p.work)
	s.task.Transitions.Add(int64(p.steps))
	if p.from == nil {
		s.longest = p.steps
	}
	known := s.known(judging)
	if bytes := known.growth(p.seen.count); bytes > 0 && s.options.Room != nil && !s.options.Room(bytes) {
		return search.ErrMemory
	}
	s.task.States.Add(int64(known.addAll(&p.seen)))
	for _, sight := range p.sights {
		if err := s.examine(sight); err != nil {
			return err
		}
	}
	return p.err
}

func (s *levels) known(judging bool) *stateSet {
	if judging {
		return &s.judged
	}
	return &s.listed
}

func (s *levels) spend(work int) {
	s.progress.Work += int64(work)
	s.turn(0).Spend(work)
}

func (s *levels) report() error {
	if s.options.Progress != nil {
		if err := s.options.Progress(s.progress); err != nil {
			return err
		}
	}
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	} else if s.options.Room != nil && !s.options.Room(0) {
		return search.ErrMemory
	}
	return nil
}
