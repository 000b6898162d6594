package explore

import (
	"fmt"

	"pepcheck/explore/search"
	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

func usesTime(p *vm.Program) bool { return p.ReadsClock || p.Uses(ir.TimerNew) }

// timeAssumptions lists what a verdict takes as given about time.
func timeAssumptions(p *vm.Program, config sched.Config) (list []string) {
	switch {
	case !usesTime(p) || config.Clock == sched.AnyClock:
	case config.Clock == sched.IdleClock:
		list = append(list, "time passes only when no thread can run (--clock idle)")
	case config.LongStalls:
		list = append(list, fmt.Sprintf("the test's own expectations need hold only under stalls of up to %s", config.Clock))
	default:
		list = append(list, fmt.Sprintf("time runs at most %[1]s ahead of a thread that could run (--clock %[1]s)", config.Clock))
	}
	if usesTime(p) && config.Clock != sched.AnyClock && config.Clock != sched.IdleClock {
		list = append(list, "a stall ends at a deadline, where two deadlines meet, or at its limit")
	}
	if p.ReadsClock {
		list = append(list, "time passes in whole milliseconds, and no two readings of the clock are equal")
	}
	if p.ReadsClock && config.Clock != sched.IdleClock {
		list = append(list, "a reading comes late by what changes a branch before its thread next waits; if nothing does and it is kept, "+
			"by an hour or just over one of the program's constants; not if it is only printed")
	}
	return list
}

// coveredStalls says which timings a proof ranges over; nothing if it has no stalls.
func coveredStalls(config sched.Config, summary search.Summary) string {
	switch {
	case config.Clock == sched.IdleClock:
		return ""
	case config.Clock == sched.AnyClock:
		return "timeouts at any moment"
	case !config.LongStalls:
		return fmt.Sprintf("stalls of up to %s", config.Clock)
	case summary.LeftOutStalls:
		return fmt.Sprintf("stalls of up to %s; longer ones only in runs with up to %d deviations", config.Clock, summary.StallBound)
	}
	return "stalls of any length"
}
