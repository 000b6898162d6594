// Package runtest reads the language tests in compiler/testdata/run, so that each
// back end is held to the same results.
//
// A test is a Pepper program whose comments say exactly what running it does:
//
//	print(1 + 1);        # out: 2
//	print(1 / zero);     # panic: division by zero
//	assert(false, "no"); # assertion: no
//	return 3;            # exit: 3
//
// The out comments, in order, are the lines of standard output; one source line
// may have several. A failure must be reported on the line of its comment, in
// which \n stands for a line break. Without a failure or exit, the status is 0.
// A line of three dashes divides a file into separate programs.
package runtest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pepcheck/compiler"
	"pepcheck/internal/ir"
	"pepcheck/sched"
)

// An Outcome is what a run did.
type Outcome struct {
	Stdout string
	Exit   int // 0 after a failure

	// The failure that ended the run, if one did.
	Kind    sched.Kind
	Message string
	Line    int
}

// A Case is one program and its expected outcome.
type Case struct {
	Name string // the file's, with the first line's number if it holds several
	Path string
	Text string // with the lines of the programs before it left blank
	Want Outcome
}

// Load returns the cases of the files in dir.
func Load(t testing.TB, dir string) []Case {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*.pep"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no tests in %s (%v)", dir, err)
	}
	var cases []Case
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		programs := strings.Split(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n---\n")
		skipped := 0
		for _, program := range programs {
			c := Case{Name: strings.TrimSuffix(filepath.Base(path), ".pep"), Path: path, Text: strings.Repeat("\n", skipped) + program}
			if len(programs) > 1 {
				c.Name += ":" + strconv.Itoa(skipped+1)
			}
			if c.Want, err = expected(c.Text); err != nil {
				t.Fatalf("%s:%v", path, err)
			}
			cases = append(cases, c)
			skipped += strings.Count(program, "\n") + 2
		}
	}
	return cases
}

var marker = regexp.MustCompile(` *# (out|panic|assertion|exit):(?: |$)`)

func expected(text string) (want Outcome, err error) {
	for i, line := range strings.Split(text, "\n") {
		values := marker.Split(line, -1)[1:]
		for j, match := range marker.FindAllStringSubmatch(line, -1) {
			switch key, value := match[1], values[j]; key {
			case "out":
				want.Stdout += value + "\n"
			case "exit":
				if want.Exit, err = strconv.Atoi(value); err != nil {
					return want, fmt.Errorf("%d: %w", i+1, err)
				}
			default:
				want.Kind, want.Message, want.Line = sched.Kind(key), strings.ReplaceAll(value, `\n`, "\n"), i+1
			}
		}
	}
	if want == (Outcome{}) {
		return want, fmt.Errorf("%d: the program expects nothing", strings.Count(text, "\n")+1)
	}
	return want, nil
}

// Compile returns the verified IR of the case.
func (c Case) Compile(t testing.TB) *ir.Program {
	t.Helper()
	program, diagnostics := compiler.CompileSource(c.Path, c.Text, compiler.Options{})
	if program == nil {
		for _, d := range diagnostics {
			t.Errorf("%s: %s: %s", d.Span.Position(), d.Severity, d.Message)
		}
		t.FailNow()
	}
	if err := ir.Verify(program); err != nil {
		t.Fatal(err)
	}
	return program
}

// Check fails the test unless got is the expected outcome.
func (c Case) Check(t testing.TB, got Outcome) {
	t.Helper()
	if diff := cmp.Diff(c.Want, got); diff != "" {
		t.Errorf("%s: wrong outcome (-want +got):\n%s", c.Name, diff)
	}
}
