// Package tracetest has what the tests of package trace and of the debugger share.
package tracetest

import (
	"context"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pepcheck/compiler"
	"pepcheck/compiler/native"
	"pepcheck/explore/plain"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/sched"
	"pepcheck/sched/schedule"
	"pepcheck/sched/vm"
	"pepcheck/trace"
	"pepcheck/trace/debug"
)

// A Program is compiled source, and the settings to run it with.
type Program struct {
	*vm.Program
	Config sched.Config
}

// Compile compiles a program. Its first line may mention --endless or --clock idle.
func Compile(t testing.TB, path, text string) Program {
	t.Helper()
	source, diagnostics := compiler.CompileSource(path, text, compiler.Options{})
	if source == nil {
		t.Fatalf("%s: %s", diagnostics[0].Span.Position(), diagnostics[0].Message)
	}
	program, err := vm.Compile(source)
	if err != nil {
		t.Fatal(err)
	}
	flags, _, _ := strings.Cut(text, "\n")
	config := sched.Config{Memory: sched.ReleaseAcquire, Clock: sched.AnyClock, CPUs: 2, Args: []string{"test"}}
	config.Endless = strings.Contains(flags, "--endless")
	if strings.Contains(flags, "--clock idle") {
		config.Clock = sched.IdleClock
	}
	return Program{program, config}
}

// Read returns the text of a file.
func Read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Each runs a subtest for each file that matches a pattern.
func Each(t *testing.T, pattern string, test func(t *testing.T, path string)) {
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".pep"), func(t *testing.T) { test(t, path) })
	}
}

// Options returns the settings of a world.
func (p Program) Options() vm.Options { return vm.Options{Config: p.Config} }

// Search returns the run of the first bug that a search finds.
func (p Program) Search(t testing.TB, run search.Func) (sched.Run, bool) {
	t.Helper()
	task := &search.Task{Program: p.Program, Config: p.Config}
	if err := run(t.Context(), task); !errors.Is(err, search.ErrStopped) {
		return sched.Run{}, false
	}
	return task.Run(task.Keys()[0]), true
}

// Witness returns the shrunk run of the program's first bug.
func (p Program) Witness(t testing.TB) sched.Run {
	t.Helper()
	run, found := p.Search(t, plain.Capped(3000))
	if !found {
		run, found = p.Search(t, states.Search(search.Options{Jobs: 1}))
	}
	if !found {
		t.Fatal("the search found no bug")
	}
	return trace.Shrink(t.Context(), p.Program, p.Options(), run)
}

// Schedule returns the schedule of a run.
func (p Program) Schedule(t testing.TB, run sched.Run) *schedule.Schedule {
	t.Helper()
	hints, err := trace.Hints(p.Program, p.Options(), run)
	if err != nil {
		t.Fatal(err)
	}
	return &schedule.Schedule{Program: p.Source.Files[0].Path, Hash: trace.SourceHash(p.Source), Config: p.Config, Run: run, Hints: hints}
}

// Unavailable skips a test that lacks something, but fails it in CI.
func Unavailable(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Build builds the program, on a machine that can debug it.
func (p Program) Build(t testing.TB, mode native.Mode) *native.Binary {
	t.Helper()
	if runtime.GOOS != "linux" {
		Unavailable(t, "the debugger is tested on Linux")
	}
	if _, err := exec.LookPath("go"); err != nil {
		Unavailable(t, err.Error())
	}
	binary, err := native.Build(t.Context(), p.Source, native.Options{Mode: mode})
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

// Debug opens a session on a run, which ends with the test.
func (p Program) Debug(t testing.TB, run sched.Run) (*debug.Session, debug.Stop) {
	t.Helper()
	subject := debug.Subject{Program: p.Program, Binary: p.Build(t, native.Debug), Schedule: p.Schedule(t, run)}
	session, first, err := debug.Open(context.Background(), subject)
	Own(t, session, err)
	return session, first
}

// Own closes a session when the test ends, if it has started.
func Own(t testing.TB, session *debug.Session, err error) {
	t.Helper()
	if errors.Is(err, os.ErrPermission) {
		Unavailable(t, err.Error())
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := session.Close(); err != nil {
			t.Error(err)
		}
	})
}

var update = flag.Bool("update", false, "rewrite the expectations at the ends of the programs in testdata")

// expected starts each line of an expectation.
const expected = "#>"

// Expectation returns the comment at the end of a program that says what to expect of it.
func Expectation(text string) (program, want string) {
	program, want, _ = strings.Cut(text, "\n"+expected+" ")
	return program, strings.NewReplacer("\n"+expected+" ", "\n", "\n"+expected, "\n").Replace(want)
}

// Expect compares got with the Expectation of a file.
func Expect(t testing.TB, path, got string) {
	t.Helper()
	program, want := Expectation(Read(t, path))
	if *update {
		for line := range strings.Lines(got) {
			program += "\n" + strings.TrimSpace(expected+" "+line)
		}
		if err := os.WriteFile(path, []byte(program+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", path, diff)
	}
}
