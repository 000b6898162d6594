// Package tracetest builds, starts and loads the processes that the tracer's tests
// and benchmark trace.
package tracetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pepcheck/compiler"
	"pepcheck/compiler/native"
)

func lacks(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal("needs " + what)
	}
	t.Skip("needs " + what)
}

// Root skips a test unless it may load probes. In CI it fails it instead.
func Root(t testing.TB) {
	t.Helper()
	if os.Geteuid() != 0 {
		lacks(t, "root, to load eBPF programs")
	}
}

// Uprobes is Root for a test that also needs the kernel to have uprobes.
func Uprobes(t testing.TB) {
	t.Helper()
	Root(t)
	if _, err := os.Stat("/sys/bus/event_source/devices/uprobe"); err != nil {
		lacks(t, "a kernel with CONFIG_UPROBE_EVENTS")
	}
}

// Tool returns a command, or like Root ends the test if the tool is not installed.
func Tool(t testing.TB, name string, args ...string) *exec.Cmd {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		lacks(t, name+" on PATH")
	}
	return exec.Command(name, args...)
}

// Output runs a command that must succeed, and returns all that it printed.
func Output(t testing.TB, command *exec.Cmd) string {
	t.Helper()
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

// Compile returns the executable that gcc or rustc makes of a file.
func Compile(t testing.TB, tool, file string, flags ...string) string {
	t.Helper()
	Root(t)
	path := filepath.Join(t.TempDir(), "target")
	Output(t, Tool(t, tool, append(flags, file, "-o", path)...))
	return path
}

// Pepper returns the executable of a program, without symbols or debug information.
// It is in the cache that native.CacheVariable names.
func Pepper(t testing.TB, file string) string {
	t.Helper()
	Root(t)
	program, diagnostics := compiler.Compile(file, compiler.Options{})
	if program == nil {
		t.Fatalf("%s: %s", diagnostics[0].Span.Position(), diagnostics[0].Message)
	}
	binary, err := native.Build(t.Context(), program, native.Options{Mode: native.Quick})
	if err != nil {
		t.Fatal(err)
	}
	return binary.Path
}

// Start runs a command until the test ends.
func Start(t testing.TB, command *exec.Cmd) *exec.Cmd {
	t.Helper()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	return command
}

// Patience is how long a test waits for what should take a moment.
const Patience = 3 * time.Minute

// Await returns once a condition holds.
func Await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

// Line returns the number of the line of a file that ends in a comment "at NAME".
func Line(t testing.TB, file, name string) int {
	t.Helper()
	text, err := os.ReadFile(file)
	before, _, found := strings.Cut(string(text), " at "+name+"\n")
	if !found {
		t.Fatalf("%s has no line marked %q (%v)", file, name, err)
	}
	return 1 + strings.Count(before, "\n")
}
