package types

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
	"pepcheck/sched/prim"
)

// A staticValue is a value at compile time. A *Const is a number, a bool or a case
// of a plain enum, or has the type Invalid after an error.
type staticValue interface{ static() }

type (
	staticText string
	staticList []staticValue
	staticType struct{ *Type }

	// An attributeValue has the fields of an attribute that is written on something.
	attributeValue map[string]staticValue
)

func (*Const) static()         {}
func (staticText) static()     {}
func (staticList) static()     {}
func (staticType) static()     {}
func (attributeValue) static() {}

func failure(at source.Span) *Const { return &Const{Typed: Typed{at, invalid}} }

func failed(v staticValue) bool {
	k, ok := v.(*Const)
	return ok && isBad(k)
}

func count(n int, at source.Span) *Const {
	return &Const{Typed{at, basic[I32]}, uint64(n), "", fromLiteral}
}

// evaluate returns the value of x, or nil if only run time can tell. It changes
// nothing, apart from reporting errors, so it may be tried on anything.
func (b *body) evaluate(x syntax.Expr) staticValue {
	if x == nil || !b.spend(1, x.Span()) {
		return nil
	}
	switch x := x.(type) {
	case *syntax.IntLit, *syntax.FloatLit, *syntax.CharLit, *syntax.BoolLit, *syntax.SizeOf:
		return b.operand(x).(*Const)
	case *syntax.StringLit:
		return staticText(x.Value)
	case *syntax.Paren:
		return b.evaluate(x.X)
	case *syntax.Name:
		if l := b.names[x.Text]; l != nil {
			return l.known
		}
		return b.namedConstant(x)
	case *syntax.Member:
		if value := b.namedConstant(x); value != nil {
			return value
		}
		return b.staticMember(b.evaluate(x.X), x.Name)
	case *syntax.Call:
		return b.staticCall(x)
	case *syntax.Index:
		return b.staticElement(x)
	case *syntax.Unary:
		return b.staticUnary(x)
	case *syntax.Binary:
		return b.staticBinary(x)
	case *syntax.Cast:
		if k, ok := b.evaluate(x.X).(*Const); ok && !x.Optional && isArithmetic(b.resolve(b.env, x.Type)) {
			return orNil(k.converted(b.resolve(b.env, x.Type)))
		}
	case *syntax.Conditional:
		if holds, known := b.decide(x.Cond); known && holds.Bits != 0 {
			return b.evaluate(x.Then)
		} else if known {
			return b.evaluate(x.Else)
		}
	case *syntax.Interpolation:
		return b.staticInterpolation(x)
	}
	return nil
}

func orNil(k *Const) staticValue {
	if k == nil {
		return nil
	}
	return k
}

// decide evaluates a condition.
func (b *body) decide(x syntax.Expr) (holds *Const, known bool) {
	holds, known = b.evaluate(x).(*Const)
	return holds, known
}

// staticAs converts a value as an assignment would. The result is nil if it cannot.
func (b *body) staticAs(value staticValue, t *Type) staticValue {
	switch value := value.(type) {
	case staticText:
		if t == b.str || t == b.strConstant {
			return value
		}
	case *Const:
		if value.T == t || isBad(value) {
			return value
		}
		if isArithmetic(value.T) && isArithmetic(t) {
			return orNil(value.converted(t))
		}
	}
	return nil
}

// namedConstant returns the module constant or the case of a plain enum that x names, or nil.
func (b *body) namedConstant(x syntax.Expr) staticValue {
	root := x
	for member, ok := root.(*syntax.Member); ok; member, ok = root.(*syntax.Member) {
		root = member.X
	}
	name, ok := root.(*syntax.Name)
	if !ok || b.names[name.Text] != nil ||
		b.lookup(b.env.file, name.Text) == nil && b.env.file.qualifiers[name.Text] == nil && b.env.find(name.Text) == nil {
		return nil
	}
	var value Expr
	switch e := b.reference(x).(type) {
	case *GlobalRef:
		if !e.Global.ThreadLocal {
			value = e.Global.Init
		}
	case *funcRef:
		if tp := e.templates[0]; tp.enumCase != nil && tp.owner.Kind == PlainEnum {
			value = b.load(e)
		}
	}
	switch value := value.(type) {
	case *Const:
		if isArithmetic(value.T) || value.T.Kind == PlainEnum {
			return value
		}
	case *Make:
		if value.T == b.strConstant {
			if text, ok := value.Args[0].(*Const); ok {
				return staticText(text.Text)
			}
		}
	}
	return nil
}

func (b *body) staticElement(x *syntax.Index) staticValue {
	list, isList := b.evaluate(x.X).(staticList)
	index, isNumber := b.evaluate(x.Index).(*Const)
	switch {
	case !isList || !isNumber:
		return nil
	case index.Bits < uint64(len(list)):
		return list[index.Bits]
	}
	b.errorf(x.At, "index %d is out of bounds for a list of %d", int64(index.Bits), len(list))
	return failure(x.At)
}

func (b *body) staticUnary(x *syntax.Unary) staticValue {
	k, ok := b.evaluate(x.X).(*Const)
	switch {
	case !ok || !isBad(k) && !isArithmetic(k.T):
		return nil
	case isBad(k):
		return k
	case x.Op.Text == "!":
		return boolean(k.Bits == 0, x.At)
	}
	folded, _ := b.unaryOf(x, k).(*Const)
	return orNil(folded)
}

