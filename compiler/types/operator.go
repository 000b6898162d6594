package types

import (
	"pepcheck/compiler/syntax"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
)

var operators = map[string]ir.Operator{
	"+": ir.Add, "-": ir.Sub, "*": ir.Mul, "/": ir.Div, "%": ir.Rem, "**": ir.Pow,
	"&": ir.And, "|": ir.Or, "^": ir.Xor, "<<": ir.Shl, ">>": ir.Shr,
	"==": ir.Eq, "===": ir.Eq, "!=": ir.Ne, "!==": ir.Ne, "<": ir.Lt, "<=": ir.Le, ">": ir.Gt, ">=": ir.Ge,
	"++": ir.Inc, "--": ir.Dec,
}

// promoted returns the type that arithmetic on a t is done in.
func promoted(t *Type) *Type {
	if t.Kind == Bool || t.Kind.IsInteger() && t.Kind.Bits() < 32 {
		return basic[I32]
	}
	return t
}

// commonType applies C's usual arithmetic conversions.
func commonType(a, b *Type) *Type {
	a, b = promoted(a), promoted(b)
	if a.Kind.IsInteger() && b.Kind.IsInteger() && a.Kind.Bits() != b.Kind.Bits() {
		if a.Kind.Bits() > b.Kind.Bits() {
			return a
		}
		return b
	}
	return basic[max(a.Kind, b.Kind)] // unsigned beats signed, and floating beats both
}

func compare(op ir.Operator, x, y Expr, at source.Span) Expr {
	return &Binary{Typed: Typed{at, basic[Bool]}, Op: op, OpSpan: at, X: x, Y: y}
}

func both(x, y Expr, at source.Span) Expr {
	return &Cond{Typed{at, basic[Bool]}, x, y, boolean(false, at)}
}

func either(x, y Expr, at source.Span) Expr {
	return &Cond{Typed{at, basic[Bool]}, x, boolean(true, at), y}
}

func (b *body) not(x Expr, at source.Span) Expr {
	if x.Type().Kind != Bool {
		return bad(at)
	}
	return b.foldUnary(&Unary{Typed: Typed{at, basic[Bool]}, Op: ir.Not, OpSpan: at, X: x})
}

// truth turns e into the bool that a condition tests.
func (b *body) truth(e Expr) Expr {
	e = b.settle(e)
	t, at := e.Type(), e.Pos()
	switch {
	case t.Kind == Bool || t.Kind == Invalid:
		return e
	case t.Kind.IsNumber() || t.Kind == Function:
		return compare(ir.Ne, e, b.zero(t, at), at)
	case b.methods(t, "!!") != nil:
		return b.callMethod(e, "!!", at)
	}
	advice := ""
	if t.IsReference() {
		advice = ": declare '!!(): bool' on it, or compare with '__null'"
	} else if t.is("Result") {
		advice = ": test it with 'is_ok()'"
	}
	b.operandError(at, t, "'%s' cannot be used as a condition%s", t, advice)
	return bad(at)
}

func (b *body) unary(x *syntax.Unary) Expr { return b.unaryOf(x, b.value(x.X)) }

func (b *body) unaryOf(x *syntax.Unary, e Expr) Expr {
	t, op := e.Type(), x.Op.Text
	switch {
	case !isArithmetic(t) && b.methods(t, op) != nil:
		return b.callMethod(e, op, x.At)
	case op == "!":
		return b.not(b.truth(e), x.At)
	case !isArithmetic(t) || op == "~" && t.Kind.IsFloat():
		b.operandError(x.Op.At, t, "invalid operand to unary '%s': '%s'", op, t)
		return bad(x.At)
	}
	t = promoted(t)
	e = b.convert(e, t)
	switch op {
	case "-":
		return b.foldUnary(&Unary{Typed{x.At, t}, ir.Neg, x.Op.At, e, b.wraps.overflow})
	case "~":
		return b.foldUnary(&Unary{Typed{x.At, t}, ir.Complement, x.Op.At, e, false})
	}
	return e
}

// operandError reports that a value of type t cannot be used so.
func (b *body) operandError(at source.Span, t *Type, format string, args ...any) *report {
	if t.Kind == opaque {
		return b.misuse(at, format, args...)
	}
	return b.errorf(at, format, args...)
}

func (b *body) binary(x *syntax.Binary) Expr {
	left := b.operand(x.X)
	if x.Op.Text != "&&" && x.Op.Text != "||" {
		return b.operate(x.Op, left, b.operand(x.Y), x.At)
	}
	left = b.settle(left)
	right := b.guarded(x.Y, rightSide)
	switch t := left.Type(); {
	case t.Kind != Bool && b.methods(t, x.Op.Text) != nil:
		return b.callMethod(left, x.Op.Text, x.At, right)
	case x.Op.Text == "&&":
		return both(b.truth(left), b.truth(right), x.At)
	}
	return either(b.truth(left), b.truth(right), x.At)
}

