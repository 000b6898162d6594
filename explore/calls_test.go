package explore_test

import (
	"fmt"
	"testing"
	"time"

	"pepcheck/compiler"
	"pepcheck/explore"
	"pepcheck/explore/internal/tuning"
	"pepcheck/explore/scenario"
	"pepcheck/explore/search"
	"pepcheck/internal/ir"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/vm"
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

// A recorder is a monitor that allows every history, and lists them by the threads that return.
type recorder struct {
	histories []string
	numbers   map[string]sched.History
}

func (r *recorder) Illegal(sched.History) (bool, error) { return false, nil }
func (r *recorder) Excuses(sched.History) (bool, error) { return false, nil }

func (r *recorder) Next(before sched.History, line sched.Logged) sched.History {
	if line.Stream != sched.ReturnStream {
		return before
	}
	history := fmt.Sprint(r.histories[before], line.Thread, " ")
	if r.numbers[history] == 0 {
		r.numbers[history], r.histories = sched.History(len(r.histories)), append(r.histories, history)
	}
	return r.numbers[history]
}

// TestMonitorSeesEveryOrder holds that neither like threads nor independent steps keep an order of calls from a monitor.
func TestMonitorSeesEveryOrder(t *testing.T) {
	lowered, diagnostics := compiler.Compile("testdata/calls/twins.pep", compiler.Options{})
	if lowered == nil {
		t.Fatal(diagnostics[0].Message)
	} else if err := scenario.Watch(lowered, "Idle"); err != nil {
		t.Fatal(err)
	}
	program, err := vm.Compile(lowered)
	if err != nil {
		t.Fatal(err)
	}
	seen := &recorder{histories: []string{""}, numbers: map[string]sched.History{}}
	task := &search.Task{Program: program, Monitor: seen, Config: sched.Config{Memory: sched.Sequential, Clock: sched.AnyClock, CPUs: 2}}
	// Two threads make two calls each, which can return in 6 orders, with 12 shorter histories on the way.
	if err = tuned(tuning.Tuning{Eager: []string{"stubborn"}})(t.Context(), task); err != nil || len(seen.numbers) != 6+12 {
		t.Errorf("the histories are %q (%v)", seen.histories, err)
	}
}
