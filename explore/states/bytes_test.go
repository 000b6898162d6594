package states_test

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"pepcheck/compiler"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

var searched = flag.Int64("states", 1_000_000, "how many states BenchmarkBytes searches of each program")

// BenchmarkBytes reports what a state costs in programs with tasks: all that a search holds, once it has
// met so many states and garbage has been collected, over the number of them.
func BenchmarkBytes(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // as the command sets it
	paths, _ := filepath.Glob("testdata/*.pep")       // the pattern is valid
	for _, path := range paths {
		b.Run(strings.TrimSuffix(filepath.Base(path), ".pep"), func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(bytesPerState(b, compile(b, path)), "B/state")
			}
		})
	}
}

func compile(b *testing.B, path string) *vm.Program {
	text, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	lowered, diagnostics := compiler.CompileSource(path, string(text), compiler.Options{})
	if lowered == nil {
		b.Fatalf("%s: %s", diagnostics[0].Span.Position(), diagnostics[0].Message)
	}
	program, err := vm.Compile(lowered)
	if err != nil {
		b.Fatal(err)
	}
	return program
}

func bytesPerState(b *testing.B, program *vm.Program) float64 {
	task := &search.Task{Program: program, Config: sched.Config{Memory: sched.ReleaseAcquire, Clock: sched.AnyClock, CPUs: 2}, Warnings: &search.Warnings{}}
	before, after := held(), uint64(0)
	options := search.Options{Summary: &search.Summary{}, Room: func(uint64) bool {
		if after == 0 && task.States.Load() >= *searched {
			after = held()
		}
		return after == 0
	}}
	if err := states.Search(options)(b.Context(), task); !errors.Is(err, search.ErrMemory) {
		b.Fatalf("the search ended after %d states: %v", task.States.Load(), err)
	}
	return float64(after-before) / float64(options.Summary.States)
}

func held() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc + states.Mapped()
}
