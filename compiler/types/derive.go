package types

import (
	"slices"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
)

// maxPrintedTuple is the longest tuple that has a text form.
const maxPrintedTuple = 8

// derivedTemplate declares a member of t whose body derive builds.
func (c *checker) derivedTemplate(t *Type, s *syntax.Func, derive deriver, params ...string) *template {
	for _, name := range params {
		s.Params = append(s.Params, &syntax.Param{Name: ident("value", s.At), Type: typeName(name, s.At)})
	}
	return &template{syntax: s, env: &env{file: c.prelude, self: t}, owner: t, derive: derive}
}

// addEnumMethod adds the built-in method of an enum that has this name, if any.
func (c *checker) addEnumMethod(m *member, t *Type, name string) {
	if !isEnumMethod(t.Kind, name) {
		return
	}
	s := madeUp(name, syntax.Ordinary, t.Span)
	if name == "name" {
		s.Result = typeName("String", t.Span)
		m.methods = []*template{c.derivedTemplate(t, s, (*body).caseName)}
		return
	}
	result := typeName("Result", t.Span)
	result.Args = []syntax.Type{typeName("this", t.Span)}
	s.Static, s.Result = true, result
	m.methods = []*template{c.derivedTemplate(t, s, (*body).fromValue, t.Repr.Name)}
}

func isEnumMethod(kind Kind, name string) bool {
	return name == "name" && (kind == Enum || kind == PlainEnum) || name == "from_value" && kind == PlainEnum
}

// byCase makes a match on x that yields a value of type t for each of its cases.
func (b *body) byCase(x Expr, t *Type, value func(*Case) Expr) Expr {
	match := &MatchExpr{Typed: Typed{x.Pos(), t}, Subject: x}
	for _, k := range b.layOut(x.Type()).Cases {
		match.Arms = append(match.Arms, &Arm{Patterns: []Pattern{&Parts{Case: k}}, Value: value(k)})
	}
	if match.Arms == nil {
		return b.zero(t, x.Pos())
	}
	return match
}

func (b *body) caseName() Expr {
	at := b.fn.Span
	return b.stringOf(b.byCase(ref(b.fn.This, at), b.text, func(k *Case) Expr { return b.textConst(k.Name, at) }), b.str)
}

func (b *body) fromValue() Expr {
	f, at := b.fn, b.fn.Span
	match := &MatchExpr{Typed: Typed{at, f.Result}, Subject: ref(f.Params[0], at)}
	for _, k := range b.layOut(f.Owner).Cases {
		test := b.operate(ident("==", at), ref(f.Params[0], at), integer(uint64(k.Value), f.Owner.Repr.Kind, at), at)
		found := b.caseOf(f.Result, "Ok", at, b.makeCase(f.Owner, k, at, Arguments{}))
		match.Arms = append(match.Arms, &Arm{Patterns: []Pattern{&Bind{Test: test}}, Value: found})
	}
	problem := b.convert(&pendingString{untyped(at), "no case of '" + f.Owner.Name + "' has this value"}, f.Result.Args[1])
	match.Arms = append(match.Arms, &Arm{Patterns: []Pattern{&Bind{}}, Value: b.caseOf(f.Result, "Err", at, problem)})
	return match
}

// comparesByParts reports whether t's == and hash are derived from its fields.
func (c *checker) comparesByParts(t *Type) bool {
	return t.Value || t.decl != nil && t.decl.Head().Attrs.Has("Equatable")
}

// compared returns the fields that take part in == and hash.
func compared(fields []*Field) []*Field {
	return slices.DeleteFunc(slices.Clone(fields), func(f *Field) bool {
		if f.Type.Kind == Void {
			return true
		}
		return f.decl != nil && (equatableSays(f.decl, "exclude", true) || equatableSays(f.decl, "include", false))
	})
}

// equatableSays reports whether d is marked [Equatable(option = value)].
func equatableSays(d syntax.Decl, option string, value bool) bool {
	a := d.Head().Attrs.Find("Equatable")
	return a != nil && slices.ContainsFunc(a.Args, func(arg syntax.Arg) bool {
		given, ok := arg.Value.(*syntax.BoolLit)
		return ok && arg.Name.Text == option && given.Value == value
	})
}

