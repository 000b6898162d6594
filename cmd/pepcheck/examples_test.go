package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"pepcheck/result"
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

// Each example gets the verdict in its first line, with the flags there, and its bug replays.
func TestExamples(t *testing.T) {
	paths, err := findPepperFiles([]string{"../../examples"})
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		first, _, _ := strings.Cut(string(text), "\n")
		expected, stated := strings.CutPrefix(strings.TrimSpace(first), "# expect: ")
		if !stated {
			continue
		}
		want, flags := strings.Fields(expected)[0], strings.Fields(expected)[1:]
		t.Run(filepath.Base(path), func(t *testing.T) {
			got, schedule := answer(t, append([]string{"explore", path, "--out", t.TempDir()}, flags...)...)
			if got != want {
				t.Fatalf("explore gives %s, want %s", got, want)
			}
			if want == string(result.Verified) {
				return
			}
			if got, _ := answer(t, "replay", schedule); got != want {
				t.Errorf("replay gives %s, want %s", got, want)
			}
		})
	}
}

func TestExamplesTestsPass(t *testing.T) {
	if got, _ := answer(t, "test", "../../examples", "--out", t.TempDir()); got != string(result.Verified) {
		t.Errorf("test gives %s", got)
	}
}

func TestManualNamesEveryFlag(t *testing.T) {
	manual, err := os.ReadFile("../../docs/cli.md")
	if err != nil {
		t.Fatal(err)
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
	if !strings.HasPrefix(stdout.String(), "--- PASS: small (0.00s)\n--- INCONCLUSIVE: large") {
		t.Errorf("got %s", &stdout)
	}
}
