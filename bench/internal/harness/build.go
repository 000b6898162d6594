package harness

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"

	"pepcheck/compiler"
	"pepcheck/compiler/native"
	"pepcheck/internal/ir"
	"pepcheck/sched"
)

// PepcheckFlag defines the flag whose value is for Pepcheck.
func PepcheckFlag(flags *flag.FlagSet) *string {
	return flags.String("pepcheck", "", "run this `binary`, instead of one built from this tree")
}

// Pepcheck returns the absolute path of the given binary, or if that is "", of one
// that it builds from this tree into folder.
func Pepcheck(given, folder string) (string, error) {
	if given != "" {
		return filepath.Abs(given)
	}
	binary := filepath.Join(folder, "pepcheck")
	return binary, Tool(".", "go", "build", "-o", binary, sched.Module+"/cmd/pepcheck")
}

// Tool runs a compiler or the like in a folder. Its output is shown only if it fails.
func Tool(folder, name string, args ...string) error {
	cmd := exec.Command(name, args...)
	cmd.Dir = folder
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}

// Compile compiles the text of a Pepper program.
func Compile(name, text string) (*ir.Program, error) {
	program, diagnostics := compiler.CompileSource(name, text, compiler.Options{})
	if program == nil {
		return nil, fmt.Errorf("%v: %s", diagnostics[0].Span.Position(), diagnostics[0].Message)
	}
	return program, nil
}

// Build makes an executable of a file in Pepper, Go or C, as a release would be made.
func Build(files fs.FS, name, output string) error {
	text, err := fs.ReadFile(files, name)
	if err != nil {
		return err
	}
	extension := path.Ext(name)
	if extension == ".pep" {
		binary, err := BuildPepper(path.Base(name), string(text), native.Release)
		if err != nil {
			return err
		}
		return binary.Install(output)
	}
	if err := os.WriteFile(output+extension, text, 0o666); err != nil {
		return err
	}
	if extension == ".c" {
		return Tool(".", "cc", "-O2", "-pthread", "-o", output, output+extension)
	}
	return Tool(".", "go", "build", "-o", output, output+extension)
}

// BuildPepper builds the text of a Pepper program into pepcheck's cache.
func BuildPepper(name, text string, mode native.Mode) (*native.Binary, error) {
	program, err := Compile(name, text)
	if err != nil {
		return nil, err
	}
	return native.Build(context.Background(), program, native.Options{Mode: mode})
}