// operate applies a binary operator that evaluates both operands.
func (b *body) operate(op syntax.Ident, x, y Expr, at source.Span) Expr {
	if isBad(x) || isBad(y) {
		return bad(at)
	}
	code := operators[op.Text]
	if isArithmetic(x.Type()) && isArithmetic(y.Type()) {
		return b.arithmetic(op, x, y, at)
	}
	if code == ir.Eq || code == ir.Ne {
		return b.equality(op, x, y, at)
	}
	x = b.settle(x)
	if templates := b.methods(x.Type(), op.Text); templates != nil {
		k := &call{at: at, name: op.At, receiver: x, args: []Expr{y}}
		if len(templates) > 1 || b.accepts(templates, k) {
			return b.callAny(templates, k)
		}
	}
	return b.invalidOperands(op, x, y, at)
}

func (b *body) invalidOperands(op syntax.Ident, x, y Expr, at source.Span) Expr {
	r := b.operandError(op.At, x.Type(), "invalid operands to '%s': '%s' and '%s'", op.Text, b.describeType(x), b.describeType(y))
	if op.Text == "+" && x.Type() == b.str {
		r.note(source.Span{}, "to put a value into text, interpolate it: $\"{value}\"")
	}
	return bad(at)
}

func (b *body) arithmetic(op syntax.Ident, x, y Expr, at source.Span) Expr {
	code := operators[op.Text]
	t := commonType(x.Type(), y.Type())
	e := &Binary{Typed: Typed{at, t}, Op: code, OpSpan: op.At, Wrap: b.wraps.overflow}
	right := t
	switch code {
	case ir.And, ir.Or, ir.Xor, ir.Shl, ir.Shr:
		if t.Kind.IsFloat() {
			return b.invalidOperands(op, x, y, at)
		}
		if code == ir.Shl || code == ir.Shr {
			t, right = promoted(x.Type()), basic[I64]
			e.T, e.Wrap = t, b.wraps.shift
			if y.Type().Kind == U64 {
				right = y.Type()
			}
		}
	case ir.Eq, ir.Ne:
		if x.Type().Kind == Bool && y.Type().Kind == Bool {
			t, right = x.Type(), x.Type()
		}
		fallthrough
	case ir.Lt, ir.Le, ir.Gt, ir.Ge:
		e.T, e.Wrap = basic[Bool], false
	}
	e.X, e.Y = b.convert(x, t), b.convert(y, right)
	return b.fold(e)
}

// equality applies ==, !=, === or !== to operands that are not both numbers.
func (b *body) equality(op syntax.Ident, x, y Expr, at source.Span) Expr {
	code, identity := operators[op.Text], len(op.Text) == 3
	if x.Type().Kind == null || y.Type().isPointer() && isArithmetic(x.Type()) {
		x, y = y, x
	}
	if x.Type().isPointer() {
		equal := b.callMethod(x, "==", at, y)
		if code == ir.Ne {
			return b.not(equal, at)
		}
		return equal
	}
	if other := y.Type(); x.Type().Kind == pending && other.Kind != pending && b.directRank(x, other) != noConversion {
		x = b.convert(x, other)
	}
	x = b.settle(x)
	t := x.Type()
	if t.Kind == opaque || y.Type().Kind == opaque {
		return boolean(false, at) // every constraint allows these, and this tree is dropped
	}
	if !identity && y.Type().Kind != null {
		k := &call{at: at, name: op.At, receiver: x, args: []Expr{y}}
		if own := b.methods(t, op.Text); b.accepts(own, k) {
			return b.callAny(own, k)
		}
		var equal Expr
		if own := b.methods(t, "=="); code == ir.Ne && b.accepts(own, k) {
			equal = b.callAny(own, k)
		} else if b.comparesByParts(t) && b.rank(y, t) != noConversion {
			equal = b.emitCall(b.derivedEquality(t, at), at, x, b.convert(y, t))
		}
		switch {
		case equal == nil:
		case code == ir.Ne:
			return b.not(equal, at)
		default:
			return equal
		}
	}
	if b.directRank(y, t) == noConversion && y.Type().Kind != pending && b.directRank(x, y.Type()) != noConversion {
		t = y.Type()
	}
	if !t.IsReference() && t.Kind != PlainEnum || b.directRank(y, t) == noConversion {
		return b.invalidOperands(op, x, y, at)
	}
	return &Binary{Typed: Typed{at, basic[Bool]}, Op: code, OpSpan: op.At, X: b.convert(x, t), Y: b.convert(y, t)}
}
