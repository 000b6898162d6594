// Package native builds Pepper programs into executables, and runs those under
// the deterministic scheduler.
//
// A build writes the Go file that package gogen makes beside a copy of the
// embedded runtime, in the user's cache folder, and runs the Go toolchain there.
// It needs no network and no checkout, and does not depend on the working
// directory or on the user's Go settings. Executables are kept by the hash of all
// that went into them, so an unchanged program starts without running Go at all.
package native

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"pepcheck/compiler/gogen"
	"pepcheck/internal/ir"
	"pepcheck/internal/outfile"
	"pepcheck/sched/schedule"
)

// A Mode says what an executable is for.
type Mode int

// The modes.
const (
	Release Mode = iota // optimised, with debug information
	Quick               // optimised, without debug information, which links faster
	Debug               // with every variable and call in place, for a debugger
)

// Options are the settings of one build. The zero value builds for this machine.
type Options struct {
	Mode   Mode
	Target Target

	// ThreadsOnly builds less, for an executable that will run only on OS threads.
	ThreadsOnly bool

	// These say how the program was compiled, for the schedules that it writes.
	Include []string
	Defines map[string]string
	Test    string

	// Slow, if set, is called before the first build for a target or a version of
	// Go, which compiles Go's library and takes many seconds.
	Slow func()
}

// A Target is an operating system and an architecture, as Go names them.
type Target struct{ OS, Arch string }

func (t Target) String() string { return t.OS + "/" + t.Arch }

// Host returns the target of this machine.
func Host() Target { return Target{runtime.GOOS, runtime.GOARCH} }

// ParseTarget reads "GOOS/GOARCH". Whether Go knows it shows in the build.
func ParseTarget(text string) (Target, error) {
	system, arch, _ := strings.Cut(text, "/")
	if system == "" || arch == "" || strings.Trim(system+arch, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return Target{}, errors.New("expected GOOS/GOARCH, such as linux/arm64 or windows/amd64")
	}
	return Target{system, arch}, nil
}

// Executable returns the file name that the target gives to a program.
func (t Target) Executable(program string) string {
	name := strings.TrimSuffix(filepath.Base(program), ".pep")
	if t.OS == "windows" {
		name += ".exe"
	}
	return name
}

// A TargetError is a target that the toolchain cannot build programs for.
type TargetError struct{ Target Target }

func (e *TargetError) Error() string {
	return fmt.Sprintf("cannot build for %v: the target must be one from 'go tool dist list' that has threads and needs no C compiler", e.Target)
}

// A Binary is a built program.
type Binary struct {
	Path string        // in the cache; good for some minutes, so use Install to keep it
	Go   *gogen.Output // the Go file, and what its names stand for
}

// Build returns the executable of a program. Its errors include *ToolchainError
// and *TargetError.
func Build(ctx context.Context, program *ir.Program, options Options) (*Binary, error) {
	if options.Target == (Target{}) {
		options.Target = Host()
	}
	output, err := Translate(program, options)
	if err != nil {
		return nil, err
	}
	name := options.Target.Executable(program.Files[0].Path)
	path, err := build(ctx, name, map[string][]byte{"main.go": output.Source}, options)
	if err != nil {
		return nil, err
	}
	return &Binary{Path: path, Go: output}, nil
}

// Translate returns the Go file that Build compiles.
func Translate(program *ir.Program, options Options) (*gogen.Output, error) {
	settings, err := translation(program, options)
	if err != nil {
		return nil, err
	}
	return gogen.Generate(program, settings), nil
}

func translation(program *ir.Program, options Options) (gogen.Options, error) {
	dir, err := os.Getwd()
	absolute := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, path)
	}
	var sources []string
	for _, file := range program.Files {
		sources = append(sources, file.Text)
	}
	origin := gogen.Origin{
		Path: absolute(program.Files[0].Path), Hash: schedule.Hash(sources...),
		Defines: schedule.JoinDefines(options.Defines), Test: options.Test,
	}
	for _, folder := range options.Include {
		origin.Include = append(origin.Include, absolute(folder))
	}
	return gogen.Options{Debug: options.Mode == Debug, ThreadsOnly: options.ThreadsOnly, Dir: dir, Origin: origin}, err
}

// Install copies the executable to path, as outfile.Write does.
func (b *Binary) Install(path string) error {
	content, err := os.ReadFile(b.Path)
	if err != nil {
		return err
	}
	return outfile.WriteBytes(path, outfile.Executable, content)
}
