package trace

import (
	"context"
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
	w, err := vm.NewWorld(program, Options(ctx, config))
	for i := 0; err == nil && i < len(steps); i++ {
		err = w.Step(steps[i])
	}
	if err != nil {
		return sched.Run{}, err
	}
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
		if err := w.Step(step); err != nil {
			return run, err
		}
		run.Steps = append(run.Steps, step)
		yields := step.Op == sched.Sleep || step.Op == sched.Spin || step.Op == sched.Rouse || step.Op == sched.Action && w.TimedOut()

		// Brent's method finds a circle that is not too long.
		if turn++; turn <= maxCircle && !w.Ended() {
			now := w.Fingerprint()
			yields = yields || turn > 1 && now == state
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
