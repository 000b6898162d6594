// Package sample runs random schedules on a vm.World. It finds bugs in programs
// too large to cover, and proves nothing.
//
// Each run has a policy, which gives every thread a priority; the ready thread
// with the highest goes next.
//
//   - SURW (Zhao, Wolff, Mathur and Roychoudhury 2025) picks one shared object, and
//     makes all orders of the accesses to it about equally likely.
//   - PCT (Burckhardt, Kothari, Musuvathi and Nagarakatte 2010) runs threads in a
//     fixed random order, which changes at a few random steps.
//   - POS (Yuan, Yang and Gu 2018) gives each operation a random priority, and draws
//     it again whenever another thread uses its object.
//
// The first two need to know how long the threads run and what they touch, so now
// and then a run is a survey: a plain random walk that counts. Where the papers
// assume sequential consistency and threads that never spin, a run here also has a
// mood, which says how often loads are stale and wakeups spurious, and a thread
// that far outlasts its survey has to give way to the others. Some runs
// are POS on a loaded machine; see lag.go and sweep.go.
//
// A run depends only on the task's seed and the runs before it.
package sample

import (
	"context"
	"errors"
	"math/bits"
	"math/rand/v2"

	"pepcheck/explore/search"
	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// Method is a way to draw schedules.
type Method uint8

// The methods.
const (
	Rotate Method = iota // each of the others in turn
	SURW
	PCT
	POS
)

func (m Method) String() string { return [...]string{"rotate", "surw", "pct", "pos"}[m] }

// Options are the settings of a sampler. The zero value is the default.
type Options struct {
	Method Method

	// Part, counted from 0, selects one of Parts independent streams of schedules.
	Part, Parts int

	// Executions is the most runs to make; 0 means no limit.
	Executions int64

	// Observe, if set, is lent the steps of each run as it ends.
	Observe func([]sched.Step)
}

// ErrExhausted says that a sampler has made as many runs as its Options allow.
var ErrExhausted = errors.New("the sampler has run all its schedules")

// Search returns a search that samples until something stops it. It never returns nil.
func Search(options Options) search.Func {
	return func(ctx context.Context, task *search.Task) error {
		s, err := New(ctx, task, options)
		for err == nil {
			err = s.Advance(1 << 16)
		}
		return err
	}
}

// A Sampler samples in slices, so that it can share a core with other searches.
// It is not safe for concurrent use.
type Sampler struct {
	ctx      context.Context
	task     *search.Task
	options  Options
	world    *vm.World
	start    *vm.Snapshot
	random   *rand.Rand
	suspects map[source.Span]bool

	runs     int64
	cuts     uint    // runs that reached their limit
	profile  *survey // the latest; nil before the first run
	run      run
	sweep    sweep
	rarities rarities
	running  bool
	sawEnd   bool
}

// New returns a sampler that works on task until ctx ends.
func New(ctx context.Context, task *search.Task, options Options) (*Sampler, error) {
	w, err := vm.NewWorld(task.Program, task.Options(ctx))
	if err != nil {
		return nil, err
	}
	stream := uint64(max(options.Parts, 1))<<32 | uint64(options.Part)
	s := &Sampler{
		ctx: ctx, task: task, options: options, world: w, start: w.Snapshot(),
		random: rand.New(rand.NewPCG(task.Seed, stream)), suspects: map[source.Span]bool{},
		rarities: rarities{meetings: tallies{}, tries: tallies{}, swept: map[[2]source.Span]bool{}},
	}
	for _, span := range task.Suspects {
		s.suspects[span] = true
	}
	return s, nil
}

// Advance takes some more steps, going on with the run that the last call left.
// How they are sliced makes no difference to the schedules. It returns nil if the
// sampler can go on; otherwise what a search.Func would, or ErrExhausted.
func (s *Sampler) Advance(steps int) error {
	const pollEvery = 256
	for i := range steps {
		if i%pollEvery == 0 && s.ctx.Err() != nil {
			return context.Cause(s.ctx)
		}
		if !s.running {
			if s.options.Executions > 0 && s.runs == s.options.Executions {
				return ErrExhausted
			}
			s.begin()
		}
		if err := s.step(); err != nil {
			s.running = false
			return err
		}
		s.sawEnd = s.sawEnd || !s.running && s.profile.cutAt == 0
	}
	return nil
}

// SawEnd reports whether a survey has got to the end of the program.
func (s *Sampler) SawEnd() bool { return s.sawEnd }

// Finished returns how many runs it has made, less the one under way.
func (s *Sampler) Finished() int64 {
	if s.running {
		return s.runs - 1
	}
	return s.runs
}

// Computed is World.Computed, over all runs so far.
func (s *Sampler) Computed() int { return s.world.Computed() }

const (
	surveyEvery = 32 // runs; coprime to the length of the rotation

	shortestLimit = 1 << 12 // steps in a run
	longestLimit  = 1 << 23
)

// nextLimit returns the most steps that the next run may take. Until a survey has
// seen the program end, most runs are short and a few are ever longer, after the
// restarts of Luby, Sinclair and Zuckerman (1993).
func (s *Sampler) nextLimit() int {
	doublings := bits.TrailingZeros(s.cuts + 1)
	if !s.task.Config.Endless { // the end is worth more than many beginnings
		doublings *= 2
	}
	limit := shortestLimit << min(doublings, bits.Len(longestLimit/shortestLimit))
	if s.profile != nil && s.profile.cutAt == 0 {
		limit = max(limit, 8*s.profile.steps)
	}
	return min(limit, longestLimit)
}

// nextPolicy returns the policy of the next run, which may take limit steps.
func (s *Sampler) nextPolicy(limit int) policy {
	method := s.options.Method
	if method == Rotate {
		method = SURW + Method(s.runs%3)
	}
	switch {
	case s.runs%surveyEvery == 0 || s.profile.cutAt > 0 && s.profile.cutAt < limit:
		return newSurvey(&s.run)
	case method == PCT:
		return newPCT(&s.run, s.profile)
	case method == SURW && len(s.profile.contended) > 0:
		return newSURW(&s.run, s.profile)
	}
	return pos{&s.run}
}
