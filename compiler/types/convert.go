package types

import (
	"fmt"
	"slices"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// A rank says how well a value fits a type; lower is better.
type rank uint8

const (
	exact        rank = 0
	promotion    rank = 1 // plus up to 3, for wider integer targets
	conversion   rank = 5
	constructed  rank = 6 // through an [Implicit] constructor
	noConversion rank = 7
)

// rank says how e converts implicitly to t.
func (b *body) rank(e Expr, t *Type) rank {
	r := b.directRank(e, t)
	if r == noConversion && b.implicitFor(e, t) != nil {
		return constructed
	}
	return r
}

func fitsIf(ok bool, r rank) rank {
	if ok {
		return r
	}
	return noConversion
}

func (b *body) directRank(e Expr, t *Type) rank {
	from := e.Type()
	if from == t || t.Kind == Invalid || from.Kind == Invalid {
		return exact
	}
	if _, choice := e.(*pendingChoice); t.isPointer() && !choice {
		return pointerRank(e, t)
	}
	switch e := e.(type) {
	case *pendingString:
		if t == b.strConstant || t == b.text {
			return exact
		}
		return fitsIf(t == b.str || b.becomes(b.str, t), promotion)
	case *pendingList:
		return b.listRank(e, t)
	case *pendingChoice:
		return b.choiceRank(e, t)
	case *pendingTuple:
		if len(t.elems) != len(e.elems) {
			return noConversion
		}
		worst := exact
		for i, elem := range e.elems {
			worst = max(worst, b.rank(elem, t.elems[i]))
		}
		return worst
	case *pendingClosure:
		return fitsIf(t.Kind == Function && e.accepts(t.Params) && (e.result == nil || e.result == t.Result), exact)
	case *funcRef:
		if t.Kind != Function {
			return noConversion
		}
		f := b.selectFunction(e, t.Params, t.Result)
		return fitsIf(f != nil && (b.valueType(f, e.Span) == t.Result || b.valueType(f, e.Span) == invalid), exact)
	case *Const:
		if e.origin == fromLiteral && from.Kind.IsInteger() && t.Kind.IsInteger() {
			if adapts(e, t) {
				return promotion
			}
			if from.Kind == U64 && e.Span.Text()[0] != '0' {
				return noConversion // a decimal above the greatest long
			}
		}
	}
	return b.typeRank(from, t)
}

func (b *body) typeRank(from, t *Type) rank {
	switch f, k := from.Kind, t.Kind; {
	case f == null:
		return fitsIf(t.IsReference(), promotion)
	case f.IsInteger() && k.IsInteger() && k.Bits() > f.Bits() && (k.IsSigned() || !f.IsSigned()):
		return promotion + rank((k-I8)%4)
	case f == F32 && k == F64:
		return promotion
	case isArithmetic(from) && isArithmetic(t):
		return conversion
	case f == Function && k == Function:
		return fitsIf(from.Shared && from.Result == t.Result && slices.Equal(from.Params, t.Params), promotion)
	}
	return fitsIf(b.becomes(from, t), promotion)
}

func isArithmetic(t *Type) bool { return t.Kind == Bool || t.Kind.IsNumber() }

// implicitFor returns the [Implicit] constructor of t if it takes e, or nil.
func (b *body) implicitFor(e Expr, t *Type) *template {
	if t.Kind != Struct || e.Type().Kind == null {
		return nil
	}
	for _, tp := range b.member(t, "construct").methods {
		if tp.generic() || len(tp.syntax.Params) == 0 || !tp.syntax.Attrs.Has("Implicit") {
			continue
		}
		_, list := e.(*pendingList)
		if r := b.directRank(e, b.signature(tp).Params[0].Type); r < conversion || list && r != noConversion {
			return tp
		}
	}
	return nil
}

// convert changes e to t, which rank has found it to fit.
func (b *body) convert(e Expr, t *Type) Expr {
	from, at := e.Type(), e.Pos()
	switch {
	case from == t:
		return e
	case t.Kind == Invalid || from.Kind == Invalid:
		return bad(at)
	case t.isPointer() && pointerRank(e, t) != noConversion:
		return b.toPointer(e, t)
	case t.Kind == Struct && b.directRank(e, t) == noConversion:
		tp := b.implicitFor(e, t)
		if tp == nil {
			return bad(at)
		}
		return b.callAny([]*template{tp}, &call{at: at, name: at, args: []Expr{e}})
	}
	switch e := e.(type) {
	case *pendingString:
		if t.Kind == Trait {
			return b.convert(b.settle(e), t)
		}
		return b.stringOf(b.textConst(e.text, at), t)
	case *pendingList:
		return b.label(b.collection(e, t), b.labelsOf(e))
	case *pendingChoice:
		return b.convertArms(e, t)
	case *pendingTuple:
		elems := make([]Expr, len(e.elems))
		for i, elem := range e.elems {
			elems[i] = b.convert(elem, t.elems[i])
		}
		return b.label(&Make{Typed: Typed{at, t}, Arguments: Arguments{Args: elems}}, &labelling{e.labels, b.allLabelsOf(elems)})
	case *pendingClosure:
		return b.closure(e, t)
	case *funcRef:
		return b.functionValue(e, t)
	case *Const:
		if from.Kind == null {
			return b.zero(t, at)
		}
		if folded := e.converted(t); folded != nil {
			return folded
		}
	}
	if t.Kind == Trait {
		b.implement(t, from, at)
	}
	return &Convert{Typed{at, t}, e}
}

// coerce converts e to t if it can, and otherwise complains.
func (b *body) coerce(e Expr, t *Type, complain func() *report) Expr {
	if b.rank(e, t) != noConversion {
		return b.convert(e, t)
	}
	b.mismatch(e, t, complain)
	return bad(e.Pos())
}

// mismatch reports that e does not fit t: at the part of e that is to blame if
// there is one, and otherwise through complain.
func (b *body) mismatch(e Expr, t *Type, complain func() *report) {
	from := e.Type()
	if list, ok := e.(*pendingList); ok && list.builds(t) {
		for i, elem := range list.elems {
			want := t.Args[i%len(t.Args)]
			if b.rank(elem, want) == noConversion {
				b.errorf(elem.Pos(), "cannot use a value of type '%s' as an element of type '%s'", b.describeType(elem), want)
				return
			}
		}
	}
	if choice, ok := e.(*pendingChoice); ok {
		b.convertArms(choice, t)
		return
	}
	if from.Kind == Void {
		b.errorf(e.Pos(), voidAsValue)
		return
	}
	r := complain()
	switch {
	case r == nil:
	case from.Kind == Function && t.Kind == Function && t.Shared && from.Result == t.Result && slices.Equal(from.Params, t.Params):
		r.Code = codeSharing
		r.note(source.Span{}, "a plain function value never becomes 'shared'; declare it with the type '%s'", t)
	case t.Kind == Trait && (from.Kind == Struct || from.Kind == Enum):
		r.note(from.Span, "'%s' does not conform to trait '%s'; declare it with 'extend %s with %s'", from, t, from, t)
	case t.Kind == Trait && b.conforms(from, t):
		r.note(source.Span{}, "only structs and enums whose cases carry values can be trait values")
	case t.is("Optional") && from == t.Args[0]:
		r.note(source.Span{}, "wrap it: '%s.Value(...)'", t)
	case (from.is("Optional") || from.is("Result")) && from.Args[0] == t:
		r.note(source.Span{}, "get the '%s' inside with 'value()', '?' or 'is'", t)
	}
}

// initial converts the first value of a variable, field or parameter.
func (b *body) initial(e Expr, t *Type, what, name string) Expr {
	return b.coerce(e, t, func() *report {
		return b.operandError(e.Pos(), e.Type(), "cannot initialize %s '%s' of type '%s' with a value of type '%s'", what, name, t, b.describeType(e))
	})
}

// description stands in messages for the type of what has none yet.
type description string

func (d description) String() string { return string(d) }

func (b *body) describeType(e Expr) fmt.Stringer {
	if closure, ok := e.(*pendingClosure); ok {
		return closure
	}
	if t := b.naturalType(e); t != nil {
		return t
	}
	if e.Type().Kind == null {
		return e.Type()
	}
	return description(e.Pos().Text())
}

// naturalType returns the type that e has when nothing asks for one, or nil.
func (b *body) naturalType(e Expr) *Type {
	switch e := e.(type) {
	case *pendingString:
		return b.str
	case *pendingList:
		return b.listType(e)
	case *pendingChoice:
		return b.choiceType(e)
	case *pendingTuple:
		if elems := b.naturalTypes(e.elems); elems != nil {
			return b.tupleOf(elems, e.labels, e.Span)
		}
		return nil
	case *pendingClosure:
		if slices.Contains(e.params, nil) {
			return nil
		}
		return b.functionOf(e.params, b.lambda(e, e.params, e.result).Func.Result, false, e.Span)
	case *funcRef:
		if f := b.onlyFunction(e); f != nil {
			return b.functionOf(e.paramsOf(f), b.valueType(f, e.Span), false, e.Span)
		}
		return nil
	}
	if e.Type().Kind == null {
		return nil
	}
	return e.Type()
}

func (b *body) naturalTypes(list []Expr) []*Type {
	types := make([]*Type, len(list))
	for i, e := range list {
		if types[i] = b.naturalType(e); types[i] == nil {
			return nil
		}
	}
	return types
}

// settledType is naturalType, with an error if there is none.
func (b *body) settledType(e Expr) *Type {
	if t := b.naturalType(e); t != nil {
		return t
	}
	switch e := e.(type) {
	case *pendingChoice:
		return b.settledType(e.arms[0])
	case *pendingClosure:
		p := e.syntax.Params[slices.Index(e.params, nil)]
		b.errorf(p.Name.At, "cannot infer the type of parameter '%s'; write it: (%[1]s: Type) => ...", p.Name.Text)
	case *funcRef:
		b.errorf(e.Span, "'%s' is overloaded or generic, so it needs an expected function type", e.templates[0].name())
	default:
		if list, ok := e.(*pendingList); ok && len(list.elems) == 0 && !list.pairs {
			b.errorf(e.Pos(), "empty array literal has no element type; declare the variable's type or write 'Array<T>()'")
			break
		}
		b.errorf(e.Pos(), "cannot infer a type for '%s'; write the type out", e.Pos().Text())
	}
	return invalid
}

// settle gives e its natural type.
func (b *body) settle(e Expr) Expr {
	if kind := e.Type().Kind; kind != pending && kind != null {
		return e
	}
	t := b.settledType(e)
	return b.coerce(e, t, func() *report { return b.errorf(e.Pos(), "cannot use this as a value of type '%s'", t) })
}

// inferred settles the value of a variable that has no written type.
func (b *body) inferred(e Expr, isConst bool) Expr {
	if _, literal := e.(*pendingString); literal && isConst {
		return b.convert(e, b.strConstant)
	}
	return b.notVoid(b.settle(e))
}

const voidAsValue = "cannot use the result of a 'void' call as a value"

// notVoid refuses a void value, except in a specialisation, where a type argument
// may have made it so.
func (b *body) notVoid(e Expr) Expr {
	if e.Type().Kind == Void && b.origin == nil {
		b.errorf(e.Pos(), voidAsValue)
		return bad(e.Pos())
	}
	return e
}

// cast checks `as` and `as?`.
func (b *body) cast(x *syntax.Cast) Expr {
	e, t := b.operand(x.X), b.resolve(b.env, x.Type)
	if x.Optional {
		return b.downcastValue(b.settle(e), t, x)
	}
	if kind := e.Type().Kind; (kind == pending || kind == null) && b.directRank(e, t) != noConversion {
		return b.convert(e, t)
	}
	e = b.settle(e)
	from := e.Type()
	if from == t || isArithmetic(from) && isArithmetic(t) || from.Kind == PlainEnum && t.Kind.IsInteger() || b.typeRank(from, t) != noConversion ||
		from.isPointer() && t.isPointer() {
		e = b.convert(e, t)
		if k, ok := e.(*Const); ok {
			return &Const{Typed{x.At, t}, k.Bits, k.Text, k.origin & fromName}
		}
		return e
	}
	r := b.errorf(x.At, "cannot cast a value of type '%s' to '%s'", from, t)
	if from.Kind == Trait {
		r.note(source.Span{}, "test what a trait value holds with 'as?' or 'is'")
	} else if t.Kind == PlainEnum {
		r.note(source.Span{}, "use '%s.from_value'", t)
	}
	return bad(x.At)
}

func (b *body) downcastValue(e Expr, t *Type, x *syntax.Cast) Expr {
	if e.Type().Kind != Trait {
		b.errorf(x.At, "'as?' needs a trait value, not '%s'", e.Type())
		return bad(x.At)
	}
	optional := b.libraryType("Optional", x.At, t)
	if !b.checkDowncast(e.Type(), t, x.Type.Span()) || optional.Kind == Invalid {
		return bad(x.At)
	}
	found := temporary(t, x.At)
	return &MatchExpr{Typed{x.At, optional}, e, []*Arm{
		{Patterns: []Pattern{&Downcast{t, &Bind{Local: found}}}, Value: b.caseOf(optional, "Value", x.At, ref(found, x.At))},
		{Patterns: []Pattern{&Bind{}}, Value: b.caseOf(optional, "Empty", x.At)},
	}}
}

// caseOf makes a case of one of the library's enums.
func (b *body) caseOf(t *Type, name string, at source.Span, payload ...Expr) Expr {
	return b.makeCase(t, b.findCase(t, name), at, Arguments{Args: payload})
}

func (b *body) checkDowncast(trait, t *Type, at source.Span) bool {
	if t.Kind == Trait {
		b.crossCast(trait, t, at)
		return true
	}
	if !b.becomes(t, trait) {
		b.errorf(at, "'%s' does not conform to trait '%s'", t, trait)
		return false
	}
	return true
}
