package types

import (
	"math"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// The places that `?` cannot be hoisted from.
const (
	outsideBody = "outside a function body"
	rightSide   = "on the right of '&&' or '||'"
	inBranch    = "in a branch of '?:'"
	inArm       = "in a guard, or an arm of a match expression"
)

// value checks x and gives it its natural type.
func (b *body) value(x syntax.Expr) Expr { return b.settle(b.operand(x)) }

// operand checks x. A literal, closure or function name may come back without a
// type, for convert or settle to give it one.
func (b *body) operand(x syntax.Expr) Expr {
	if !b.spend(1, x.Span()) {
		return bad(x.Span())
	}
	switch x := x.(type) {
	case *syntax.Name, *syntax.Member, *syntax.Index, *syntax.TypeExpr:
		return b.load(b.reference(x))
	case *syntax.Call:
		return b.call(x)
	case *syntax.Paren:
		return b.operand(x.X)
	case *syntax.Binary:
		return b.binary(x)
	case *syntax.Unary:
		return b.unary(x)
	case *syntax.Assign:
		return b.assignment(x, true)
	case *syntax.IncDec:
		return b.step(x, true)
	case *syntax.TupleIndex:
		return b.tupleIndex(x)
	case *syntax.Cast:
		return b.cast(x)
	case *syntax.Conditional:
		return b.conditional(x)
	case *syntax.Is:
		return b.is(x)
	case *syntax.MatchExpr:
		return b.matchExpr(x)
	case *syntax.Try:
		return b.try(x)
	case *syntax.Range:
		return b.rangeValue(x)
	case *syntax.Closure:
		return b.pendingClosure(x)
	case *syntax.Interpolation:
		return b.interpolation(x)
	case *syntax.SizeOf:
		size, _ := b.sizeOf(b.resolve(b.env, x.Type))
		return &Const{Typed{x.At, basic[U64]}, size, "", fromName}
	}
	return b.literal(x)
}

func (b *body) literal(x syntax.Expr) Expr {
	switch x := x.(type) {
	case *syntax.IntLit:
		return b.intLiteral(x)
	case *syntax.FloatLit:
		return &Const{Typed{x.At, basic[F64]}, math.Float64bits(x.Value), "", fromLiteral}
	case *syntax.CharLit:
		return integer(uint64(x.Value), U8, x.At)
	case *syntax.BoolLit:
		return boolean(x.Value, x.At)
	case *syntax.NullLit:
		return &Const{Typed: Typed{x.At, basic[null]}}
	case *syntax.StringLit:
		return &pendingString{untyped(x.At), x.Value}
	case *syntax.TupleLit:
		b.checkLabelsDiffer(x.Labels)
		elems, ok := b.operands(x.Elems)
		if ok {
			return &pendingTuple{untyped(x.At), elems, x.Labels}
		}
	case *syntax.ArrayLit:
		if elems, ok := b.operands(x.Elems); ok {
			return &pendingList{Typed: untyped(x.At), elems: elems}
		}
	case *syntax.MapLit:
		var pairs []syntax.Expr
		for i, key := range x.Keys {
			pairs = append(pairs, key, x.Values[i])
		}
		if elems, ok := b.operands(pairs); ok {
			return &pendingList{Typed: untyped(x.At), elems: elems, pairs: true}
		}
	}
	return bad(x.Span())
}

func (b *body) operands(list []syntax.Expr) (elems []Expr, ok bool) {
	elems, ok = make([]Expr, len(list)), true
	for i, x := range list {
		elems[i] = b.notVoid(b.operand(x))
		ok = ok && !isBad(elems[i])
	}
	return elems, ok
}

// effect checks an expression whose value nothing uses.
func (b *body) effect(x syntax.Expr) Expr {
	switch x := x.(type) {
	case *syntax.Assign:
		return b.assignment(x, false)
	case *syntax.IncDec:
		return b.step(x, false)
	}
	return b.operand(x)
}

// guarded checks an operand that is not always evaluated.
func (b *body) guarded(x syntax.Expr, where string) Expr {
	saved := b.barrier
	if saved == "" {
		b.barrier = where
	}
	e := b.operand(x)
	b.barrier = saved
	return e
}

func (b *body) tupleIndex(x *syntax.TupleIndex) Expr {
	tuple := b.value(x.X)
	t := tuple.Type()
	if t.Kind != Tuple || x.Index >= len(t.Fields) {
		b.errorf(x.At, "no element %d in '%s'", x.Index, t)
		return bad(x.At)
	}
	return b.fieldOf(tuple, t.Fields[x.Index], x.At)
}

// try hoists `X?` ahead of its statement, and returns the payload.
func (b *body) try(x *syntax.Try) Expr {
	followsCall := b.sawCall
	b.sawCall = false
	e := b.value(x.X)
	b.sawCall = followsCall
	t, result := e.Type(), b.fn.Result
	mark := source.Span{File: x.At.File, Start: x.At.End - 1, End: x.At.End}
	success, failure := "Ok", "Err"
	if t.is("Optional") {
		success, failure = "Value", "Empty"
	} else if !t.is("Result") {
		b.errorf(mark, "'?' needs a Result or an Optional, not '%s'", t)
		return bad(x.At)
	}
	switch {
	case b.barrier != "":
		b.errorf(mark, "'?' cannot be used %s", b.barrier)
	case followsCall:
		b.errorf(mark, "'?' cannot follow a call in the same statement").
			note(source.Span{}, "it runs before the rest of its statement; store the call's result in a variable first")
	case b.written == nil:
		b.errorf(mark, "'?' needs the enclosing function to declare that it returns a '%s'", t.Name)
	case !result.is(t.Name):
		b.errorf(mark, "'?' on '%s' cannot return from a function that returns '%s'", t, result)
	default:
		held := hold(&b.code, e)
		failed := b.findCase(t, failure)
		var payload []Expr
		for _, f := range failed.Fields {
			want := result.Args[1]
			payload = append(payload, b.coerce(b.fieldOf(ref(held, x.At), f, x.At), want, func() *report {
				return b.errorf(mark, "'?' cannot convert the error type '%s' to '%s'", f.Type, want)
			}))
		}
		at := At{x.At}
		leave := &Return{at, b.caseOf(result, failure, x.At, payload...)}
		b.add(&If{at, &Is{Typed{x.At, basic[Bool]}, ref(held, x.At), &Parts{Case: failed}}, &Block{at, []Stmt{leave}}, nil})
		return b.fieldOf(ref(held, x.At), b.findCase(t, success).Fields[0], x.At)
	}
	return bad(x.At)
}

// bounds checks the ends of a range and converts them to one type.
func (b *body) bounds(x *syntax.Range) (low, high Expr) {
	low, high = b.value(x.Low), b.value(x.High)
	for _, bound := range []Expr{low, high} {
		if !bound.Type().Kind.IsInteger() {
			b.errorf(bound.Pos(), "range bounds must be integers, not '%s'", bound.Type())
			return bad(x.At), bad(x.At)
		}
	}
	t := low.Type()
	switch other := high.Type(); {
	case t == other || adapts(high, t) && !adapts(low, other):
	case adapts(low, other):
		t = other
	default:
		t = commonType(t, other)
	}
	return b.convert(low, t), b.convert(high, t)
}

// adapts reports whether e is an integer literal that the integer type t holds.
func adapts(e Expr, t *Type) bool {
	k, ok := e.(*Const)
	if !ok || k.origin != fromLiteral {
		return false
	}
	return truncate(k.Bits, t.Kind) == k.Bits && (int64(k.Bits) >= 0 || k.T.Kind.IsSigned() == t.Kind.IsSigned())
}

func (b *body) rangeValue(x *syntax.Range) Expr {
	low, high := b.bounds(x)
	k := &call{at: x.At, name: x.At, args: []Expr{low, high, boolean(x.Closed, x.At)}}
	return b.construct(b.libraryType("Range", x.At, low.Type()), k)
}

// slice checks `items[low..high]`.
func (b *body) slice(items Expr, r *syntax.Range, at source.Span) Expr {
	low, high := b.bounds(r)
	if r.Closed {
		high = b.operate(ident("+", r.At), b.convert(high, basic[U64]), integer(1, U64, r.At), r.At)
	}
	return b.callMethod(items, "slice", at, low, high)
}

// sizeOf returns the size and alignment that C would give a value of type t.
func (c *checker) sizeOf(t *Type) (size, align uint64) {
	const pointer = 8
	if !c.spend(1, t.Span) {
		return 0, 1
	}
	c.layOut(t)
	switch k := t.Kind; {
	case k == Void:
		return 0, 1
	case k == Bool:
		return 1, 1
	case k.IsInteger():
		return uint64(k.Bits() / 8), uint64(k.Bits() / 8)
	case k == F32:
		return 4, 4
	case k == PlainEnum:
		return c.sizeOf(t.Repr)
	case !t.Value || t.isPointer() || t.layout != finished:
		return pointer, pointer
	}
	align = 1
	lay := func(offset uint64, fields []*Field) uint64 {
		for _, f := range fields {
			s, a := c.sizeOf(f.Type)
			offset, align = (offset+a-1)/a*a+s, max(align, a)
		}
		return offset
	}
	size = lay(0, t.Fields)
	if t.Kind == Enum { // a tag, and then the fields of every case
		align = 4
		size = lay(4, t.parts())
	}
	return (size + align - 1) / align * align, align
}
