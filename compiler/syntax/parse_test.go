package syntax

import (
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"strings"
	"testing"

	"pepcheck/compiler/internal/expect"
	"pepcheck/compiler/std"
	"pepcheck/internal/source"
)

func parse(text string) (*File, []source.Diagnostic) {
	return Parse(&source.File{Path: "test.pep", Text: text})
}

func inMain(code string) string { return "import q; main() {" + code + "}" }

// dump prints a tree without its spans and its zero fields.
func dump(v reflect.Value) string {
	switch x := v.Interface().(type) {
	case Ident:
		return x.Text
	case Path:
		return x.String()
	case *Body:
		return dump(reflect.ValueOf(x.Block()))
	case *IntLit:
		return strings.ReplaceAll(x.At.Text(), " ", "")
	case *ExprStmt:
		return dump(reflect.ValueOf(x.X))
	case *Name:
		if x.TypeArgs == nil {
			return x.Text
		}
	case *NamedType:
		if x.Args == nil {
			return x.Path.String()
		}
	case string:
		return fmt.Sprintf("%q", x)
	}
	var parts []string
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return dump(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, dump(v.Index(i)))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Name != "Extent" && !value.IsZero() {
				parts = append(parts, dump(value))
			}
		}
		if name := v.Type().Name(); name != "Header" && name != "Arg" {
			return name + "(" + strings.Join(parts, " ") + ")"
		}
		return strings.Join(parts, " ")
	}
	return fmt.Sprint(v)
}

