package types

import (
	"slices"
	"strings"

	"pepcheck/compiler/syntax"
)

// checkType checks the declaration of a struct, enum or trait.
func (c *checker) checkType(d *decl) {
	head := d.Head()
	params, _ := d.typeParams()
	c.checkTypeParams(params)
	if _, builtin := primitives[d.name()]; builtin {
		c.errorf(head.Name.At, "redefinition of the built-in type '%s'", d.name())
	}
	value := head.Attrs.Has("Value")
	switch s := d.Decl.(type) {
	case *syntax.Struct:
		c.checkAttributes(d.file, s.Attrs, onStruct)
	case *syntax.Enum:
		c.checkAttributes(d.file, s.Attrs, onEnum)
		c.checkCases(d, s)
	case *syntax.Trait:
		if c.checkAttributes(d.file, s.Attrs, onOther); s.Name.Text == "Shared" {
			c.errorf(s.Name.At, "'Shared' is a built-in constraint, so no trait can have that name")
		}
	}
	switch {
	case value && head.Attrs.Has("Shared"):
		c.errorf(head.Name.At, "[Value] type '%s' cannot be [Shared]: it is thread-safe exactly when all its fields are", d.name())
	case head.Attrs.Has("Equatable") && (value || isPlainEnum(d)):
		c.errorf(head.Name.At, "[Equatable] does not apply to '%s', which already compares by value", d.name())
	case head.Attrs.Has("Equatable") && d.named("==") != nil:
		c.errorf(d.named("==")[0].Head().Name.At, "[Equatable] type '%s' cannot declare '=='", d.name())
	}
	var t *Type
	if len(params) == 0 {
		if t = c.instantiate(d, nil, nil, head.Name.At); t.Kind == Invalid {
			return
		}
	}
	c.checkMembers(d, t, params)
}

func isPlainEnum(d *decl) bool {
	s, ok := d.Decl.(*syntax.Enum)
	return ok && !slices.ContainsFunc(s.Cases, func(k *syntax.Case) bool { return len(k.Params) > 0 })
}

func (c *checker) checkCases(d *decl, s *syntax.Enum) {
	plain := isPlainEnum(d)
	if plain && len(s.TypeParams) > 0 {
		c.errorf(s.Name.At, "enum '%s' cannot be generic, since none of its cases carries a value", s.Name.Text)
	}
	if !plain && s.Repr != nil {
		c.errorf(s.Repr.Span(), "an enum whose cases carry values cannot name an integer type")
	}
	seen := make(map[string]syntax.Ident, len(s.Cases))
	for _, k := range s.Cases {
		c.checkAttributes(d.file, k.Attrs, onOther)
		c.checkParams(d.file, k.Params)
		c.checkTypeNames(d.file, k, s.TypeParams)
		if first, ok := seen[k.Name.Text]; ok {
			c.redefinition(k.Name, first)
		} else if same := d.named(k.Name.Text); same != nil {
			c.redefinition(same[0].Head().Name, k.Name)
		}
		seen[k.Name.Text] = k.Name
		if !plain && k.Value != nil {
			c.errorf(k.Value.Span(), "an enum whose cases carry values cannot number them")
		}
	}
}

// checkMembers checks the members of a type or extension. T is the type that they
// belong to, or nil if it has params.
func (c *checker) checkMembers(d *decl, t *Type, params []*syntax.TypeParam) {
	overloads := overloadSet{}
	implicit := false
	for _, m := range d.memberList() {
		name := m.Head().Name
		first, _ := d.named(name.Text)[0].(*syntax.Func)
		s, isFunc := m.(*syntax.Func)
		if other := d.named(name.Text)[0]; other != m && (first == nil || !isFunc || first.Static != s.Static) {
			c.redefinition(name, other.Head().Name)
		}
		if _, isStruct := d.Decl.(*syntax.Struct); isStruct && d.Head().Attrs.Has("Shared") {
			c.checkSharedMember(d.name(), m)
		}
		c.checkTypeNames(d.file, m, params)
		switch m := m.(type) {
		case *syntax.Var:
			if c.checkAttributes(d.file, m.Attrs, onField); bareName(m.Type) == "void" {
				c.errorf(m.Type.Span(), "field '%s' cannot have type 'void'", name.Text)
			}
		case *syntax.Property:
			c.checkProperty(d, m)
		case *syntax.Func:
			if c.checkMethod(d, m, t); t == nil || len(m.TypeParams) > 0 {
				c.addOverload(overloads, m, nil)
			}
			if m.Attrs.Has("Implicit") {
				c.checkImplicit(d, m, implicit)
				implicit = true
			}
		}
	}
	if t != nil {
		c.useMembers(d, t, overloads)
	}
}

