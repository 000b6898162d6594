package lockorder

import (
	"fmt"
	"strings"
	"testing"

	"pepcheck/compiler/internal/expect"
	"pepcheck/compiler/internal/typed"
	"pepcheck/internal/source"
)

func TestFiles(t *testing.T) {
	expect.Files(t, "testdata/*.pep", func(t *testing.T, path, text string) []source.Diagnostic {
		return Analyze(typed.Program(t, path, text)).Warnings
	})
}

// ring returns a program with n locks, each taken inside the one before it.
func ring(n int, comment string) string {
	var b strings.Builder
	b.WriteString("import async;\nstruct S {}\n")
	for i := range n {
		fmt.Fprintf(&b, "const m%d = async.Mutex<S>(S());\n", i)
		fmt.Fprintf(&b, "f%d() { with (m%d.lock()) { with (m%d.lock()) {} } } %s\n", i, i, (i+1)%n, comment)
	}
	b.WriteString("main() {\n")
	for i := range n {
		fmt.Fprintf(&b, "async.Thread.spawn(f%d);\n", i)
	}
	return b.String() + "}\n"
}

func TestLongCycleIsOneWarning(t *testing.T) {
	got := Analyze(typed.Program(t, "ring.pep", ring(200, "")))
	if len(got.Warnings) != 1 || got.Warnings[0].Code != CodeOrder || len(got.Suspects) != 400 {
		t.Errorf("got %d warnings and %d suspects, want 1 and 400", len(got.Warnings), len(got.Suspects))
	}
}

func TestSilencedCycleIsStillSuspected(t *testing.T) {
	got := Analyze(typed.Program(t, "ring.pep", ring(2, "#pepcheck:ignore lock-same-type, lock-order")))
	if len(got.Warnings) != 0 || len(got.Suspects) != 4 || got.Suspects[0].Text() != "m0.lock()" {
		t.Errorf("got %+v", got)
	}
}

func BenchmarkAnalyze(b *testing.B) {
	for _, n := range []int{300, 3000} {
		program := typed.Program(b, "ring.pep", ring(n, ""))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				Analyze(program)
			}
		})
	}
}
