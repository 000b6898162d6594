package std_test

import (
	"errors"
	"strings"
	"testing"

	"pepcheck/compiler"
	"pepcheck/explore/plain"
	"pepcheck/explore/search"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// Far more than any test has, so that one whose states never repeat fails quickly.
const maxStates = 200_000

func TestEverySchedule(t *testing.T) { searchEach(t, "testdata/search/schedules.pep") }

// searchEach holds each test of a file to the result that its name starts with.
func searchEach(t *testing.T, path string) {
	unit, diagnostics := compiler.Check(path, compiler.Options{Test: true})
	if unit == nil {
		t.Fatalf("%s: %s", diagnostics[0].Span.Position(), diagnostics[0].Message)
	}
	for _, test := range unit.Tests {
		t.Run(test.Name, func(t *testing.T) {
			program, _ := unit.Test(test)
			code, err := vm.Compile(program)
			if err != nil {
				t.Fatal(err)
			}
			task := &search.Task{Program: code, Config: sched.Config{Memory: sched.ReleaseAcquire, Clock: sched.AnyClock}}
			got := "verified"
			if err := plain.Capped(maxStates)(t.Context(), task); errors.Is(err, search.ErrStopped) {
				got = task.Keys()[0]
			} else if err != nil {
				t.Fatal(err)
			}
			if want, _, _ := strings.Cut(test.Name, "_"); !strings.HasPrefix(got, want) {
				t.Errorf("the search gave %q, want %s", got, want)
			}
			t.Logf("%d states", task.States.Load())
		})
	}
}
