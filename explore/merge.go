package explore

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"pepcheck/internal/source"
	"pepcheck/reports/result"
)

// MostShards is the most shards that a search can be divided among.
const MostShards = 4096

// A Part is what one shard gave: a report from explore, or a suite from test.
type Part struct {
	Name   string // of its file
	Report *result.Report
	Suite  *result.Suite
}

func (p Part) shard() *result.Shard {
	if p.Suite != nil {
		return p.Suite.Shard
	}
	return p.Report.Shard
}

// Merge joins one or more parts into one of the same kind, which is verified only
// if each shard is there once and has finished. An error says that the parts are
// not of one search.
func Merge(parts []Part) (Part, error) {
	if err := agree(parts); err != nil {
		return Part{}, err
	}
	parts = slices.SortedStableFunc(slices.Values(parts), func(a, b Part) int { return a.shard().Index - b.shard().Index })
	gaps := gapsIn(parts)
	if parts[0].Suite != nil {
		return Part{Suite: mergeSuites(parts, gaps)}, nil
	}
	return Part{Report: mergeReports(parts, gaps)}, nil
}

func agree(parts []Part) error {
	first, reader, asker := parts[0], map[string]Part{}, map[string]Part{}
	for _, p := range parts {
		a, b := first.shard(), p.shard()
		switch {
		case b.Index < 0 || b.Index >= b.Count || b.Count > MostShards:
			return fmt.Errorf("%s: there is no shard %d/%d", p.Name, b.Index, b.Count)
		case (first.Suite == nil) != (p.Suite == nil):
			return fmt.Errorf("%s and %s are from different commands", first.Name, p.Name)
		case a.Count != b.Count:
			return fmt.Errorf("%s is one of %d shards, but %s is one of %d", first.Name, a.Count, p.Name, b.Count)
		}
		for _, flag := range slices.Concat(slices.Sorted(maps.Keys(a.Flags)), slices.Sorted(maps.Keys(b.Flags))) {
			if a.Flags[flag] != b.Flags[flag] && flag == "--env" { // an older report has its values
				return fmt.Errorf("%s and %s differ in %s", first.Name, p.Name, flag)
			} else if a.Flags[flag] != b.Flags[flag] {
				return fmt.Errorf("%s and %s differ in %s: %s and %s", first.Name, p.Name, flag, a.Flags[flag], b.Flags[flag])
			}
		}
		if a.Program != b.Program {
			return fmt.Errorf("%s and %s are from different programs, or the source changed between them", first.Name, p.Name)
		}
		for _, what := range slices.Sorted(maps.Keys(b.Given)) {
			if asker[what] = cmp.Or(asker[what], p); asker[what].shard().Given[what] != b.Given[what] {
				return fmt.Errorf("%s and %s differ in %s, which the program read", asker[what].Name, p.Name, what)
			}
		}
		for _, path := range slices.Sorted(maps.Keys(b.Inputs)) {
			other := cmp.Or(reader[path], p)
			theirs, ours := other.shard().Inputs[path], b.Inputs[path]
			if theirs.Error != ours.Error || theirs.Hash != "" && ours.Hash != "" && theirs.Hash != ours.Hash {
				return fmt.Errorf("%s and %s differ in what the program found at %q", other.Name, p.Name, path)
			} else if other == p || ours.Hash != "" {
				reader[path] = p
			}
		}
	}
	return nil
}

// gapsIn lists what keeps some sorted parts from being a proof.
func gapsIn(parts []Part) (gaps []string) {
	count := parts[0].shard().Count
	names := make([][]string, count)
	var reasons []string
	unfinished := map[string][]int{}
	for _, p := range parts {
		s := p.shard()
		if names[s.Index] = append(names[s.Index], p.Name); s.Covered != result.OwnPart && s.Covered != result.Whole {
			reason := whyUnfinished(p)
			if unfinished[reason] == nil {
				reasons = append(reasons, reason)
			}
			unfinished[reason] = append(unfinished[reason], s.Index)
		}
	}
	var missing []int
	for i, files := range names {
		if len(files) == 0 {
			missing = append(missing, i)
		} else if len(files) > 1 {
			gaps = append(gaps, fmt.Sprintf("%s repeated, in %s", shardsAre([]int{i}, count), english.WordSeries(files, "and")))
		}
	}
	if missing != nil {
		gaps = slices.Insert(gaps, 0, shardsAre(missing, count)+" missing")
	}
	for _, reason := range reasons {
		gaps = append(gaps, fmt.Sprintf("%s incomplete (%s)", shardsAre(slices.Compact(unfinished[reason]), count), reason))
	}
	if gaps != nil || slices.ContainsFunc(parts, isWhole) {
		return gaps
	}
	for _, p := range parts {
		if s := p.shard(); s.Partition == "" || s.Partition != parts[0].shard().Partition {
			return []string{fmt.Sprintf("%s and %s did not divide the work in the same way", parts[0].Name, p.Name)}
		}
	}
	return nil
}

func isWhole(p Part) bool { return p.shard().Covered == result.Whole }

func whyUnfinished(p Part) string {
	switch {
	case p.Suite != nil:
		return "not all of its tests were covered"
	case p.Report.Reason == "" && len(p.Report.Findings) > 0:
		return "stopped at a bug"
	}
	return cmp.Or(p.Report.Reason, "no reason given")
}

