package native

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// targetsWithC are those whose calling convention package foreign knows.
var targetsWithC = []Target{{"linux", "amd64"}, {"linux", "arm64"}, {"darwin", "amd64"}, {"darwin", "arm64"}}

// prepareForC turns cgo on if the program in dir calls C. No other program needs a C compiler.
func (t *toolchain) prepareForC(ctx context.Context, dir string, target Target) error {
	source, err := os.ReadFile(filepath.Join(dir, "main.go"))
	if t.cgo = bytes.Contains(source, []byte("\n\t_foreign \"")); !t.cgo {
		return err
	}
	if target != Host() || !slices.Contains(targetsWithC, target) {
		return fmt.Errorf("cannot build for %v: a program that calls C is built only for this machine, on Linux or macOS with a 64-bit processor", target)
	}
	command, err := t.run(ctx, dir, target, "env", "CC")
	if err != nil {
		return fmt.Errorf("the Go toolchain failed (%w): %s", err, command)
	}
	compiler, _, _ := strings.Cut(command, " ")
	if _, err := exec.LookPath(compiler); err != nil {
		return fmt.Errorf("building a program that calls C needs a C compiler, and '%s' is not on your PATH: install it, or name another in CC", compiler)
	}
	return nil
}