// ordersByParts reports whether t is Comparable through a derived compare.
func (c *checker) ordersByParts(t *Type) bool {
	if t.Kind != Tuple {
		return t.decl != nil && equatableSays(t.decl, "ordered", true)
	}
	ordered := c.libraryType("Comparable", t.Span)
	return !slices.ContainsFunc(t.elems, func(elem *Type) bool { return !c.conforms(elem, ordered) })
}

// compareParts orders by case, and then by the first field that differs.
func (b *body) compareParts() Expr {
	t, at := b.layOut(b.fn.Owner), b.fn.Span
	x := func() Expr { return ref(b.fn.This, at) }
	y := func() Expr { return ref(b.fn.Params[0], at) }
	// It halves the fields, since a long chain would nest too deep for later passes.
	var firstDifference func(fields []*Field) Expr
	firstDifference = func(fields []*Field) Expr {
		switch len(fields) {
		case 0:
			return integer(0, I32, at)
		case 1:
			return b.callLibrary("compare", at, b.fieldOf(x(), fields[0], at), b.fieldOf(y(), fields[0], at))
		}
		var stmts []Stmt
		order := hold(&stmts, firstDifference(fields[:len(fields)/2]))
		differs := compare(ir.Ne, ref(order, at), integer(0, I32, at), at)
		return sequence(stmts, &Cond{Typed{at, basic[I32]}, differs, ref(order, at), firstDifference(fields[len(fields)/2:])}, at)
	}
	if t.Kind != Enum {
		return firstDifference(compared(t.Fields))
	}
	index := func(value Expr) Expr {
		return b.byCase(value, basic[I32], func(k *Case) Expr { return integer(uint64(k.Index), I32, at) })
	}
	byIndex := b.callLibrary("compare", at, index(x()), index(y()))
	sameCase := compare(ir.Eq, index(x()), index(y()), at)
	return &Cond{Typed{at, basic[I32]}, sameCase, b.byCase(x(), basic[I32], func(k *Case) Expr { return firstDifference(compared(k.Fields)) }), byIndex}
}

func (b *body) isNull(x Expr) Expr { return compare(ir.Eq, x, b.zero(x.Type(), x.Pos()), x.Pos()) }

func (c *checker) derivedEquality(t *Type, at source.Span) *Func {
	if t.equality == nil {
		s := madeUp("==", syntax.Operator, at)
		s.Static, s.Result = true, typeName("bool", at)
		t.equality = c.signature(c.derivedTemplate(t, s, (*body).equalParts, "this", "this"))
	}
	return t.equality
}

func (b *body) equalParts() Expr {
	t, at := b.layOut(b.fn.Owner), b.fn.Span
	x := func() Expr { return ref(b.fn.Params[0], at) }
	y := func() Expr { return ref(b.fn.Params[1], at) }
	allEqual := func(equal Expr, fields []*Field) Expr {
		for _, f := range compared(fields) {
			left := func() Expr { return b.fieldOf(x(), f, at) }
			right := func() Expr { return b.fieldOf(y(), f, at) }
			part := b.operate(ident("==", at), left(), right(), at)
			if _, identity := part.(*Binary); !identity {
				part = b.equalOrNull(left, right, part)
			}
			equal = both(equal, part, at)
		}
		return equal
	}
	if t.Kind != Enum {
		return b.equalOrNull(x, y, allEqual(boolean(true, at), t.Fields))
	}
	return b.equalOrNull(x, y, b.byCase(x(), basic[Bool], func(k *Case) Expr {
		return allEqual(&Is{Typed{at, basic[Bool]}, y(), &Parts{Case: k}}, k.Fields)
	}))
}

// equalOrNull is equal, unless x or y is null: null equals only null.
func (b *body) equalOrNull(x, y func() Expr, equal Expr) Expr {
	if !x().Type().IsReference() {
		return equal
	}
	at := equal.Pos()
	return &Cond{Typed{at, basic[Bool]}, either(b.isNull(x()), b.isNull(y()), at), compare(ir.Eq, x(), y(), at), equal}
}

