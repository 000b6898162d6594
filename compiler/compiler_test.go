package compiler_test

import (
	"strings"
	"testing"

	"pepcheck/compiler"
	"pepcheck/compiler/ir"
	"pepcheck/compiler/runtest"
	"pepcheck/compiler/source"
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
