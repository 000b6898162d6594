//go:build linux || darwin

package native

import (
	"os"
	"os/exec"
	"testing"

	"pepcheck/compiler/internal/runtest"
)

// TestSystem runs the programs that only OS threads can: those with C calls and child processes.
func TestSystem(t *testing.T) {
	t.Parallel()
	for _, c := range runtest.Load(t, "testdata/system") {
		t.Run(c.Name, func(t *testing.T) {
			if _, err := exec.LookPath("cc"); c.Name == "c" && err != nil && os.Getenv("CI") != "true" {
				t.Skip("calling C needs a C compiler")
			}
			s := &subject{name: c.Name, program: c.Compile(t)}
			s.build(t, Options{Mode: Quick, ThreadsOnly: true})
			if got := s.onThreads(t); got != (ending{Stdout: c.Want.Stdout}) {
				t.Errorf("it ends in %+v, and should print\n%s", got, c.Want.Stdout)
			}
		})
	}
}
