package gogen

import (
	"bytes"
	"go/parser"
	"go/token"
	"strings"
	"testing"

	"pepcheck/compiler"
	"pepcheck/compiler/internal/runtest"
)

// Package native runs what is generated. These tests are of its form.

func TestGenerateIsPure(t *testing.T) {
	for _, c := range runtest.Load(t, "../testdata/run") {
		program := c.Compile(t)
		before := program.String()
		first, second := Generate(program, Options{}), Generate(program, Options{})
		if !bytes.Equal(first.Source, second.Source) {
			t.Errorf("%s: two translations differ, which defeats the build cache", c.Name)
		}
		if program.String() != before {
			t.Errorf("%s: translating changed the program", c.Name)
		}
		if _, err := parser.ParseFile(token.NewFileSet(), "main.go", first.Source, parser.SkipObjectResolution); err != nil {
			t.Errorf("%s: %v", c.Name, err)
		}
	}
}

func TestOutputIsReadable(t *testing.T) {
	program, diagnostics := compiler.CompileSource("bank.pep", `
struct Account { var balance: double = 1.0; }
total(accounts: Account[], fee: double): double {
    var sum = 0.0;
    for (var i in 0..accounts.count) { sum = sum + (accounts[i].balance - fee); }
    return sum;
}
main(): int { return total([Account()], 0.0); }`, compiler.Options{})
	if program == nil {
		t.Fatal(diagnostics)
	}
	output := Generate(program, Options{Dir: "/src"})
	for _, want := range []string{
		"type Account struct {\n\trt.Identity\n\tbalance float64\n}",
		"func total(accounts *ArrayᐸAccountᐳ, fee float64) float64 {",
		"//line /src/bank.pep:4\n\tsum := float64(0)\n",
		".balance - fee)\n",
		".Items[i]",
	} {
		if !strings.Contains(string(output.Source), want) {
			t.Errorf("the output lacks %q:\n%s", want, output.Source)
		}
	}
	if fn := output.Funcs["total"]; fn == nil || fn.Name != "total" {
		t.Errorf("the symbol 'total' stands for %v", fn)
	}
}

func TestRepeatedWorkIsDropped(t *testing.T) {
	program, diagnostics := compiler.CompileSource("tally.pep", `
import async;
struct Tally { var counts: HashMap<int, int> = HashMap<int, int>(); }
main() {
    var tally = async.Mutex<Tally>(Tally());
    with (var t = tally.lock()) {
        var counts = t.counts;
        for (var i in 0..100) { counts[i % 7] = counts[i % 7] + 1; }
    }
}`, compiler.Options{})
	if program == nil {
		t.Fatal(diagnostics)
	}
	text := string(Generate(program, Options{}).Source)
	for part, want := range map[string]int{"ꞏfind(&sites": 1, ".locked": 0, "counts == nil": 1} {
		if got := strings.Count(text, part); got != want {
			t.Errorf("%q appears %d times, and not %d, in:\n%s", part, got, want, text)
		}
	}
}
