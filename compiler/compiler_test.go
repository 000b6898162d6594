package compiler_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pepcheck/compiler"
	"pepcheck/compiler/internal/runtest"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
)

func TestEachTestIsItsOwnProgram(t *testing.T) {
	unit, diagnostics := compiler.CheckSource("suite.pep", `
[BuildOption("LOUD")] word(): String { return "loud"; }
[Test] speaks() { print(word()); }
[Test] [ShouldPanic("oh")] fails() { panic("oh no"); }
`, compiler.Options{Test: true, Defines: map[string]string{"LOUD": "1"}})
	if unit == nil || len(unit.Tests) != 2 {
		t.Fatalf("got %v, %v", unit, diagnostics)
	}
	if test := unit.Tests[1]; test.Name != "fails" || !test.ShouldPanic || test.PanicText != "oh" {
		t.Errorf("the second test is %+v", test)
	}
	for i, want := range []runtest.Outcome{{Stdout: "loud\n"}, { /* the expected panic ends it well */ }} {
		program, _ := unit.Test(unit.Tests[i])
		if err := ir.Verify(program); err != nil {
			t.Fatal(err)
		}
		runtest.Case{Name: unit.Tests[i].Name, Want: want}.Check(t, run(t, program))
	}
}

func TestRejectionsComeWithoutAProgram(t *testing.T) {
	for text, want := range map[string]string{
		"main() { print(1) }":   "expected ';'",
		"main() { missing(); }": "undeclared function 'missing'",
		"helper() {}":           "'main'",
	} {
		program, diagnostics := compiler.CompileSource("bad.pep", text, compiler.Options{})
		if program != nil || !source.HasErrors(diagnostics) || !strings.Contains(diagnostics[0].Message, want) {
			t.Errorf("%s: got %v, want an error with %q", text, diagnostics, want)
		}
	}
}

func TestCheckAllFindsWhatEachFileAloneWould(t *testing.T) {
	const relock = "with (var a = m.lock()) { with (var b = m.lock()) {} }"
	folder := t.TempDir()
	var paths []string
	for _, file := range [][2]string{
		{"a.pep", "import async; export const m = async.Mutex<String>(\"\"); unused() { " + relock + " }"},
		{"b.pep", "import \"a\"; import \"c\"; other() { " + relock + " }"},
		{"c.pep", "import \"b\"; import \"a\"; third() { " + relock + " }"},
		{"d.pep", "import \"a\"; main(n: int) {}"},
		{"e.pep", "import \"d\";"},
	} {
		paths = append(paths, filepath.Join(folder, file[0]))
		if err := os.WriteFile(paths[len(paths)-1], []byte(file[1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	var got []string
	for _, d := range compiler.CheckAll(paths, compiler.Options{}) {
		got = append(got, filepath.Base(d.Span.File.Path)+" "+d.Code)
	}
	if want := []string{"a.pep lock-order", "b.pep lock-order", "c.pep lock-order", "d.pep type"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
