package main

import (
	"encoding/json"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"pepcheck/compiler"
	"pepcheck/reports/result"
)

// answer runs a command line, and returns the kind of its bug or else its verdict, and its schedule.
func answer(t *testing.T, args ...string) (what, schedule string) {
	t.Helper()
	var stdout strings.Builder
	root := newRoot()
	root.SetOut(&stdout)
	execute(root, append(args, "--format", "json"))
	var report result.Report
	if err := json.Unmarshal([]byte(stdout.String()), &report); err != nil {
		t.Fatal(err)
	}
	if len(report.Findings) == 0 {
		return string(report.Verdict), ""
	}
	return string(report.Findings[0].Kind), report.Findings[0].Schedule
}

// answers expects a command to give an answer about a file, and its bug to replay.
func answers(t *testing.T, want, command, path string, flags []string) {
	t.Helper()
	got, schedule := answer(t, append([]string{command, path, "--out", t.TempDir()}, flags...)...)
	if got != want {
		t.Fatalf("%s gives %s, want %s", command, got, want)
	}
	switch result.Verdict(want) {
	case result.Verified, result.Inconclusive, result.Rejected:
		return
	}
	if got, _ := answer(t, "replay", schedule); got != want {
		t.Errorf("replay gives %s, want %s", got, want)
	}
}

// programsIn returns the path and the text of each Pepper file in some folders.
func programsIn(t *testing.T, folders ...string) iter.Seq2[string, string] {
	paths, err := compiler.FindFiles(folders)
	if err != nil {
		t.Fatal(err)
	}
	return func(yield func(string, string) bool) {
		for _, path := range paths {
			if text, err := os.ReadFile(path); err != nil {
				t.Error(err)
			} else if !yield(path, string(text)) {
				return
			}
		}
	}
}

// Each example gets the verdict in its first line, with the flags there.
func TestExamples(t *testing.T) {
	for path, text := range programsIn(t, "../../examples") {
		first, _, _ := strings.Cut(text, "\n")
		if expected, stated := strings.CutPrefix(first, "# expect: "); stated {
			words := strings.Fields(expected)
			t.Run(filepath.Base(path), func(t *testing.T) { answers(t, words[0], "explore", path, words[1:]) })
		}
	}
}

var statedVerdict = regexp.MustCompile(`(?m)^# (linearize|explore): (\S+) (.*)$`)

// Each line "# COMMAND: ANSWER FLAGS" of a file gives that answer.
func TestLinearizableTypes(t *testing.T) {
	for path, text := range programsIn(t, "../../examples/linearizable", "testdata/linearizable") {
		claims := statedVerdict.FindAllStringSubmatch(text, -1)
		if claims == nil {
			t.Errorf("%s states no verdict", path)
		}
		for _, claim := range claims {
			t.Run(filepath.Base(path)+" "+claim[3], func(t *testing.T) { answers(t, claim[2], claim[1], path, strings.Fields(claim[3])) })
		}
	}
}

func TestExamplesTestsPass(t *testing.T) {
	if got, _ := answer(t, "test", "../../examples/parallel_test.pep", "--out", t.TempDir()); got != string(result.Verified) {
		t.Errorf("test gives %s", got)
	}
	if got, _ := answer(t, "test", "../../examples/service", "--bound", "0", "--out", t.TempDir()); got != string(result.Bounded) {
		t.Errorf("the service's tests give %s", got)
	}
}

func TestManualNamesEveryFlag(t *testing.T) {
	var manual []byte
	for _, page := range []string{"cli.md", "projects.md"} {
		text, err := os.ReadFile("../../docs/" + page)
		if err != nil {
			t.Fatal(err)
		}
		manual = append(manual, text...)
	}
	for _, cmd := range []*cobra.Command{newCheckCommand(), newExploreCommand(), newTestCommand(), newReplayCommand()} {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if !strings.Contains(string(manual), "`--"+f.Name) {
				t.Errorf("docs/cli.md does not describe --%s of %s", f.Name, cmd.Name())
			}
		})
	}
}

func TestSuiteGivesItsVerdictsStatus(t *testing.T) {
	var stdout strings.Builder
	cmd := &cobra.Command{}
	cmd.SetOut(&stdout)
	suite := &result.Suite{Verdict: result.Worst(result.Verified, result.Inconclusive), Tests: []result.Test{
		{Name: "small", Report: result.Report{Verdict: result.Verified}},
		{Name: "large", Report: result.Report{Verdict: result.Inconclusive}},
	}}
	if err := newOutput(cmd).showSuite(suite); !errors.Is(err, exitStatus(statusInconclusive)) {
		t.Errorf("got %v", err)
	}
	if !strings.HasPrefix(stdout.String(), "ok  small  verified      1ms\n?   large  inconclusive") {
		t.Errorf("got %s", &stdout)
	}
}
