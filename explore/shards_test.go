package explore_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pepcheck/explore"
	"pepcheck/explore/gen"
	"pepcheck/explore/plain"
	"pepcheck/explore/states"
)

// dividers are the searches that shards can divide. Few generated programs are large
// enough for that unless it is early, when a search has yet to learn which guesses fail.
var dividers = []struct {
	name    string
	search  func(states.Options) explore.Search
	options states.Options
}{
	{"states", states.Search, states.Options{EarlySplit: true}},
	{"states with sets", states.Search, states.Options{EarlySplit: true, EagerSets: true}},
	{"dpor", states.DPOR, states.Options{EarlySplit: true}},
}

// TestShards holds what the shards of a search find, together, to what the oracle does.
func TestShards(t *testing.T) {
	tally := map[string]int{}
	check := func(generate func(uint64) gen.Program, count uint64, oracle explore.Search) {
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
				options.Shard, options.Summary = explore.Shard{Index: index, Count: count}, &states.Summary{}
				got, err := s.search(patient(d.search(options)), m)
				switch partition := options.Summary.Partition; {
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
