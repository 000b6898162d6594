package suite

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pepcheck/reports/result"
)

// run runs the tests a, b and c on some cores, with a stand-in for the search.
func run(t *testing.T, ctx context.Context, cores int, explore func(Job) result.Report) (*result.Suite, error) {
	t.Helper()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "t.pep"), []byte("[Test] a() {}\n[Test] b() {}\n[Test] c() {}\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	s, err := Run(ctx, []string{folder}, Options{Jobs: cores, Explore: func(_ context.Context, job Job) (result.Report, error) { return explore(job), nil }})
	if s == nil {
		t.Fatal(err)
	}
	return s, err
}

func verdicts(s *result.Suite) (list []result.Verdict) {
	for _, test := range s.Tests {
		list = append(list, test.Report.Verdict)
	}
	return append(list, s.Verdict)
}

func TestLaterTestsGetTheSpareCores(t *testing.T) {
	s, _ := run(t, t.Context(), 4, func(job Job) result.Report {
		return result.Report{Verdict: result.Verified, Stats: result.Stats{States: int64(job.Cores)}}
	})
	for i, want := range []int64{1, 2, 4} {
		if test := s.Tests[i]; test.Report.Stats.States != want || test.Line != i+1 {
			t.Errorf("%s, at line %d, had %d cores; want %d", test.Name, test.Line, test.Report.Stats.States, want)
		}
	}
}

func TestCrashSparesTheOtherTests(t *testing.T) {
	s, err := run(t, t.Context(), 1, func(job Job) result.Report {
		if job.Name == "b" {
			panic("broken invariant")
		}
		return result.Report{Verdict: result.Verified}
	})
	want := []result.Verdict{result.Verified, result.Inconclusive, result.Verified, result.Inconclusive}
	if got := verdicts(s); !errors.As(err, new(*Crash)) || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v and a crash", got, err, want)
	}
}

func TestInterruptLeavesTheRestInconclusive(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	s, _ := run(t, ctx, 1, func(Job) result.Report {
		interrupt()
		return result.Report{Verdict: result.Verified}
	})
	want := []result.Verdict{result.Verified, result.Inconclusive, result.Inconclusive, result.Inconclusive}
	if got := verdicts(s); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
