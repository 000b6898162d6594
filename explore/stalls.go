package explore

import (
	"context"
	"errors"

	"pepcheck/explore/abstract"
	"pepcheck/explore/bounded"
	"pepcheck/explore/sample"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/internal/ir"
	"pepcheck/sched"
)

// The work of the stages of byStalls that are not the proof.
const (
	untimedWork = 300_000_000
	longWork    = 200_000_000

	leastStateWork = 200 // where time is in the states
)

// byStalls is runSearches, which under a clock that is a duration goes in stages.
//
//  1. Under AnyClock timers have no times, and the states are far fewer. Its runs include those of
//     any duration, so if none fails and none goes in circles, that is a proof.
//  2. The stalls that the clock allows are covered, which is the proof.
//  3. Longer ones, if there are any, are covered if that is quick, and otherwise searched as deviations.
func byStalls(ctx context.Context, task *search.Task, options Options) *ending {
	if clock := task.Config.Clock; clock == sched.AnyClock || clock == sched.IdleClock || !usesTime(task.Program) {
		return runSearches(ctx, task, options)
	}
	if end := proveUntimed(ctx, task, options); end != nil {
		return end
	}
	task.ShortStalls = true
	end := runSearches(ctx, task, options)
	end.summary.LeftOutStalls = end.summary.LeftOutStalls || end.without.Horizon > 0 && task.Config.LongStalls
	if end.err == nil && end.summary.LeftOutStalls {
		timed, cancel := context.WithTimeoutCause(ctx, options.timeLeft(), errTime)
		defer cancel()
		end.err = searchLongStalls(timed, task, options, end)
	}
	return end
}

// proveUntimed is the first stage of byStalls; nil if it has no proof.
func proveUntimed(ctx context.Context, task *search.Task, options Options) *ending {
	// Without timers the next stage is as good. Coverage would count what only a long stall reaches.
	if !task.Program.Uses(ir.TimerNew) || task.Outcomes || options.Coverage && !task.Config.LongStalls ||
		options.Strategy != Auto || options.Bound != nil || options.Shard.Count > 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, options.timeLeft()/4)
	defer cancel()
	loose, end := task.Derive(), &ending{strategy: States}
	loose.Config.Clock, loose.Config.LongStalls, loose.Warnings = sched.AnyClock, false, &search.Warnings{WantsCircles: true}
	err := errEnough
	if !task.Program.ReadsClock { // readings have their times under any clock
		err = summarise(ctx, loose, options, headStart, &end.summary)
	}
	if errors.Is(err, errEnough) {
		err = abstractBriefly(ctx, loose, options, untimedWork, abstract.Options{Always: true, Counted: true, Untimed: true}, end)
	}
	if err != nil || loose.Warnings.MayCircle.Load() ||
		task.Warnings != nil && !task.Warnings.Absorb(loose.Warnings) {
		return nil
	}
	return end
}

func summarise(ctx context.Context, task *search.Task, options Options, work int, summary *search.Summary) error {
	return briefly(ctx, work, never, func(ctx context.Context, turn *search.Turn) error {
		return states.Search(search.Options{Turns: []*search.Turn{turn}, Room: newMemory(options.MaxMemory).room, Summary: summary})(ctx, task)
	})
}

// searchLongStalls is the last stage of byStalls. It records in the proof how far it has got.
func searchLongStalls(ctx context.Context, task *search.Task, options Options, end *ending) error {
	const highest = 4
	proof := &end.summary
	task.ShortStalls = false
	err, whole := errEnough, &ending{}
	switch {
	case proof.States > longWork/leastStateWork: // and there are more with the long stalls
	case end.without.Values == nil:
		err = coverBriefly(ctx, task, options, longWork, never)
	case abstractBriefly(ctx, task, options, longWork, abstract.Options{NoHorizon: true}, whole) == nil:
		end.without, err = whole.without, nil
	}
	if !errors.Is(err, errEnough) && !errors.Is(err, search.ErrMemory) {
		proof.LeftOutStalls = err != nil
		return err
	}
	if err := sampleBriefly(ctx, task, sample.Options{}, longWork/2, never); !errors.Is(err, errEnough) || errors.Is(err, search.ErrStopped) {
		return err
	}
	progress := func(p bounded.Progress) error {
		if proof.StallBound = p.Bound(); p.Bound() >= 1 && p.Work > longWork {
			return errEnough
		}
		return nil
	}
	err = bounded.Run(ctx, task, bounded.Options{Bound: highest, Room: newMemory(options.MaxMemory).room, Progress: progress})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}
