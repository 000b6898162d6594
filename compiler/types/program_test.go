package types

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func findFunc(p *Program, name string) *Func {
	if i := slices.IndexFunc(p.Funcs, func(f *Func) bool { return f.String() == name }); i >= 0 {
		return p.Funcs[i]
	}
	return nil
}

// lastValue returns the value of the variable that main declares last.
func lastValue(p *Program) Expr {
	stmts := p.Main.Body.Stmts
	return stmts[len(stmts)-1].(*Let).Value
}

func TestConstants(t *testing.T) {
	for _, c := range []struct {
		expr, typ string
		want      int64
	}{
		{"-3 ** 2", "int", -9},
		{"4 | 1 ^ 4", "int", 1},
		{"-7 / 2", "int", -3},
		{"-7 % 2", "int", -1},
		{"-8 >> 1", "int", -4},
		{"1 << 31", "int", -1 << 31},
		{"2147483648", "long", 1 << 31},
		{"0xffffffffffffffff", "ulong", -1},
		{"300 as byte", "byte", 44},
		{"'\\xff' as char", "char", -1},
		{"'a' + true", "int", 98},
		{"((-1) as uint) + (1 as long)", "long", 1 << 32},
		{"~(0 as uint)", "uint", 1<<32 - 1},
		{"-2.9 as int", "int", -2},
		{"0.5 as bool", "bool", 1},
		{"sizeof<(byte, long, short)>()", "ulong", 24},
	} {
		k, ok := lastValue(mustCheck(t, "main() { var x = "+c.expr+"; }", false)).(*Const)
		if !ok || k.T.String() != c.typ || int64(k.Bits) != c.want {
			t.Errorf("%s is %+v, want the %s %d", c.expr, k, c.typ, c.want)
		}
	}
}

func TestNamedArgumentsRunAsWritten(t *testing.T) {
	p := mustCheck(t, "f(a: int, b: int = 0, c: int = 0): int {} main() { var x = f(c = 1, a = 2); }", false)
	if got := lastValue(p).(*Call).Order; !slices.Equal(got, []int{2, 0, 1}) {
		t.Errorf("order is %v, want [2 0 1]", got)
	}
}

func TestMutationIsInferredForEachSpecialisation(t *testing.T) {
	p := mustCheck(t, `
		[Value] struct Counter { var n: int; touch() { n++; } }
		struct Cell { var n: int; touch() { n++; } }
		[Value] struct Box<T> { var item: T; touch() { item.touch(); } }
		main() { var a: Box<Counter>; a.touch(); var b: Box<Cell>; b.touch(); }`, false)
	for name, want := range map[string]bool{"Box<Counter>.touch": true, "Box<Cell>.touch": false, "Cell.touch": false} {
		if got := findFunc(p, name).Mutates; got != want {
			t.Errorf("%s: Mutates is %v, want %v", name, got, want)
		}
	}
}

func TestCopyBehindTrait(t *testing.T) {
	p := mustCheck(t, `
		trait Thing {}
		struct File { destruct {} }
		struct List { var items: int[]; }
		extend File with Thing;
		extend List with Thing;
		later(): Thing { return List(); }
		main() { var x: Thing = File(); var y = copy(x); }`, false)
	held := lastValue(p).Type().Implementers
	slices.SortFunc(held, func(a, b *Type) int { return strings.Compare(a.Name, b.Name) })
	if file := held[0]; !strings.Contains(file.Uncopyable, "not trivially copyable") || file.Destructor == nil {
		t.Errorf("File has Uncopyable %q and Destructor %v", file.Uncopyable, file.Destructor)
	}
	if list := held[1]; list.Uncopyable != "" || list.Fields[0].Type.CopyHook == nil {
		t.Errorf("List has Uncopyable %q, and its array the hook %v", list.Uncopyable, list.Fields[0].Type.CopyHook)
	}
}

func TestLibraryIsReachedLazily(t *testing.T) {
	if p := mustCheck(t, "import async; main() {}", false); len(p.Funcs) != 1 || len(p.Globals) != 0 {
		t.Errorf("an empty program has the functions %v and %d globals", p.Funcs, len(p.Globals))
	}
	// A spawned thread records itself only if someone may ask, in whichever order they are met.
	const spawn, ask = "async.Thread.spawn(() => {});", "async.Thread.current();"
	size := func(first, second string) int {
		p := mustCheck(t, "import async; a() {"+first+"} b() {"+second+"} main() {}", false)
		verify(t, p)
		return len(p.Globals)
	}
	if without, before, after := size(spawn, ""), size(ask, spawn), size(spawn, ask); without >= before || before != after {
		t.Errorf("globals without, before and after Thread.current: %d, %d, %d", without, before, after)
	}
}

