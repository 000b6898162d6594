package explore

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"pepcheck/explore/dpor"
	"pepcheck/explore/search"
	"pepcheck/reports/result"
	"pepcheck/sched/vm"
)

// Parts that different searches have covered do not add up. So only one search is
// divided, the same in every shard, and any other that wins has covered everything.

const (
	trialTransitions = 1 << 16
	leastWeight      = 0.25 // that DPOR must give itself in the trial
)

// divided picks the search to divide, by counted work alone.
func divided(ctx context.Context, task *search.Task, options Options) Strategy {
	if options.Strategy != Auto || options.Shard.Count < 2 {
		return options.Strategy
	}
	trial := task.Derive()
	trial.Outcomes = task.Outcomes
	var summary search.Summary
	brief := func(uint64) bool { return trial.Transitions.Load() < trialTransitions }
	err := dpor.Search(search.Options{Room: brief, Summary: &summary})(ctx, trial)
	if err == nil || errors.Is(err, search.ErrMemory) && summary.Weight >= leastWeight {
		return DPOR
	}
	return States
}

// asShard turns the report of a search into one that claims no more than a part.
func asShard(report *result.Report, end *ending, shard search.Shard, program *vm.Program) {
	s := &result.Shard{Index: shard.Index, Count: shard.Count, Covered: result.Unfinished, Inputs: inputs(program)}
	if report.Complete {
		s.Covered, s.Search, s.Partition = result.OwnPart, string(end.strategy), end.summary.Partition
		done := "covered its part"
		if s.Partition == "" {
			s.Covered, done = result.Whole, "covered its part and all the others"
		}
		report.Reason = fmt.Sprintf("shard %d of %d has %s; 'pepcheck merge' gives the verdict", s.Index, s.Count, done)
	}
	if s.Bounded = errors.Is(end.err, errBound); s.Bounded {
		s.Covered, s.Search, s.Partition = result.OwnPart, string(Bounded), end.reach.deals[len(end.reach.deals)-1]
		report.Reason = fmt.Sprintf("shard %d of %d has covered its part; 'pepcheck merge' gives the verdict", s.Index, s.Count)
	}
	if report.Verdict == result.Verified || report.Verdict == result.Bounded {
		report.Verdict = result.Inconclusive
	}
	s.Deals, report.Bound = end.reach.deals, nil
	s.Ranges, report.Covered = report.Covered, nil
	report.Shard, report.Complete = s, false
}

// inputs sums up what the program found at each real path that it asked about. Those
// in the current folder are named from there, as it may differ between machines.
func inputs(p *vm.Program) map[string]result.Input {
	found := map[string]result.Input{}
	here := p.Disk.Path(".")
	read, tested := p.Disk.Consulted()
	for i, path := range append(read, tested...) {
		input := result.Input{Error: p.Disk.Kind(path)}
		if i < len(read) {
			text, _ := p.Disk.File(path) // a failure has ended the search
			input.Hash = fmt.Sprintf("%x", sha256.Sum256(text))
		}
		found[strings.TrimPrefix(path, here+string(filepath.Separator))] = input
	}
	return found
}
