package machine

import (
	"cmp"

	"pepcheck/internal/ir"
	"pepcheck/sched/vm/bytecode"
)

// A lookahead tries only a few lengths of time, and takes those between two that end alike to do
// so too. This file watches the instructions for which that does not hold.

// takesApart reports whether an instruction's result can rise and fall as an operand grows.
func (m *Machine) takesApart(in *bytecode.Instr) bool {
	switch in.Op {
	case bytecode.OpAnd, bytecode.OpXor, bytecode.OpElement, bytecode.OpLoadElement, bytecode.OpStoreElement:
		return true
	case bytecode.OpArithmetic:
		op := ir.Operator(in.K)
		return op == ir.Div || op == ir.Rem || in.M != 0
	case bytecode.OpBuiltin:
		return textsRead(m.Builtins[in.C].Op) > 0
	}
	return false
}

// textsRead returns how many texts an intrinsic looks into for a result that is no text.
func textsRead(op ir.Intrinsic) int {
	switch op {
	case ir.TextEqual, ir.TextCompare, ir.TextFind, ir.TextFindLast:
		return 2
	case ir.TextByte, ir.TextHash, ir.ParseFloat:
		return 1
	}
	return 0
}

// takeApart notes the operands of an instruction that takesApart, and executes it.
func (l *lookahead) takeApart(in *bytecode.Instr, r []word) {
	m := l.m
	switch fine := &l.seen.fine; {
	case l.formats():
	case in.Op == bytecode.OpBuiltin:
		for _, text := range r[in.B:][:textsRead(m.Builtins[in.C].Op)] {
			for _, b := range m.scanned(text) {
				mix(fine, word(b))
			}
		}
	case in.Op == bytecode.OpArithmetic && ir.Operator(in.K) == ir.Div:
		l.noteDivisor(in, r)
	case in.Op == bytecode.OpArithmetic, in.Op == bytecode.OpAnd, in.Op == bytecode.OpXor:
		if in.Op == bytecode.OpArithmetic && ir.Operator(in.K) == ir.Rem {
			l.noteDivisor(in, r)
		}
		mix(fine, r[in.B])
		mix(fine, r[in.C])
	default:
		mix(fine, r[in.C]) // an index
	}
	switch in.Op {
	case bytecode.OpAnd:
		r[in.A], m.PC = r[in.B]&r[in.C], m.PC+1
	case bytecode.OpXor:
		r[in.A], m.PC = r[in.B]^r[in.C], m.PC+1
	default:
		m.slow(in, r)
	}
}

// noteDivisor takes a division for a comparison of its divisor with 0.
func (l *lookahead) noteDivisor(in *bytecode.Instr, r []word) {
	sum := &l.seen.path
	if !bytecode.IsUsers(l.m.Sites[l.m.PC].Within) || ir.Kind(in.L).IsFloat() {
		sum = &l.seen.fine
	}
	mix(sum, word(cmp.Compare(int64(r[in.C]), 0)))
}

// formats reports whether the thread is in a call to the library that makes a text. What matters
// of that shows in the text, if it is kept or looked into.
func (l *lookahead) formats() bool {
	site := &l.m.Sites[l.m.UserPC()]
	if bytecode.IsUsers(l.m.Sites[l.m.PC].Within) || site.Call == nil || site.Call.Result == nil {
		return false
	}
	result := site.Call.Result
	return result.Kind == ir.Text || result.Library && result.Name == "String"
}