func TestTests(t *testing.T) {
	p := mustCheck(t, `[Test] plain() {} [Test] [ShouldPanic("boom")] loud() {} helper() {}`, true)
	want := []Test{{Func: findFunc(p, "plain")}, {findFunc(p, "loud"), true, "boom"}}
	if !slices.Equal(p.Tests, want) || p.Main != nil {
		t.Errorf("tests are %v and main is %v", p.Tests, p.Main)
	}
}

func TestMainTakesArguments(t *testing.T) {
	p := mustCheck(t, "int main(String[] args) { return args.count; }", false)
	if verify(t, p); len(p.Main.Params) != 0 || findFunc(p, "__arguments") == nil {
		t.Errorf("the entry point has %d parameters, among the functions %v", len(p.Main.Params), p.Funcs)
	}
}

// repeat joins the format, given i and i+1, for each i below n.
func repeat(n int, format string) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format, i, i+1)
	}
	return out.String()
}

func TestWholeProgramErrors(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"main(n: int) {}", "'main' must take no parameters"},
		{"main(): String {}", "'main' must return 'int'"},
		{"main() {} main(args: String[]) {}", "only one 'main'"},
		{"f<T>(x: T) { f([x]); } main() { f(1); }", "nested more than 64 deep"},
		{"f<T>(x: T) { f((x, x)); } main() { f(1); }", "more than 4096 parts"},
		{"struct A<T> { var a: A<T[]>; var b: A<T?>; } main() { var a: A<int>; }", "too large after specialising"},
		{"[Value] struct A<T> { var a: A<T[]>; } main() { var a: A<int>; }", "nested more than 64 deep"},
		{repeat(2000, "f%d() { return f%d(); }\n") + "f2000() { return 0; } main() {}", "aliased or inferred types"},
		{repeat(2000, "type T%d = T%d;") + "type T2000 = int;", "aliased or inferred types"},
		{repeat(60, "[Value] struct V%[2]d { var a: V%[1]d; var b: V%[1]d; }") + "[Value] struct V0 {}", "more than 4096 fields inline"},
		{repeat(60, "f%d(a: int = f%d() + f%[2]d()): int {}") + "f60(): int {} main() { f0(); }", "too large"},
		{"h<T>(g: (int) => T, z: int): int {} h<T>(g: (long) => T, z: String): int {} main() {" +
			strings.Repeat("h((a) => ", 50) + "1" + strings.Repeat(", 1)", 50) + "; }", "too large"},
	} {
		_, diagnostics := Check(mustLoad(t, c.text, false))
		if len(diagnostics) != 1 || !strings.Contains(diagnostics[0].Message, c.want) {
			t.Errorf("%.60s: want one error with %q, got:\n%.600s", c.text, c.want, render(diagnostics...))
		}
	}
}

func TestLongProgramsStayWithinLimits(t *testing.T) {
	const n = 10000
	for _, text := range []string{
		repeat(n, "f%d() { f%d(); }\n") + fmt.Sprintf("f%d() {} main() {}", n),
		"enum E {" + repeat(n, "C%[1]d,") + "} main() { match (E.C0) {" + repeat(n, "C%[1]d => {}") + "} }",
		"main() { var v0 = 0;" + repeat(n, "var v%[2]d = v%[1]d;") + "}",
		"f(stop: bool) {" + repeat(n, "var s%[1]d = String(); if (stop) { return; }") + "}",
	} {
		verify(t, mustCheck(t, text, false))
	}
}

func FuzzCheck(f *testing.F) {
	files, _ := filepath.Glob("testdata/*.pep")
	for _, name := range files {
		text, err := os.ReadFile(name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		loaded, _ := loadText(text, true)
		if loaded == nil {
			return
		}
		if program, _ := Check(loaded); program != nil {
			verify(t, program)
		}
	})
}

const benchmarkUnit = `
struct Account%[1]d {
    var balance: long;
    var history: long[] = [];
    deposit(amount: long): bool {
        if (amount <= 0 || balance + amount > %[2]d) { return false; }
        balance += amount;
        history.append(amount);
        return true;
    }
}
audit%[1]d(account: Account%[1]d, lock: async.Mutex<Array<String>>): long {
    var total: long = 0;
    for (var entry in account.history) {
        total = total + entry * 2;
    }
    with (var log = lock.lock()) {
        log.append($"total {total}");
    }
    return account.deposit(total) ? total : 0;
}`

func BenchmarkCheck(b *testing.B) {
	for _, units := range []int{3, 500, 5000} {
		text := "import async; main() {}" + repeat(units, benchmarkUnit)
		lines := strings.Count(text, "\n")
		b.Run(fmt.Sprint(lines, "_lines"), func(b *testing.B) {
			loaded := mustLoad(b, text, false)
			b.ReportAllocs()
			for b.Loop() {
				if program, diagnostics := Check(loaded); program == nil {
					b.Fatal(render(diagnostics...))
				}
			}
			b.ReportMetric(float64(lines*b.N)/b.Elapsed().Seconds(), "lines/s")
		})
	}
}
