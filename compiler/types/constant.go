package types

import (
	"math"
	"math/big"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched/prim"
)

// constOrigin says how a constant came about.
type constOrigin uint8

const (
	computed    constOrigin = 0
	fromLiteral constOrigin = 1 // an integer literal prefers any type that holds it
	fromName    constOrigin = 2 // a named constant had a part in it, so overflow waits for run time
)

func integer(bits uint64, kind Kind, at source.Span) *Const {
	return &Const{Typed: Typed{at, basic[kind]}, Bits: bits}
}

func boolean(value bool, at source.Span) *Const {
	if value {
		return integer(1, Bool, at)
	}
	return integer(0, Bool, at)
}

func (c *checker) intLiteral(x *syntax.IntLit) *Const {
	k := &Const{Typed{x.At, basic[I64]}, x.Value, "", fromLiteral}
	switch {
	case x.Negative && x.Value > 1<<63:
		c.errorf(x.At, "integer literal is too small for 'long'")
	case x.Negative:
		k.Bits = -x.Value
	case x.Value > math.MaxInt64:
		k.T = basic[U64]
		return k
	}
	if truncate(k.Bits, I32) == k.Bits {
		k.T = basic[I32]
	}
	return k
}

// truncate keeps the low bits that kind has, extended by their sign.
func truncate(bits uint64, kind Kind) uint64 {
	spare := 64 - kind.Bits()
	if kind.IsSigned() {
		return uint64(int64(bits<<spare) >> spare)
	}
	return bits << spare >> spare
}

func bigOf(bits uint64, kind Kind) *big.Int {
	if kind.IsSigned() {
		return big.NewInt(int64(bits))
	}
	return new(big.Int).SetUint64(bits)
}

func (k *Const) big() *big.Int { return bigOf(k.Bits, k.T.Kind) }

// fitBig returns the bits of n, and whether kind holds it.
func fitBig(n *big.Int, kind Kind) (uint64, bool) {
	bits, ok := n.Uint64(), n.IsUint64()
	if kind.IsSigned() {
		bits, ok = uint64(n.Int64()), n.IsInt64()
	}
	return bits, ok && truncate(bits, kind) == bits
}

// converted returns k as another arithmetic type, or nil if run time must do it.
func (k *Const) converted(t *Type) *Const {
	from := k.T.Kind
	if from == PlainEnum {
		from = I64
	} else if !isArithmetic(k.T) {
		return nil
	}
	out := &Const{Typed: Typed{k.Span, t}, origin: k.origin & fromName}
	value := math.Float64frombits(k.Bits)
	switch {
	case from.IsSigned():
		value = float64(int64(k.Bits))
	case !from.IsFloat():
		value = float64(k.Bits)
	}
	const exactly = 1 << 53 // integers below this are not rounded on the way through a double
	switch {
	case t.Kind == Bool:
		out.Bits = boolean(value != 0, k.Span).Bits
	case t.Kind == F64:
		out.Bits = math.Float64bits(value)
	case t.Kind == F32 && (from.IsFloat() || math.Abs(value) < exactly):
		out.Bits = math.Float64bits(float64(float32(value)))
	case t.Kind.IsInteger() && !from.IsFloat():
		out.Bits = truncate(k.Bits, t.Kind)
	case t.Kind.IsInteger() && math.Abs(value) < exactly && truncate(uint64(int64(value)), t.Kind) == uint64(int64(value)) &&
		(value >= 0 || t.Kind.IsSigned()):
		out.Bits = uint64(int64(value))
	default:
		return nil
	}
	return out
}

// Operations names the operators that can overflow, as their panics do.
var Operations = map[ir.Operator]prim.Operation{
	ir.Add: prim.Addition, ir.Sub: prim.Subtraction, ir.Mul: prim.Multiplication, ir.Div: prim.Division, ir.Rem: prim.Remainder,
	ir.Pow: prim.Exponentiation, ir.Inc: prim.Increment, ir.Dec: prim.Decrement, ir.Neg: prim.Negation,
}

// exactOperations are those that are right as soon as their result fits.
var exactOperations = map[ir.Operator]func(z, x, y *big.Int) *big.Int{
	ir.Add: (*big.Int).Add, ir.Sub: (*big.Int).Sub, ir.Mul: (*big.Int).Mul, ir.Div: (*big.Int).Quo,
	ir.And: (*big.Int).And, ir.Or: (*big.Int).Or, ir.Xor: (*big.Int).Xor,
}

// fold returns the constant that integer arithmetic on constants comes to, or e.
func (b *body) fold(e *Binary) Expr {
	x, _ := e.X.(*Const)
	y, _ := e.Y.(*Const)
	kind := e.T.Kind
	if y == nil || !kind.IsInteger() {
		return e
	}
	if (e.Op == ir.Div || e.Op == ir.Rem) && y.Bits == 0 {
		if y.origin != fromName {
			b.errorf(e.OpSpan, "division by zero")
		}
		return e
	}
	if x == nil {
		return e
	}
	from := (x.origin | y.origin) & fromName
	m, n := x.big(), y.big()
	switch exact := exactOperations[e.Op]; {
	case exact != nil:
		exact(m, m, n)
	case e.Op == ir.Rem:
		if _, ok := fitBig(new(big.Int).Quo(m, n), kind); !ok {
			return b.overflow(e, e.Op, e.OpSpan, from == fromName || e.Wrap)
		}
		m.Rem(m, n)
	case e.Op == ir.Pow:
		if n.Sign() < 0 || m.BitLen() <= 1 && y.Bits > 64 {
			return e
		}
		m.Exp(m, bigOf(min(y.Bits, 65), U64), nil) // any larger power overflows as well
	default:
		if y.Bits >= uint64(kind.Bits()) {
			return e
		}
		if m.Rsh(m, uint(y.Bits)); e.Op == ir.Shl {
			m = bigOf(truncate(x.Bits<<y.Bits, kind), kind)
		}
	}
	if bits, ok := fitBig(m, kind); ok {
		return &Const{e.Typed, bits, "", from}
	}
	return b.overflow(e, e.Op, e.OpSpan, from == fromName || e.Wrap)
}

func (b *body) overflow(e Expr, op ir.Operator, at source.Span, atRunTime bool) Expr {
	if !atRunTime {
		b.errorf(at, "%s", prim.Overflow(e.Type().Name, Operations[op]))
	}
	return e
}

func (b *body) foldUnary(e *Unary) Expr {
	x, ok := e.X.(*Const)
	if !ok {
		return e
	}
	out := &Const{Typed: e.Typed, origin: x.origin & fromName}
	switch kind := e.T.Kind; {
	case e.Op == ir.Not:
		out.Bits = x.Bits ^ 1
	case e.Op == ir.Complement:
		out.Bits = truncate(^x.Bits, kind)
	case kind.IsFloat():
		out.Bits = x.Bits ^ 1<<63
	default:
		if out.Bits, ok = fitBig(new(big.Int).Neg(x.big()), kind); !ok {
			return b.overflow(e, ir.Neg, e.OpSpan, x.origin == fromName || e.Wrap)
		}
	}
	return out
}