func (b *body) staticBinary(x *syntax.Binary) staticValue {
	op, left := x.Op.Text, b.evaluate(x.X)
	if k, ok := left.(*Const); left == nil || failed(left) || ok && (op == "&&" && k.Bits == 0 || op == "||" && k.Bits != 0) {
		return left
	}
	right := b.evaluate(x.Y)
	if right == nil || failed(right) || op == "&&" || op == "||" {
		return right
	}
	if s, ok := left.(staticText); ok {
		t, ok := right.(staticText)
		switch {
		case !ok:
			return nil
		case op == "+":
			b.spend((len(s)+len(t))/64, x.At)
			return s + t
		}
		return comparison(op, cmp.Compare(s, t), x.At)
	}
	m, leftOK := left.(*Const)
	n, rightOK := right.(*Const)
	switch {
	case !leftOK || !rightOK:
		return nil
	case m.T.Kind == PlainEnum && m.T == n.T:
		return comparison(op, cmp.Compare(m.Bits, n.Bits), x.At)
	case !isArithmetic(m.T) || !isArithmetic(n.T):
		return nil
	}
	switch e := b.arithmetic(x.Op, m, n, x.At).(type) {
	case *Const:
		return e
	case *Binary:
		return unfolded(op, e)
	}
	return nil
}

// unfolded works out what fold leaves for run time: comparisons and floating-point arithmetic.
func unfolded(op string, e *Binary) staticValue {
	m, leftOK := e.X.(*Const)
	n, rightOK := e.Y.(*Const)
	switch {
	case !leftOK || !rightOK:
		return nil
	case !m.T.Kind.IsFloat():
		return comparison(op, m.big().Cmp(n.big()), e.Span)
	}
	x, y := math.Float64frombits(m.Bits), math.Float64frombits(n.Bits)
	result, ok := map[string]float64{"+": x + y, "-": x - y, "*": x * y, "/": x / y}[op]
	if !ok {
		return comparison(op, cmp.Compare(x, y), e.Span)
	}
	return integer(math.Float64bits(result), F64, e.Span).converted(e.T)
}

// comparison returns the result of a comparison, or nil for another operator.
func comparison(op string, order int, at source.Span) staticValue {
	if wanted, ok := syntax.Orderings[op]; ok {
		return boolean(wanted[order+1], at)
	}
	return nil
}

func (b *body) staticInterpolation(x *syntax.Interpolation) staticValue {
	var text strings.Builder
	for _, part := range x.Parts {
		text.WriteString(part.Text)
		if part.X == nil {
			continue
		}
		piece, ok := b.staticString(b.evaluate(part.X))
		if !ok || part.Spec != nil {
			return nil
		}
		text.WriteString(piece)
	}
	b.spend(text.Len()/64, x.At)
	return staticText(text.String())
}

func (b *body) staticString(value staticValue) (text string, ok bool) {
	switch value := value.(type) {
	case staticText:
		return string(value), true
	case *Const:
		switch kind := value.T.Kind; {
		case kind == Bool:
			return strconv.FormatBool(value.Bits != 0), true
		case kind.IsInteger():
			return value.big().String(), true
		case kind == F64:
			return string(prim.TextOfFloat(math.Float64frombits(value.Bits), 64, -1)), true
		}
		return "", isBad(value)
	}
	return "", false
}

// staticMember returns a property of a compile-time value, or nil.
func (b *body) staticMember(owner staticValue, name syntax.Ident) staticValue {
	switch owner := owner.(type) {
	case staticText:
		return sizeMember(name, "length", utf8.RuneCountInString(string(owner)))
	case staticList:
		return sizeMember(name, "count", len(owner))
	case attributeValue:
		return owner[name.Text]
	case reflection:
		return owner.property(b, name)
	case *Const:
		if isBad(owner) {
			return owner
		}
	}
	return nil
}

func sizeMember(name syntax.Ident, sizeName string, size int) staticValue {
	switch name.Text {
	case sizeName:
		return count(size, name.At)
	case "is_empty":
		return boolean(size == 0, name.At)
	}
	return nil
}

var textTests = map[string]func(s, part string) bool{"starts_with": strings.HasPrefix, "ends_with": strings.HasSuffix, "contains": strings.Contains}

func (b *body) staticCall(x *syntax.Call) staticValue {
	method, ok := x.Fun.(*syntax.Member)
	if !ok {
		return nil
	}
	args := make([]staticValue, len(x.Args))
	for i, arg := range x.Args {
		if args[i] = b.evaluate(arg.Value); args[i] == nil || failed(args[i]) {
			return args[i]
		}
	}
	if owner, ok := method.X.(*syntax.Name); ok && owner.Text == "reflect" && b.isReflective(owner) {
		return b.reflect(method, args, x.At)
	}
	switch owner := b.evaluate(method.X).(type) {
	case staticText:
		if test := textTests[method.Name.Text]; test != nil && len(args) == 1 {
			if part, ok := args[0].(staticText); ok {
				return boolean(test(string(owner), string(part)), x.At)
			}
		}
	case reflection:
		if k, ok := owner.(*reflectedCase); ok && method.Name.Text == "get" && k.owner.Kind == PlainEnum && len(args) == 0 {
			return &Const{Typed: Typed{x.At, k.owner}, Bits: uint64(k.Value)}
		}
		if len(method.TypeArgs) == 1 {
			return b.askAttribute(owner.attributes(), method.Name.Text, method.TypeArgs[0], x.At)
		}
	case *Const:
		if isBad(owner) {
			return owner
		}
	}
	return nil
}
