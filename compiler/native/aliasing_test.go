package native

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The generated Go reuses what it has loaded, tested or looked up. These programs
// read and write the same few places by many routes, so a stale reuse shows.

const aliasingPrelude = `
[Value] struct Pair {
    var x: int;
    var y: int;
    construct(x: int, y: int) { this.x = x; this.y = y; }
    bump(n: int) { x = (x + n) % 97; }
    flip() { var old = x; x = y; y = old; }
    drain(from: Node) { x = from.pair.y; from.pair.x = 5; y = (y + from.pair.x + x) % 97; }
    sum(): int { return x + y; }
}
struct Node {
    var n: int;
    var never: int;
    var pair: Pair;
    var next: Node;
    construct(n: int) { this.n = n; }
    peek(): int { var total = 0; for (var i in 0..2) { total += n + pair.x; } return total; }
    poke(v: int): int { for (var i in 0..2) { n = (n + v) % 97; } return n; }
}
twisted(p: Pair, n: int): Pair { var q = p; q.bump(n); if (n % 2 == 0) { return q; } q.flip(); return q; }
fresh(n: int): Node { return Node(n); }
`

const aliasingFrame = `
trial%d(a: Node, b: Node) {
    var seen = 0; var i = 1; var j = 2; var p = Pair(3, 4); var s = "s";
    var list = [1, 2, 3]; var same = list; var pairs = [p, p]; var map = HashMap<int, int>();
%s
    print($"{seen} {i} {j} {p.x} {p.y} {s} {a.n} {b.n} {a.pair.x} {b.pair.y} {list.count} {list[0]} {pairs[1].x} {map.count} {map[1]}");
}
`

// aliasingGrammar maps each capital letter to what may replace it. The first
// choice of each leads to no recursion.
var aliasingGrammar = map[string][]string{
	"N": {"a", "b"},
	"V": {"i", "j", "N.n", "N.pair.x", "p.x", "p.y", "list[0]", "same[0]", "map[1]", "map[i % 3]"},
	"P": {"p", "N.pair"},
	"E": {"V", "V", "V", "7", "N.never", "(E + E) % 97", "P.sum()", "N.peek()", "N.poke(E)", "pairs[1].x", "twisted(P, E).x", "(C ? E : E)", "(same.count as int)"},
	"L": {"a.pair.sum() + 3 * b.n + 5 * map[1] + 7 * same[0]", "b.pair.x + 3 * a.peek() + 5 * pairs[1].x + 7 * p.sum() + (list.count as int)", "E"},
	"C": {"V % 2 == 0", "i == j", "E < E", "a === b", "N.next === a", "map.contains(i % 3)", "(C && C)", "(C || C)", "!(C)"},
	"S": {
		"V = E;", "V = E;", "V = E;", "P.bump(E);", "P.flip();", "P.drain(N);", "P = P;", "P = twisted(P, E);", "pairs[1] = P;",
		"N = N;", "N = fresh(E);", "N.next = N;", "if (a.next === b) { b = b.next === a ? a : a.next; }", "same.append(E);", "same = [E, E];", "map.remove(i % 3);",
		"s += $\"{E},{s.size}\";", "if (C) { S S }", "if (C) { S } else { S }", "if (E == 5) { print(seen); return; }",
		"for (var K in 0..3) { S if (C) { break; } S }", "for (var K in [1, 2]) { S if (C) { continue; } S }",
	},
}

func aliasingProgram(seed uint64) string {
	random, holes, loops := rand.New(rand.NewPCG(seed, 0)), regexp.MustCompile(`\b[A-Z]\b`), 0
	var expand func(text string, depth int) string
	expand = func(text string, depth int) string {
		return holes.ReplaceAllStringFunc(text, func(hole string) string {
			choices := aliasingGrammar[hole]
			if choices == nil {
				loops++
				return fmt.Sprint("k", loops)
			} else if depth > 4 {
				return expand(choices[0], depth)
			}
			return expand(choices[random.IntN(len(choices))], depth+1)
		})
	}
	text, calls := aliasingPrelude, ""
	for n := range 15 {
		body := ""
		for range 6 {
			look := expand("seen = (seen * 31 + L) % 65521;", 0)
			body += fmt.Sprintln("   ", look, expand("S", 0), look)
		}
		text += fmt.Sprintf(aliasingFrame, n, body)
		calls += fmt.Sprintf("    trial%[1]d(one, one); trial%[1]d(one, Node(%[1]d));\n", n)
	}
	return text + "main() {\n    var one = Node(1);\n" + calls + "}\n"
}

var aliasing = flag.Uint64("aliasing", 2, "how many programs full of aliases to compare")

func TestAliasedPlaces(t *testing.T) {
	t.Parallel()
	var subjects []*subject
	for seed := range *aliasing {
		subjects = append(subjects, compile(t, fmt.Sprintf("aliasing%d.pep", seed), aliasingProgram(seed)))
	}
	buildAll(t, Quick, subjects...)
	each(t, subjects, func(t *testing.T, s *subject) {
		want := s.interpret(t, configs[1], plainest).ending
		if diff := cmp.Diff(want, s.onThreads(t)); diff != "" || want.Status != 0 {
			t.Errorf("the machine ends with status %d; on OS threads (-machine +built):\n%s", want.Status, diff)
		}
	})
}
