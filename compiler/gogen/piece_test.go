package gogen

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
	"testing"

	"pepcheck/compiler"
	"pepcheck/compiler/internal/runtest"
)

// longest returns the most statements that a function of a Go file has outside its function literals.
func longest(t *testing.T, source []byte) (most int) {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), "main.go", source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	var measure func(ast.Node)
	measure = func(root ast.Node) {
		count := 0
		ast.Inspect(root, func(n ast.Node) bool {
			literal, nested := n.(*ast.FuncLit)
			if nested {
				measure(literal.Body)
			} else if _, ok := n.(ast.Stmt); ok {
				count++
			}
			return !nested
		})
		most = max(most, count)
	}
	for _, declaration := range file.Decls {
		measure(declaration)
	}
	return most
}

// Go's time is quadratic in the length of a function, so none may grow with the program.
func TestLongFunctionsAreCut(t *testing.T) {
	repeat := func(before, each, after string) func(int) string {
		return func(n int) string {
			var text strings.Builder
			for i := range 10 * n {
				fmt.Fprintf(&text, each+"\n", i)
			}
			return "main(args: String[]): int {" + before + text.String() + after + " return 0; }"
		}
	}
	for name, program := range map[string]func(int) string{
		"match":        repeat("match (args[0]) {", `"k%[1]d" => { return %[1]d; }`, "else => {} }"),
		"alternatives": repeat("match (args[0]) {", `"k%d",`, `"" => { return 1; } else => {} }`),
		"match value":  repeat("print(match (args.count) {", `%[1]d => "v%[1]d",`, `else => "" });`),
		"ifs":          repeat("", `if (args[0] == "k%[1]d") { return %[1]d; }`, ""),
		"map":          repeat("print([", `"k%[1]d": %[1]d,`, `"": 0].count);`),
		"exits":        func(n int) string { return runtest.ManyExits(n).Text },
	} {
		generate := func(n int) []byte {
			lowered, diagnostics := compiler.CompileSource("long.pep", program(n), compiler.Options{})
			if lowered == nil {
				t.Fatalf("%s: %s", name, diagnostics[0].Message)
			}
			return Generate(lowered, Options{}).Source
		}
		small, large := generate(150), generate(450)
		if len(large) > 4*len(small) {
			t.Errorf("%s: three times the program takes %d bytes, for %d", name, len(large), len(small))
		}
		if n := longest(t, large); n > maxWhole {
			t.Errorf("%s: a function has %d statements", name, n)
		}
	}
}
