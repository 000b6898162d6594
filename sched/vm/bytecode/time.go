package bytecode

import (
	"slices"
	"sync"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
)

// markShifts makes an OpShift of the arithmetic that all differences and offsets of Instants come down to.
func (p *Program) markShifts() {
	for pc := range p.Code {
		in, f := &p.Code[pc], p.Sites[pc].Within
		if (in.Op == OpAddUlong || in.Op == OpSubUlong) && f != nil && f.Library && (f.Name == "Duration.+" || f.Name == "Duration.-") {
			in.Op = OpShift
		}
	}
}

// testBody holds the statements of the function that stands for main, and of its closures.
type testBody struct {
	once   sync.Once
	places map[source.Span]bool
}

// IsTestCode reports whether a place is in a file that is for tests alone, or
// in the [Test] function that the program runs. It is for programs that run one.
func (p *Program) IsTestCode(at source.Span) bool {
	if !at.IsValid() || at.File.Library {
		return false
	}
	if source.IsTestPath(at.File.Path) {
		return true
	}
	p.test.once.Do(func() {
		p.test.places = map[source.Span]bool{}
		p.test.add(p.Source.Main)
	})
	return p.test.places[at]
}

func (b *testBody) add(f *ir.Func) {
	ir.Walk(f.Body, func(s ir.Stmt) {
		b.places[s.Pos()] = true
		switch s := s.(type) {
		case *ir.Call:
			if f.Library && !s.Func.Library { // the stub that runs a test with no result
				b.add(s.Func)
			}
		case *ir.New:
			// One that wraps a named function is the library's.
			if closure := s.Dst.Type.Invoke; closure != nil && !closure.Library {
				b.add(closure)
			}
		}
	})
}

// OnlyTestCode reports whether all of some places that are valid are in test code, and one is.
func (p *Program) OnlyTestCode(places []source.Span) bool {
	return slices.ContainsFunc(places, p.IsTestCode) &&
		!slices.ContainsFunc(places, func(at source.Span) bool { return at.IsValid() && !p.IsTestCode(at) })
}
