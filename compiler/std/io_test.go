package std_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pepcheck/compiler/internal/runtest"
	"pepcheck/explore"
	"pepcheck/internal/ir"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/rt/given"
)

func TestEveryScheduleOfIO(t *testing.T) { searchEach(t, "testdata/search/io.pep") }

func exploreIO(t *testing.T, program *ir.Program, clock sched.Clock, env map[string]string) result.Report {
	t.Helper()
	config := sched.Config{Memory: sched.ReleaseAcquire, Clock: clock, CPUs: 2, Env: env}
	report, err := explore.Explore(t.Context(), program, explore.Options{Config: config, Strategy: explore.Auto, MaxMemory: 2 << 30, Jobs: 1, Outcomes: true})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// The language tests of threads and I/O, which both back ends run once, have one outcome
// in all schedules. Otherwise their run on OS threads would fail now and then.
func TestLanguageTestsHaveOneOutcome(t *testing.T) {
	for _, c := range runtest.Load(t, "../testdata/run") {
		clock, isIO := sched.AnyClock, strings.HasPrefix(c.Name, "io_") || strings.HasPrefix(c.Name, "os_")
		tooLarge := strings.HasPrefix(c.Name, "long_chains")
		if !isIO && !strings.Contains(c.Text, "spawn") || tooLarge || c.Want.Kind != "" {
			continue
		} else if isIO {
			clock = sched.IdleClock // some have time limits that are far too long to be reached
		}
		t.Run(c.Name, func(t *testing.T) {
			report := exploreIO(t, c.Compile(t), clock, nil)
			if want := []result.Outcome{{Stdout: c.Want.Stdout}}; report.Verdict != result.Verified || !slices.Equal(report.Outcomes, want) {
				t.Errorf("got %s (%s) with %+v and %+v", report.Verdict, report.Reason, report.Outcomes, report.Findings)
			}
		})
	}
}

func TestRealFilesAreAssumedOrRefused(t *testing.T) {
	reader := runtest.Case{Path: "reader.pep", Text: `import io; import os;
		main() { print(io.File.read_bytes(io.Path(os.environment("FILE").value())).is_ok()); }`}.Compile(t)
	folder, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name    string
		size    int64 // absent if negative
		verdict result.Verdict
		says    string
	}{
		{"small", 3, result.Verified, "these files hold what they hold now: "},
		{"absent", -1, result.Verified, "these paths are present or absent as they are now: "},
		{"huge", given.MaxFile + 1, result.Inconclusive, "the program opens "},
	} {
		path := filepath.Join(folder, c.name)
		if c.size >= 0 {
			if err := errors.Join(os.WriteFile(path, nil, 0o666), os.Truncate(path, c.size)); err != nil {
				t.Fatal(err)
			}
		}
		report := exploreIO(t, reader, sched.IdleClock, map[string]string{"FILE": path})
		said := strings.Join(append(report.Assumptions, report.Reason), "\n")
		if report.Verdict != c.verdict || !strings.Contains(said, c.says+strconv.Quote(path)) {
			t.Errorf("%s: got %s, with\n%s", c.name, report.Verdict, said)
		}
	}
}
