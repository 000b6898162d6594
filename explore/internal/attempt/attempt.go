// Package attempt runs a search under weaker and weaker guesses, until they hold.
package attempt

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/reductions"
	"pepcheck/explore/internal/robustness"
	"pepcheck/explore/internal/steps"
	"pepcheck/explore/internal/tuning"
	"pepcheck/explore/search"
)

// ErrRefuted ends an attempt whose guess has failed.
var ErrRefuted = errors.New("a guess was refuted")

// An Attempt is a search under one set of guesses. Its workers share it.
type Attempt struct {
	Ctx        context.Context
	Task       *search.Task
	Options    search.Options
	Reductions *reductions.Set
	First      steps.State
	BootOps    int // the kernel operations before the first state

	space         *parts.Space
	stateless     bool
	leftOutStalls atomic.Bool
	startedAt     time.Time
	endedAt       func() time.Time // when Ctx was first seen to have ended

	firstDeal string // sums up how the shards divided the work, once they have
	partition string // the same, if this attempt keeps to its part
}

// Run calls run for each attempt. See reductions.New for stateless.
func Run(ctx context.Context, task *search.Task, options search.Options, stateless bool, run func(*Attempt) error) error {
	if options.Summary == nil {
		options.Summary = &search.Summary{}
	}
	if options.Room == nil {
		options.Room = func(uint64) bool { return true }
	}
	settings := task.Options(ctx)
	settings.PageWords = tuning.Pick(options.Tuning.Hasty, 0, 2)
	a := &Attempt{
		Ctx: ctx, Task: task, Options: options, space: parts.NewSpace(task.Program, settings), stateless: stateless,
		startedAt: time.Now(), endedAt: sync.OnceValue(time.Now),
	}
	if options.Tuning.Hasty {
		a.space.Packing = parts.HastyPacking
	}
	a.Reductions = reductions.New(a.space, task, options.Tuning, stateless)
	defer a.summarise()
	for {
		err := a.start()
		if err == nil {
			err = run(a)
		}
		if err == nil {
			a.Reductions.Settle(true)
		}
		if err != nil && !errors.Is(err, ErrRefuted) {
			return err
		}
		if a.Reductions.Weaken() {
			continue
		} else if race := a.space.Race(); race != nil {
			return race
		}
		return err
	}
}

func (a *Attempt) summarise() {
	s := a.Options.Summary
	s.Growth, s.Partition, s.Dealt = a.space.Growth, a.partition, a.firstDeal != ""
	s.LeftOutStalls = a.leftOutStalls.Load()
	s.Views, s.Symmetric = a.Reductions.Memory.Tier() == robustness.Views, a.Reductions.Symmetry.Merges()
}

// start computes the first state.
func (a *Attempt) start() (err error) {
	for _, r := range a.Reductions.List {
		r.Begin()
	}
	a.partition = ""
	if a.Reductions.Memory.Tier() >= robustness.Tracking {
		a.Task.TracksStaleReads.Store(true)
	}
	a.First, a.BootOps, err = a.NewExpander().Boot()
	return err
}

// NewExpander returns an expander with every reduction attached.
func (a *Attempt) NewExpander() *steps.Expander {
	x := steps.New(a.space, steps.Settings{Monitor: a.Task.Monitor, SmallMemo: tuning.Pick(a.Options.Tuning.Hasty, 1<<13, 32)})
	x.Stepper.Rules.Outputs = a.Task.Outcomes
	if a.Task.ShortStalls {
		x.LeavesOutStall = func() { a.leftOutStalls.Store(true) }
	}
	x.NewScout = a.NewExpander
	a.Reductions.Attach(x)
	return x
}

// NewRouteExpander returns an expander in which a steps.Turn means the same for every search.
func (a *Attempt) NewRouteExpander() *steps.Expander {
	x := a.NewExpander()
	x.KeepDetails, x.KeepTwins, x.KeepSlots = true, true, a.stateless
	return x
}

// Check returns why the attempt should end now, if it should.
func (a *Attempt) Check() error {
	if a.Ctx.Err() != nil {
		return context.Cause(a.Ctx)
	}
	return a.refutation(false)
}

// Confirm returns ErrRefuted unless the guesses fit every step so far.
func (a *Attempt) Confirm() error { return a.refutation(true) }

func (a *Attempt) refutation(final bool) error {
	if a.Reductions.Settle(final); a.Reductions.Refuted() {
		return ErrRefuted
	}
	return nil
}

// Lenient is the interrupt of the machines that write a bug down. They repeat steps of
// the search up to three times over, so they get that long and more to finish after it
// was told to end, unless another bug is known.
func (a *Attempt) Lenient() error {
	const leastGrace = 5 * time.Second
	if a.Ctx.Err() == nil || len(a.Task.Keys()) == 0 && time.Since(a.endedAt()) < leastGrace+4*a.endedAt().Sub(a.startedAt) {
		return nil
	}
	return context.Cause(a.Ctx)
}
