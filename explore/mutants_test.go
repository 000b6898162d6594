package explore_test

import (
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pepcheck/compiler"
	"pepcheck/explore/abstract"
	"pepcheck/explore/sample"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

var (
	fullSize     = flag.Bool("full", false, "check the mutants at the size of their services' own tests")
	mutantStates = flag.Int("mutant-states", 1<<15, "give up on the proof of a mutant after so many states")
)

// poolMutants are faults in examples/service/pool/pool.pep: what is there, and what stands in its place.
var poolMutants = map[string][2]string{
	"release_wakes_nobody":    {"                _available.notify_one();\n                return;", "return;"},
	"free_slot_wakes_nobody":  {"s.open -= 1;\n            _available.notify_one();", "s.open -= 1;"},
	"drain_wakes_nobody":      {"if (s.open == 0) { _drained.notify_all(); }", ""},
	"reaper_is_not_stopped":   {"_stop.close();", ""},
	"one_too_many":            {"s.open >= config.max_size", "s.open > config.max_size"},
	"waits_only_once":         {"while (!s.closed && s.idle.is_empty", "if (!s.closed && s.idle.is_empty"},
	"slot_is_freed_first":     {"backend.hang_up(conn);\n        _free_slot();", "_free_slot(); backend.hang_up(conn);"},
	"slot_is_taken_unlocked":  {"{ s.open += 1; } else { conn = s.idle.pop_back().conn; }\n            }", "{} else { conn = s.idle.pop_back().conn; } }\nif (conn === __null) { with (var s = _state.lock()) { s.open += 1; } }"},
	"idle_one_is_kept":        {"conn = s.idle.pop_back().conn;", "conn = s.idle.back().conn;"},
	"failed_dial_keeps_slot":  {"_free_slot();\n                    return", "return"},
	"release_ignores_close":   {"if (!s.closed) {\n                s.idle", "if (true) { s.idle"},
	"reaped_one_is_not_freed": {"metrics.reaped.inc();\n                _discard(conn);", ""},
	"acquire_is_not_counted":  {"metrics.acquired.inc();", "if (conn.id != 2) { metrics.acquired.inc(); }"},
}

// TestPoolMutants holds that no mutant has a proof by a variant if sampling shows it to fail.
func TestPoolMutants(t *testing.T) {
	smaller := strings.NewReplacer("run_workers(8", "run_workers(4", "0..10", "0..4", "0..5", "0..3", "80)", "16)", "run_workers(4", "run_workers(3")
	if *fullSize {
		smaller = strings.NewReplacer()
	}
	for name, fault := range poolMutants {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			if err := os.CopyFS(folder, os.DirFS("../examples/service")); err != nil {
				t.Fatal(err)
			}
			edit(t, filepath.Join(folder, "pool/pool.pep"), strings.NewReplacer(fault[0], fault[1]), true)
			edit(t, filepath.Join(folder, "pool/pool_test.pep"), smaller, false)
			unit, diagnostics := compiler.Check(filepath.Join(folder, "pool/pool_test.pep"), compiler.Options{Test: true})
			if unit == nil {
				t.Fatal(diagnostics[0].Message)
			}
			var unproved []string
			for _, test := range unit.Tests {
				if !provesMutant(t, unit, test) {
					unproved = append(unproved, test.Name)
				}
			}
			if t.Log("there is no proof of", unproved); unproved == nil {
				t.Error("no test shows the fault")
			}
		})
	}
}

func edit(t *testing.T, path string, replacer *strings.Replacer, must bool) {
	text, err := os.ReadFile(path)
	edited := replacer.Replace(string(text))
	if err := errors.Join(err, os.WriteFile(path, []byte(edited), 0o666)); err != nil || must && edited == string(text) {
		t.Fatalf("%s is not edited (%v)", path, err)
	}
}

// provesMutant reports whether a test has a proof, and if so looks for a bug that belies it.
func provesMutant(t *testing.T, unit *compiler.Unit, test compiler.Test) bool {
	lowered, _ := unit.Test(test)
	program, err := vm.Compile(lowered)
	if err != nil {
		t.Fatal(err)
	}
	task := &search.Task{Program: program, Seed: 1, Config: sched.Config{Memory: sched.ReleaseAcquire, Clock: sched.TestClock, CPUs: 2}}
	if test.Name == "reaps_idle_connections" {
		task.Config.Clock = sched.IdleClock
	}
	var summary search.Summary
	cover := func(ctx context.Context, variant *search.Task, most int64) error {
		room := func(uint64) bool { return variant.States.Load() < min(most, int64(*mutantStates)) }
		return states.Search(search.Options{Summary: &summary, Room: room})(ctx, variant)
	}
	if abstract.Search(abstract.Options{Search: cover, Summary: &summary})(t.Context(), task) != nil {
		return false
	}
	belie(t, test.Name, task)
	return true
}

// belie samples a task that has a proof.
func belie(t *testing.T, name string, task *search.Task) {
	sampler, err := sample.New(t.Context(), task, sample.Options{})
	if err == nil {
		err = sampler.Advance(min(*mutantStates, 1<<18) / 2)
	}
	if errors.Is(err, search.ErrStopped) {
		t.Errorf("%s has a proof, and %v", name, task.Keys())
	}
}
