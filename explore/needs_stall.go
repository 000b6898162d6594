package explore

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/trace"
)

var errLonger = errors.New("the run is much harder to follow than the one that is known")

// leastStalled returns a run of the bug that stalls as little as short searches under other clocks
// can make it. Where they leave open whether less would do, the finding says so.
func (t teller) leastStalled(ctx context.Context, best telling) telling {
	const mostOpen = 2
	machine := vm.Options{Config: best.config, MaxHeap: t.options.MaxMemory, Interrupt: ctx.Err}
	untimed := best.config.Clock == sched.AnyClock && trace.FiresTimers(t.task.Program, machine, best.run.Steps)
	if !untimed && trace.Stall(best.run.Steps) == 0 {
		return best
	}
	// As far as is known, the bug does not show under a stall of below.
	below, open := -time.Millisecond, 0
	longest := 2*len(best.run.Steps) + 32
	tell := func(run sched.Run, config sched.Config) (telling, error) {
		if len(run.Steps) <= 4*longest { // or shrinking is unlikely to help
			if told, err := t.tell(run, config); err != nil || len(told.run.Steps) <= longest {
				return told, err
			}
		}
		return telling{}, errLonger
	}
	try := func(stall time.Duration) bool {
		timed := t
		timed.task, timed.tell = t.task.Derive(), tell
		timed.task.Config.Clock, timed.task.Config.LongStalls = sched.ClockOf(stall), false
		task := timed.task.Derive()
		task.All = true
		for _, s := range surprises { // a shorter stall is not worth another surprise
			if s.remark != "timeout" && !best.has(s) {
				s.exclude(&task.Config)
			}
		}
		other, found, absent := timed.find(ctx, task, best)
		if found {
			best = other
		} else if below = stall; !absent {
			open++
		}
		return found
	}
	// Timers that fire in any order say nothing of how long that takes.
	if !try(0) && untimed && !try(sched.TestClock.Stall()) && (open == mostOpen || !try(sched.LongestStall)) {
		open = mostOpen
	}
	// A run that has been shrunk mostly stalls no more than it must.
	for next := trace.Stall(best.run.Steps) - time.Millisecond; next > below && open < mostOpen; {
		try(min(next, sched.LongestStall))
		next = (below + (trace.Stall(best.run.Steps)-below)/2).Truncate(time.Millisecond)
		if below >= sched.LongestStall {
			open = mostOpen
		}
	}
	needs := best.finding.Needs
	if i := slices.IndexFunc(needs, func(s string) bool { return strings.HasPrefix(s, trace.NeedsStall) }); i >= 0 && open > 0 {
		needs[i] = "this run has a stall of " + strings.TrimPrefix(needs[i], trace.NeedsStall) + "; a shorter one may do, or none"
	}
	return best
}
