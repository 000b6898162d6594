package types

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"

	"pepcheck/compiler/internal/expect"
	"pepcheck/compiler/load"
	"pepcheck/compiler/std"
	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

func loadText(text string, test bool) (*load.Program, []source.Diagnostic) {
	return load.Load("main.pep", load.Config{Library: std.Files, Test: test, Sources: map[string]string{"main.pep": text}})
}

func mustLoad(t testing.TB, text string, test bool) *load.Program {
	t.Helper()
	program, diagnostics := loadText(text, test)
	if program == nil {
		t.Fatalf("cannot load:\n%s", render(diagnostics...))
	}
	return program
}

func render(diagnostics ...source.Diagnostic) string {
	var out strings.Builder
	for _, d := range diagnostics {
		fmt.Fprintf(&out, "%s: %s: %s\n", d.Span.Position(), d.Severity, d.Message)
		for _, n := range d.Notes {
			fmt.Fprintf(&out, "  %s: note: %s\n", n.Span.Position(), n.Message)
		}
	}
	return out.String()
}

// TestFiles checks each program in testdata, which is a file or a folder with a
// main.pep, against the comments in it. The tree of a correct one is verified.
func TestFiles(t *testing.T) {
	for _, pattern := range []string{"testdata/*.pep", "testdata/*/main.pep"} {
		expect.Files(t, pattern, func(t *testing.T, path, _ string) []source.Diagnostic {
			loaded, diagnostics := load.Load(path, load.Config{Library: std.Files, Test: true})
			if loaded == nil {
				return diagnostics
			}
			program, diagnostics := Check(loaded)
			if program != nil {
				verify(t, program)
			}
			return diagnostics
		})
	}
}

// TestLibrary checks every function of the library, which programs reach only in
// part. Generic types are specialised for a number and for a struct.
func TestLibrary(t *testing.T) {
	modules, err := fs.Glob(std.Files, "*/module.pep")
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, m := range modules {
		fmt.Fprintf(&text, "import %s;\n", path.Dir(m))
	}
	c := newChecker(mustLoad(t, text.String(), true))
	for _, f := range c.files {
		for _, d := range f.decls {
			if s, ok := d.Decl.(*syntax.Func); ok && (len(s.TypeParams) == 0 || d.override) {
				c.use(c.signature(d.function()), s.At)
			} else if _, ok := d.Decl.(*syntax.Var); ok {
				c.global(d, d.Span())
			} else if _, ok := d.Decl.(*syntax.Struct); ok || isEnumDecl(d) {
				useSpecialisations(c, d)
			}
			c.drain()
		}
	}
	for kind := Bool; kind <= F64; kind++ {
		useAllMembers(c, basic[kind])
	}
	c.drain()
	c.inferMutation()
	c.orderGlobals()
	if len(c.diagnostics) > 0 {
		t.Fatalf("the library has errors:\n%s", render(c.diagnostics...))
	}
	verify(t, c.out)
}

func isEnumDecl(d *decl) bool {
	_, ok := d.Decl.(*syntax.Enum)
	return ok
}

func useSpecialisations(c *checker, d *decl) {
	params, _ := d.typeParams()
	attrs := d.Head().Attrs
	if attrs.Has("__Builtin") || len(params) > 0 && (d.name()[0] == '_' || strings.HasSuffix(d.name(), "Iterator")) {
		return // reached through the types that own them
	}
	samples := []*Type{basic[I32], c.str}
	switch name := d.name(); {
	case strings.HasPrefix(name, "Range"):
		samples = samples[:1]
	case name == "Weak" || strings.HasPrefix(name, "Mutex") || name == "Condition":
		samples = samples[1:]
	}
	for _, sample := range samples {
		args := slices.Repeat([]*Type{sample}, len(params))
		if d.name() == "Vector" || d.name() == "Mask" {
			args[len(args)-1] = c.resolve(d.file.env, &syntax.LaneCount{Value: 4})
		}
		e := d.file.env.bind(params, args)
		if !slices.ContainsFunc(params, func(p *syntax.TypeParam) bool { return c.unmetBound(sample, p.Bounds, e) != "" }) {
			useAllMembers(c, c.instantiate(d, args, nil, d.Span()))
		}
	}
}

func useAllMembers(c *checker, t *Type) {
	for _, name := range c.memberNames(t) {
		m := c.member(t, name)
		templates := m.methods
		if m.property != nil {
			templates = append(slices.Clip(templates), m.property.get, m.property.set)
		}
		for _, tp := range templates {
			if tp != nil && !tp.generic() && tp.enumCase == nil && !tp.syntax.Attrs.Has("__SharedOnly") {
				c.use(c.signature(tp), tp.syntax.At)
			}
		}
	}
	for _, conf := range c.conformancesOf(t) {
		e := conf.trait.env.bind(nil, nil)
		e.self, e.trait = t, conf.trait
		for _, d := range conf.trait.decl.memberList() {
			c.checkRequirement(t, conf, d, e)
		}
	}
}

func mustCheck(t testing.TB, text string, test bool) *Program {
	t.Helper()
	program, diagnostics := Check(mustLoad(t, text, test))
	if program == nil {
		t.Fatalf("errors:\n%s", render(diagnostics...))
	}
	return program
}
