package explore_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pepcheck/explore/dpor"
	"pepcheck/explore/gen"
	"pepcheck/explore/internal/tuning"
	"pepcheck/explore/plain"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/sched"
)

// dividers are the searches that shards can divide. Few generated programs are large
// enough for that unless it is early, when a search has yet to learn which guesses fail.
var dividers = []struct {
	name    string
	search  func(search.Options) search.Func
	options search.Options
}{
	{"states", states.Search, search.Options{Tuning: tuning.Tuning{EarlySplit: true}}},
	{"states with sets", states.Search, search.Options{Tuning: tuning.Tuning{EarlySplit: true, Eager: []string{"stubborn"}}}},
	{"dpor", dpor.Search, search.Options{Tuning: tuning.Tuning{EarlySplit: true}, Jobs: 2}},
}

// TestShards holds what the shards of a search find, together, to what the oracle does.
func TestShards(t *testing.T) {
	tally := map[string]int{}
	check := func(generate func(uint64) gen.Program, count uint64, oracle search.Func) {
		for i := range count {
			p := generate(*firstSeed + i)
			t.Run(p.Name, func(t *testing.T) {
				s := compile(t, p)
				if s.checkShards(t, s.consult(t, oracle), 2+int(i%5), tally); t.Failed() {
					t.Logf("the program:\n%s", p.Source)
				}
			})
		}
	}
	check(gen.New, *programs/3, plain.Capped(*maxStates))
	check(gen.NewTasks, *programs/40, plain.Capped(*maxStates))
	check(gen.NewLarge, *programs/30, unreduced)
	t.Log(tally)
	for _, d := range dividers {
		if tally[d.name+": divided"] == 0 {
			t.Errorf("%s never divided a search", d.name)
		}
	}
}

func (s subject) checkShards(t *testing.T, truth findings, count int, tally map[string]int) {
	for _, d := range dividers {
		for _, m := range []mode{withOutcomes, allBugs} {
			want, union, result := truth, findings{}, "divided"
			if m != withOutcomes {
				want.Outcomes = nil
			}
			var partitions []string
			for index := range count {
				name := fmt.Sprintf("%s, %s, shard %d/%d", d.name, m, index, count)
				options := d.options
				options.Shard, options.Summary = search.Shard{Index: index, Count: count}, &search.Summary{}
				got, err := s.search(patient(d.search, options), m)
				switch partition := options.Summary.Partition; {
				case s.races(err):
					return
				case !got.within(want):
					t.Errorf("%s: found %v, but there is only %v", name, got, want)
				case errors.Is(err, errUnfinished):
					result = "unfinished"
				case err != nil:
					t.Errorf("%s: %v", name, err)
				case partition != "":
					partitions = append(partitions, partition)
					union = findings{append(union.Bugs, got.Bugs...), append(union.Outcomes, got.Outcomes...)}
				case !cmp.Equal(want, got):
					t.Errorf("%s claims the whole (-oracle +got):\n%s", name, cmp.Diff(want, got))
				case options.Summary.Dealt:
					result = "refuted after the deal"
				default:
					result = "too small"
				}
			}
			if tally[d.name+": "+result]++; result == "divided" && !want.within(union) {
				t.Errorf("%s, %s: %d shards found %v, but there is %v", d.name, m, count, union, want)
			}
			if len(slices.Compact(partitions)) > 1 {
				t.Errorf("%s, %s: the shards divided the work in different ways", d.name, m)
			}
		}
	}
}

// TestTraces divides DPOR on generated programs, as early as it can be.
func TestTraces(t *testing.T) {
	divided := 0
	for i := range *programs / 4 {
		p := []func(uint64) gen.Program{gen.New, gen.New, gen.NewLarge, gen.New, gen.NewTasks}[i%5](*firstSeed + i)
		t.Run(p.Name, func(t *testing.T) {
			if compile(t, p).checkTraces(t, search.Options{Tuning: tuning.Tuning{EarlySplit: true}}, 2+int(i%7)) {
				divided++
			}
			if t.Failed() {
				t.Logf("the program:\n%s", p.Source)
			}
		})
	}
	if t.Log(divided, "were divided"); divided == 0 {
		t.Fail()
	}
}

// TestTracesOfWidePrograms divides searches that are large enough for the real thresholds.
func TestTracesOfWidePrograms(t *testing.T) {
	for _, workload := range []string{"lastzero N=9", "readers N=12", "counter N=3 K=3", "stripes N=3 K=5", "claims N=5 K=2"} {
		t.Run(workload, func(t *testing.T) {
			p, err := gen.Workload("../bench", workload)
			if err != nil {
				t.Fatal(err)
			}
			s := compile(t, p)
			if !s.checkTraces(t, search.Options{}, 2) || !s.checkTraces(t, search.Options{Tuning: tuning.Tuning{EarlySplit: true}}, 7) {
				t.Error("it was not divided")
			}
		})
	}
}

// A race can call for a thread that has just spun, and has no move. It must not sleep there.
func TestThreadWithNoMoveHidesNoTrace(t *testing.T) {
	s := compile(t, gen.Program{Name: "spinners.pep", Config: sched.Config{Memory: sched.Sequential, Clock: sched.AnyClock}, Source: `import async;
		const flag = async.Atomic<bool>(false);
		main() {
			var threads = Array<async.Thread>();
			for (var i in 0..3) { threads.append(async.Thread.spawn(() => { while (!flag.load()) { async.Thread.sleep(1); } })); }
			flag.store(true);
			for (var thread in threads) { thread.join(); }
		}`})
	if traces, _ := s.traces(t, search.Options{}); len(traces) != 8 {
		t.Errorf("got %d traces, although each of three threads may spin or not", len(traces))
	}
}

// mostTransitions bounds a search whose traces are compared.
const mostTransitions = 1 << 16

// traces returns how often DPOR runs each trace, or nil if it does not finish.
func (s subject) traces(t *testing.T, options search.Options) (map[uint64]int, search.Summary) {
	task := &search.Task{Program: s.program, Config: s.config, All: true}
	options.Tuning.Traces, options.Summary = map[uint64]int{}, &search.Summary{}
	options.Room = func(uint64) bool { return task.Transitions.Load() < mostTransitions }
	switch err := dpor.Search(options)(t.Context(), task); {
	case errors.Is(err, dpor.ErrUnsuited) || errors.Is(err, search.ErrMemory) || s.races(err):
		return nil, search.Summary{}
	case err != nil:
		t.Fatal(err)
	}
	return options.Tuning.Traces, *options.Summary
}

// checkTraces holds DPOR on several cores, and the union of its shards, to the very
// traces that it runs alone. Outcomes would not show most that were lost.
func (s subject) checkTraces(t *testing.T, options search.Options, count int) (divided bool) {
	want, _ := s.traces(t, search.Options{})
	if want == nil {
		return false
	}
	pool := options
	pool.Jobs = 3
	if got, _ := s.traces(t, pool); got != nil && !maps.Equal(want, got) {
		t.Errorf("three cores ran %d traces, or some twice, and one ran %d", len(got), len(want))
	}
	union := map[uint64]int{}
	for index := range count {
		options.Shard, options.Jobs = search.Shard{Index: index, Count: count}, 1+index%2
		got, summary := s.traces(t, options)
		if got == nil {
			return false
		} else if summary.Partition == "" {
			union = got
			break
		}
		maps.Copy(union, got)
		divided = index == count-1
	}
	if !maps.EqualFunc(want, union, func(int, int) bool { return true }) {
		t.Errorf("%d shards ran %d traces, and the undivided search %d", count, len(union), len(want))
	}
	return divided
}
