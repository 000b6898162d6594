package hazard_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pepcheck/compiler"
	"pepcheck/explore"
	"pepcheck/explore/hazard"
	"pepcheck/reports/result"
	"pepcheck/sched"
)

// A marker names the test that is warned of on its line, and part of the message.
var marker = regexp.MustCompile(`# (\w+): "(.*)"$`)

// Each test of the file must get just the warnings that are marked, from every strategy.
func TestShapesAndTheirSafeNeighbours(t *testing.T) {
	unit, diagnostics := compiler.Check("testdata/shapes.pep", compiler.Options{Test: true})
	if unit == nil {
		t.Fatalf("%s: %s", diagnostics[0].Span.Position(), diagnostics[0].Message)
	}
	for _, test := range unit.Tests {
		program, _ := unit.Test(test)
		var want []string
		phrases := map[int]string{}
		for i, line := range strings.Split(test.Span.File.Text, "\n") {
			if m := marker.FindStringSubmatch(line); m != nil && m[1] == test.Name {
				want, phrases[i+1] = append(want, fmt.Sprint(i+1, " ", m[2])), m[2]
			}
		}
		if quiet := strings.HasPrefix(test.Name, "quiet_"); quiet != (want == nil) {
			t.Errorf("%s has %d markers", test.Name, len(want))
		}
		for _, strategy := range []explore.Strategy{explore.Auto, explore.States, explore.DPOR, explore.Sample} {
			options := explore.Options{
				Config: sched.Config{Memory: sched.ReleaseAcquire, Clock: sched.AnyClock, CPUs: 2}, Strategy: strategy, MaxMemory: 1 << 30, Jobs: 1, All: true,
			}
			if strategy == explore.Sample {
				if want == nil {
					continue // it runs no code that the others do not
				}
				options.Time = 200 * time.Millisecond
			}
			t.Run(test.Name+"/"+string(strategy), func(t *testing.T) {
				report, err := explore.Explore(t.Context(), program, options)
				if err != nil || (report.Verdict == result.Bug) != strings.HasPrefix(test.Name, "panics_") {
					t.Fatalf("got %s with %+v, error %v", report.Verdict, report.Findings, err)
				}
				var got []string
				for _, d := range report.Diagnostics {
					line, text := d.Span.Position().Line, d.Message
					if phrase := phrases[line]; phrase != "" && strings.Contains(text, phrase) && len(d.Notes) == 1 {
						text = phrase
					}
					if d.Code == hazard.Code {
						got = append(got, fmt.Sprint(line, " ", text))
					}
				}
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("warnings (-want +got):\n%s", diff)
				}
			})
		}
	}
}