func TestReadings(t *testing.T) {
	for code, want := range map[string]string{
		// Precedence.
		"-n as long;":        "Unary(- Cast(n long))",
		"-3 ** 2;":           "Unary(- Binary(** 3 2))",
		"a ** b ** -1;":      "Binary(** a Binary(** b -1))",
		"4 | 1 ^ 4;":         "Binary(^ Binary(| 4 1) 4)",
		"a & b == c;":        "Binary(& a Binary(== b c))",
		"a or b and c;":      "Binary(|| a Binary(&& b c))",
		"a - b - c * d;":     "Binary(- Binary(- a b) Binary(* c d))",
		"1..n >> 1;":         "Range(1 Binary(>> n 1))",
		"x is A == y;":       "Binary(== Is(x NamePattern(A)) y)",
		"a = b >>= c;":       "Assign(= a Assign(>>= b c))",
		"a ? b : c ? d : e;": "Conditional(a b Conditional(c d e))",
		"v as? S;":           "Cast(v S true)",
		// Declaration or expression.
		"A<B<C>> x;":       "Var(x NamedType(A [NamedType(B [C])]))",
		"q.B<int> x;":      "Var(x NamedType(q.B [int]))",
		"a.b < c > d;":     "Binary(> Binary(< Member(a b) c) d)",
		"A? b = c;":        "Var(b OptionalType(A) c)",
		"a ? b = c : d;":   "Conditional(a Assign(= b c) d)",
		"a[i] = 1;":        "Assign(= Index(a i) 1)",
		"(a, b) = e;":      "Assign(= TupleLit([a b]) e)",
		"(a, b) e;":        "Var(e TupleType([a b]))",
		"() => () => A f;": "Var(f FuncType(FuncType(A)))",
		// Type arguments or comparisons.
		"f<int>(x);":          `Call(Name("f" [int]) [x])`,
		"f(i < a.n, j > k);":  "Call(f [Binary(< i Member(a n)) Binary(> j k)])",
		"i < n && j > k;":     "Binary(&& Binary(< i n) Binary(> j k))",
		"e.m<T>(x);":          "Call(Member(e m [T]) [x])",
		"f(e.m<T> (x));":      "Call(f [Binary(> Binary(< Member(e m) T) Paren(x))])",
		"f(e.m<T>);":          "Call(f [Member(e m [T])])",
		"q.Box <T>.make();":   "Call(Member(Member(q Box [T]) make))",
		"x = Box<T>[]();":     "Assign(= x Call(TypeExpr(ArrayType(NamedType(Box [T])))))",
		"x = Vector<f32, 4>;": `Assign(= x Name("Vector" [f32 LaneCount(4)]))`,
		// Propagation or conditional.
		"f()?.g()?;":      "Try(Call(Member(Try(Call(f)) g)))",
		"f()? - 1;":       "Binary(- Try(Call(f)) 1)",
		"f() ? -1 : (2);": "Conditional(Call(f) -1 Paren(2))",
		"f()?[0];":        "Index(Try(Call(f)) 0)",
		"a? and b;":       "Binary(&& Try(a) b)",
		"a? as int;":      "Cast(Try(a) int)",
		// Closures, tuples and arguments.
		"f((a, b) => a);":              "Call(f [Closure([Param(a) Param(b)] a)])",
		"f((a: b, c: d));":             "Call(f [TupleLit([b d] [a c])])",
		"f((): (A, B) => (a, b));":     "Call(f [Closure(TupleType([A B]) TupleLit([a b]))])",
		"f((): (A) => B => g);":        "Call(f [Closure(FuncType([A] B) g)])",
		"x = c ? (a) : b;":             "Assign(= x Conditional(c Paren(a) b))",
		"f(width = 4);":                "Call(f [width 4])",
		"match (x) { _ if (y) => {} }": "MatchStmt(x [Arm([NamePattern(_)] Paren(y) Block())])",
		// Literals.
		"t.0.1;":                 "TupleIndex(TupleIndex(t) 1)",
		"f(3., 1e3, -2.5E-1);":   "Call(f [FloatLit(3) FloatLit(1000) FloatLit(-0.25)])",
		"5.max(0x1e);":           "Call(Member(5 max) [0x1e])",
		`f('\xFF', '\'', '#');`:  "Call(f [CharLit(255) CharLit(39) CharLit(35)])",
		`"\u{e9}\x41\0 日本";`:     `StringLit("éA\x00 日本")`,
		"\"a\r\nb\";":            `StringLit("a\nb")`,
		`$"{{a}}{x}\u{7b}";`:     `Interpolation([Part("{a}") Part(x) Part("{")])`,
		`$"{c ? "}" : $"{y}"}";`: `Interpolation([Part(Conditional(c StringLit("}") Interpolation([Part(y)])))])`,
		`$"{x:é>9.2}{y:+08x}";`:  "Interpolation([Part(x FormatSpec(233 62 9 2)) Part(y FormatSpec(32 true true 8 -1 120))])",
	} {
		file, diagnostics := parse(inMain(code))
		if len(diagnostics) > 0 {
			t.Errorf("%s: %s", code, diagnostics[0].Message)
			continue
		}
		stmt := file.Decls[0].(*Func).Body.Block().Stmts[0]
		if got := dump(reflect.ValueOf(stmt)); got != want {
			t.Errorf("%s\n got %s\nwant %s", code, got, want)
		}
		if got := stmt.Span().Text(); got != code {
			t.Errorf("%s: the span covers %q", code, got)
		}
	}
}

