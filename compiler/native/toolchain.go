package native

import (
	"context"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// goVersion is the oldest release that builds the runtime.
const goVersion = "1.26"

// A ToolchainError says that Go is missing or too old.
type ToolchainError struct {
	Found string // the version that is installed, if any
}

func (e *ToolchainError) Error() string {
	problem := "the 'go' command is not on your PATH"
	if e.Found != "" {
		problem = "the one on your PATH is " + e.Found
	}
	return fmt.Sprintf("building a program needs Go %s or later, and %s: install it from https://go.dev/dl", goVersion, problem)
}

// A toolchain is an installed Go.
type toolchain struct {
	path     string
	identity string // changes when Go is upgraded, or set to use other instructions
	cgo      bool   // the program calls C
}

func findToolchain() (*toolchain, error) {
	path, err := exec.LookPath("go")
	if err != nil {
		return nil, &ToolchainError{}
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	identity := fmt.Sprint(path, info.Size(), info.ModTime().UnixNano())
	for _, name := range []string{"GOROOT", "GOEXPERIMENT", "GO386", "GOAMD64", "GOARM", "GOARM64", "GOMIPS", "GOPPC64", "GORISCV64"} {
		identity += " " + os.Getenv(name)
	}
	return &toolchain{path: path, identity: identity}, nil
}

// run runs a go command that is sealed off from the network, from workspaces and
// from the user's flags.
func (t *toolchain) run(ctx context.Context, dir string, target Target, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, t.path, args...)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	cgo := "0"
	if t.cgo {
		cgo = "1"
	}
	cmd.Env = append(cmd.Environ(),
		"GOOS="+target.OS, "GOARCH="+target.Arch, "CGO_ENABLED="+cgo,
		"GOTOOLCHAIN=local", "GOPROXY=off", "GOWORK=off", "GO111MODULE=on", "GOFLAGS=-mod=mod",
		"GOGC=400") // the compiler and linker are short-lived, and spend a third of their time collecting
	output, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

// Each function starts a cache line. Otherwise a loop's speed changes, by half for one
// in bench/native, with the size of whatever is linked before it.
var modeFlags = [...][]string{
	Release: {"-ldflags=-funcalign=64 -compressdwarf=false"},
	Quick:   {"-ldflags=-funcalign=64 -s -w", "-gcflags=-dwarf=false"},
	Debug:   {"-ldflags=-compressdwarf=false", "-gcflags=-N -l"},
}

// compile builds dir/main.go into the executable output.
func (t *toolchain) compile(ctx context.Context, dir, output string, options Options) error {
	if options.Target.Arch == "wasm" {
		return &TargetError{options.Target}
	}
	if err := t.prepareForC(ctx, dir, options.Target); err != nil {
		return err
	}
	args := slices.Concat([]string{"build", "-buildvcs=false", "-o", output}, modeFlags[options.Mode], []string{"main.go"})
	complaint, err := t.run(ctx, dir, options.Target, args...)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("the build was interrupted: %w", ctx.Err())
	}
	// Asking only after a failure keeps a process out of every build that works.
	if found, err := t.run(ctx, os.TempDir(), Host(), "env", "GOVERSION"); err == nil && version.IsValid(found) && version.Compare(found, "go"+goVersion) < 0 {
		return &ToolchainError{Found: found}
	}
	if strings.Contains(complaint, "unsupported GOOS/GOARCH") || strings.Contains(complaint, "cgo") {
		return &TargetError{options.Target}
	}
	if strings.HasPrefix(complaint, "# ") && strings.Contains(complaint, ".pep:") {
		return &rejection{complaint}
	}
	return fmt.Errorf("the Go toolchain failed (%w): %s", err, complaint)
}

// A rejection is the Go compiler's complaint about generated code: our own bug.
type rejection struct{ complaint string }

func (r *rejection) Error() string {
	first, _, _ := strings.Cut(r.complaint[strings.Index(r.complaint, "\n")+1:], "\n")
	return "internal error: this program was translated wrongly, which is a bug in pepcheck: " + first
}
