package gogen

import (
	"fmt"
	"math"
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/sched/prim"
)

var symbols = [...]string{
	ir.Add: "+", ir.Sub: "-", ir.Mul: "*", ir.Div: "/", ir.Rem: "%", ir.And: "&", ir.Or: "|", ir.Xor: "^",
	ir.Shl: "<<", ir.Shr: ">>", ir.Eq: "==", ir.Ne: "!=", ir.Lt: "<", ir.Le: "<=", ir.Gt: ">", ir.Ge: ">=",
	ir.Inc: "+", ir.Dec: "-", ir.Neg: "-", ir.Not: "!", ir.Complement: "^",
}

var logicalSymbols = [...]string{ir.And: "&&", ir.Or: "||", ir.Xor: "!=", ir.Eq: "==", ir.Ne: "!="}

var operations = [...]prim.Operation{
	ir.Add: prim.Addition, ir.Sub: prim.Subtraction, ir.Mul: prim.Multiplication, ir.Div: prim.Division,
	ir.Rem: prim.Remainder, ir.Pow: prim.Exponentiation, ir.Inc: prim.Increment, ir.Dec: prim.Decrement,
	ir.Neg: prim.Negation,
}

func (f *function) binary(s *ir.Binary) {
	kind := s.X.OperandType().Kind
	switch op := s.Op; {
	case kind == ir.Bool:
		f.compute(s.Dst, f.infix(s.X, logicalSymbols[op], s.Y))
	case ir.And <= op && op <= ir.Xor, ir.Eq <= op && op <= ir.Ge:
		f.compute(s.Dst, f.infix(s.X, symbols[op], s.Y))
	case kind.IsFloat():
		f.floating(s)
	case op == ir.Shl || op == ir.Shr:
		f.shift(s)
	case op == ir.Div || op == ir.Rem:
		f.divide(s)
	case op == ir.Pow:
		f.checkedCall(s, "Pow")
	case s.Wrap:
		f.compute(s.Dst, f.infix(s.X, symbols[op], s.Y))
	case op == ir.Mul:
		f.multiply(s)
	default:
		f.addOrSubtract(s)
	}
}

// infix returns x symbol y, which is never a constant expression.
func (f *function) infix(x ir.Operand, symbol string, y ir.Operand) expr {
	if !isLocal(x) && !isLocal(y) {
		return compound("%s %s %s", f.variable(x), symbol, f.value(y).operand())
	}
	return compound("%s %s %s", f.value(x).operand(), symbol, f.value(y).operand())
}

func (f *function) floating(s *ir.Binary) {
	var e expr
	switch c, _ := s.Y.(*ir.Const); {
	case s.Op == ir.Rem:
		e = atom("math.Mod(float64(%s), float64(%s))", f.value(s.X).text, f.value(s.Y).text)
	case s.Op == ir.Pow:
		e = atom("math.Pow(float64(%s), float64(%s))", f.value(s.X).text, f.value(s.Y).text)
	case s.Op == ir.Div && c != nil && float32(math.Float64frombits(c.Bits)) == 0:
		e = compound("%s / %s", f.value(s.X).operand(), f.variable(c))
	default:
		if e = f.infix(s.X, symbols[s.Op], s.Y); s.Op != ir.Mul {
			f.compute(s.Dst, e)
			return
		}
	}
	// Converting a product also keeps Go from fusing it with a sum, which rounds differently.
	f.compute(s.Dst, expr{text: f.typed(s.Dst.Type, e.text)})
}

func (f *function) shift(s *ir.Binary) {
	kind := s.X.OperandType().Kind
	var x, count string
	if isLocal(s.X) {
		x = f.value(s.X).operand()
	} else {
		x = f.variable(s.X)
	}
	switch c, constant := s.Y.(*ir.Const); {
	case constant && c.Bits < uint64(kind.Bits()):
		count = f.constant(c)
	case s.Wrap:
		count = fmt.Sprintf("(%s & %d)", f.variable(s.Y), kind.Bits()-1)
	default:
		count = "uint64(" + f.variable(s.Y) + ")"
		f.failIf(fmt.Sprintf("%s >= %d", count, kind.Bits()), prim.BadShift(ir.Basic(kind).Name, kind.Bits()))
	}
	f.compute(s.Dst, compound("%s %s %s", x, symbols[s.Op], count))
}

// limits returns the range of an integer kind.
func limits(kind ir.Kind) (least int64, most uint64) {
	if kind.IsSigned() {
		return -1 << (kind.Bits() - 1), 1<<(kind.Bits()-1) - 1
	}
	return 0, math.MaxUint64 >> (64 - kind.Bits())
}

func (f *function) overflowIf(kind ir.Kind, op ir.Operator, format string, args ...any) {
	f.failIf(fmt.Sprintf(format, args...), prim.Overflow(ir.Basic(kind).Name, operations[op]))
}

// positive returns the value of an operand that is a constant above 0.
func positive(operand ir.Operand) (uint64, bool) {
	c, ok := operand.(*ir.Const)
	if !ok || c.Bits == 0 || c.Type.Kind.IsSigned() && int64(c.Bits) < 0 {
		return 0, false
	}
	return c.Bits, true
}

func (f *function) divide(s *ir.Binary) {
	if _, ok := positive(s.Y); ok {
		f.compute(s.Dst, f.infix(s.X, symbols[s.Op], s.Y))
		return
	}
	kind, x, y := s.X.OperandType().Kind, f.variable(s.X), f.variable(s.Y)
	f.failIf(y+" == 0", prim.DivisionByZero)
	if least, _ := limits(kind); least != 0 && !s.Wrap {
		f.overflowIf(kind, s.Op, "%s == -1 && %s == %d", y, x, least)
	}
	f.compute(s.Dst, compound("%s %s %s", x, symbols[s.Op], y))
}

