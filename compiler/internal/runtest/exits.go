package runtest

import (
	"fmt"
	"strings"
)

// ManyExits returns a program whose function f has n variables with destructors in a
// loop, and a jump after each. Its runs take each kind of jump from several depths.
func ManyExits(n int) Case {
	var text, want strings.Builder
	text.WriteString(`struct R { var n: int; construct(this.n = 0) {} destruct { print(n); } }
f(k: int): R {
    var outer = R(-1);
    for (var pass in 0..2) {
`)
	for i := range n {
		jump := []string{"return R(-2);", fmt.Sprintf("return v%d;", i/2), "break;", "continue;"}[i%4]
		fmt.Fprintf(&text, "        var v%[1]d = R(%[1]d); if (k == %[1]d) { %s }\n", i, jump)
	}
	text.WriteString("    }\n    return R(-3);\n}\nmain() {\n")

	for _, first := range []int{0, n / 2, n - 3} {
		for k := first; k < first+4; k++ { // the last is n, which takes no jump
			fmt.Fprintf(&text, "    { var r = f(%d); print(\"returned\"); }\n", k)
			passes, result := 1, []int{-2, k / 2, -3, -3}[k%4]
			if k%4 == 3 || k == n {
				passes, result = 2, -3
			}
			for range passes {
				for i := min(k, n-1); i >= 0; i-- {
					if i != result {
						fmt.Fprintln(&want, i)
					}
				}
			}
			fmt.Fprintf(&want, "-1\nreturned\n%d\n", result)
		}
	}
	text.WriteString("}\n")
	return Case{Name: "many exits", Path: "exits.pep", Text: text.String(), Want: Outcome{Stdout: want.String()}}
}
