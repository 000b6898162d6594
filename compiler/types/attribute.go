package types

import (
	"maps"
	"slices"
	"strings"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// A site is a set of the places where an attribute can stand.
type site uint16

const (
	onStruct site = 1 << iota
	onEnum
	onFunction
	onMethod
	onConstructor
	onParam
	onField
	onGlobal
	onStatement
	onOther

	callable = onFunction | onMethod | onConstructor
	anywhere = ^site(0)
)

// A builtInAttribute says where one may stand, and what it takes.
type builtInAttribute struct {
	sites    site
	params   []string // strings, but for Equatable's, which are bools
	required int
}

var builtInAttributes = map[string]builtInAttribute{
	"Value": {sites: onStruct | onEnum}, "Shared": {sites: onStruct | onEnum}, "Isolated": {sites: onStruct}, "Attribute": {sites: onStruct},
	"Implicit": {sites: onConstructor}, "ThreadLocal": {sites: onGlobal},
	"Move": {sites: onParam}, "MoveSource": {sites: onParam}, "Locked": {sites: onParam},
	"Cold": {sites: callable}, "Inline": {sites: callable},
	"Test": {sites: onFunction}, "Likely": {sites: onStatement}, "Unlikely": {sites: onStatement},

	"Equatable":   {onStruct | onEnum | onField, []string{"include", "exclude", "ordered"}, 0},
	"NotCopyable": {onStruct | onEnum, []string{"reason"}, 0},
	"Alias":       {callable, []string{"alias", "parameter"}, 2},
	"Rename":      {callable, []string{"old_name", "new_name"}, 2},
	"Unsafe":      {callable, []string{"checks"}, 1},
	"ShouldPanic": {onFunction, []string{"message"}, 0},
	"Deprecated":  {anywhere, []string{"message", "replacement"}, 0},
	"Link":        {anywhere, []string{"lib", "path", "name"}, 0},
	"Export":      {anywhere, []string{"name"}, 0},
	"Target":      {anywhere &^ onField, []string{"condition"}, 1},
	"BuildOption": {anywhere &^ onField, []string{"name"}, 1},
}

var unsafeCheckNames = []string{"overflow", "shift", "divide", "bounds", "null", "all"}

func (c *checker) checkAttributes(f *file, attrs syntax.Attributes, where site) {
	if f.library {
		return
	}
	for _, a := range attrs {
		name, at := a.Name.String(), a.Name.Span()
		builtIn, known := builtInAttributes[name]
		switch {
		case name == "ThreadLocal" && where != onGlobal:
			c.errorf(at, "[ThreadLocal] applies only to a module-scope variable")
		case known && builtIn.sites&where == 0:
			c.errorf(at, "attribute '%s' does not apply here", name)
		case !known && c.declaredAttribute(f, a) == nil:
			c.errorf(at, "unknown attribute '%s'", name).suggest(at, name, slices.Collect(maps.Keys(builtInAttributes)))
		case len(a.Args) > 0 || !known || builtIn.required > 0:
			c.attributeValue(f, a)
		}
	}
}

// declaredAttribute returns the [Attribute] struct that a names, or nil. A bare name needs
// no import: it is looked for in the file's scope, then in the modules that the file
// imports, and then among all that the program's files export.
func (c *checker) declaredAttribute(f *file, a *syntax.Attribute) *decl {
	var found []*decl
	add := func(more []*decl) {
		for _, d := range more {
			if d.Head().Attrs.Has("Attribute") && !slices.Contains(found, d) {
				found = append(found, d)
			}
		}
	}
	add(c.lookupPath(f, a.Name, nil))
	if name := a.Name[0].Text; found == nil && len(a.Name) == 1 && builtInAttributes[name].sites == 0 {
		for _, imp := range f.imports {
			add(c.exports(imp.target, name, nil))
		}
		if found == nil {
			for _, other := range c.files {
				add(c.exports(other, name, nil))
			}
		}
	}
	return c.single(found, a.Name.Span())
}

// attributeValue evaluates an attribute that is written in f, and reports what is wrong with its arguments.
func (c *checker) attributeValue(f *file, a *syntax.Attribute) staticValue {
	if builtIn, ok := builtInAttributes[a.Name.String()]; ok {
		return c.builtInAttributeValue(builtIn, a)
	}
	t := c.instantiate(c.declaredAttribute(f, a), nil, nil, a.At)
	if t.Kind != Struct {
		return failure(a.At)
	}
	value := attributeValue{}
	set := func(field *Field, in *env, x syntax.Expr) {
		b := c.newBody(&Func{}, in)
		if value[field.Name] = b.staticAs(b.evaluate(x), c.fieldType(t, field)); value[field.Name] == nil {
			c.errorf(x.Span(), "'%s' of attribute '%s' needs a constant of type '%s'", field.Name, t, field.Type)
			value[field.Name] = failure(a.At)
		}
		b.retire()
	}
	for _, field := range c.layOut(t).Fields {
		switch {
		case field.value != nil:
			set(field, t.env, field.value)
		case field.Type == c.str:
			value[field.Name] = staticText("")
		default:
			value[field.Name] = c.zero(field.Type, a.At)
		}
	}
	params := attributeParams(t, len(a.Args))
	names := make([]string, len(params))
	for i, p := range params {
		names[i] = p.name
	}
	for i, x := range c.attributeArgs(a, names) {
		switch p := params[i]; {
		case x == nil && p.otherwise == nil:
			c.errorf(a.At, "attribute '%s' needs its argument '%s'", t, p.name)
		case p.field == nil:
		case x == nil:
			set(p.field, t.env, p.otherwise)
		default:
			set(p.field, f.env, x)
		}
	}
	return value
}

// An attributeParam is one thing that an [Attribute] struct takes.
type attributeParam struct {
	name      string
	field     *Field      // that it sets; may be nil
	otherwise syntax.Expr // nil if it is required
}

// attributeParams lists the fields of t, or the parameters of its first constructor that has room for n arguments.
func attributeParams(t *Type, n int) (params []attributeParam) {
	constructors := t.decl.named("construct")
	if constructors == nil {
		for _, f := range t.Fields {
			params = append(params, attributeParam{f.Name, f, f.value})
		}
		return params
	}
	roomy := slices.IndexFunc(constructors, func(d syntax.Decl) bool { return len(d.(*syntax.Func).Params) >= n })
	s := constructors[max(roomy, 0)].(*syntax.Func)
	for _, p := range s.Params {
		one, target := attributeParam{name: p.Name.Text, otherwise: p.Default}, assignedFrom(s, p)
		if i := slices.IndexFunc(t.Fields, func(f *Field) bool { return f.Name == target }); i >= 0 {
			one.field = t.Fields[i]
		}
		params = append(params, one)
	}
	return params
}

// assignedFrom names the field that a constructor stores a parameter in.
func assignedFrom(constructor *syntax.Func, p *syntax.Param) string {
	if p.Field {
		return p.Name.Text
	}
	for _, s := range constructor.Body.Block().Stmts {
		if s, ok := s.(*syntax.ExprStmt); ok {
			if x, ok := s.X.(*syntax.Assign); ok && x.Value.Span().Text() == p.Name.Text {
				return strings.TrimPrefix(x.Target.Span().Text(), "this.")
			}
		}
	}
	return ""
}

// attributeArgs returns the argument for each of the parameters, or nil where there is none.
func (c *checker) attributeArgs(a *syntax.Attribute, params []string) []syntax.Expr {
	args := make([]syntax.Expr, len(params))
	for i, arg := range a.Args {
		if arg.Name.Text != "" {
			i = slices.Index(params, arg.Name.Text)
		}
		switch {
		case i < 0:
			c.errorf(arg.Name.At, "attribute '%s' has no argument named '%s'", a.Name, arg.Name.Text)
		case i >= len(params):
			c.errorf(arg.Value.Span(), "too many arguments to attribute '%s': expected %d, have %d", a.Name, len(params), len(a.Args))
		case args[i] != nil:
			c.errorf(arg.Value.Span(), "argument '%s' is given twice", params[i])
		default:
			args[i] = arg.Value
		}
	}
	return args
}

func (c *checker) builtInAttributeValue(builtIn builtInAttribute, a *syntax.Attribute) staticValue {
	kind, value := a.Name.String(), attributeValue{}
	for i, x := range c.attributeArgs(a, builtIn.params) {
		name := builtIn.params[i]
		text, isText := joinedLiterals(x)
		flag, isFlag := x.(*syntax.BoolLit)
		value[name] = staticText(text)
		switch {
		case x == nil && i < builtIn.required:
			c.errorf(a.At, "attribute '%s' needs its argument '%s'", kind, name)
		case kind == "Equatable":
			if value[name] = boolean(isFlag && flag.Value || x == nil && name == "include", a.At); x != nil && !isFlag {
				c.errorf(x.Span(), "'%s' of attribute '%s' needs 'true' or 'false'", name, kind)
			}
		case x == nil || kind == "BuildOption":
		case kind == "Target":
			value[name] = staticText(x.Span().Text())
		case !isText:
			c.errorf(x.Span(), "'%s' of attribute '%s' needs a string", name, kind)
		case kind == "Unsafe":
			for check := range strings.SplitSeq(text, ",") {
				if !slices.Contains(unsafeCheckNames, strings.TrimSpace(check)) {
					c.errorf(x.Span(), "unknown check %q: expected one of %s", check, strings.Join(unsafeCheckNames, ", "))
				}
			}
		}
	}
	return value
}

// joinedLiterals returns the text of string literals with + between them.
func joinedLiterals(x syntax.Expr) (text string, ok bool) {
	switch x := x.(type) {
	case *syntax.StringLit:
		return x.Value, true
	case *syntax.Binary:
		left, leftOK := joinedLiterals(x.X)
		right, rightOK := joinedLiterals(x.Y)
		return left + right, leftOK && rightOK && x.Op.Text == "+"
	}
	return "", false
}

// stringArg returns the text that an attribute has for its ith parameter, or "".
func stringArg(a *syntax.Attribute, i int) string {
	for at, arg := range a.Args {
		if arg.Name.Text != "" {
			at = slices.Index(builtInAttributes[a.Name.Last().Text].params, arg.Name.Text)
		}
		if at == i {
			text, _ := joinedLiterals(arg.Value)
			return text
		}
	}
	return ""
}

// internalAttributes returns the library's [__X] attributes, or nil.
func internalAttributes(attrs syntax.Attributes) Attributes {
	var found Attributes
	for _, a := range attrs {
		if name := a.Name[0].Text; strings.HasPrefix(name, "__") && inLibrary(a.At) {
			if found == nil {
				found = Attributes{}
			}
			found[name] = stringArg(a, 0)
		}
	}
	return found
}

// warnDeprecated warns of a use of h, unless it is within h itself.
func (c *checker) warnDeprecated(h *syntax.Header, at source.Span) {
	a := h.Attrs.Find("Deprecated")
	if a == nil || at.File == h.At.File && h.At.Start <= at.Start && at.End <= h.At.End {
		return
	}
	why := stringArg(a, 0)
	if why != "" {
		why = ": " + why
	}
	c.warnf(at, "'%s' is deprecated%s [deprecated]", h.Name.Text, why)
}
