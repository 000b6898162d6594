// Package explore is the whole of `pepcheck explore` for one compiled program:
// it runs the searches, turns their witnesses into findings with schedules on
// disk, and says what the verdict rests on.
package explore

import (
	"time"

	"pepcheck/explore/search"
	"pepcheck/internal/source"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/rt/given"
)

// Strategy picks the search.
type Strategy string

// The strategies.
const (
	Auto   Strategy = "auto"
	States Strategy = "states"
	DPOR   Strategy = "dpor"
	Sample Strategy = "sample"

	// Bounded is only reported. Options.Bound asks for it.
	Bounded Strategy = "bounded"
)

// Options are the settings of one exploration.
type Options struct {
	Config    sched.Config
	Strategy  Strategy
	Started   time.Time // from when Time counts; zero for the call of Explore
	Time      time.Duration
	MaxMemory uint64 // bytes
	Jobs      int
	Seed      uint64
	All       bool
	Outcomes  bool
	Coverage  bool // give the report its Marks

	// Bound, if set, asks only for the runs with at most so many deviations.
	Bound *int

	// Settle lets the verdict be result.Bounded, if Auto finishes a bound of at least 1 and no proof.
	Settle bool

	// Work, unless it is 0, is a budget for Auto that is counted and not timed, so that the
	// verdict is the same on any machine. A unit is about a nanosecond of one core.
	Work int64

	// Shard, unless it is zero, makes the report one for Merge.
	Shard search.Shard

	// Suspects are lock acquisitions that static analysis found in a cycle.
	Suspects []source.Span

	// Save stores a finding's run, with the settings that it needs, and returns the schedule's path.
	Save func(sched.Run, sched.Config) (string, error)

	// Reads, if set, is told what the verdict takes from the environment and from standard input.
	Reads *given.Reads

	// Progress, if set, is called several times a second, from one goroutine.
	Progress func(result.Stats)
}
