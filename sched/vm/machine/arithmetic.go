package machine

import (
	"math"

	"pepcheck/internal/ir"
	"pepcheck/sched/prim"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
)

// arithmetic does the operation that in describes. It returns the result, or
// the message of a panic.
func arithmetic(in *bytecode.Instr, x, y word) (word, string) {
	op, kind, wrap := ir.Operator(in.K), ir.Kind(in.L), in.M != 0
	switch kind {
	case ir.F32, ir.F64:
		return floating(op, kind, math.Float64frombits(x), math.Float64frombits(y)), ""
	case ir.I32:
		return integer(op, kind, wrap, int32(x), int32(y), y)
	case ir.U32:
		return integer(op, kind, wrap, uint32(x), uint32(y), y)
	case ir.I64:
		return integer(op, kind, wrap, int64(x), int64(y), y)
	}
	result, failure := integer(op, kind, wrap, x, y, y)
	return Narrow(kind, result), failure
}

var operations = [...]prim.Operation{
	ir.Add: prim.Addition, ir.Sub: prim.Subtraction, ir.Mul: prim.Multiplication, ir.Div: prim.Division,
	ir.Rem: prim.Remainder, ir.Pow: prim.Exponentiation, ir.Inc: prim.Increment, ir.Dec: prim.Decrement, ir.Neg: prim.Negation,
}

func integer[T prim.Integer](op ir.Operator, kind ir.Kind, wrap bool, x, y T, count word) (word, string) {
	var result T
	fits := true
	switch op {
	case ir.Add, ir.Inc:
		result, fits = prim.Add(x, y)
	case ir.Sub, ir.Dec:
		result, fits = prim.Sub(x, y)
	case ir.Mul:
		result, fits = prim.Mul(x, y)
	case ir.Pow:
		result, fits = prim.Pow(x, y)
	case ir.Neg:
		result, fits = prim.Neg(x)
	case ir.Complement:
		result = ^x
	case ir.Div, ir.Rem:
		switch {
		case y == 0:
			return 0, prim.DivisionByZero
		case op == ir.Div:
			result, fits = prim.Div(x, y)
		default:
			result, fits = prim.Rem(x, y)
		}
	case ir.Shl, ir.Shr:
		width := word(kind.Bits())
		if count >= width && !wrap {
			return 0, prim.BadShift(ir.Basic(kind).Name, kind.Bits())
		}
		if result = x >> (count % width); op == ir.Shl {
			result = x << (count % width)
		}
	}
	if !fits && !wrap {
		return 0, prim.Overflow(ir.Basic(kind).Name, operations[op])
	}
	return word(result), ""
}

func floating(op ir.Operator, kind ir.Kind, x, y float64) word {
	switch op {
	case ir.Add, ir.Inc:
		x += y
	case ir.Sub, ir.Dec:
		x -= y
	case ir.Mul:
		x *= y
	case ir.Div:
		x /= y
	case ir.Rem:
		x = math.Mod(x, y)
	case ir.Pow:
		x = math.Pow(x, y)
	case ir.Neg:
		x = -x
	default:
		return mem.Truth([...]bool{x == y, x != y, x < y, x <= y, x > y, x >= y}[op-ir.Eq])
	}
	return floatWord(kind, x)
}

func floatWord(kind ir.Kind, x float64) word {
	if kind == ir.F32 {
		x = float64(float32(x))
	}
	return math.Float64bits(x)
}

// Narrow keeps the bits of x that fit the integer kind.
func Narrow(kind ir.Kind, x word) word {
	unused := 64 - kind.Bits()
	if kind.IsSigned() {
		return word(int64(x<<unused) >> unused)
	}
	return x << unused >> unused
}

func convertWord(in *bytecode.Instr, x word) word {
	from, to := ir.Kind(in.K), ir.Kind(in.L)
	if from.IsFloat() {
		switch f := math.Float64frombits(x); {
		case to == ir.Bool:
			return mem.Truth(f != 0)
		case to.IsFloat():
			return floatWord(to, f)
		default:
			return Narrow(to, prim.FloatToInteger(f))
		}
	}
	switch {
	case to == ir.Bool:
		return mem.Truth(x != 0)
	case to.IsInteger():
		return Narrow(to, x)
	case to == ir.F32 && from.IsSigned(): // rounding by way of float64 can differ
		return floatWord(to, float64(float32(int64(x))))
	case to == ir.F32:
		return floatWord(to, float64(float32(x)))
	case from.IsSigned():
		return floatWord(to, float64(int64(x)))
	}
	return floatWord(to, float64(x))
}
