package value

import (
	"cmp"
	"errors"
	"math"
	"strconv"

	"pepcheck/internal/ir"
	"pepcheck/sched/prim"
)

// A number is a bool, an integer or a float, with Pepper's arithmetic. The zero number is none.
type number struct {
	kind  ir.Kind
	bits  uint64 // of an integer, extended by its sign; 1 for true
	float float64
}

// numberOf takes the bits of a number as memory holds them.
func numberOf(kind ir.Kind, bits uint64) number {
	switch kind {
	case ir.Bool:
		return number{kind: kind, bits: min(bits, 1)}
	case ir.F32:
		return number{kind: kind, float: float64(math.Float32frombits(uint32(bits)))}
	case ir.F64:
		return number{kind: kind, float: math.Float64frombits(bits)}
	}
	return number{kind: kind, bits: kind.Extend(bits)}
}

func (n number) isNumber() bool { return n.kind != ir.Void }

func (n number) isZero() bool { return n.bits == 0 && n.float == 0 }

func (n number) String() string {
	switch {
	case n.kind == ir.Bool:
		return strconv.FormatBool(n.bits != 0)
	case n.kind == ir.F32:
		return string(prim.TextOfFloat(n.float, 32, -1))
	case n.kind == ir.F64:
		return string(prim.TextOfFloat(n.float, 64, -1))
	case n.kind.IsSigned():
		return strconv.FormatInt(int64(n.bits), 10)
	}
	return strconv.FormatUint(n.bits, 10)
}

// as converts a number to an integer kind if it is no float, or to a float.
func (n number) as(kind ir.Kind) number {
	switch {
	case !kind.IsFloat():
		return number{kind: kind, bits: kind.Extend(n.bits)}
	case n.kind.IsFloat():
		return floatOf(kind, n.float)
	case n.kind.IsSigned():
		return floatOf(kind, int64(n.bits))
	}
	return floatOf(kind, n.bits)
}

func floatOf[T int64 | uint64 | float64](kind ir.Kind, x T) number {
	if kind == ir.F32 {
		return number{kind: kind, float: float64(float32(x))}
	}
	return number{kind: kind, float: float64(x)}
}

// promoted is the kind that arithmetic on n is done in: nothing is narrower than an int.
func (n number) promoted() ir.Kind {
	if n.kind == ir.Bool || n.kind.IsInteger() && n.kind.Bits() < 32 {
		return ir.I32
	}
	return n.kind
}

// meet converts two operands as C does: a float beats an integer, then the wider
// wins, and at equal width the unsigned.
func meet(x, y number) (number, number) {
	a, b := x.promoted(), y.promoted()
	kind := max(a, b)
	if kind.IsInteger() && min(a, b).Bits() > kind.Bits() {
		kind = min(a, b)
	}
	return x.as(kind), y.as(kind)
}

// order compares two numbers. A NaN is in no order with any.
func order(x, y number) (sign int, ordered bool) {
	switch x, y = meet(x, y); {
	case x.kind.IsFloat():
		return cmp.Compare(x.float, y.float), !math.IsNaN(x.float) && !math.IsNaN(y.float)
	case x.kind.IsSigned():
		return cmp.Compare(int64(x.bits), int64(y.bits)), true
	}
	return cmp.Compare(x.bits, y.bits), true
}

var errOperator = errors.New("no such operator")

// arithmetic applies a binary operator that is no comparison. Where the program
// would panic, the error is its message.
func arithmetic(op string, x, y number) (number, error) {
	if op == "<<" || op == ">>" {
		return shift(op, x, y)
	}
	switch x, y = meet(x, y); x.kind {
	case ir.I32:
		return integerArithmetic(op, x.kind, int32(x.bits), int32(y.bits))
	case ir.U32:
		return integerArithmetic(op, x.kind, uint32(x.bits), uint32(y.bits))
	case ir.I64:
		return integerArithmetic(op, x.kind, int64(x.bits), int64(y.bits))
	case ir.U64:
		return integerArithmetic(op, x.kind, x.bits, y.bits)
	}
	a, b := x.float, y.float
	result, known := map[string]float64{"+": a + b, "-": a - b, "*": a * b, "/": a / b, "%": math.Mod(a, b), "**": math.Pow(a, b)}[op]
	if !known {
		return x, errOperator
	}
	return floatOf(x.kind, result), nil
}

func integerArithmetic[T int32 | uint32 | int64 | uint64](op string, kind ir.Kind, x, y T) (number, error) {
	if result, bitwise := map[string]T{"&": x & y, "|": x | y, "^": x ^ y}[op]; bitwise {
		return numberOf(kind, uint64(result)), nil
	}
	operation, known := map[string]struct {
		name  prim.Operation
		apply func(x, y T) (T, bool)
	}{
		"+": {prim.Addition, prim.Add[T]}, "-": {prim.Subtraction, prim.Sub[T]}, "*": {prim.Multiplication, prim.Mul[T]},
		"/": {prim.Division, prim.Div[T]}, "%": {prim.Remainder, prim.Rem[T]}, "**": {prim.Exponentiation, prim.Pow[T]},
	}[op]
	if !known {
		return number{}, errOperator
	} else if (op == "/" || op == "%") && y == 0 {
		return number{}, errors.New(prim.DivisionByZero)
	}
	result, fits := operation.apply(x, y)
	if !fits {
		return number{}, errors.New(prim.Overflow(ir.Basic(kind).Name, operation.name))
	}
	return numberOf(kind, uint64(result)), nil
}

func shift(op string, x, count number) (number, error) {
	switch kind := x.promoted(); {
	case kind.IsFloat() || count.kind.IsFloat():
		return x, errOperator
	case count.bits >= uint64(kind.Bits()): // as a negative one is
		return x, errors.New(prim.BadShift(ir.Basic(kind).Name, kind.Bits()))
	case op == "<<":
		return numberOf(kind, x.bits<<count.bits), nil
	case kind.IsSigned():
		return numberOf(kind, uint64(int64(x.bits)>>count.bits)), nil
	default:
		return numberOf(kind, x.bits>>count.bits), nil
	}
}

// unary applies +, - or ~.
func unary(op string, x number) (number, error) {
	switch x = x.as(x.promoted()); {
	case op == "+":
		return x, nil
	case op == "-" && x.kind.IsFloat():
		return floatOf(x.kind, -x.float), nil
	case op == "-":
		negated, err := arithmetic(op, number{kind: x.kind}, x)
		if err != nil {
			err = errors.New(prim.Overflow(ir.Basic(x.kind).Name, prim.Negation))
		}
		return negated, err
	case op == "~" && x.kind.IsInteger():
		return numberOf(x.kind, ^x.bits), nil
	}
	return x, errOperator
}
