// Package states covers every behaviour of a program by composing memoised steps.
//
// A state is a vector of interned parts, one for each thread and shared object.
// A step depends only on its thread's part and the few objects that it touches,
// so the interpreter runs once for each such combination (memo.go), and the
// search itself is table look-ups and an incremental hash (expand.go).
//
// Two searches run on those steps. Search stores a fingerprint of each state
// (breadth.go) and decides livelock as it goes (livelock.go). DPOR stores nothing,
// and runs one execution for each order of the steps that conflict (dpor.go).
//
// Both start from hopeful guesses: that steps can be fused, that threads which
// look alike can swap places, that no load is ever stale. They check each guess
// against what the steps do, and start again without any that fails (guess.go).
// A bug found under a wrong guess is still a run of the program.
package states

import (
	"context"
	"errors"
	"sync"
	"time"

	"pepcheck/explore/search"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// Options are the settings of a search. The zero value uses one core and every
// reduction.
type Options struct {
	Jobs  int
	Turns []*search.Turn // one for each job, if the cores are shared; the first is held throughout

	// Room reports whether this many more bytes fit the memory budget; nil means always.
	Room func(bytes uint64) bool

	// Shard, if there are several, lets the search cover only a part; see Summary.Partition.
	Shard search.Shard

	// Summary, if set, is filled in when the search ends.
	Summary *Summary

	// Traces, if set, is left with how often DPOR's last attempt ran each trace, by its hash.
	Traces map[uint64]int

	// For tests, each reduction can be turned off or forced.
	EarlySplit bool // divide among the shards, and DPOR among its jobs, as soon as possible
	NoFusion   bool
	NoSymmetry bool
	NoSets     bool
	EagerSets  bool // use stubborn sets from the first state, however little they save
	NoFlow     bool
	NoMonitor  bool // go straight from the test for one racing atomic to views
	EagerCores bool // step every thread as a core and a tail where that works
	Hasty      bool // use the hasty thresholds
	AuditAll   bool // audit every step
	AllViews   bool // keep views for every shared atomic from the start
}

// A Summary describes the last attempt of a search.
type Summary struct {
	States, Transitions, Executions int64

	Cores     int64   // the moves that came by way of a core
	Collision float64 // bound on the chance that two states had one fingerprint
	Symmetric bool    // states that differ by swapping threads were merged
	Views     bool    // stale reads were enumerated, as they could not be ruled out
	Growth    func() []vm.Growth
	Weight    float64 // the share of the cores that DPOR last thought it was worth

	// Partition is empty unless the search covered only its shard's part. The parts of
	// all the shards cover every behaviour if they have the same Partition.
	Partition string
	Dealt     bool // this attempt or an earlier one got as far as dividing the work
}

// ErrMemory says that the states outgrew the memory budget.
var ErrMemory = errors.New("the states outgrew the memory budget")

// errRefuted ends an attempt whose guess has failed.
var errRefuted = errors.New("a guess was refuted")

// An attempt is a search under one guess.
type attempt struct {
	ctx       context.Context
	startedAt time.Time
	endedAt   func() time.Time // when ctx was first seen to have ended
	task      *search.Task
	options   Options
	limits    *thresholds
	space     *vm.Space
	facts     *facts
	guess     *guess
	flow      *flow
	first     state
	boot      int // the kernel operations before the first state

	firstDeal string // sums up how the shards divided the work, once they have
	partition string // the same, if this attempt keeps to its part
}

// attempts runs search under weaker and weaker guesses, until one holds.
func attempts(ctx context.Context, task *search.Task, options Options, first *guess, run func(*attempt) error) error {
	if options.Summary == nil {
		options.Summary = &Summary{}
	}
	if options.Room == nil {
		options.Room = func(uint64) bool { return true }
	}
	first.Outputs, first.Unfused = task.Outcomes, options.NoFusion
	first.Distinct = first.Distinct || options.NoSymmetry || task.Monitor != nil // which knows threads by their slots
	first.sequential = task.Config.Memory == sched.Sequential
	first.earlySets = options.EagerSets
	first.skipFlow, first.skipMonitor = options.NoFlow, options.NoMonitor
	first.allViews = options.AllViews && !first.sequential

	machine := task.Options(ctx)
	machine.PageWords = options.thresholds().pageWords
	a := &attempt{ctx: ctx, task: task, options: options, limits: options.thresholds(), guess: first, space: vm.NewSpace(task.Program, machine)}
	a.facts, a.startedAt, a.endedAt = newFacts(a.space), time.Now(), sync.OnceValue(time.Now)
	defer func() {
		options.Summary.Growth = a.space.Growth
		options.Summary.Partition, options.Summary.Dealt = a.partition, a.firstDeal != ""
		options.Summary.Views = a.guess.tier == viewsTier
		options.Summary.Symmetric = a.facts.symmetric(a.guess)
	}()
	for {
		err := a.start()
		if err == nil {
			err = run(a)
		}
		if err == nil {
			a.checkFlow(true)
		}
		if err != nil && !errors.Is(err, errRefuted) {
			return err
		}
		if weaker := a.facts.revise(a.guess); weaker != nil {
			a.guess = weaker
		} else if race := a.space.Race(); race != nil {
			return race
		} else {
			return err
		}
	}
}

// start computes the first state.
func (a *attempt) start() error {
	a.flow, a.facts.reach.relied = &flow{}, map[outlook]footprint{}
	a.partition = ""
	x := a.newExpander()
	x.from = &state{}
	outcome := x.stepper.Boot(x)
	if outcome.Limit != nil {
		return outcome.Limit
	}
	a.boot, a.first = outcome.Ops, x.firstState(outcome)
	return nil
}

// check returns why the attempt should end now, if it should.
func (a *attempt) check() error {
	if a.ctx.Err() != nil {
		return context.Cause(a.ctx)
	}
	if a.checkFlow(false); a.facts.refute(a.guess) {
		return errRefuted
	}
	return nil
}
