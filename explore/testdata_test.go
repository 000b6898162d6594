package explore_test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"pepcheck/explore/gen"
	"pepcheck/explore/plain"
	"pepcheck/sched"
)

var setting = regexp.MustCompile(`(?m)^# (memory|clock|endless|spurious|faults|max-faults|bugs|outcomes): (.*)$`)

// TestPrograms checks the oracle against the comments that open each program in
// testdata, and the other searches against the oracle.
//
//	# memory: sc            (also clock, endless, spurious, faults and max-faults; the defaults are the command's)
//	# bugs: deadlock panic  (the kinds that it has; none if left out)
//	# outcomes: 1 2, 2 1    (what it can print; none if left out)
func TestPrograms(t *testing.T) {
	forEachProgram(t, "testdata/*.pep", func(t *testing.T, path, text string) {
		settings := map[string]string{"memory": string(sched.ReleaseAcquire), "clock": string(sched.AnyClock), "max-faults": "1"}
		for _, match := range setting.FindAllStringSubmatch(text, -1) {
			settings[match[1]] = strings.TrimSpace(match[2])
		}
		s := compile(t, gen.Program{Name: path, Source: text, Config: sched.Config{
			Memory: sched.Memory(settings["memory"]), Clock: sched.Clock(settings["clock"]), Endless: settings["endless"] == "true", CPUs: 2,
			NoSpurious: settings["spurious"] == "false",
		}})
		if classes, ok := settings["faults"]; ok {
			var err, countErr error
			s.config.Faults, err = sched.ParseFaults(classes)
			if s.config.MaxFaults, countErr = strconv.Atoi(settings["max-faults"]); err != nil || countErr != nil {
				t.Fatal(errors.Join(err, countErr))
			}
		}
		want := findings{Bugs: strings.Fields(settings["bugs"])}
		if outcomes, ok := settings["outcomes"]; ok {
			want.Outcomes = strings.Split(outcomes, ", ")
		}

		truth := s.consult(t, plain.Search)
		got := findings{Outcomes: truth.Outcomes}
		for _, bug := range truth.Bugs {
			got.Bugs = slices.Compact(append(got.Bugs, strings.Fields(bug)[0]))
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.SortSlices(strings.Compare)); diff != "" {
			t.Errorf("plain (-want +got):\n%s", diff)
		}
		s.crossCheck(t, truth)
	})
}

// forEachProgram runs check as a subtest on each file that matches pattern. There must be one.
func forEachProgram(t *testing.T, pattern string, check func(t *testing.T, path, text string)) {
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no programs (%v)", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			check(t, path, string(text))
		})
	}
}