// useMembers checks the bodies that d gives t, but for generic ones. Overloads
// is nil if d is a trait of t.
func (c *checker) useMembers(d *decl, t *Type, overloads overloadSet) {
	if _, isStruct := d.Decl.(*syntax.Struct); isStruct && d.named("construct") == nil {
		c.use(c.signature(c.member(t, "construct").methods[0]), t.Span)
	}
	for _, decl := range d.memberList() {
		name := decl.Head().Name.Text
		if d.named(name)[0] != decl {
			continue
		}
		m := c.member(t, name)
		templates := m.methods
		if p := m.property; p != nil {
			templates = append(slices.Clip(templates), p.get, p.set)
		}
		for _, tp := range templates {
			if tp == nil || tp.generic() || tp.env.file.library || tp.syntax.Kind == syntax.Extern || tp.enumCase != nil {
				continue
			}
			if first := m.methods; tp.extension != nil && !tp.accessor && first[0].syntax.Static != tp.syntax.Static && !first[0].env.file.library {
				c.redefinition(tp.syntax.Name, first[0].syntax.Name)
			}
			f := c.signature(tp)
			if overloads != nil && !tp.accessor && tp.env.trait == nil {
				c.addOverload(overloads, tp.syntax, f)
			}
			// A trait's default body is checked for each type that gets it.
			if tp.syntax.Body != nil && (t.Kind != Trait || tp.extension != nil) {
				c.use(f, f.Span)
				c.checkDefaults(f)
				c.checkOperator(f)
			}
		}
	}
}

func (c *checker) checkOperator(f *Func) {
	switch f.Name {
	case "==", "!=", "<", "<=", ">", ">=", "!", "!!":
		if result := c.result(f, f.Span); result.Kind != Bool {
			c.errorf(f.Span, "operator '%s' must return 'bool', not '%s'", f.Name, result)
		}
	}
	if f.template.syntax.Kind == syntax.Operator && f.Name != "[]" && isArithmetic(f.Owner) && f.env.trait == nil &&
		len(f.Params) == 1 && isArithmetic(f.Params[0].Type) {
		c.errorf(f.Span, "operator '%s' of '%s' cannot take an operand of type '%s': the built-in operator applies",
			f.Name, f.Owner, f.Params[0].Type)
	}
}

func (c *checker) checkProperty(d *decl, p *syntax.Property) {
	c.checkAttributes(d.file, p.Attrs, onField)
	switch d.Decl.(type) {
	case *syntax.Struct:
		if p.Value != nil && !p.Stored {
			c.errorf(p.Value.Span(), "property '%s' has no storage, so it cannot have an initializer", p.Name.Text)
		}
	case *syntax.Extend, *syntax.Enum:
		if _, isEnum := d.Decl.(*syntax.Enum); p.Stored {
			c.errorf(p.Name.At, "property '%s' must be computed: only a struct can store one", p.Name.Text)
		} else if isEnum && p.Set != nil && !p.Static {
			c.errorf(p.Set.At, "a property of an enum cannot have a 'set' accessor")
		}
	}
}

func (c *checker) checkMethod(d *decl, s *syntax.Func, t *Type) {
	where, name := onMethod, s.Name
	if s.Kind == syntax.Constructor {
		where = onConstructor
	}
	c.checkSignature(d.file, s, where)
	plain := isPlainEnum(d) || t != nil && t.Kind == PlainEnum
	_, isEnum := d.Decl.(*syntax.Enum)
	switch {
	case s.Kind == syntax.Destructor && d.Head().Attrs.Has("Value"):
		c.errorf(name.At, "[Value] struct '%s' cannot have a destructor", d.name())
	case isEnum && isEnumMethod(Enum, name.Text) || plain && isEnumMethod(PlainEnum, name.Text):
		c.errorf(name.At, "'%s' is a built-in method of enums, and cannot be declared again", name.Text)
	case s.Kind != syntax.Operator:
	case s.Static:
		c.errorf(name.At, "operator '%s' cannot be static", name.Text)
	case !slices.Contains(operatorArities(name.Text), len(s.Params)):
		c.errorf(name.At, "operator '%s' cannot have %d parameters", name.Text, len(s.Params))
	case plain && (name.Text == "!!" || len(s.Params) == 2 || strings.HasSuffix(name.Text, "=") && name.Text != "<=" && name.Text != ">="):
		c.errorf(name.At, "a plain enum cannot declare this operator")
	}
}

func operatorArities(symbol string) []int {
	switch symbol {
	case "[]":
		return []int{1, 2}
	case "-", "+":
		return []int{0, 1}
	case "~", "!", "!!", "++", "--":
		return []int{0}
	}
	return []int{1}
}

func (c *checker) checkImplicit(d *decl, s *syntax.Func, second bool) {
	params, _ := d.typeParams()
	required := func(p *syntax.Param) bool { return p.Default == nil }
	switch {
	case second:
		c.errorf(s.Name.At, "'%s' already has an [Implicit] constructor", d.name())
	case len(s.Params) == 0 || slices.ContainsFunc(s.Params[1:], required):
		c.errorf(s.Name.At, "an [Implicit] constructor must be callable with one argument")
	case bareName(s.Params[0].Type) == d.name() || isParam(params, s.Params[0].Type):
		c.errorf(s.Params[0].At, "an [Implicit] constructor cannot take its own struct or a bare type parameter")
	}
}
