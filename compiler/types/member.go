package types

import (
	"slices"
	"strings"

	"pepcheck/compiler/load"
	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// A member is all that one name means in one type.
type member struct {
	name     string
	field    *Field // also the storage of a property
	property *property
	methods  []*template // static ones too, and the constructor of enumCase
	enumCase *Case
}

// A property is a declared property of one type. An accessor without a body has
// no template, unless it is a trait's requirement.
type property struct {
	*syntax.Property
	get, set *template
}

var noSuchMember = &member{}

// declarers says what has a member of some name.
type declarers uint8

const (
	someType declarers = 1 << iota
	someTrait
)

// builtInMembers are the names of members that no source need declare.
var builtInMembers = []string{"construct", "name", "from_value", "compare"}

func (m *member) exists() bool {
	return m.field != nil || m.property != nil || m.methods != nil || m.enumCase != nil
}

func (m *member) isStaticProperty() bool { return m.property != nil && m.property.Static }

// An extension is an `extend` declaration.
type extension struct {
	*decl
	syntax *syntax.Extend
	params []*syntax.TypeParam // the names in its target that stand for any type; they have no place
}

// An extensionKey is a target without its arguments.
type extensionKey struct {
	decl *decl
	kind Kind // of a type that has no declaration
}

func (t *Type) extensionKey() extensionKey {
	if t.decl != nil {
		return extensionKey{decl: t.decl}
	}
	return extensionKey{kind: t.Kind}
}

func (c *checker) indexExtension(d *decl, s *syntax.Extend) {
	x := &extension{decl: d, syntax: s}
	var head *decl
	var args []syntax.Type
	switch target := s.Target.(type) {
	case *syntax.NamedType:
		head, args = c.single(c.lookupPath(d.file, target.Path, nil), target.At), target.Args
	case *syntax.ArrayType:
		head, args = c.single(c.lookup(c.prelude, "Array"), target.At), []syntax.Type{target.Elem}
	case *syntax.OptionalType:
		head, args = c.single(c.lookup(c.prelude, "Optional"), target.At), []syntax.Type{target.Elem}
	}
	c.collectParams(x, args)
	key := extensionKey{decl: head}
	// Our library's targets are known to be right, and most programs never make those types.
	trusted := d.file.modelled && head != nil && head.isStruct()
	if !trusted && (head == nil || !head.isType() || len(x.params) == 0) {
		t := c.resolve(d.file.env, s.Target)
		if t.Kind == Tuple || t.Kind == Function || t.Kind == Void {
			c.errorf(s.Target.Span(), "'%s' cannot be extended", t)
			return
		}
		key = t.extensionKey()
	} else if _, isAlias := head.Decl.(*syntax.Alias); isAlias {
		c.errorf(s.Target.Span(), "the generic alias '%s' cannot be extended; extend the type that it names", head.name())
		return
	}
	d.file.extensions = append(d.file.extensions, x)
	c.extensions[key] = append(c.extensions[key], x)
}

func (c *checker) collectParams(x *extension, args []syntax.Type) {
	for _, arg := range args {
		if name := bareName(arg); name != "" && !c.isTypeName(x.file, name) {
			x.params = append(x.params, &syntax.TypeParam{Name: syntax.Ident{Text: name}})
		}
		c.collectParams(x, typeParts(arg))
	}
}

func (c *checker) isTypeName(f *file, name string) bool {
	_, primitive := primitives[name]
	return primitive || slices.ContainsFunc(c.lookup(f, name), (*decl).isType)
}

// applies returns the meaning of x's names as an extension of t, or nil.
func (c *checker) applies(x *extension, t *Type) *env {
	e := x.file.env.bind(x.params, make([]*Type, len(x.params)))
	c.infer(e, x.syntax.Target, t)
	if slices.Contains(e.types, nil) || c.resolve(e, x.syntax.Target) != t {
		return nil
	}
	e.self = t
	for i, bounds := range x.syntax.Bounds {
		if i < len(t.Args) && c.unmetBound(t.Args[i], bounds, e) != "" {
			return nil
		}
	}
	return e
}

// member returns what a name means in t: its own members, its extensions', and
// the default bodies of its traits.
func (c *checker) member(t *Type, name string) *member {
	c.noteQuestion(t, name)
	known := c.answers(t)
	if m := known.member(name); m != nil {
		return m
	}
	declarers := c.memberNamed[name]
	if declarers == 0 {
		return noSuchMember // as for most names that a method mentions, so that is not worth an entry
	}
	m := &member{name: name}
	known.addMember(m)
	if t.decl != nil {
		c.addParts(m, t, name)
		c.addDecls(m, t, t.decl.named(name), t.env, nil)
	}
	for _, x := range c.extensions[t.extensionKey()] {
		if decls := x.named(name); decls != nil {
			if e := c.applies(x, t); e != nil {
				c.addDecls(m, t, decls, e, x)
			}
		}
	}
	if name == "construct" {
		if m.methods == nil && t.Kind == Struct {
			m.methods = []*template{{syntax: madeUp(name, syntax.Constructor, t.Span), env: t.env, owner: t}}
		}
		return m
	}
	if declarers&someTrait != 0 {
		for _, conf := range c.conformancesOf(t) {
			c.addDefaults(m, t, conf.trait, name)
		}
	}
	if m.methods == nil {
		c.addEnumMethod(m, t, name)
	}
	if m.methods == nil && name == "compare" && c.ordersByParts(t) {
		s := madeUp(name, syntax.Ordinary, t.Span)
		s.Result = typeName("int", t.Span)
		m.methods = []*template{c.derivedTemplate(t, s, (*body).compareParts, "this")}
	}
	return m
}

// madeUp returns a declaration without parameters for a function that has no source.
func madeUp(name string, kind syntax.FuncKind, at source.Span) *syntax.Func {
	s := &syntax.Func{Kind: kind}
	s.At, s.Name = at, ident(name, at)
	return s
}

func ident(name string, at source.Span) syntax.Ident {
	return syntax.Ident{Extent: syntax.Extent{At: at}, Text: name}
}

func typeName(name string, at source.Span) *syntax.NamedType {
	return &syntax.NamedType{Extent: syntax.Extent{At: at}, Path: syntax.Path{ident(name, at)}}
}

// addParts adds the field or case with this name.
func (c *checker) addParts(m *member, t *Type, name string) {
	c.declareParts(t)
	d := t.decl
	if d.partsByName == nil {
		d.partsByName = make(map[string]int, len(t.Fields)+len(t.Cases))
		for i, f := range t.Fields {
			d.partsByName[f.Name] = i
		}
		for i, k := range t.Cases {
			d.partsByName[k.Name] = i
		}
	}
	i, ok := d.partsByName[name]
	switch {
	case !ok:
	case t.Cases == nil:
		m.field = t.Fields[i]
	default:
		m.enumCase = t.Cases[i]
		declared := t.decl.Decl.(*syntax.Enum).Cases[i]
		s := &syntax.Func{Header: declared.Header, Static: true, Params: declared.Params, Result: typeName("this", declared.At)}
		m.methods = []*template{{syntax: s, env: t.env, owner: t, enumCase: m.enumCase}}
	}
}

func (c *checker) addDecls(m *member, t *Type, decls []syntax.Decl, e *env, x *extension) {
	for _, d := range decls {
		switch s := d.(type) {
		case *syntax.Func:
			m.methods = append(m.methods, &template{syntax: s, env: e, owner: t, extension: x})
		case *syntax.Property:
			if m.property == nil {
				m.property = newProperty(s, t, e, x, m.field)
			}
		}
	}
}

func newProperty(s *syntax.Property, t *Type, e *env, x *extension, storage *Field) *property {
	accessor := func(a *syntax.Accessor) *template {
		if a == nil || a.Body == nil && storage != nil {
			return nil
		}
		f := &syntax.Func{Header: s.Header, Static: s.Static, Body: a.Body, Result: s.Type}
		if a == s.Set {
			f.Params = []*syntax.Param{{Extent: a.Extent, Name: ident("value", a.At), Type: s.Type}}
			f.Result = typeName("void", a.At)
		}
		return &template{syntax: f, env: e, owner: t, extension: x, accessor: true, storage: storage}
	}
	return &property{s, accessor(s.Get), accessor(s.Set)}
}

// addDefaults adds the trait's bodies that t does not replace. An opaque type
// gets the bare requirements too.
func (c *checker) addDefaults(m *member, t, trait *Type, name string) {
	for _, d := range trait.decl.named(name) {
		e := trait.env.bind(nil, nil)
		e.self, e.trait = t, trait
		switch s := d.(type) {
		case *syntax.Func:
			tp := &template{syntax: s, env: e, owner: t}
			replaced := func(own *template) bool { return own.env.trait != trait && c.sameParams(own, tp) }
			if t.Kind == opaque || s.Body != nil && !slices.ContainsFunc(m.methods, replaced) {
				m.methods = append(m.methods, tp)
			}
		case *syntax.Property:
			if (t.Kind == opaque || s.Get.Body != nil) && !m.exists() {
				m.property = newProperty(s, t, e, nil, nil)
			}
		}
	}
}

// sameParams reports whether two functions could not be told apart by a call.
// Generic ones are compared by their shape alone.
func (c *checker) sameParams(a, b *template) bool {
	if len(a.syntax.Params) != len(b.syntax.Params) || len(a.syntax.TypeParams) != len(b.syntax.TypeParams) {
		return false
	}
	return a.generic() || slices.Equal(paramTypes(c.signature(a)), paramTypes(c.signature(b)))
}

// memberOf is member as the code of b sees it. Our library's internals are hidden
// from programs, and a program's extensions do not change the library's meaning.
func (b *body) memberOf(t *Type, name string) *member {
	m := b.member(t, name)
	from := b.env.file
	if m == noSuchMember {
		return m
	}
	visible := func(tp *template) bool {
		declared := tp.env.file
		switch {
		case declared.modelled:
			return from.modelled || !strings.HasPrefix(name, "_") || tp.syntax.Attrs.Has("__Public")
		case from.modelled:
			return t.decl != nil && !t.modelled() || !m.methods[0].env.file.modelled
		}
		return tp.extension == nil || b.origin != nil || from.sees(tp.extension) || b.isRequired(t, name)
	}
	hidden := func(tp *template) bool { return !visible(tp) }
	if t.modelled() && !from.modelled && m.methods == nil && strings.HasPrefix(name, "_") && (m.property == nil || m.property.get == nil || hidden(m.property.get)) {
		return noSuchMember
	}
	if p := m.property; p != nil && p.get != nil && p.get.extension != nil && !from.modelled && hidden(p.get) {
		return noSuchMember
	}
	if !slices.ContainsFunc(m.methods, hidden) {
		return m
	}
	seen := *m
	if seen.methods = slices.DeleteFunc(slices.Clone(m.methods), hidden); len(seen.methods) == 0 {
		seen.methods = nil
	}
	return &seen
}

// isRequired reports whether a trait of t declares this name. Such a member can be
// used wherever t can, whichever extension supplies it.
func (c *checker) isRequired(t *Type, name string) bool {
	return slices.ContainsFunc(c.conformancesOf(t), func(conf conformance) bool { return conf.trait.decl.named(name) != nil })
}

// sees reports whether the code of f may use what an extension of the user's adds.
func (f *file) sees(x *extension) bool {
	module := x.file.loaded.Module
	if x.file == f || module == f.loaded.Module {
		return x.file == f || x.syntax.Visibility != syntax.Private
	}
	if f.imported == nil {
		f.imported = map[*load.Module]bool{}
		seen := map[*file]bool{}
		var reach func(from *file)
		reach = func(from *file) {
			for _, imp := range from.imports {
				if (from == f || imp.Reexport) && !seen[imp.target] {
					seen[imp.target], f.imported[imp.target.loaded.Module] = true, true
					reach(imp.target)
				}
			}
		}
		reach(f)
	}
	return x.syntax.Visibility == syntax.Exported && f.imported[module]
}
