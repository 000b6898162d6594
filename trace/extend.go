package trace

import (
	"context"
	"errors"
	"math"
	"slices"

	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// Extend adds at most limit steps to those of a run, in the plainest way: first
// runs for as long as it can, and then each thread after it in turn. There are no
// stale reads or spurious wakeups. A thread also gives way when it sleeps, times
// out or only goes round in circles. The run stops early if the program ends or
// deadlocks; its Kind is not set.
func Extend(ctx context.Context, program *vm.Program, config sched.Config, steps []sched.Step, first sched.ThreadID, limit int) (sched.Run, error) {
	return extend(ctx, program, Options(ctx, config), steps, first, limit, func() {})
}

// ErrLongCode says that local code was given up on before it came to a step.
var ErrLongCode = errors.New("the program computes for long")

// patience is how many polls of the machine local code gets, each after some
// thousands of loop passes and calls: about a tenth of a second.
const patience = 500

// impatient returns options under which local code ends in ErrLongCode once it has
// used up the polls that are left.
func impatient(ctx context.Context, config sched.Config, left *int) vm.Options {
	options := Options(ctx, config)
	options.Interrupt = func() error {
		if *left--; *left < 0 {
			return ErrLongCode
		}
		return context.Cause(ctx)
	}
	return options
}

// ExtendBriefly is Extend, but gives the new steps only a little more work than the
// old ones take. After that it returns ErrLongCode, with a run whose last step is the one
// whose local code has not finished. That has no steps if the code before the first is long.
//
// If proven, the local code up to the first new step is known to end, and is waited for.
func ExtendBriefly(ctx context.Context, program *vm.Program, config sched.Config, steps []sched.Step, proven bool, first sched.ThreadID, limit int) (sched.Run, error) {
	granted := patience
	if proven {
		granted = math.MaxInt
	}
	left := granted
	// As the allowance doubles, planning a long run bit by bit takes linear time.
	run, err := extend(ctx, program, impatient(ctx, config, &left), steps, first, limit, func() { left = patience + granted - left })
	if err != nil && left < 0 {
		err = ErrLongCode
	}
	return run, err
}

// IsBrief reports whether the steps of a run, for as far as the program follows them,
// take little computation.
func IsBrief(ctx context.Context, program *vm.Program, config sched.Config, steps []sched.Step) bool {
	left := patience
	_, _ = extend(ctx, program, impatient(ctx, config, &left), steps, sched.Main, 0, func() {})
	return left >= 0
}

// extend calls begin between the old steps and the new.
func extend(ctx context.Context, program *vm.Program, options vm.Options, steps []sched.Step, first sched.ThreadID, limit int, begin func()) (sched.Run, error) {
	w, err := vm.NewWorld(program, options)
	for i := 0; err == nil && i < len(steps); i++ {
		err = w.Step(steps[i])
	}
	if err != nil {
		return sched.Run{}, err
	}
	begin()
	run := sched.Run{Steps: slices.Clone(steps)}
	var state [16]byte
	for current, turn := first, 0; len(run.Steps) < len(steps)+limit && !w.Ended() && ctx.Err() == nil; {
		step, ok := plainStep(w, current)
		if !ok || (step.Thread != current || step.Op == sched.Exit) && w.WaitCycle() != nil {
			break
		}
		if step.Thread != current {
			current, turn = step.Thread, 0
		}
		run.Steps = append(run.Steps, step)
		if err := w.Step(step); err != nil {
			return run, err
		}
		yields := step.Op == sched.Sleep || step.Op == sched.Spin || step.Op == sched.Rouse || step.Op == sched.Action && w.TimedOut()

		// Brent's method finds a circle that is not too long.
		if turn++; turn <= maxCircle && !w.Ended() {
			now := w.UntimedFingerprint()
			circles := turn > 1 && now == state
			if yields = yields || circles; circles || step.Op == sched.Spin {
				passTime(w, &run)
			}
			if turn&(turn-1) == 0 {
				state = now
			}
		}
		if yields || turn == maxTurn {
			current, turn = current+1, 0
		}
	}
	return run, context.Cause(ctx)
}

// passTime adds the step by which time passes, if all threads that can run only spin.
func passTime(w *vm.World, run *sched.Run) {
	if tick, ok := w.SpinTick(); ok && w.Step(tick) == nil {
		run.Steps = append(run.Steps, tick)
	}
}

// A turn is searched for circles in its first maxCircle steps, and ends after maxTurn.
const (
	maxCircle = 64
	maxTurn   = 10_000
)

// plainStep returns the least surprising step of the first thread, from this one
// on, that has any.
func plainStep(w *vm.World, from sched.ThreadID) (sched.Step, bool) {
	threads := w.Threads()
	at, _ := slices.BinarySearch(threads, from)
	for i := range threads {
		if t := threads[(at+i)%len(threads)]; w.Ready(t) {
			step := sched.Step{Thread: t, Op: pending(w, t)}
			if step.Op > sched.CompareExchange { // the others have long lists of stale moves
				step = w.Moves(nil, t)[0]
			}
			return step, true
		}
	}
	tick := sched.Step{Thread: sched.NoThread, Op: sched.Tick}
	return tick, w.Allows(tick)
}