// addOrSubtract checks before it computes. With a constant, that is one
// comparison, which Go often proves needless.
func (f *function) addOrSubtract(s *ir.Binary) {
	kind, adds := s.X.OperandType().Kind, symbols[s.Op] == "+"
	left, right := s.X, s.Y
	if adds && !isLocal(left) {
		left, right = right, left
	}
	least, most := limits(kind)
	c, constant := positive(right)
	x, y := f.variable(left), f.simple(right)
	switch {
	case constant && adds:
		f.overflowIf(kind, s.Op, "%s > %d", x, most-c)
	case constant && kind.IsSigned():
		f.overflowIf(kind, s.Op, "%s < %d", x, least+int64(c))
	case !kind.IsSigned() && adds:
		f.overflowIf(kind, s.Op, "%[1]s+%[2]s < %[1]s", x, y)
	case !kind.IsSigned():
		f.overflowIf(kind, s.Op, "%s < %s", x, y)
	case kind == ir.I32:
		f.overflowIf(kind, s.Op, "int64(%[1]s) %[2]s int64(%[3]s) != int64(%[1]s %[2]s %[3]s)", x, symbols[s.Op], y)
	case adds:
		f.overflowIf(kind, s.Op, "((%[1]s+%[2]s)^%[1]s)&((%[1]s+%[2]s)^%[2]s) < 0", x, y)
	default:
		f.overflowIf(kind, s.Op, "(%[1]s^%[2]s)&((%[1]s-%[2]s)^%[1]s) < 0", x, y)
	}
	f.compute(s.Dst, compound("%s %s %s", x, symbols[s.Op], y))
}

func (f *function) multiply(s *ir.Binary) {
	kind, left, right := s.X.OperandType().Kind, s.X, s.Y
	if !isLocal(left) {
		left, right = right, left
	}
	c, constant := positive(right)
	if !constant {
		goType := basicTypes[kind]
		f.checkedCall(s, "Mul"+strings.ToUpper(goType[:1])+goType[1:])
		return
	}
	x := f.variable(left)
	if least, most := limits(kind); least == 0 {
		f.overflowIf(kind, ir.Mul, "%s > %d", x, most/c)
	} else {
		f.overflowIf(kind, ir.Mul, "%[1]s < %[2]d || %[1]s > %[3]d", x, least/int64(c), most/c)
	}
	f.compute(s.Dst, compound("%s * %d", x, c))
}

// checkedCall computes with a function of package prim.
func (f *function) checkedCall(s *ir.Binary, name string) {
	x, y := f.typedValue(s.X).text, f.typedValue(s.Y).text
	result, exact := f.temporary(), "_"
	if !s.Wrap {
		exact = f.temporary()
	}
	f.line("%s, %s := prim.%s(%s, %s)", result, exact, name, x, y)
	if !s.Wrap {
		f.overflowIf(s.X.OperandType().Kind, s.Op, "!%s", exact)
	}
	f.compute(s.Dst, expr{text: result})
}

func (f *function) unary(s *ir.Unary) {
	kind := s.X.OperandType().Kind
	checked := s.Op == ir.Neg && kind.IsInteger() && !s.Wrap
	if isLocal(s.X) && !checked {
		f.compute(s.Dst, compound("%s%s", symbols[s.Op], f.value(s.X).operand()))
		return
	}
	x := f.variable(s.X)
	if least, _ := limits(kind); checked && least != 0 {
		f.overflowIf(kind, ir.Neg, "%s == %d", x, least)
	} else if checked {
		f.overflowIf(kind, ir.Neg, "%s != 0", x)
	}
	f.compute(s.Dst, compound("%s%s", symbols[s.Op], x))
}

func (f *function) convert(s *ir.Convert) {
	from, to := s.X.OperandType(), s.Dst.Type
	if from.Kind.IsReference() {
		f.convertReference(s)
		return
	}
	var x expr
	if isLocal(s.X) {
		x = f.value(s.X)
	} else {
		x.text = f.variable(s.X)
	}
	switch {
	case from.Kind != ir.Bool && to.Kind == ir.Bool:
		f.compute(s.Dst, compound("%s != 0", x.operand()))
		return
	case from.Kind == ir.Bool && to.Kind != ir.Bool:
		x = atom("rt.Bit(%s)", x.text)
	case from.Kind.IsFloat() && to.Kind.IsInteger():
		x = atom("prim.FloatToInteger(float64(%s))", x.text)
	}
	f.compute(s.Dst, expr{text: f.typed(to, x.text)})
}

func (f *function) convertReference(s *ir.Convert) {
	from, to := s.X.OperandType(), s.Dst.Type
	switch {
	case from.Kind == to.Kind || from.Kind == ir.Function && to.Kind == ir.Any:
		f.compute(s.Dst, expr{text: f.typed(to, f.value(s.X).text)})
	case isInterface(from):
		f.assert(s.Dst, "any("+f.value(s.X).text+")")
	default:
		// A nil pointer in an interface would not be null.
		x := f.variable(s.X)
		if f.unfoldAll(); f.defines(s.Dst) {
			f.declare(s.Dst)
		}
		f.line("if %[1]s != nil { %[2]s = %[1]s } else { %[2]s = nil }", x, f.nameOf(s.Dst))
	}
}

// assert sets dst to what a Go interface holds, or to null.
func (f *function) assert(dst *ir.Local, value string) {
	f.unfoldAll()
	f.bind(dst, "%s, _", value+".("+f.goType(dst.Type)+")")
}
