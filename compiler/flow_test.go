package compiler_test

import (
	"fmt"
	"testing"

	"pepcheck/compiler/internal/typed"
	"pepcheck/compiler/lockorder"
	"pepcheck/compiler/safety"
	"pepcheck/internal/source"
)

// routes are bodies for `pass(x: X): X`, each of which returns x by another construct.
var routes = map[string]string{
	"variable":       `var y = x; return y;`,
	"assignment":     `var y: X; var z = y = x; return z;`,
	"condition":      `var y: X; return flag() ? y : x;`,
	"else":           `var y: X; if (flag()) {} else { y = x; } return y;`,
	"loop":           `var y: X; var z: X; while (flag()) { z = y; y = x; } return z;`,
	"operand":        `var y: X; var both = !(flag() == ((y = x) === __null)); return y;`,
	"constructor":    `return Holder(x).item;`,
	"field":          `var h = Holder(__null); var alias = h; alias.item = x; return h.item;`,
	"method":         `var h = Holder(__null); h.put(x); return h.get();`,
	"value struct":   `var v: Inline; v.item = x; var w = v; return w.item;`,
	"tuple":          `var (n, y) = (1, x); return y;`,
	"match":          `match (Slot.Full(x)) { Full(y) => { return y; } Empty => {} } return __null;`,
	"match value":    `return match (Slot.Full(x)) { Full(y) if flag() => y, else => __null };`,
	"is":             `if (Slot.Full(x) is Full(y)) { return y; } return __null;`,
	"optional":       `return Optional<X>.Value(x).value();`,
	"trait":          `var s: Source = Holder(x); return s.get();`,
	"downcast":       `var s: Source = Holder(x); if (s is Holder(h)) { return h.item; } return __null;`,
	"capture":        `var f = () => x; return f();`,
	"function value": `var f = (y: X) => y; return f(x);`,
	"recursion":      `return flag() ? x : pass(x);`,
	"with":           `with (var y = Holder(x)) { return y; } return __null;`,
	"array literal":  `return [x][0];`,
	"array element":  `var all = Array<X>(); all.append(__null); all[0] = x; return all[0];`,
	"array copied":   `var all = Array<X>(); all.append_all([x]); return all[0];`,
	"iteration":      `for (var y in [x]) { return y; } return __null;`,
	"map":            `var all = HashMap<int, X>(); all[1] = x; return all[1];`,
}

const constructs = `import async;
struct S { var n: int; }
type X = %s;
const asked = async.Atomic<bool>(false);
flag(): bool { return asked.load(); }
trait Source { get(): X; }
extend Holder with Source;
struct Holder {
    var item: X;
    construct(item: X) { this.item = item; }
    put(item: X) { this.item = item; }
    get(): X { return item; }
    enter(): X { return item; }
}
[Value] struct Inline { var item: X; }
enum Slot { Empty, Full(item: X) }
pass(x: X): X { %s }
const a = async.Mutex<S>(S());
const b = async.Mutex<S>(S());
const c = async.Mutex<S>(S());
main() { %s }
`

// Package tree says why safety and lockorder each follow references in their own way.
// Both must follow a value along every route, and not confuse it with another.
func TestBothAnalysesFollowEveryRoute(t *testing.T) {
	for name, route := range routes {
		t.Run(name, func(t *testing.T) {
			for argument, want := range map[string]int{"locked": 1, "S()": 0} {
				main := fmt.Sprintf("var kept: S; with (var locked = a.lock()) { kept = pass(%s); }", argument)
				program := typed.Program(t, "route.pep", fmt.Sprintf(constructs, "S", route, main))
				expectOnly(t, main, safety.Check(program), want, safety.Code)
			}
			for argument, want := range map[string]int{"a": 1, "c": 0} {
				main := fmt.Sprintf(`async.Thread.spawn(() => { with (b.lock()) { with (a.lock()) {} } });
					with (pass(%s).lock()) { with (b.lock()) {} }`, argument)
				program := typed.Program(t, "route.pep", fmt.Sprintf(constructs, "async.Mutex<S>", route, main))
				expectOnly(t, main, lockorder.Analyze(program).Warnings, want, lockorder.CodeOrder)
			}
		})
	}
}

func expectOnly(t *testing.T, main string, got []source.Diagnostic, count int, code string) {
	t.Helper()
	if len(got) != count || count > 0 && got[0].Code != code {
		t.Errorf("%s\nwant %d of %s, got %v", main, count, code, got)
	}
}
