package safety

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
		return Check(typed.Program(t, path, text))
	})
}

// chain returns a program in which a value is kept n calls below a lock body,
// and whose calls form one cycle.
func chain(n int) string {
	var b strings.Builder
	b.WriteString("import async;\nconst m = async.Mutex<String[]>(Array<String>());\n")
	b.WriteString("main() { var s = \"s\"; with (var list = m.lock()) { f0(list, s); } }\n")
	for i := range n {
		fmt.Fprintf(&b, "f%d(list: String[], s: String) { f%d(list, s); }\n", i, i+1)
	}
	fmt.Fprintf(&b, "f%d(list: String[], s: String) { f0(list, \"\"); list.append(s); }\n", n)
	return b.String()
}

func TestLongChainOfCalls(t *testing.T) {
	got := Check(typed.Program(t, "chain.pep", chain(2000)))
	if len(got) != 1 || got[0].Span.Text() != "s" || len(got[0].Notes) > maxSteps+2 {
		t.Errorf("got %v, want one short error at 's'", got)
	}
}

func BenchmarkCheck(b *testing.B) {
	for _, n := range []int{1_000, 10_000} {
		program := typed.Program(b, "chain.pep", chain(n))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				Check(program)
			}
		})
	}
}
