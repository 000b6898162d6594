package types

import (
	"strings"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// A reflection is a member, case or function, as a `static` block sees it.
type reflection interface {
	staticValue
	property(b *body, name syntax.Ident) staticValue // nil if there is none
	attributes() writtenAttributes
}

// writtenAttributes are attributes, and the file that gives their names a meaning.
type writtenAttributes struct {
	syntax.Attributes
	file *file
}

func (w writtenAttributes) attributes() writtenAttributes { return w }
func (writtenAttributes) static()                         {}

// A listed is one of several.
type listed struct {
	index int
	last  bool
}

func (l listed) position(name syntax.Ident) staticValue {
	switch name.Text {
	case "index":
		return count(l.index, name.At)
	case "is_last":
		return boolean(l.last, name.At)
	}
	return nil
}

// A reflectedMember is a field or property of a struct, or a value that a case carries.
type reflectedMember struct {
	*member
	writtenAttributes
	listed
	owner *Type
	of    *Type // its own type
}

func (m *reflectedMember) property(b *body, name syntax.Ident) staticValue {
	switch p := m.member.property; name.Text {
	case "name":
		return staticText(m.name)
	case "Type":
		return staticType{m.of}
	case "type_name":
		return staticText(b.spelling(m.of))
	case "is_const":
		return boolean(p == nil && m.field.Const || p != nil && p.Set == nil, name.At)
	case "is_property":
		return boolean(p != nil, name.At)
	}
	return m.position(name)
}

type reflectedCase struct {
	*Case
	writtenAttributes
	listed
	owner *Type
}

func (k *reflectedCase) property(b *body, name syntax.Ident) staticValue {
	switch name.Text {
	case "name":
		return staticText(k.Name)
	case "value":
		return b.intLiteral(&syntax.IntLit{Extent: name.Extent, Value: uint64(max(k.Value, -k.Value)), Negative: k.Value < 0})
	case "values":
		values := staticList{}
		for i, p := range k.owner.decl.Decl.(*syntax.Enum).Cases[k.Index].Params {
			f, written := k.Fields[i], writtenAttributes{p.Attrs, k.file}
			values = append(values, &reflectedMember{&member{name: f.Name, field: f}, written, listed{i, i == len(k.Fields)-1}, k.owner, b.fieldType(k.owner, f)})
		}
		return values
	}
	return k.position(name)
}

type reflectedFunc struct {
	decl *decl
	writtenAttributes
}

func (f *reflectedFunc) property(_ *body, name syntax.Ident) staticValue {
	if name.Text == "name" {
		return staticText(f.decl.name())
	}
	return nil
}

// reflect evaluates a call of one of the `reflect` functions.
func (b *body) reflect(function *syntax.Member, args []staticValue, at source.Span) staticValue {
	name, written := function.Name.Text, function.TypeArgs
	var value staticValue
	switch {
	case len(written) == 0:
		value = b.reflectValues(name, args, at)
	case len(args) > 0 || len(written) > 2:
	case name == "functions_with" && len(written) == 1:
		value = b.functionsWith(written[0], at)
	default:
		switch t := b.resolve(b.env, written[0]); {
		case t.Kind == Invalid:
			value = failure(at)
		case len(written) == 1:
			value = b.reflectType(name, t, at)
		case name == "is_same":
			value = boolean(t == b.resolve(b.env, written[1]), at)
		case t.decl == nil:
			value = b.askAttribute(writtenAttributes{}, name, written[1], at)
		default:
			value = b.askAttribute(writtenAttributes{t.decl.Head().Attrs, t.decl.file}, name, written[1], at)
		}
	}
	if value == nil {
		b.errorf(function.Name.At, "'reflect' has no function '%s' that takes these arguments", name)
		return failure(at)
	}
	return value
}

func (b *body) reflectValues(name string, args []staticValue, at source.Span) staticValue {
	done := &Const{Typed: Typed{at, basic[Void]}}
	if len(args) == 0 {
		return nil
	}
	text, isText := args[len(args)-1].(staticText)
	holds, isCondition := args[0].(*Const)
	option, isOption := args[0].(staticText)
	switch {
	case name == "print" && len(args) == 1:
		return done
	case !isText || len(args) > 2:
	case name == "error" && len(args) == 1, name == "assert" && isCondition && holds.Bits == 0:
		b.errorf(at, "%s", string(text))
		return failure(at)
	case name == "assert" && isCondition:
		return done
	case name == "has_build_option" && len(args) == 1:
		_, defined := b.buildOption(string(option), at)
		return boolean(defined, at)
	case name == "build_option" && isOption:
		if value, defined := b.buildOption(string(option), at); defined {
			return staticText(value)
		}
		if len(args) == 2 {
			return text
		}
		b.errorf(at, "the build option '%s' is not defined", string(option))
		return failure(at)
	}
	return nil
}

func (c *checker) buildOption(name string, at source.Span) (value string, defined bool) {
	value, defined, problems := c.loaded.Option(name, at)
	c.diagnostics = append(c.diagnostics, problems...)
	return value, defined
}

func (b *body) reflectType(name string, t *Type, at source.Span) staticValue {
	isStruct, isEnum := t.Kind == Struct && !t.isPointer(), t.Kind == Enum || t.Kind == PlainEnum
	switch name {
	case "name":
		return staticText(b.spelling(t))
	case "is_struct":
		return boolean(isStruct, at)
	case "is_enum":
		return boolean(isEnum, at)
	case "is_trait":
		return boolean(t.Kind == Trait, at)
	case "is_reference":
		return boolean((isStruct || isEnum) && t.IsReference(), at)
	case "cases":
		if isEnum {
			return b.casesOf(t)
		}
		b.errorf(at, "'cases' needs an enum, not '%s'", t)
	case "properties", "fields":
		switch {
		case !isStruct:
			b.errorf(at, "'%s' needs a struct, not '%s'", name, t)
		case name == "fields" && t.decl.file != b.env.file:
			b.errorf(at, "'fields' of '%s' is only available in the file that declares '%[1]s'; use 'properties'", t)
		default:
			return b.membersOf(t, name == "fields")
		}
	default:
		return nil
	}
	return failure(at)
}

// spelling names a type. A number type has two names, such as char and i8, and a Type does not
// keep the one written. It gets the name by which the program first declares a field of it.
func (c *checker) spelling(t *Type) string {
	if t.decl != nil {
		return t.String()
	}
	for _, f := range c.files {
		if f.library {
			continue
		}
		for _, d := range f.decls {
			for _, m := range d.memberList() {
				if field, ok := m.(*syntax.Var); ok {
					if kind, ok := primitives[bareName(field.Type)]; ok && kind == t.Kind {
						return bareName(field.Type)
					}
				}
			}
		}
	}
	return t.String()
}

func (b *body) casesOf(t *Type) staticList {
	b.declareParts(t)
	cases := staticList{}
	for i, k := range t.decl.Decl.(*syntax.Enum).Cases {
		cases = append(cases, &reflectedCase{t.Cases[i], writtenAttributes{k.Attrs, t.decl.file}, listed{i, i == len(t.Cases)-1}, t})
	}
	return cases
}

// membersOf lists what a struct stores, or else its fields and properties that are public.
func (b *body) membersOf(t *Type, stored bool) staticList {
	members := staticList{}
	var last *reflectedMember
	for _, d := range t.decl.memberList() {
		m := b.member(t, d.Head().Name.Text)
		if _, method := d.(*syntax.Func); method || stored && m.field == nil || !stored && (strings.HasPrefix(m.name, "_") || m.isStaticProperty()) {
			continue
		}
		if stored {
			m = &member{name: m.name, field: m.field}
		}
		last = &reflectedMember{m, writtenAttributes{d.Head().Attrs, t.decl.file}, listed{index: len(members)}, t, b.partType(t, m)}
		members = append(members, last)
	}
	if last != nil {
		last.last = true
	}
	return members
}

func (b *body) functionsWith(attribute syntax.Type, at source.Span) staticValue {
	functions := staticList{}
	for _, f := range b.files {
		for _, d := range f.decls {
			if written := (writtenAttributes{d.Head().Attrs, f}); d.isFunc() && !f.modelled && b.findAttribute(written, attribute) != nil {
				functions = append(functions, &reflectedFunc{d, written})
			}
		}
	}
	b.spend(len(functions), at)
	return functions
}

// askAttribute answers has_attribute and attribute, and returns nil for another question.
func (b *body) askAttribute(on writtenAttributes, question string, attribute syntax.Type, at source.Span) staticValue {
	switch a := b.findAttribute(on, attribute); {
	case question == "has_attribute":
		return boolean(a != nil, at)
	case question != "attribute":
		return nil
	case a != nil:
		return b.attributeValue(on.file, a)
	}
	b.errorf(at, "there is no attribute '%s' here; test for it with 'has_attribute'", attribute.Span().Text())
	return failure(at)
}

func (b *body) findAttribute(on writtenAttributes, attribute syntax.Type) *syntax.Attribute {
	if name := bareName(attribute); builtInAttributes[name].sites != 0 && b.lookup(b.env.file, name) == nil {
		return on.Find(name)
	}
	wanted := b.resolve(b.env, attribute).decl
	for _, a := range on.Attributes {
		if d := b.declaredAttribute(on.file, a); d != nil && d == wanted {
			return a
		}
	}
	return nil
}
