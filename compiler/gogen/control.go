package gogen

import (
	"fmt"
	"strconv"
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/sched/prim"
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
			f.leave("")
		} else {
			f.leave(f.value(s.Value).text)
		}
	case *ir.Fail:
		f.effect("%s", f.failure(s))
	default:
		panic(fmt.Sprintf("gogen: unknown statement %T", s))
	}
}

func (f *function) branch(s *ir.If) {
	condition, then, otherwise := f.value(s.Cond), s.Then, s.Else
	if len(then) == 0 {
		condition, then, otherwise = expr{text: "!" + condition.operand()}, otherwise, nil
	}
	if len(then) == 1 && len(otherwise) == 0 && !f.Debug {
		if fail, ok := then[0].(*ir.Fail); ok && !isLocal(fail.Message) {
			f.stmt = fail
			f.line("if %s { %s }", condition.text, f.failure(fail))
			return
		}
	}
	f.effect("if %s {", condition.text)
	f.list(then)
	if len(otherwise) > 0 {
		f.line("} else {")
		f.list(otherwise)
	}
	f.line("}")
}

func (f *function) block(s *ir.Block) {
	f.unfoldAll()
	if f.isPiece[s] {
		f.writePiece(s)
		return
	} else if !s.Loop && !f.left[s] {
		f.statements(s.Body)
		return
	}
	f.blocks = append(f.blocks, &block{Block: s, header: len(f.lines)})
	if s.Loop {
		f.line("for {")
		f.keepAlive()
	} else {
		f.line("switch { default:")
	}
	f.list(s.Body)
	f.line("}")
	f.blocks = f.blocks[:len(f.blocks)-1]
}

// leave returns from the function. The result is "" if it has none.
func (f *function) leave(result string) {
	if f.piece == nil {
		f.keepAlive()
		f.effect("%s", strings.TrimSpace("return "+result))
		return
	}
	if result != "" && result != "_result" {
		f.effect("_result = %s", result)
	}
	f.leavePiece(exit{})
}

func (f *function) jump(keyword string, target *ir.Block) {
	i := len(f.blocks) - 1
	for f.blocks[i].Block != target {
		i--
	}
	if f.piece != nil && i < f.piece.outside {
		f.leavePiece(exit{keyword, target})
		return
	}
	if b := f.blocks[i]; i < len(f.blocks)-1 {
		if b.label == "" {
			b.label = "block" + strconv.Itoa(b.header)
			f.lines[b.header].text = b.label + ": " + f.lines[b.header].text
		}
		keyword += " " + b.label
	}
	f.effect("%s", keyword)
}

// failure returns the statement for a Fail.
func (f *function) failure(s *ir.Fail) string {
	switch c, _ := s.Message.(*ir.Const); {
	case s.Assertion:
		return f.panicking("rt.NewAssertion(%s, %s)", f.at(), f.goString(s.Message))
	case c != nil:
		return f.panicWith(c.Text)
	}
	return f.panicking("rt.NewPanic(%s, %s)", f.at(), f.goString(s.Message))
}

// failIf writes a check that panics with a message.
func (f *function) failIf(condition, message string) {
	f.line("if %s { %s }", condition, f.panicWith(message))
}

// panicWith returns a statement that panics with a message. All of a library
// function's panics are reported at one site, so those with one message share code.
func (f *function) panicWith(message string) string {
	statement := f.panicking("rt.NewPanic(%s, %q)", f.at(), message)
	if message == prim.NullAccess {
		statement = f.panicking("rt.Null{%s}", f.at())
	} else if f.keepsFrame() {
		statement = fmt.Sprintf("_fail(%s, %q); goto keep", f.at(), message)
	}
	if !f.Library || f.Debug || f.piece != nil {
		return statement
	}
	return "goto fail" + f.failures.add(statement)
}
