package suite

import (
	"fmt"
	"slices"
	"strconv"

	"pepcheck/explore/search"
	"pepcheck/reports/result"
	"pepcheck/sched/schedule"
)

// deal returns a shard's tests, and what its report must say of them all.
func deal(cases []Case, shard search.Shard) (own []Case, _ *result.Shard) {
	var names, texts []string
	for i, c := range cases {
		if names = append(names, strconv.Itoa(len(texts)), c.Name); i == 0 || c.Unit != cases[i-1].Unit {
			for _, file := range c.Unit.Files {
				texts = append(texts, file.Text)
			}
		}
		if shard.Owns(i) {
			own = append(own, c)
		}
	}
	return own, &result.Shard{
		Index: shard.Index, Count: shard.Count,
		Program: schedule.Hash(texts...), Partition: schedule.Hash(names...),
	}
}

// asShard makes a suite claim no more than its part of the tests.
func asShard(s *result.Suite) {
	shard := s.Shard
	shard.Covered = result.OwnPart
	if slices.ContainsFunc(s.Tests, func(t result.Test) bool { return t.Report.Verdict == result.Inconclusive }) {
		shard.Covered = result.Unfinished
	}
	s.Verdict = result.Worst(s.Verdict, result.Inconclusive)
	s.Reason = fmt.Sprintf("this is shard %d of %d; 'pepcheck merge' gives the verdict", shard.Index, shard.Count)
}
