package search

import (
	"errors"

	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/tuning"
)

// Options are the settings of a search that proves. The zero value uses one core.
type Options struct {
	Jobs  int
	Turns []*Turn // one for each job, if the cores are shared; the first is held throughout

	// Room reports whether this many more bytes fit the memory budget; nil means always.
	Room func(bytes uint64) bool

	// Shard, if there are several, lets the search cover only a part; see Summary.Partition.
	Shard Shard

	// Summary, if set, is filled in when the search ends.
	Summary *Summary

	// Tuning is for the tests of package explore.
	Tuning tuning.Tuning
}

// A Summary describes the last attempt of a search.
type Summary struct {
	States, Transitions, Executions int64

	Projected int64   // the moves that came by way of a thread's projection
	Collision float64 // bound on the chance that two states had one fingerprint
	Symmetric bool    // states that differ by swapping threads were merged
	Views     bool    // stale reads were enumerated, as they could not be ruled out
	Growth    func() []parts.Growth
	Weight    float64 // the share of the cores that DPOR last thought it was worth

	// SumSteps, unless it is 0, bounds the steps of any run that add to a sum of package opaque.
	// If SumsWake is set, it does so only from one spurious wakeup to the next.
	SumSteps int64
	SumsWake bool

	// LeftOutStalls says that Task.ShortStalls made a difference. Whoever then searches
	// the others sets StallBound to the most deviations that it covered.
	LeftOutStalls bool
	StallBound    int

	// Partition is empty unless the search covered only its shard's part. The parts of
	// all the shards cover every behaviour if they have the same Partition.
	Partition string
	Dealt     bool // this attempt or an earlier one got as far as dividing the work
}

// ErrMemory says that the states outgrew the memory budget.
var ErrMemory = errors.New("the states outgrew the memory budget")
