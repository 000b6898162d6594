package types

import (
	"strings"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// These stand for what a name or a selection means before it is known whether it
// is read, assigned, called or selected from. They never reach the finished tree.
type (
	moduleRef struct {
		Typed
		file *file
	}

	typeRef struct {
		Typed
		of     *Type
		labels *labelling
	}

	// A funcRef is a set of overloads.
	funcRef struct {
		Typed
		templates []*template
		receiver  Expr         // of "x.method"
		bare      *syntax.Name // set for a method of `this` named alone
		typeArgs  []*Type
		written   []syntax.Type
		owner     *labelling // of the type in "Type.method"
	}

	propertyRef struct {
		Typed
		receiver Expr // of a static property, a zero that stands for its type
		member   *member
		name     syntax.Ident
	}

	indexRef struct {
		Typed
		receiver, index Expr
	}
)

// operands returns the arguments of an accessor, given its receiver and the rest.
func (e *propertyRef) operands(all ...Expr) []Expr {
	if e.member.property.Static {
		return all[1:]
	}
	return all
}

func untyped(at source.Span) Typed { return Typed{at, basic[pending]} }

// reference checks x without reading it.
func (b *body) reference(x syntax.Expr) Expr {
	if e := b.emitted(x); e != nil {
		return e
	}
	switch x := x.(type) {
	case *syntax.Name:
		return b.name(x, false)
	case *syntax.Member:
		return b.selector(x, false)
	case *syntax.Index:
		receiver := b.value(x.X)
		if r, ok := unparen(x.Index).(*syntax.Range); ok && (receiver.Type().is("Array") || receiver.Type().is("ArrayView")) {
			return b.slice(receiver, r, x.At)
		}
		if t := receiver.Type(); t.isPointer() && t.Args[0].Kind == Void {
			receiver = b.convert(receiver, b.pointerTo(basic[U8], x.At))
		}
		return &indexRef{untyped(x.At), receiver, b.operand(x.Index)}
	case *syntax.TypeExpr:
		t := b.resolve(b.env, x.Type)
		return typeNamed(t, b.spelt(t, b.env, x.Type, nil), x.At)
	case *syntax.Paren:
		return b.reference(x.X)
	}
	return b.operand(x)
}

func typeNamed(t *Type, labels *labelling, at source.Span) Expr {
	if t.Kind == Invalid {
		return bad(at)
	}
	return &typeRef{untyped(at), t, labels}
}

// overloads refers to templates, with the type arguments that are written.
func (b *body) overloads(templates []*template, typeArgs []syntax.Type, at source.Span) *funcRef {
	e := b.spareRef
	if b.spareRef = nil; e == nil {
		e = &funcRef{}
	}
	*e = funcRef{Typed: untyped(at), templates: templates, typeArgs: b.resolveAll(b.env, typeArgs), written: typeArgs}
	return e
}

// load reads what reference has found.
func (b *body) load(e Expr) Expr {
	switch e := e.(type) {
	case *GlobalRef:
		if k, ok := e.Global.Init.(*Const); ok && !e.Global.ThreadLocal {
			return &Const{e.Typed, k.Bits, k.Text, fromName}
		}
	case *propertyRef:
		if get := e.member.property.get; get != nil {
			f := b.signature(get)
			b.noteUse(f, e.name.At)
			value := b.emitWith(f, e.Span, e.name.At, Arguments{Args: e.operands(e.receiver)})
			return b.labelResult(value, f, &call{receiver: e.receiver}, nil)
		}
		return b.fieldOf(e.receiver, e.member.field, e.Span)
	case *indexRef:
		if !b.indexable(e) {
			return bad(e.Span)
		}
		return b.callMethod(e.receiver, "[]", e.Span, e.index)
	case *funcRef:
		if k := e.templates[0].enumCase; k != nil {
			return b.caseValue(e, k)
		}
	case *typeRef:
		if e.of.Kind == Struct {
			templates, k := b.member(e.of, "construct").methods, &call{at: e.Span, name: e.Span}
			if strings.HasSuffix(e.Span.Text(), ">") && b.accepts(templates, k) {
				return b.callAny(templates, k) // `Box<int>` alone is a call, if it can be one
			}
			return b.overloads(templates, nil, e.Span)
		}
		b.errorf(e.Span, "'%s' is a type, not a value", e.of)
		return bad(e.Span)
	case *moduleRef:
		b.errorf(e.Span, "'%s' is a module, not a value", e.Span.Text())
		return bad(e.Span)
	}
	return e
}

func (b *body) indexable(e *indexRef) bool {
	t := e.receiver.Type()
	if b.methods(t, "[]") == nil {
		b.errorf(e.Span, "a value of type '%s' cannot be indexed", t)
		return false
	}
	return true
}

// caseValue is a case named without a call. One with a payload is a function.
func (b *body) caseValue(e *funcRef, k *Case) Expr {
	t := e.templates[0].owner
	var payload []Expr
	for _, f := range k.Fields {
		if b.fieldType(t, f).Kind != Void {
			return e
		}
		payload = append(payload, b.zero(f.Type, e.Span))
	}
	b.warnDeprecated(&e.templates[0].syntax.Header, e.Span)
	return b.label(b.makeCase(t, k, e.Span, Arguments{Args: payload}), e.owner)
}

// name finds what a name means: a local, a member, or something of the file.
func (b *body) name(x *syntax.Name, called bool) Expr {
	if l := b.names[x.Text]; l != nil && x.TypeArgs == nil {
		if called && l.Type.Kind != Function && l.Type.Kind != Invalid {
			if e := b.outerName(x, called); e != nil {
				return e
			}
		}
		if b.static != nil {
			b.checkCaptured(l, x.At)
		}
		return ref(b.capture(l, x.At), x.At)
	}
	if x.Text == "this" && (b.env.self == nil || !called) {
		return b.this(x.At)
	}
	if e := b.outerName(x, called); e != nil {
		return e
	}
	format := "use of undeclared identifier '%s'"
	if x.Text == "reflect" {
		format = "'%s' can be used only in a 'static' block"
	}
	if called {
		format = "call to undeclared function '%s'"
	}
	at := source.Span{File: x.At.File, Start: x.At.Start, End: x.At.Start + int32(len(x.Text))}
	if r := b.errorf(at, format, x.Text); r != nil {
		b.hintName(r, b.env.file, at, x.Text, b.nearNames())
	}
	return bad(x.At)
}

func (b *body) nearNames() []string {
	var names []string
	for name, l := range b.names {
		if l != nil {
			names = append(names, name)
		}
	}
	if b.env.self != nil {
		names = append(names, b.memberNames(b.env.self)...)
	}
	return names
}

// outerName finds a name that is no local, or returns nil.
func (b *body) outerName(x *syntax.Name, called bool) Expr {
	if e := b.ownMember(x, called); e != nil {
		return e
	}
	if t := b.env.find(x.Text); t != nil {
		return typeNamed(t, nil, x.At)
	}
	decls := b.lookup(b.env.file, x.Text)
	if target := b.env.file.qualifiers[x.Text]; target != nil && !called && (decls == nil || decls[0].file != b.env.file || decls[0].isFunc()) {
		return &moduleRef{untyped(x.At), target}
	}
	if decls != nil {
		return b.declaration(decls, x.TypeArgs, x.At, called)
	}
	if t := b.env.simpleType(x.Text); t != nil {
		return typeNamed(t, nil, x.At)
	}
	return nil
}

// ownMember finds a member of the enclosing type that is named alone, or returns nil.
func (b *body) ownMember(x *syntax.Name, called bool) Expr {
	self := b.env.self
	if self == nil || b.env.trait != nil && b.env.trait.decl.named(x.Text) == nil {
		return nil
	}
	if tp := b.root().fn.template; x.Text == "field" && tp != nil && tp.storage != nil {
		return b.selectPart(b.this(x.At), &member{field: tp.storage}, ident(x.Text, x.At), x.At)
	}
	m := b.memberOf(self, x.Text)
	switch {
	case m.enumCase != nil && (!called || x.TypeArgs != nil) && b.lookup(b.env.file, x.Text) != nil:
	case m.methods != nil && (called || m.field == nil && m.property == nil):
		e := b.overloads(m.methods, x.TypeArgs, x.At)
		e.bare = x
		return e
	case m.isStaticProperty() && x.TypeArgs == nil:
		return b.selectPart(b.zero(self, x.At), m, ident(x.Text, x.At), x.At)
	case m.exists() && x.TypeArgs == nil:
		if !called || b.lookup(b.env.file, x.Text) == nil || b.partType(self, m).Kind == Function {
			return b.selectPart(b.this(x.At), m, ident(x.Text, x.At), x.At)
		}
	}
	return nil
}

func (b *body) this(at source.Span) Expr {
	if l := b.names["this"]; l != nil {
		return ref(b.capture(l, at), at)
	}
	if at.Text() == "this" {
		b.errorf(at, "'this' can be used only in an instance method")
	} else {
		b.errorf(at, "'%s' is an instance member, and there is no 'this' here", at.Text())
	}
	return bad(at)
}

// declaration refers to something at module scope.
func (b *body) declaration(decls []*decl, typeArgs []syntax.Type, at source.Span, called bool) Expr {
	d := b.single(decls, at)
	if d == nil || called {
		if templates := b.functions(decls); templates != nil {
			return b.overloads(templates, typeArgs, at)
		}
	}
	switch {
	case d == nil:
		return bad(at)
	case d.isType():
		t := b.namedType(b.env, d, typeArgs, at)
		if !t.hasTuple {
			return typeNamed(t, nil, at)
		}
		return typeNamed(t, b.throughAlias(d, &labelling{parts: b.allLabelsIn(b.env, typeArgs, nil)}), at)
	case typeArgs != nil:
		b.errorf(at, "'%s' takes no type arguments", d.name())
		return bad(at)
	}
	b.warnDeprecated(d.Head(), at)
	g := b.global(d, at)
	return &GlobalRef{Typed{at, g.Type}, g}
}

// selector finds what "X.name" means.
func (b *body) selector(x *syntax.Member, called bool) Expr {
	left := b.reference(x.X)
	switch left := left.(type) {
	case *moduleRef:
		if decls := b.qualified(b.env.file, left.file, x.Name.Text); decls != nil {
			return b.declaration(decls, x.TypeArgs, x.At, called)
		}
		if r := b.errorf(x.Name.At, "module '%s' exports nothing named '%s'", left.Span.Text(), x.Name.Text); r != nil {
			r.suggest(x.Name.At, x.Name.Text, b.exportedNames(left.file))
		}
		return bad(x.At)
	case *typeRef:
		m := b.memberOf(left.of, x.Name.Text)
		if m.methods != nil {
			e := b.overloads(m.methods, x.TypeArgs, x.At)
			e.owner = left.labels
			return e
		}
		if m.isStaticProperty() {
			return b.selectPart(b.zero(left.of, left.Span), m, x.Name, x.At)
		}
		if m.exists() {
			b.errorf(x.Name.At, "'%s' is not static: read it from a value of type '%s'", x.Name.Text, left.of)
			return bad(x.At)
		}
		return b.noMember(left.of, x.Name)
	}
	receiver := b.settle(b.load(left))
	t := receiver.Type()
	if t.Kind == Tuple {
		if e := b.labelled(receiver, x); e != nil {
			return e
		}
	}
	m := b.memberOf(t, x.Name.Text)
	switch {
	case m.methods != nil && (called || m.field == nil && m.property == nil):
		if t.Kind == opaque && m.methods[0].env.trait != m.methods[len(m.methods)-1].env.trait {
			b.misuse(x.Name.At, "'%s' is declared by both '%s' and '%s'; call it through one of them",
				x.Name.Text, m.methods[0].env.trait, m.methods[len(m.methods)-1].env.trait)
		}
		e := b.overloads(m.methods, x.TypeArgs, x.At)
		e.receiver = receiver
		return e
	case !m.exists():
		return b.noMember(t, x.Name)
	case m.isStaticProperty():
		b.errorf(x.Name.At, "'%s' is static: write '%s.%[1]s'", x.Name.Text, t)
		return bad(x.At)
	case x.TypeArgs != nil:
		b.errorf(x.Name.At, "'%s' takes no type arguments", x.Name.Text)
		return bad(x.At)
	case called && b.partType(t, m).Kind != Function && !isBad(receiver):
		b.errorf(x.Name.At, "'%s' is a field or property of type '%s', not a method", x.Name.Text, b.partType(t, m)).
			note(source.Span{}, "leave out the parentheses")
		return bad(x.At)
	}
	return b.selectPart(receiver, m, x.Name, x.At)
}

// partType returns the type of a field or property.
func (c *checker) partType(t *Type, m *member) *Type {
	if m.property != nil {
		return c.propertyType(t, m)
	}
	return c.fieldType(t, m.field)
}

// selectPart refers to a field or property.
func (b *body) selectPart(receiver Expr, m *member, name syntax.Ident, at source.Span) Expr {
	switch {
	case isBad(receiver):
		return bad(at)
	case m.property != nil:
		return &propertyRef{untyped(at), receiver, m, name}
	}
	return b.fieldOf(receiver, m.field, at)
}
