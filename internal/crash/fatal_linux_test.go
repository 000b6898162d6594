package crash_test

import (
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"

	"pepcheck/internal/crash"
)

func descend(depth int) int {
	if depth == 0 {
		return 0
	}
	return descend(depth-1) + 1
}

var kept [][]byte

var deaths = map[string]struct {
	die  func()
	want string
}{
	"stack": {func() { debug.SetMaxStack(1 << 20); os.Exit(descend(1 << 30)) }, "fatal error: stack overflow\nbroken\n"},
	"panic": {func() { go panic("unguarded"); select {} }, "panic: unguarded\nbroken\n"},
	"memory": {func() {
		_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: 1, Max: 1})
		for {
			kept = append(kept, make([]byte, 1<<26))
		}
	}, "\nstarved\n"},
}

func TestOnFatal(t *testing.T) {
	if name := os.Getenv("DEATH"); name != "" {
		crash.OnFatal(4, "starved\n", "broken\n")
		deaths[name].die()
	}
	for name, death := range deaths {
		if info, _ := debug.ReadBuildInfo(); name == "memory" && strings.Contains(info.String(), "-race=true") {
			continue // the detector's own memory would run out first
		}
		cmd := exec.Command(os.Args[0], "-test.run=^TestOnFatal$")
		cmd.Env = []string{"DEATH=" + name}
		output, err := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != 4 || !strings.HasSuffix(string(output), death.want) {
			t.Errorf("%s: %v, after\n%s", name, err, output)
		}
	}
}
