package explore_test

import (
	"testing"
	"time"

	"pepcheck/explore"
	"pepcheck/explore/scenario"
	"pepcheck/internal/ir"
	"pepcheck/reports/result"
	"pepcheck/sched"
)

// TestCallsUnderViews holds that, once stale reads are enumerated, calls are ordered by
// happens-before: by no more than that, and by no less.
func TestCallsUnderViews(t *testing.T) {
	for _, c := range []struct {
		name  string
		calls int
		want  result.Verdict
	}{{"Flags", 2, result.Verified}, {"TrustingFlags", 1, result.Bug}} {
		t.Run(c.name, func(t *testing.T) {
			report, err := scenario.Check(t.Context(), "testdata/calls/flags.pep", scenario.Options{
				Type: c.name, Threads: 2, Calls: c.calls, Values: 1,
				Search: explore.Options{
					Config:   sched.Config{Memory: sched.ReleaseAcquire, Clock: sched.AnyClock, CPUs: 2},
					Strategy: explore.States, Time: time.Minute, Jobs: 1,
				},
				Save: func(*ir.Program, string, string, sched.Run) (string, error) { return "", nil },
			})
			if err != nil || report.Verdict != c.want {
				t.Errorf("got %s (%v, %v), want %s", report.Verdict, err, report.Diagnostics, c.want)
			}
		})
	}
}
