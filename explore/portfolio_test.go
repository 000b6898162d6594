package explore_test

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pepcheck/compiler"
	"pepcheck/explore"
	"pepcheck/reports/result"
	"pepcheck/sched"
)

// exploreCounted explores a program of testdata/portfolio as test would, with some of its text replaced.
func exploreCounted(t *testing.T, name string, work int64, jobs int, replacements ...string) result.Report {
	t.Helper()
	text, err := os.ReadFile("testdata/portfolio/" + name)
	if err != nil {
		t.Fatal(err)
	}
	program, diagnostics := compiler.CompileSource(name, strings.NewReplacer(replacements...).Replace(string(text)), compiler.Options{})
	if program == nil {
		t.Fatal(diagnostics[0].Message)
	}
	report, err := explore.Explore(context.Background(), program, explore.Options{
		Config:   sched.Config{Memory: sched.ReleaseAcquire, Clock: sched.TestClock, CPUs: 2},
		Strategy: explore.Auto, Settle: true, Work: work, Jobs: jobs, Seed: 1,
	})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestCountedBudgetIsTheSameOnAnyCores(t *testing.T) {
	type answer struct {
		Verdict result.Verdict
		Bound   *int
		Brief   bool
		Samples int64
	}
	for rounds, brief := range map[string]bool{"ROUNDS = 4": false, "ROUNDS = 150": true} {
		var answers []answer
		for _, jobs := range []int{1, 3} {
			r := exploreCounted(t, "ledger.pep", 60_000_000, jobs, "ROUNDS = 4", rounds)
			answers = append(answers, answer{r.Verdict, r.Bound, r.Brief, r.Samples})
		}
		if a := answers[0]; a.Verdict != result.Bounded || *a.Bound < 1 || a.Samples == 0 || a.Brief != brief {
			t.Errorf("with %s: %+v", rounds, a)
		}
		if diff := cmp.Diff(answers[0], answers[1]); diff != "" {
			t.Errorf("with %s (-one core +three):\n%s", rounds, diff)
		}
	}
}

func TestNoBoundIsNoPass(t *testing.T) {
	r := exploreCounted(t, "ledger.pep", 5_000_000, 1, "ROUNDS = 4", "ROUNDS = 2000")
	if r.Verdict != result.Inconclusive || !strings.Contains(r.Reason, "before the runs with 1 deviation") {
		t.Errorf("%s: %s", r.Verdict, r.Reason)
	}
}

// The bug needs about ten switches in the last turns, which only the search of tails finds.
func TestDeepBugAtTheEndOfARun(t *testing.T) {
	r := exploreCounted(t, "stolen_signal.pep", 10*explore.TestWork, 1, "THREADS = 3", "THREADS = 4", "TURNS = 2", "TURNS = 5")
	if r.Verdict != result.Bug || r.Findings[0].Kind != sched.Deadlock {
		t.Errorf("%s: %s", r.Verdict, r.Reason)
	}
}