// Each case gives the text from the place of the error on, and the message.
func TestMistakes(t *testing.T) {
	for code, want := range map[string][2]string{
		"x = 1 y;":                  {" y;", "expected ';'"},
		"f(i < n, j > k);":          {"k)", "expected ')'"},
		"# old\rx = 1;":             {"import", "CR line endings"},
		"x = 1_000;":                {"1_000", "invalid number"},
		"x = 0b11;":                 {"0b11", "invalid number"},
		"x = 1.5f;":                 {"1.5f", "invalid floating-point"},
		"x = 18446744073709551616;": {"184", "does not fit"},
		"x = .5;":                   {".5", "expected an expression"},
		`x = "a\q";`:                {`\q`, `unknown escape sequence '\q'`},
		`x = "\u{D800}";`:           {`\u`, "valid code point"},
		`x = "open;`:                {`"open`, "unterminated string"},
		"x = 'é';":                  {"'é'", "one ASCII character"},
		"x = '';":                   {"''", "one ASCII character"},
		"x = “a”;":                  {"“", `unexpected character '\u201c'`},
		"x = \xff;":                 {"\xff", "not valid UTF-8"},
		`x = $"a{}";`:               {"{}", "needs an expression"},
		`x = $"a}";`:                {`}"`, "lone '}'"},
		`x = $"{n++}";`:             {"++", "cannot be used in an interpolated"},
		`x = $"{n:<08}";`:           {":<", "both '0' and an alignment"},
		`x = $"{n:.101}";`:          {":.", "from 0 to 100"},
		`x = $"{n:q}";`:             {":q", "invalid format specification"},
		"x = n as long * 2;":        {"long *", "put the cast in parentheses"},
		"x = n as long < m;":        {"long <", "put the cast in parentheses"},
		"x = n as bool ? 1 : 2;":    {"bool ?", "put the cast in parentheses"},
		"x = b ** -n;":              {"n;", "expected a number"},
		"x = 1..2..3;":              {"..3", "expected ';'"},
		"x = (a: 1, 2);":            {"(a:", "label every element"},
		"x = y.__raw;":              {"__raw", "reserved"},
		"[Target(OS(Mac))] if x {}": {"[Target", "put it on a block"},
	} {
		_, diagnostics := parse(inMain(code))
		if len(diagnostics) != 1 {
			t.Errorf("%s: got %v, want one error", code, diagnostics)
			continue
		}
		d := diagnostics[0]
		if rest := d.Span.File.Text[d.Span.Start:]; !strings.HasPrefix(rest, want[0]) || !strings.Contains(d.Message, want[1]) {
			t.Errorf("%s: got %q at %q, want %q at %q", code, d.Message, rest, want[1], want[0])
		}
	}
}

func TestFiles(t *testing.T) {
	for name, change := range map[string]func(string) string{
		"plain":   func(s string) string { return s },
		"windows": func(s string) string { return ByteOrderMark + strings.ReplaceAll(s, "\n", "\r\n") },
	} {
		t.Run(name, func(t *testing.T) {
			expect.Files(t, "testdata/*.pep", func(_ *testing.T, path, text string) []source.Diagnostic {
				_, diagnostics := Parse(&source.File{Path: path, Text: change(text)})
				return diagnostics
			})
		})
	}
}

func TestPropertyStorage(t *testing.T) {
	for accessors, want := range map[string]bool{
		"get;":                         true,
		"get { return field; }":        true,
		"get { return this.field; }":   false,
		"get { return 1; } set { f; }": false,
	} {
		file, _ := parse("struct S { var p: int { " + accessors + " } }")
		if got := file.Decls[0].(*Struct).Members[0].(*Property).Stored; got != want {
			t.Errorf("%s: Stored is %v", accessors, got)
		}
	}
}

func TestNestingLimit(t *testing.T) {
	for _, level := range []string{"(", "x[", "{", "-", "x + ", "x.", "x = ", "x ** ", "x ? x : ", "() => ", "f(", "if x {} else "} {
		_, diagnostics := parse(inMain(strings.Repeat(level+" ", 100_000)))
		if len(diagnostics) != 1 || diagnostics[0].Message != tooDeep {
			t.Errorf("%q: got %v", level, diagnostics)
		}
	}
	if _, diagnostics := parse(inMain("x = " + strings.Repeat("(", 250) + "1" + strings.Repeat(")", 250) + ";")); diagnostics != nil {
		t.Errorf("250 levels: got %v", diagnostics)
	}
}

// With plain backtracking each of these would take 2^60 steps.
func TestAmbiguitiesDoNotMultiply(t *testing.T) {
	for _, shape := range [][2]string{
		{"c ? (", ") : 0"},
		{"f()? + (", ")"},
		{"g(() => { T? x = ", "; })"},
		{"g(() => { with (", ") {} })"},
	} {
		code := strings.Repeat(shape[0], 60) + "1" + strings.Repeat(shape[1], 60) + ";"
		if _, diagnostics := parse(inMain(code)); diagnostics != nil {
			t.Errorf("%q: %s", shape, diagnostics[0].Message)
		}
	}
}

