package compiler_test

import (
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"pepcheck/compiler"
)

// service returns a correct program of about this many lines, made of numbered
// copies of testdata/service.pep.
func service(t testing.TB, lines int) string {
	t.Helper()
	data, err := os.ReadFile("testdata/service.pep")
	if err != nil {
		t.Fatal(err)
	}
	imports, unit, _ := strings.Cut(string(data), "import async;\n")
	var program, main strings.Builder
	program.WriteString(imports + "import async;\n")
	for i := range max(1, lines/strings.Count(unit, "\n")) {
		program.WriteString(strings.ReplaceAll(unit, "_N", strconv.Itoa(i)))
		fmt.Fprintf(&main, "    serve%d();\n", i)
	}
	return program.String() + "main() {\n" + main.String() + "}\n"
}

func mustBeClean(t testing.TB, text string) {
	t.Helper()
	if _, diagnostics := compiler.CheckSource("service.pep", text, compiler.Options{}); len(diagnostics) > 0 {
		t.Fatalf("%s: %s", diagnostics[0].Span.Position(), diagnostics[0].Message)
	}
}

func TestTheBenchmarkedProgramIsClean(t *testing.T) { mustBeClean(t, service(t, 300)) }

// BenchmarkCheck times all that `pepcheck check` does: parsing, types, thread
// safety and lock order. With -cpu 1, its time includes the garbage collector's.
func BenchmarkCheck(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // as the command sets it
	for _, size := range []int{10_000, 100_000} {
		text := service(b, size)
		b.Run(fmt.Sprint(size, "_lines"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				mustBeClean(b, text)
			}
			b.ReportMetric(float64(strings.Count(text, "\n")*b.N)/b.Elapsed().Seconds(), "lines/s")
		})
	}
}

func BenchmarkCompile(b *testing.B) {
	for b.Loop() {
		if program, diagnostics := compiler.Compile("testdata/run/threads.pep", compiler.Options{}); program == nil {
			b.Fatal(diagnostics)
		}
	}
}
