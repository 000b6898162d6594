package ir

import (
	"strings"
	"testing"
)

// sample is a small valid program, and the parts of it that tests break.
type sample struct {
	*Program
	box             *Type
	flag, n, object *Local
	branch          *If
	loop            *Block
	store           *Store
	length          *Builtin
}

func newSample() *sample {
	s := &sample{box: &Type{Kind: Object, Name: "Box", Fields: []Field{{Name: "n", Type: Basic(I32)}}}}
	s.flag = &Local{ID: 0, Type: Basic(Bool)}
	s.n = &Local{ID: 1, Name: "n", Type: Basic(I32)}
	s.object = &Local{ID: 2, Name: "box", Type: s.box}
	one := &Const{Type: Basic(I32), Bits: 1}
	s.branch = &If{Cond: s.flag, Then: []Stmt{&Move{Dst: s.n, Src: one}}, Else: []Stmt{&Unary{Dst: s.n, Op: Neg, X: one}}}
	s.store = &Store{Place: Place{Local: s.object, Path: []Selector{{Field: 0}}}, Src: s.n}
	s.length = &Builtin{Op: TextSize, Args: []Operand{&Const{Type: Basic(Text), Text: "a"}}}
	s.loop = &Block{Loop: true}
	s.loop.Body = []Stmt{&New{Dst: s.object}, &Break{Target: s.loop}}
	main := &Func{ID: 1, Name: "main", Result: Basic(I32), Locals: []*Local{s.flag, s.n, s.object}, Body: []Stmt{
		&Binary{Dst: s.flag, Op: Lt, X: one, Y: one}, s.branch, s.loop, s.store, s.length, &Return{Value: s.n},
	}}
	init := &Func{Name: "init", Body: []Stmt{&Return{}}}
	s.Program = &Program{Types: []*Type{s.box}, Funcs: []*Func{init, main}, Init: init, Main: main}
	return s
}

func TestVerify(t *testing.T) {
	if err := Verify(newSample().Program); err != nil {
		t.Fatal(err)
	}
	for want, spoil := range map[string]func(s *sample){
		"n%1 may be unassigned":   func(s *sample) { s.branch.Else = nil },
		"box%2 may be unassigned": func(s *sample) { s.loop.Body = s.loop.Body[1:] },
		"unreachable":             func(s *sample) { s.loop.Body = s.loop.Body[:1] },
		"runs off the end":        func(s *sample) { s.Init.Body = nil },
		"does not enclose":        func(s *sample) { s.branch.Then = []Stmt{&Break{Target: s.loop}} },
		"want int, have bool":     func(s *sample) { s.store.Src = s.flag },
		"selector does not fit":   func(s *sample) { s.store.Place.Path[0].Field = 1 },
		"does not fit int":        func(s *sample) { s.store.Src = &Const{Type: Basic(I32), Bits: 1 << 31} },
		"cannot be a int":         func(s *sample) { s.length.Args[0] = s.n },
		"unknown intrinsic":       func(s *sample) { s.length.Op = "absent" },
		"Box is not counted":      func(s *sample) { s.Main.Body[4] = &Release{X: s.object} },
		"needs no seal":           func(s *sample) { s.Main.Body[4] = &Seal{X: s.object} },
		"Box is not listed":       func(s *sample) { s.Types = nil },
		"is foreign":              func(s *sample) { s.store.Src = &Local{Type: Basic(I32)} },
		"cannot be ByRef":         func(s *sample) { s.n.ByRef = true },
		"or unreachable":          func(s *sample) { s.Funcs = append(s.Funcs, &Func{ID: 2}) },
	} {
		s := newSample()
		spoil(s)
		if err := Verify(s.Program); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPrint(t *testing.T) {
	const want = `type Box {n: int}

func init#0() {
	return
}

func main#1(): int {
	%0: bool = 1 < 1
	if %0 {
		n%1: int = 1
	} else {
		n%1: int = -1
	}
	b1: loop {
		box%2: Box = new()
		break b1
	}
	box%2.n = n%1
	__text_size("a")
	return n%1
}
`
	if got := newSample().String(); got != want {
		t.Errorf("got:\n%s", got)
	}
}
