package native

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Generated code checks for overflow in its own ways, which depend on whether an
// operand is constant. This holds them against the machine's, around each edge.
func TestArithmetic(t *testing.T) {
	t.Parallel()
	edges := map[string][]string{
		"int":   {"0", "1", "-1", "2", "31", "32", "46341", "1073741824", "-1073741824", "2147483646", "2147483647", "-2147483647", "(-2147483647 - 1)"},
		"uint":  {"0", "1", "2", "31", "32", "65536", "2147483647", "2147483648", "4294967294", "4294967295"},
		"long":  {"0", "1", "-1", "2", "63", "64", "3037000500", "4611686018427387904", "-4611686018427387904", "9223372036854775807", "-9223372036854775807", "(-9223372036854775807 - 1)"},
		"ulong": {"0", "1", "2", "63", "64", "4294967296", "9223372036854775807", "9223372036854775808", "18446744073709551614", "18446744073709551615"},
	}
	random := rand.New(rand.NewPCG(1, 1))
	var subjects []*subject
	const cases = 120
	for _, name := range []string{"int", "uint", "long", "ulong"} {
		var text strings.Builder
		fmt.Fprintf(&text, "same(x: %[1]s): %[1]s { return x; }\nmain(args: String[]): int {\n    var which = int.parse(args[1]).value();\n", name)
		for i := range cases {
			pick := func() string { return edges[name][random.IntN(len(edges[name]))] }
			x, y := "same("+pick()+")", pick()
			op := []string{"+", "-", "*", "+", "-", "*", "/", "%", "<<", ">>", "**"}[i%11]
			if i%3 == 0 || y == "0" || op == "<<" || op == ">>" && i%2 == 0 {
				y = "same(" + y + ")"
			} else if y = fmt.Sprintf("(%s as %s)", y, name); i%3 == 1 && op != "/" && op != "%" && op != ">>" {
				x, y = y, x
			}
			if i%20 == 19 {
				x, op, y = "", "-", "same("+pick()+")"
			}
			fmt.Fprintf(&text, "    if (which == %d) { print(%s %s %s); }\n", i, x, op, y)
		}
		subjects = append(subjects, compile(t, name+".pep", text.String()+"    return 0;\n}\n"))
	}
	buildAll(t, Quick, subjects...)
	each(t, subjects, func(t *testing.T, s *subject) {
		for i := range cases {
			config := configs[0]
			config.Args = []string{"program", strconv.Itoa(i)}
			if diff := cmp.Diff(s.interpret(t, config, plainest).ending, s.onThreads(t, config.Args[1])); diff != "" {
				t.Errorf("%s (-machine +built):\n%s", s.program.Files[0].Line(4+i), diff)
			}
		}
	})
}
