package gen

import (
	"math/rand/v2"
	"strings"
	"testing"

	"pepcheck/compiler"
)

func mustCompile(t *testing.T, name, text string) {
	t.Helper()
	if program, diagnostics := compiler.CompileSource(name, text, compiler.Options{}); program == nil {
		t.Errorf("%s: %s: %s\n%s", name, diagnostics[0].Span.Position(), diagnostics[0].Message, text)
	}
}

func TestEveryTemplateCompiles(t *testing.T) {
	for _, f := range families {
		for _, template := range f.templates {
			g := &generator{Rand: rand.New(rand.NewPCG(1, 1)), size: small, templates: []string{strings.ReplaceAll(template, "BODY", "")}}
			mustCompile(t, "template.pep", layOut(g.program()))
		}
	}
}

func TestProgramsCompile(t *testing.T) {
	for seed := uint64(0); seed < 50 && !t.Failed(); seed++ {
		for _, p := range []Program{New(seed), NewLarge(seed), NewTasks(seed), NewLong(seed)} {
			mustCompile(t, p.Name, p.Source)
		}
	}
}

func TestSeedDecidesProgram(t *testing.T) {
	distinct := map[string]bool{}
	for seed := range uint64(100) {
		source := New(seed).Source
		if again := New(seed).Source; again != source {
			t.Fatalf("seed %d gave two programs:\n%s\n%s", seed, source, again)
		}
		distinct[source] = true
	}
	if len(distinct) != 100 {
		t.Errorf("100 seeds gave %d programs", len(distinct))
	}
}
