package explore_test

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pepcheck/compiler"
	"pepcheck/explore/plain"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/trace"
)

var expectation = regexp.MustCompile(`^# (clock|endless|bugs|outcomes|says): (.*)$`)

// expectations reads the comments directly above a test's attributes.
func expectations(test compiler.Test) map[string]string {
	found := map[string]string{}
	lines := strings.Split(test.Span.File.Text, "\n")[:test.Span.Position().Line-1]
	for _, line := range slices.Backward(lines) {
		if line == "" {
			break
		} else if match := expectation.FindStringSubmatch(line); match != nil {
			found[match[1]] = match[2]
		}
	}
	return found
}

// TestTasks holds each [Test] function in testdata/tasks to the comments above it,
// which are those of TestPrograms. Outcomes count only if they are given, and
// "# says: TEXT" is part of a finding's message or of what it needs.
func TestTasks(t *testing.T) {
	paths, err := filepath.Glob("testdata/tasks/*.pep")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no programs (%v)", err)
	}
	for _, path := range paths {
		unit, diagnostics := compiler.Check(path, compiler.Options{Test: true})
		if unit == nil {
			t.Fatalf("%s: %s", diagnostics[0].Span.Position(), diagnostics[0].Message)
		}
		for _, test := range unit.Tests {
			t.Run(filepath.Base(path)+"/"+test.Name, func(t *testing.T) {
				t.Parallel()
				lowered, _ := unit.Test(test)
				program, err := vm.Compile(lowered)
				if err != nil {
					t.Fatal(err)
				}
				want := expectations(test)
				clock := cmp.Or(sched.Clock(want["clock"]), sched.AnyClock)
				config := sched.Config{Memory: sched.ReleaseAcquire, Clock: clock, Endless: want["endless"] == "true", CPUs: 2}
				subject{program: program, config: config}.checkTask(t, want)
			})
		}
	}
}

func (s subject) checkTask(t *testing.T, want map[string]string) {
	truth := s.consult(t, plain.Search)
	var kinds []string
	for _, bug := range truth.Bugs {
		kinds = slices.Compact(append(kinds, strings.Fields(bug)[0]))
	}
	if got := strings.Join(kinds, " "); got != want["bugs"] {
		t.Errorf("the bugs are %q, want %q", truth.Bugs, want["bugs"])
	}
	if got := strings.Join(truth.Outcomes, ", "); want["outcomes"] != "" && got != want["outcomes"] {
		t.Errorf("the outcomes are %q, want %q", got, want["outcomes"])
	}
	if want["says"] != "" {
		task := &search.Task{Program: s.program, Config: s.config}
		if _ = states.Search(search.Options{})(t.Context(), task); len(task.Keys()) == 0 {
			t.Fatal("the state search found no bug")
		}
		finding, err := trace.Explain(s.program, task.Options(t.Context()), task.Run(task.Keys()[0]))
		if text := strings.Join(append(finding.Needs, finding.Message), "\n"); err != nil || !strings.Contains(text, want["says"]) {
			t.Errorf("the finding says %q (error %v), want %q", text, err, want["says"])
		}
	}
	s.crossCheck(t, truth, "states", "dpor")
}
