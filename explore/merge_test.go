package explore_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pepcheck/compiler"
	"pepcheck/explore"
	"pepcheck/explore/search"
	"pepcheck/internal/source"
	"pepcheck/reports"
	"pepcheck/reports/result"
	"pepcheck/sched"
)

// search explores a program, and returns its report as JSON too.
func shardReport(t testing.TB, code string, options explore.Options) (*result.Report, []byte) {
	t.Helper()
	program, diagnostics := compiler.CompileSource("main.pep", code, compiler.Options{})
	if source.HasErrors(diagnostics) {
		t.Fatal(diagnostics)
	}
	options.Config = sched.Config{Memory: sched.ReleaseAcquire, Clock: sched.AnyClock, CPUs: 2}
	report, err := explore.Explore(context.Background(), program, options)
	if err != nil {
		t.Fatal(err)
	}
	report.Program, report.Files = "main.pep", program.Files
	var text bytes.Buffer
	if err := reports.Write(&text, reports.JSON, &report, reports.Options{}); err != nil {
		t.Fatal(err)
	}
	return &report, text.Bytes()
}

// shards returns each shard's report, as merge would read it.
func shards(t *testing.T, code string, options explore.Options, count int) (parts []explore.Part) {
	t.Helper()
	for index := range count {
		options.Shard, options.Jobs = search.Shard{Index: index, Count: count}, 1+index
		_, text := shardReport(t, code, options)
		report, _, err := reports.ReadShard(text)
		if err != nil {
			t.Fatal(err)
		}
		if report.Verdict == result.Verified || report.Complete {
			t.Errorf("shard %d claims a proof", index)
		}
		parts = append(parts, explore.Part{Name: fmt.Sprint(index), Report: report})
	}
	return parts
}

func merged(t *testing.T, parts []explore.Part) *result.Report {
	t.Helper()
	all, err := explore.Merge(parts)
	if err != nil {
		t.Fatal(err)
	}
	return all.Report
}

// digits has 2,520 schedules that end in different states. It runs last with the
// order of the threads' steps in n.
func digits(last string) string {
	return `import async;
const order = async.Atomic<int>(0);
struct Turn {}
const lock = async.Mutex<Turn>(Turn());
note(digit: int) {
    for (var i in [1, 2]) {
        with (var turn = lock.lock()) { order.store(order.load() * 10 + digit); }
    }
}
main() {
    var threads = Array<async.Thread>();
    for (var digit in [1, 2, 3, 4]) {
        threads.append(async.Thread.spawn(() => { note(digit); }));
    }
    for (var thread in threads) { thread.join(); }
    var n = order.load();
    ` + last + `
}
`
}

var dividingStrategies = []explore.Strategy{explore.States, explore.DPOR}

func TestOnlyAllPartsAreAProof(t *testing.T) {
	const count = 3
	byStrategy := map[explore.Strategy][]explore.Part{}
	for _, strategy := range append(dividingStrategies, explore.Auto) {
		parts := shards(t, digits(`assert(n > 0, "no digits");`), explore.Options{Strategy: strategy}, count)
		byStrategy[strategy] = parts
		// Each choice of up to one more than all of them, with repeats and in any order.
		var try func(chosen []explore.Part)
		try = func(chosen []explore.Part) {
			for _, part := range parts {
				chosen := append(slices.Clip(chosen), part)
				all := len(chosen) == count && !slices.ContainsFunc(parts, func(p explore.Part) bool { return !slices.Contains(chosen, p) })
				if got := merged(t, chosen); (got.Verdict == result.Verified) != all || got.Complete != all || (got.Reason == "") != all {
					t.Errorf("%s: %v gave %s: %s", strategy, chosen, got.Verdict, got.Reason)
				}
				if len(chosen) <= count {
					try(chosen)
				}
			}
		}
		try(nil)
	}
	mixed := append(byStrategy[explore.States][:1:1], byStrategy[explore.DPOR][1:]...)
	if got := merged(t, mixed); got.Verdict != result.Inconclusive || !strings.Contains(got.Reason, "did not divide the work in the same way") {
		t.Errorf("the parts of two searches gave %s: %s", got.Verdict, got.Reason)
	}
}

func TestPartsAddUpToEveryOutcome(t *testing.T) {
	code := digits(`print($"{n}");`)
	want, _ := shardReport(t, code, explore.Options{Strategy: explore.States, Outcomes: true})
	for _, strategy := range dividingStrategies {
		parts := shards(t, code, explore.Options{Strategy: strategy, Outcomes: true}, 3)
		for _, p := range parts {
			if p.Report.Shard.Covered != result.OwnPart || len(p.Report.Outcomes) == len(want.Outcomes) {
				t.Errorf("%s: shard %s did all the work", strategy, p.Name)
			}
		}
		if diff := cmp.Diff(want.Outcomes, merged(t, parts).Outcomes); diff != "" {
			t.Errorf("%s (-whole +merged):\n%s", strategy, diff)
		}
	}
}

func TestABugInOnePartIsFoundOnce(t *testing.T) {
	for kind, last := range map[sched.Kind]string{
		sched.Assertion: `assert(n != 31422413, "that order");`,
		sched.Livelock:  "while (order.load() == 31422413) {}",
	} {
		for _, strategy := range append(dividingStrategies, explore.Auto) {
			got := merged(t, shards(t, digits(last), explore.Options{Strategy: strategy, All: true}, 3))
			if got.Verdict != result.Bug || len(got.Findings) != 1 || got.Findings[0].Kind != kind || !got.Complete {
				t.Errorf("%s, %s: got %s with %d findings: %s", kind, strategy, got.Verdict, len(got.Findings), got.Reason)
			}
		}
	}
}

// FuzzMerge checks that whatever can be read can be merged and shown.
func FuzzMerge(f *testing.F) {
	code, err := os.ReadFile("../examples/transfer.pep")
	if err != nil {
		f.Fatal(err)
	}
	_, text := shardReport(f, string(code), explore.Options{Shard: search.Shard{Count: 1}})
	f.Add(text)
	f.Add([]byte(`{"version":1,"verdict":"inconclusive","shard":{"count":2},"tests":[{"verdict":"bug","findings":[{"steps":[{}],"waits":[{}]}]}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		report, suite, err := reports.ReadShard(text)
		if err != nil {
			return
		}
		all, err := explore.Merge([]explore.Part{{Report: report, Suite: suite}})
		if err != nil {
			return
		}
		if all.Suite == nil {
			all.Suite = reports.AsSuite(all.Report)
		}
		for _, format := range []reports.Format{reports.Text, reports.JSON, reports.SARIF, reports.JUnit} {
			_ = reports.WriteSuite(io.Discard, format, all.Suite, reports.Options{})
		}
		_ = reports.WriteHTML(io.Discard, all.Suite)
		_ = reports.WriteTimeline(io.Discard, all.Suite)
	})
}