func libraryFiles(tb testing.TB) (files []*source.File) {
	paths, err := fs.Glob(std.Files, "*/*.pep")
	if err != nil {
		tb.Fatal(err)
	}
	for _, path := range paths {
		data, err := fs.ReadFile(std.Files, path)
		if err != nil {
			tb.Fatal(err)
		}
		files = append(files, &source.File{Path: path, Text: string(data), Library: true})
	}
	return files
}

func TestDeferredBodies(t *testing.T) {
	const text = `f() { g("}", '}', $"{"}"}}}"); # }
	}
	broken() { 1 +; }`
	file, diagnostics := Parse(&source.File{Text: text, Library: true})
	if diagnostics != nil || len(file.Decls) != 2 {
		t.Fatalf("got %d declarations and %v", len(file.Decls), diagnostics)
	}
	eager, _ := parse(text)
	if got, want := dump(reflect.ValueOf(file.Decls[0])), dump(reflect.ValueOf(eager.Decls[0])); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := file.ParseDeferred(); len(got) != 1 || got[0].Span.Position().Line != 3 {
		t.Errorf("got %v, want an error on line 3", got)
	}
}

func TestDeferredMembers(t *testing.T) {
	file, _ := Parse(&source.File{Library: true, Text: `struct A { var n: int; f() { 1 +; } }
	struct B { [Target(OS(Mac))] f() {} }`})
	plain, conditional := file.Decls[0].(*Struct), file.Decls[1].(*Struct)
	if plain.Members != nil || len(plain.AllMembers()) != 2 || len(conditional.Members) != 1 {
		t.Errorf("got %d and %d members; only the first struct's should wait", len(plain.Members), len(conditional.Members))
	}
	if got := file.ParseDeferred(); len(got) != 1 {
		t.Errorf("got %v, want the error in the method's body", got)
	}
}

func FuzzParse(f *testing.F) {
	for _, path := range []string{"testdata/forms.pep", "testdata/errors.pep"} {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for part := range strings.SplitSeq(string(data), "\n\n") {
			f.Add(part)
		}
	}
	f.Add(inMain(`x = $"a{b:>3}\u{41}{$"{'\n'}"}" + 1.e3;`))
	f.Fuzz(func(t *testing.T, text string) {
		eager, diagnostics := parse(text)
		for _, d := range diagnostics {
			if d.Message == "" || d.Span.Start < 0 || d.Span.Start > d.Span.End || int(d.Span.End) > len(text) {
				t.Fatalf("malformed diagnostic %+v", d)
			}
		}
		lazy, lazyDiagnostics := Parse(&source.File{Text: text, Library: true})
		lazyDiagnostics = append(lazyDiagnostics, lazy.ParseDeferred()...)
		if source.HasErrors(diagnostics) {
			return
		}
		if source.HasErrors(lazyDiagnostics) || dump(reflect.ValueOf(lazy.Decls)) != dump(reflect.ValueOf(eager.Decls)) {
			t.Fatalf("deferring the bodies changed the result: %v", lazyDiagnostics)
		}
	})
}

func BenchmarkParseLibrary(b *testing.B) {
	files := libraryFiles(b)
	lines := 0
	for _, f := range files {
		lines += strings.Count(f.Text, "\n")
	}
	for _, bodies := range []bool{false, true} {
		b.Run(fmt.Sprint("bodies=", bodies), func(b *testing.B) {
			for b.Loop() {
				for _, f := range files {
					if tree, _ := Parse(f); bodies {
						tree.ParseDeferred()
					}
				}
			}
			b.ReportMetric(float64(lines*b.N)/b.Elapsed().Seconds(), "lines/s")
		})
	}
}
