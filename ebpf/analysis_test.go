//go:build linux && (amd64 || arm64)

package ebpf

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"
	"time"

	"pepcheck/ebpf/probe"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/rt/header"
)

func TestProbeKnowsTheHeader(t *testing.T) {
	equal(t, "constants", []probe.BpfHeaderLayout{
		probe.BpfHeaderLayoutHEADER_MAGIC, probe.BpfHeaderLayoutHEADER_JOIN, probe.BpfHeaderLayoutHEADER_SLEEP,
		probe.BpfHeaderLayoutHEADER_SELECT, probe.BpfHeaderLayoutHEADER_TASK_WAITED,
		probe.BpfHeaderLayoutHEADER_FINAL_SUM, probe.BpfHeaderLayoutHEADER_SUM_SIZE,
	}, []probe.BpfHeaderLayout{
		probe.BpfHeaderLayout(header.Magic), probe.BpfHeaderLayout(header.Join), probe.BpfHeaderLayout(header.Sleep),
		probe.BpfHeaderLayout(header.Select), taskWaited, header.FinalSum, header.SumSize,
	})
}

func TestHistogramAgainstSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var h histogram
		waits := make([]time.Duration, 1+random.IntN(300))
		for i := range waits {
			waits[i] = time.Duration(math.Exp2(5 + 35*random.Float64()))
			bucket := sort.Search(len(h), func(b int) bool { return probe.BucketStart(b+1) > uint64(waits[i]) })
			if h[bucket]++; header.Bucket(uint64(waits[i])) != bucket {
				t.Fatalf("a built program would not put %v in bucket %d", waits[i], bucket)
			}
		}
		slices.Sort(waits)
		for _, fraction := range []float64{0.5, 0.9, 0.99} {
			got, want := h.percentile(fraction, uint64(len(waits))), waits[int(math.Ceil(fraction*float64(len(waits))))-1]
			if (got - want).Abs() > max(want/16, 64) {
				t.Fatalf("percentile %v is %v, want %v", fraction, got, want)
			}
		}
		seen := 0
		for _, bucket := range h.buckets() {
			seen += int(bucket.Waits)
			if below, _ := slices.BinarySearch(waits, bucket.Below); below != seen {
				t.Fatalf("%d waits are below %v, and the buckets say %d", below, bucket.Below, seen)
			}
		}
		equal(t, "waits in buckets", seen, len(waits))
	}
}

func TestOnlyLastingCyclesAreDeadlocks(t *testing.T) {
	type edge struct {
		holder       party
		timed, moves bool
	}
	for name, test := range map[string]struct {
		edges []edge // of the parties from 1 on
		want  [][]string
	}{
		"chain":        {[]edge{{holder: 2}, {holder: 3}}, nil},
		"no holder":    {[]edge{{holder: 2}, {}}, nil},
		"itself":       {[]edge{{holder: 1}}, [][]string{{"a"}}},
		"with a tail":  {[]edge{{holder: 2}, {holder: 3}, {holder: 2}, {holder: 1}}, [][]string{{"b", "c"}}},
		"two":          {[]edge{{holder: 2}, {holder: 1}, {holder: 4}, {holder: 3}}, [][]string{{"a", "b"}, {"c", "d"}}},
		"a time limit": {[]edge{{holder: 2}, {holder: 1, timed: true}}, nil},
		"one moved on": {[]edge{{holder: 2}, {holder: 1, moves: true}}, nil},
	} {
		var waits []*wait
		for i, e := range test.edges {
			waits = append(waits, &wait{
				Blocked: result.Blocked{Lock: string(rune('a' + i))}, self: party(i + 1), timed: e.timed,
				holder: func() party { return e.holder }, lasts: func() bool { return !e.moves },
			})
		}
		var got [][]string
		for _, d := range deadlocksAmong(waits) {
			got = append(got, d.Locks)
		}
		equal(t, name, got, test.want)
	}
}

// The tracer also has waits that any of several parties can end, which a cycle does not decide.
// Without those, it must agree with the kernel's rule.
func TestDeadlocksAreTheKernelsCycles(t *testing.T) {
	random, deadlocked := rand.New(rand.NewPCG(1, 2)), 0
	const graphs = 500
	for range graphs {
		parties, needs := []party{1, 2, 3, 4, 5}, map[party][]party{}
		var waits []*wait
		for _, p := range parties {
			for range random.IntN(3) {
				needs[p] = append(needs[p], party(1+random.IntN(9)))
			}
			waits = append(waits, &wait{self: p, holder: nobody, needs: func() []party { return needs[p] }, lasts: func() bool { return true }})
		}
		cycle := sched.FindCycle(parties, func(p party) []party { return needs[p] })
		if got := deadlocksAmong(waits); (got != nil) != (cycle != nil) {
			t.Fatalf("%v has the cycle %v, but %d deadlocks", needs, cycle, len(got))
		} else if got != nil {
			deadlocked++
		}
	}
	if deadlocked == 0 || deadlocked == graphs {
		t.Errorf("%d of %d graphs are deadlocked", deadlocked, graphs)
	}
}
