package explore_test

import (
	"fmt"
	"strings"
	"testing"

	"pepcheck/explore/gen"
	"pepcheck/explore/internal/tuning"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/sched"
)

// TestClocked holds that symmetry, stubborn sets and projection leave out no state of programs that keep time.
// Some have too many readings for the oracle, so each says how many of its assertions can fail.
func TestClocked(t *testing.T) {
	forEachProgram(t, "testdata/clocked/*.pep", func(t *testing.T, path, text string) {
		settings := map[string]string{}
		for _, match := range setting.FindAllStringSubmatch(text, -1) {
			settings[match[1]] = match[2]
		}
		config := sched.Config{Memory: sched.Sequential, Clock: sched.Clock(settings["clock"]), Endless: settings["endless"] == "true", CPUs: 2}
		program := compile(t, gen.Program{Name: path, Source: text, Config: config}).program
		count := func(how tuning.Tuning) int64 {
			var summary search.Summary
			task := &search.Task{Program: program, Config: config, All: true}
			err := states.Search(search.Options{Tuning: how, Summary: &summary})(t.Context(), task)
			if keys := strings.Join(task.Keys(), ", "); err != nil || fmt.Sprint(strings.Count(keys, string(sched.Assertion))) != settings["bugs"] {
				t.Errorf("found %q (%v), want %s failed assertions", keys, err, settings["bugs"])
			}
			return summary.States
		}
		names := []string{"symmetry", "stubborn", "projection"}
		if eager, off := count(tuning.Tuning{Eager: names}), count(tuning.Tuning{Off: names}); eager != off {
			t.Errorf("there are %d states, of which the reductions leave %d", off, eager)
		}
	})
}
