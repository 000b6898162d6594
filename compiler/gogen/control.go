package gogen

import (
	"fmt"
	"slices"
	"strconv"

	"pepcheck/compiler/ir"
)

// A block is an ir.Block that is being written as a for or switch statement.
type block struct {
	*ir.Block
	header int    // the index of its first line
	label  string // given when a jump needs one
}

func (f *function) control(s ir.Stmt) {
	switch s := s.(type) {
	case *ir.If:
		f.branch(s)
	case *ir.Block:
		f.block(s)
	case *ir.Break:
		f.jump("break", s.Target)
	case *ir.Continue:
		f.jump("continue", s.Target)
	case *ir.Return:
		if s.Value == nil {
			f.effect("return")
		} else {
			f.effect("return %s", f.value(s.Value).text)
		}
	case *ir.Fail:
		f.fail(s)
	default:
		panic(fmt.Sprintf("gogen: unknown statement %T", s))
	}
}

// A nullTest names the local that is not null if a condition is true, or false.
type nullTest struct{ ifTrue, ifFalse *ir.Local }

// noteNullTest records what a comparison with null says.
func (f *function) noteNullTest(s *ir.Binary) {
	x, _ := s.X.(*ir.Local)
	if x == nil || !x.Type.Kind.IsReference() || isLocal(s.Y) || f.isNonNull(s.Y) || f.variables[s.Dst.ID].writes != 1 {
		return
	}
	if s.Op == ir.Eq {
		f.nullTests[s.Dst] = nullTest{ifFalse: x}
	} else {
		f.nullTests[s.Dst] = nullTest{ifTrue: x}
	}
}

func (f *function) branch(s *ir.If) {
	condition, then, otherwise := f.value(s.Cond), s.Then, s.Else
	test := f.nullTests[s.Cond]
	if len(then) == 0 {
		condition, then, otherwise = expr{text: "!" + condition.operand()}, otherwise, nil
		test.ifTrue, test.ifFalse = test.ifFalse, test.ifTrue
	}
	f.effect("if %s {", condition.text)
	f.list(then, test.ifTrue)
	if len(otherwise) > 0 {
		f.line("} else {")
		f.list(otherwise, test.ifFalse)
	}
	f.line("}")
	if endsInJump(then) {
		f.prove(test.ifFalse)
	}
}

func (f *function) block(s *ir.Block) {
	f.unfoldAll()
	if !s.Loop && !f.left[s] {
		f.statements(s.Body, nil)
		return
	}
	f.blocks = append(f.blocks, &block{Block: s, header: len(f.lines)})
	if s.Loop {
		f.line("for {")
	} else {
		f.line("switch { default:")
	}
	f.list(s.Body, nil)
	f.line("}")
	f.blocks = f.blocks[:len(f.blocks)-1]
}

func (f *function) jump(keyword string, target *ir.Block) {
	i := slices.IndexFunc(f.blocks, func(b *block) bool { return b.Block == target })
	if b := f.blocks[i]; i < len(f.blocks)-1 {
		if b.label == "" {
			b.label = "block" + strconv.Itoa(b.header)
			f.lines[b.header].text = b.label + ": " + f.lines[b.header].text
		}
		keyword += " " + b.label
	}
	f.effect("%s", keyword)
}

func (f *function) fail(s *ir.Fail) {
	kind := "Panic"
	if s.Assertion {
		kind = "Assertion"
	}
	f.effect("panic(rt.New%s(%s, %s))", kind, f.at(), f.goString(s.Message))
}
