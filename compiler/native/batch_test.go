package native

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pepcheck/compiler"
	"pepcheck/compiler/gogen"
	"pepcheck/internal/ir"
)

// TestMain keeps the tests' executables out of the user's cache.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "pepcheck-test-")
	if err == nil {
		err = os.Setenv(CacheVariable, dir)
	}
	if err != nil {
		panic(err)
	}
	status := m.Run()
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

// A subject is a program in both of its forms.
type subject struct {
	name    string
	program *ir.Program
	binary  *Binary
}

func compile(t *testing.T, name, text string) *subject {
	t.Helper()
	program, diagnostics := compiler.CompileSource(name, text, compiler.Options{})
	if program == nil {
		t.Fatalf("%s: %s", diagnostics[0].Span.Position(), diagnostics[0].Message)
	}
	return &subject{name: filepath.Base(name), program: program}
}

func compileFiles(t *testing.T, patterns ...string) (subjects []*subject) {
	t.Helper()
	for _, pattern := range patterns {
		paths, err := filepath.Glob(pattern)
		if err != nil || len(paths) == 0 {
			t.Fatalf("no file matches %s (%v)", pattern, err)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			subjects = append(subjects, compile(t, path, string(text)))
		}
	}
	return subjects
}

// buildAll links the programs into one executable, which picks one of them by its
// own file name, as linking each would take most of the tests' time.
func buildAll(t *testing.T, mode Mode, subjects ...*subject) {
	t.Helper()
	options := Options{Mode: mode, Target: Host()}
	files := map[string][]byte{}
	var imports, cases strings.Builder
	for i, s := range subjects {
		settings, err := translation(s.program, options)
		if err != nil {
			t.Fatal(err)
		}
		settings.Package = fmt.Sprint("program", i)
		files[settings.Package+"/program.go"] = gogen.Generate(s.program, settings).Source
		fmt.Fprintf(&imports, "import %q\n", "program/"+settings.Package)
		fmt.Fprintf(&cases, "case %q: %s.Main()\n", Host().Executable(settings.Package), settings.Package)
	}
	files["main.go"] = fmt.Appendf(nil, "package main\nimport (\"os\"; \"path/filepath\")\n%s"+
		"func main() { switch filepath.Base(os.Args[0]) {\n%s} }\n", &imports, &cases)
	files["go.mod"] = []byte("module program\ngo " + goVersion + "\nrequire pepcheck v0.0.0\nreplace pepcheck => ../\n")
	path, err := build(t.Context(), Host().Executable("all"), files, options)
	if err != nil {
		t.Fatal(err)
	}
	for i, s := range subjects {
		s.binary = &Binary{Path: filepath.Join(filepath.Dir(path), Host().Executable(fmt.Sprint("program", i)))}
		if err := os.Link(path, s.binary.Path); err != nil && !os.IsExist(err) {
			t.Fatal(err)
		}
	}
}

// An ending is what can be seen of a run from outside.
type ending struct {
	Stdout, Stderr string
	Status         int
}

func (s *subject) onThreads(t *testing.T, args ...string) ending {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), s.binary.Path, args...)
	cmd.Env = append(cmd.Environ(), "PEP_SCHED=os")
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return ending{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// each runs a parallel subtest for each subject.
func each(t *testing.T, subjects []*subject, test func(*testing.T, *subject)) {
	for _, s := range subjects {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			test(t, s)
		})
	}
}
