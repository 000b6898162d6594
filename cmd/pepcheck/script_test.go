package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"pepcheck": main})
}

// TestScripts runs each script in testdata. $EXAMPLES and $TESTDATA are those folders.
func TestScripts(t *testing.T) {
	examples, err := filepath.Abs("../../examples")
	if err != nil {
		t.Fatal(err)
	}
	// Scripts have no home folder for the caches of builds.
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	cache := t.TempDir()
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("EXAMPLES", examples)
			env.Setenv("TESTDATA", filepath.Join(examples, "../cmd/pepcheck/testdata"))
			env.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))
			env.Setenv("PEPCHECK_CACHE", cache)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status":  scriptStatus,
			"field":   scriptField,
			"windows": scriptWindows,
		},
	})
}

// status N PROGRAM ARGS... runs a program and expects it to exit with N.
func scriptStatus(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N PROGRAM ARGS...")
	}
	got := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// field PATH VALUE expects standard output to be one JSON value that has VALUE
// at PATH, such as findings.0.kind. A VALUE of >NAME instead sets that variable.
func scriptField(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: field PATH VALUE")
	}
	value := json.RawMessage(ts.ReadFile("stdout"))
	for key := range strings.SplitSeq(args[0], ".") {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		if i, err := strconv.Atoi(key); err != nil {
			ts.Check(json.Unmarshal(value, &object))
			value = object[key]
		} else if ts.Check(json.Unmarshal(value, &list)); i < len(list) {
			value = list[i]
		} else {
			ts.Fatalf("%s: the list has %d elements", args[0], len(list))
		}
	}
	got := string(value)
	_ = json.Unmarshal(value, &got) // a string loses its quotes
	if name, set := strings.CutPrefix(args[1], ">"); set {
		ts.Setenv(name, got)
	} else if got != args[1] {
		ts.Fatalf("%s is %s, want %s", args[0], got, args[1])
	}
}

// windows FILE saves a file again with a byte order mark and CRLF.
func scriptWindows(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: windows FILE")
	}
	text := "\uFEFF" + strings.ReplaceAll(ts.ReadFile(args[0]), "\n", "\r\n")
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o666))
}

func TestPanicIsAnInternalError(t *testing.T) {
	root := newRoot()
	root.AddCommand(&cobra.Command{Use: "crash", RunE: func(*cobra.Command, []string) error { panic("broken invariant") }})
	var stderr strings.Builder
	root.SetErr(&stderr)
	if status := execute(root, []string{"crash"}); status != statusFailure {
		t.Errorf("exit status %d, want %d", status, statusFailure)
	}
	if !strings.HasPrefix(stderr.String(), "pepcheck: internal error: broken invariant\n") {
		t.Errorf("got %s", &stderr)
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range newRoot().Commands() {
		if !cmd.Hidden && !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("the help of %s has no example of it", cmd.Name())
		}
	}
}
