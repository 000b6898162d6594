package explore_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pepcheck/explore/gen"
	"pepcheck/explore/plain"
	"pepcheck/sched"
)

// A litmus test runs threads on the atomics x and y, which start at 0. An outcome
// is a digit for each see(…), thread by thread, and then for each in after.
type litmus struct {
	name    string
	threads []string
	after   string // what main does once it has joined them
	sc      string // the outcomes under sequential consistency
	ra      string // those that release/acquire adds
}

var litmusTests = []litmus{
	{
		name:    "SB",
		threads: []string{"x.store(1); see(y.load());", "y.store(1); see(x.load());"},
		sc:      "01 10 11", ra: "00",
	},
	{
		name:    "SB with updates for the stores",
		threads: []string{"x.exchange(1); see(y.load());", "y.exchange(1); see(x.load());"},
		sc:      "01 10 11", ra: "00",
	},
	{
		name:    "SB with updates throughout",
		threads: []string{"x.exchange(1); see(y.fetch_add(0));", "y.exchange(1); see(x.fetch_add(0));"},
		sc:      "01 10 11",
	},
	{
		name:    "SB with updates for the loads",
		threads: []string{"x.store(1); see(y.fetch_add(0));", "y.store(1); see(x.fetch_add(0));"},
		sc:      "01 10 11", ra: "00",
	},
	{
		name:    "SB fenced by updates of a third atomic",
		threads: []string{"x.store(1); z.fetch_add(0); see(y.load());", "y.store(1); z.fetch_add(0); see(x.load());"},
		sc:      "01 10 11",
	},
	{
		name:    "SB with failed exchanges between",
		threads: []string{"x.store(1); z.compare_exchange(7, 7); see(y.load());", "y.store(1); z.compare_exchange(7, 7); see(x.load());"},
		sc:      "01 10 11", ra: "00",
	},
	{
		name:    "SB with exchanges that fail on the old value",
		threads: []string{"x.exchange(1); see(y.compare_exchange(1, 1));", "y.exchange(1); see(x.compare_exchange(1, 1));"},
		sc:      "01 10 11", ra: "00",
	},
	{
		name:    "MP",
		threads: []string{"x.store(1); y.store(1);", "see(y.load()); see(x.load());"},
		sc:      "00 01 11",
	},
	{
		name:    "MP to a failed exchange",
		threads: []string{"x.store(1); y.store(1);", "see(!y.compare_exchange(0, 0)); see(x.load());"},
		sc:      "00 01 11", ra: "10",
	},
	{
		name:    "MP to a successful exchange",
		threads: []string{"x.store(1); y.store(1);", "see(y.compare_exchange(1, 2)); see(x.load());"},
		sc:      "00 01 11",
	},
	{
		name:    "MP along a release sequence",
		threads: []string{"x.store(1); y.store(1);", "y.compare_exchange(1, 2);", "see(y.load()); see(x.load());"},
		sc:      "00 01 11 21",
	},
	{
		name:    "LB",
		threads: []string{"see(x.load()); y.store(1);", "see(y.load()); x.store(1);"},
		sc:      "00 01 10",
	},
	{
		name:    "WRC",
		threads: []string{"x.store(1);", "see(x.load()); y.store(1);", "see(y.load()); see(x.load());"},
		sc:      "000 001 010 011 100 101 111",
	},
	{
		name:    "IRIW",
		threads: []string{"x.store(1);", "y.store(1);", "see(x.load()); see(y.load());", "see(y.load()); see(x.load());"},
		sc:      "0000 0001 0010 0011 0100 0101 0110 0111 1000 1001 1011 1100 1101 1110 1111", ra: "1010",
	},
	{
		name:    "2+2W",
		threads: []string{"x.store(1); y.store(2);", "y.store(1); x.store(2);"},
		after:   "see(x.load()); see(y.load());",
		sc:      "12 21 22", ra: "11",
	},
	{
		name:    "R",
		threads: []string{"x.store(1); y.store(1);", "y.store(2); see(x.load());"},
		after:   "see(y.load());",
		sc:      "01 11 12", ra: "02",
	},
	{
		name:    "S",
		threads: []string{"x.store(2); y.store(1);", "see(y.load()); x.store(1);"},
		after:   "see(x.load());",
		sc:      "01 02 11",
	},
	{
		name:    "CoRR",
		threads: []string{"x.store(1); x.store(2);", "see(x.load()); see(x.load());"},
		sc:      "00 01 02 11 12 22",
	},
	{
		name:    "CoRR by failed exchanges",
		threads: []string{"x.store(1);", "see(!x.compare_exchange(0, 0)); see(x.load());"},
		sc:      "00 01 11",
	},
	{
		name:    "CoWR",
		threads: []string{"x.store(1); see(x.load());", "x.store(2); see(x.load());"},
		sc:      "11 12 22",
	},
	{
		name:    "updates are atomic",
		threads: []string{"see(x.fetch_add(1));", "see(x.fetch_add(1));", "x.store(5);"},
		after:   "see(x.load());",
		sc:      "015 056 105 506 567 657",
	},
	{
		name:    "one exchange wins",
		threads: []string{"see(x.compare_exchange(0, 1));", "see(x.compare_exchange(0, 2));"},
		after:   "see(x.load());",
		sc:      "012 101",
	},
}

func (l litmus) source() string {
	var spawns, joins strings.Builder
	for i, body := range l.threads {
		fmt.Fprintf(&spawns, "const seen%[1]d = async.Atomic<int>(0);\nvar t%[1]d = async.Thread.spawn(() => { %s", i, body)
		fmt.Fprintf(&joins, "t%d.join();\n", i)
		if n := strings.Count(body, "see("); n > 0 {
			fmt.Fprintf(&spawns, " seen%d.store(digits);", i)
			fmt.Fprintf(&joins, "digits = digits * 10 ** %d + seen%d.load();\n", n, i)
		}
		spawns.WriteString(" });\n")
	}
	width := strings.Count(strings.Join(l.threads, "")+l.after, "see(")
	return fmt.Sprintf(`import async;
const x = async.Atomic<int>(0);
const y = async.Atomic<int>(0);
const z = async.Atomic<int>(0);
[ThreadLocal] var digits: int = 0;
see(digit: int) { digits = digits * 10 + digit; }
see(truth: bool) { see(truth as int); }
main(): int {
%s%s%s
print($"{digits:0%d}");
return 0;
}`, &spawns, &joins, l.after, width)
}

func TestLitmus(t *testing.T) {
	for _, l := range litmusTests {
		for memory, outcomes := range map[sched.Memory]string{sched.Sequential: l.sc, sched.ReleaseAcquire: l.sc + " " + l.ra} {
			t.Run(l.name+"/"+string(memory), func(t *testing.T) {
				s := compile(t, gen.Program{Name: "litmus.pep", Source: l.source(), Config: sched.Config{Memory: memory, Clock: sched.AnyClock}})
				want := findings{Outcomes: slices.Sorted(strings.FieldsSeq(outcomes))}
				if diff := cmp.Diff(want, s.consult(t, plain.Search)); diff != "" {
					t.Errorf("plain (-want +got):\n%s", diff)
				}
				s.crossCheck(t, want)
			})
		}
	}
}