// shardsAre begins a sentence on some sorted shards, in the form that Slurm's --array takes.
func shardsAre(indices []int, count int) string {
	if len(indices) == 1 {
		return fmt.Sprintf("shard %d of %d is", indices[0], count)
	}
	var ranges []string
	for n := 0; len(indices) > 0; indices = indices[n:] {
		for n = 1; n < len(indices) && indices[n] == indices[0]+n; {
			n++
		}
		text := strconv.Itoa(indices[0])
		if n > 1 {
			text += "-" + strconv.Itoa(indices[n-1])
		}
		ranges = append(ranges, text)
	}
	return fmt.Sprintf("shards %s of %d are", strings.Join(ranges, ","), count)
}

func mergeReports(parts []Part, gaps []string) *result.Report {
	prover := parts[max(0, slices.IndexFunc(parts, isWhole))].Report
	all := &result.Report{Program: prover.Program, Verdict: result.Inconclusive, Complete: gaps == nil, Reason: strings.Join(gaps, "; ")}
	all.Stats.Strategy, all.WarningRuns = prover.Stats.Strategy, map[string]*result.Run{}
	for _, p := range parts {
		r := p.Report
		all.Verdict = result.Worst(all.Verdict, r.Verdict)
		all.Diagnostics, all.Files = append(all.Diagnostics, r.Diagnostics...), append(all.Files, r.Files...)
		maps.Copy(all.WarningRuns, r.WarningRuns)
		all.Findings, all.Outcomes = append(all.Findings, r.Findings...), append(all.Outcomes, r.Outcomes...)
		all.Assumptions, all.Coverage = append(all.Assumptions, r.Assumptions...), all.Coverage.Add(r.Coverage)
		if r.Shard.Covered == result.Unfinished && all.Advice == nil {
			all.Growth, all.Advice = r.Growth, r.Advice
		}
		all.Stats.States += r.Stats.States
		all.Stats.Transitions += r.Stats.Transitions
		all.Stats.Executions += r.Stats.Executions
		all.Stats.Collision += r.Stats.Collision
		all.Stats.Seconds = max(all.Stats.Seconds, r.Stats.Seconds)
	}
	slices.SortStableFunc(all.Findings, func(a, b result.Finding) int { return len(a.Steps) - len(b.Steps) })
	all.Findings = firstOfEach(all.Findings, identify)
	all.Files = firstOfEach(all.Files, func(f *source.File) string { return f.Path })
	all.Assumptions = firstOfEach(all.Assumptions, func(text string) string { return text })
	slices.SortFunc(all.Outcomes, result.Outcome.Compare)
	all.Outcomes = slices.Compact(all.Outcomes)
	if len(all.Findings) > 0 {
		all.Verdict = result.Bug
	} else if all.Complete && all.Verdict == result.Inconclusive {
		all.Verdict, all.Covered = result.Verified, prover.Shard.Ranges
	}
	if slices.ContainsFunc(parts, func(p Part) bool { return p.shard().Bounded }) {
		if all.Complete = false; all.Verdict == result.Verified {
			all.Verdict = result.Bounded
		}
	}
	if all.Verdict == result.Bounded || all.Verdict == result.Inconclusive {
		commonReach(parts).record(all)
	}
	if all.Verdict == result.Bounded && all.Bound == nil {
		all.Verdict, all.Covered, all.Reason = result.Inconclusive, nil, "the shards did not divide the work in the same way"
	}
	return all
}

// commonReach returns how far some sorted shards have got together.
func commonReach(parts []Part) (all reach) {
	all.deals = parts[0].shard().Deals
	for i, p := range parts {
		same, theirs := 0, p.shard().Deals
		for same < min(len(all.deals), len(theirs)) && all.deals[same] == theirs[same] {
			same++
		}
		if p.shard().Index != i || p.shard().Count != len(parts) {
			same = 0
		}
		all.deals, all.samples = all.deals[:same], all.samples+p.Report.Samples
	}
	return all
}

// An identity is what tells one finding from another.
type identity struct {
	result.Location
	message string
}

func identify(f result.Finding) identity { return identity{f.Location, f.Message} }

func firstOfEach[T any, K comparable](list []T, key func(T) K) []T {
	seen := map[K]bool{}
	return slices.DeleteFunc(list, func(item T) bool {
		k := key(item)
		defer func() { seen[k] = true }()
		return seen[k]
	})
}

// mergeSuites puts the tests back in the order in which they were dealt.
func mergeSuites(parts []Part, gaps []string) *result.Suite {
	all := &result.Suite{Verdict: result.Verified, Reason: strings.Join(gaps, "; ")}
	if gaps != nil {
		all.Verdict = result.Inconclusive
	}
	rounds := 0
	for _, p := range parts {
		all.Diagnostics, all.Seconds = append(all.Diagnostics, p.Suite.Diagnostics...), max(all.Seconds, p.Suite.Seconds)
		all.Coverage = all.Coverage.Add(p.Suite.Coverage)
		if rounds = max(rounds, len(p.Suite.Tests)); p.Suite.Verdict == result.Rejected {
			all.Verdict = result.Rejected
		}
	}
	for round := range rounds {
		for _, p := range parts {
			if tests := p.Suite.Tests; round < len(tests) {
				all.Tests, all.Verdict = append(all.Tests, tests[round]), result.Worst(all.Verdict, tests[round].Report.Verdict)
			}
		}
	}
	return all
}
