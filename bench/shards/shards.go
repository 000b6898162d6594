// Package shards prints how workloads divide among shards, as the tables in docs/sharding.md.
// It counts steps, so the load on the machine does not matter.
//
//	go run ./bench shards [-count N] dpor|states|sample ['lastzero N=16'...]
//
// Without workloads it takes those of the tables, which for dpor is some minutes.
package shards

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/dustin/go-humanize"

	"pepcheck/bench/internal/harness"
	"pepcheck/explore"
	"pepcheck/explore/gen"
	"pepcheck/explore/sample"
	"pepcheck/explore/search"
	"pepcheck/internal/ir"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

var tables = map[explore.Strategy][]string{
	explore.DPOR:   {"lastzero N=16", "indexer N=17", "readers N=20", "counter N=3 K=5", "claims N=4 K=4", "stripes N=3 K=9"},
	explore.States: {"counter N=4 K=45", "bank K=1000", "treiber N=3 K=3", "deque N=2 K=6", "cache N=4 K=3"},
	explore.Sample: {"lastzero N=16", "indexer N=17", "treiber N=3 K=3", "pipeline N=3 K=12"},
}

// schedules is how many all the shards sample together.
const schedules = 1 << 13

// Run is the subcommand.
func Run(flags *flag.FlagSet, args []string) error {
	only := flags.Int("count", 0, "take only this number of shards")
	names, _ := harness.Parse(flags, args)
	strategy := explore.Strategy(flags.Arg(0))
	if tables[strategy] == nil {
		return errors.New("usage: bench shards [-count N] dpor|states|sample [WORKLOAD...]")
	}
	counts, workloads := []int{2, 4, 8, 16}, names[1:]
	if *only > 0 {
		counts = []int{*only}
	}
	if len(workloads) == 0 {
		workloads = tables[strategy]
	}
	titles := []string{"Workload", "Undivided"}
	for _, count := range counts {
		titles = append(titles, fmt.Sprint(count, " shards"))
	}
	harness.Header(1, titles...)
	for _, workload := range workloads {
		row, err := measure(strategy, workload, counts)
		if err != nil {
			return fmt.Errorf("%s: %w", workload, err)
		}
		harness.Row(row...)
	}
	return nil
}

func measure(strategy explore.Strategy, workload string, counts []int) ([]string, error) {
	p, err := gen.Workload("bench", workload)
	if err != nil {
		return nil, err
	}
	program, err := harness.Compile(p.Name, p.Source)
	if err != nil {
		return nil, err
	}
	divide := searched
	if strategy == explore.Sample {
		divide = sampled
	}
	options := explore.Options{Config: p.Config, Strategy: strategy, Jobs: 1, Seed: 1}
	whole, note, err := divide(program, options, 1)
	if err != nil {
		return nil, err
	}
	row := []string{workload, humanize.Comma(whole[0]) + note}
	for _, count := range counts {
		steps, note, err := divide(program, options, count)
		if err != nil {
			return nil, err
		}
		var sum int64
		for _, each := range steps {
			sum += each
		}
		share := float64(whole[0]) / float64(count)
		row = append(row, fmt.Sprintf("%.2f-%.2f (%.2f)%s",
			float64(slices.Min(steps))/share, float64(slices.Max(steps))/share, float64(sum)/float64(whole[0]), note))
	}
	return row, nil
}

// searched returns the transitions of each shard, whose reports must add up to a proof.
func searched(program *ir.Program, options explore.Options, count int) (steps []int64, note string, err error) {
	var parts []explore.Part
	for index := range count {
		options.Shard = search.Shard{Index: index, Count: count}
		report, err := explore.Explore(context.Background(), program, options)
		if err != nil {
			return nil, "", err
		}
		parts, steps = append(parts, explore.Part{Report: &report}), append(steps, report.Stats.Transitions)
	}
	merged, err := explore.Merge(parts)
	if err == nil && merged.Report.Verdict != result.Verified {
		err = fmt.Errorf("%d shards give %s: %s", count, merged.Report.Verdict, merged.Report.Reason)
	}
	return steps, "", err
}

// sampled returns the steps that each shard takes for its share of the schedules, and
// says how many of those are repeats, of its own or of another's.
func sampled(program *ir.Program, options explore.Options, count int) (steps []int64, note string, err error) {
	compiled, err := vm.Compile(program)
	if err != nil {
		return nil, "", err
	}
	steps = make([]int64, count)
	seed, distinct := maphash.MakeSeed(), map[uint64]bool{}
	for index := range count {
		observe := func(run []sched.Step) {
			var h maphash.Hash
			h.SetSeed(seed)
			for _, step := range run {
				maphash.WriteComparable(&h, step)
			}
			steps[index], distinct[h.Sum64()] = steps[index]+int64(len(run)), true
		}
		run := sample.Search(sample.Options{Part: index, Parts: count, Executions: int64(schedules / count), Observe: observe})
		task := &search.Task{Program: compiled, Config: options.Config, Seed: options.Seed}
		if err := run(context.Background(), task); !errors.Is(err, sample.ErrExhausted) {
			return nil, "", err
		}
	}
	return steps, fmt.Sprintf(", %.1f%%", 100*float64(schedules-len(distinct))/schedules), nil
}