// deriveGeneric returns what replaces the body of the prelude's hash or to_string
// for the type at hand, or nil.
func (c *checker) deriveGeneric(f *Func) deriver {
	if !f.Library || f.Owner != nil || len(f.TypeArgs) != 1 || len(f.Params) != 1 || f.Params[0].Type != f.TypeArgs[0] {
		return nil
	}
	switch t := f.TypeArgs[0]; {
	case f.Name == "hash" && t.isPointer():
		return func(b *body) Expr { return b.callLibrary("__hash_pointer", f.Span, ref(f.Params[0], f.Span)) }
	case f.Name == "hash" && (t.Kind == PlainEnum || c.comparesByParts(t)):
		return (*body).hashParts
	case f.Name == "hash" && t.is("Array"):
		// `hash<T[]>(x)` means the overload for arrays.
		return func(b *body) Expr { return b.callLibrary("hash", f.Span, ref(f.Params[0], f.Span)) }
	case f.Name != "to_string":
	case t.Kind == Tuple && len(t.elems) <= maxPrintedTuple:
		return (*body).tupleText
	case c.member(t, "to_string").methods == nil:
		return (*body).noText
	}
	return nil
}

func (b *body) hashParts() Expr {
	t, at := b.layOut(b.fn.TypeArgs[0]), b.fn.Span
	x := func() Expr { return ref(b.fn.Params[0], at) }
	orZero := func(value, hash Expr) Expr {
		if !value.Type().IsReference() {
			return hash
		}
		return &Cond{Typed{at, basic[U64]}, b.isNull(value), integer(0, U64, at), hash}
	}
	mix := func(seed int, fields []*Field) Expr {
		var hash Expr = integer(uint64(seed), U64, at)
		for _, f := range compared(fields) {
			part := b.callLibrary("hash", at, b.fieldOf(x(), f, at))
			hash = b.callLibrary("__hash_mix", at, hash, orZero(b.fieldOf(x(), f, at), part))
		}
		return hash
	}
	switch t.Kind {
	case PlainEnum:
		return b.callLibrary("hash", at, b.convert(x(), t.Repr))
	case Enum:
		return orZero(x(), b.byCase(x(), basic[U64], func(k *Case) Expr { return mix(k.Index, k.Fields) }))
	}
	return orZero(x(), mix(0, t.Fields))
}

// checkKey refuses a key type of the user's that defines only one of == and hash.
func (b *body) checkKey(t *Type, hash *Func, at source.Span) bool {
	if t.Library || t.Kind != Struct && t.Kind != Enum {
		return true
	}
	switch equals, hashes := b.member(t, "==").methods != nil, hash.template.isOverride(); {
	case equals && !hashes:
		b.errorf(at, "'%s' cannot be a key: it declares '==', but there is no 'hash<%s>' to match", t, t)
	case hashes && !equals:
		b.errorf(at, "'%s' cannot be a key: there is a 'hash<%s>', but it declares no '==' to match", t, t)
	default:
		return true
	}
	return false
}

func (b *body) tupleText() Expr {
	at := b.fn.Span
	var pieces []Expr
	before := "("
	for _, f := range b.fn.TypeArgs[0].Fields {
		pieces = append(pieces, b.textConst(before, at), b.textOf(b.fieldOf(ref(b.fn.Params[0], at), f, at), nil))
		before = ", "
	}
	return b.concatenate(append(pieces, b.textConst(")", at)), at)
}

func (b *body) noText() Expr {
	t := b.fn.TypeArgs[0]
	r := b.errorf(source.Span{}, "a value of type '%s' has no text form", t)
	switch {
	case t.Kind == Enum || t.Kind == PlainEnum:
		r.note(source.Span{}, "'name()' gives the name of an enum's case")
	case t.Kind == Struct && !t.Library:
		r.note(t.Span, "give '%s' a method 'to_string(): String'", t.Name)
	}
	return bad(b.fn.Span)
}
