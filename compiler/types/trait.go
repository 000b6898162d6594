package types

import (
	"slices"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// A conformance is one trait that a type is declared to have.
type conformance struct {
	trait *Type
	at    source.Span

	// Where it is declared, unless it is built in:
	extension *extension
	env       *env
	written   syntax.Type
}

func (c *checker) conformancesOf(t *Type) []conformance {
	known := c.answers(t)
	if known.conformances != nil {
		return known.conformances
	}
	list := []conformance{}
	known.conformances = list // a condition may ask about t itself
	add := func(conf conformance) {
		if conf.trait.Kind == Trait && !slices.ContainsFunc(list, func(old conformance) bool { return old.trait == conf.trait }) {
			list = append(list, conf)
		}
	}
	for _, trait := range t.bounds {
		add(conformance{trait: trait})
	}
	if c.ordersByParts(t) {
		add(conformance{trait: c.libraryType("Comparable", t.Span)})
	}
	for _, x := range c.extensions[t.extensionKey()] {
		if len(x.syntax.Traits) == 0 {
			continue
		}
		e := c.applies(x, t)
		if e == nil {
			continue
		}
		for _, s := range x.syntax.Traits {
			add(conformance{c.resolveTrait(e, s), s.Span(), x, e, s})
		}
	}
	known.conformances = list
	return list
}

func (c *checker) conforms(t, trait *Type) bool {
	if c.noteQuestion(t, ""); !trait.modelled() {
		c.lookInto(trait)
	}
	return slices.ContainsFunc(c.conformancesOf(t), func(conf conformance) bool { return conf.trait == trait })
}

// meets reports whether t may be the argument of a parameter constrained to trait.
func (c *checker) meets(t, trait *Type) bool {
	if t != trait {
		return t.Kind == Invalid || c.conforms(t, trait)
	}
	return !slices.ContainsFunc(trait.decl.memberList(), func(d syntax.Decl) bool {
		s, ok := d.(*syntax.Func)
		return ok && s.Body == nil && !dispatchable(s)
	})
}

// becomes reports whether a t converts to a value of trait.
func (c *checker) becomes(t, trait *Type) bool {
	return trait.Kind == Trait && (t.Kind == Struct || t.Kind == Enum || t.Kind == opaque) && c.conforms(t, trait)
}

// dispatchable reports whether a trait's method can be called through a value.
func dispatchable(s *syntax.Func) bool {
	return !s.Static && len(s.TypeParams) == 0 && !mentionsThis(s.Result) &&
		!slices.ContainsFunc(s.Params, func(p *syntax.Param) bool { return mentionsThis(p.Type) })
}

func mentionsThis(s syntax.Type) bool {
	return bareName(s) == "this" || slices.ContainsFunc(typeParts(s), mentionsThis)
}

// typeParts returns the types written directly inside s.
func typeParts(s syntax.Type) []syntax.Type {
	switch s := s.(type) {
	case *syntax.NamedType:
		return s.Args
	case *syntax.ArrayType:
		return []syntax.Type{s.Elem}
	case *syntax.OptionalType:
		return []syntax.Type{s.Elem}
	case *syntax.TupleType:
		return s.Elems
	case *syntax.FuncType:
		return append(slices.Clip(s.Params), s.Result)
	}
	return nil
}

// checkConformance holds t to a trait, if the user's code gives it that trait.
func (c *checker) checkConformance(t *Type, conf conformance) {
	if inLibrary(conf.at) {
		return
	}
	e := conf.trait.env.bind(nil, nil)
	e.self, e.trait = t, conf.trait
	for _, d := range conf.trait.decl.memberList() {
		c.checkRequirement(t, conf, d, e)
	}
}

func (c *checker) checkRequirement(t *Type, conf conformance, d syntax.Decl, e *env) {
	name := d.Head().Name
	m := c.member(t, name.Text)
	met := true
	switch s := d.(type) {
	case *syntax.Func:
		if s.Body != nil {
			return
		}
		required := &template{syntax: s, env: e, owner: t}
		impl := c.findImpl(m, required)
		if met = impl != nil; met {
			for i, p := range impl.syntax.Params {
				if want := s.Params[i].Name.Text; p.Name.Text != want && !conf.trait.Library {
					c.warnf(p.Name.At, "parameter '%s' is named '%s' in trait '%s'", p.Name.Text, want, conf.trait)
				}
			}
		}
	case *syntax.Property:
		want := c.resolve(e, s.Type)
		switch p := m.property; {
		case p != nil:
			met = p.Static == s.Static && c.propertyType(t, m) == want && (s.Set == nil || p.Set != nil)
		case m.field != nil:
			met = !s.Static && c.fieldType(t, m.field) == want && (s.Set == nil || !m.field.Const)
		default:
			met = false
		}
	}
	if !met {
		r := c.errorf(conf.at, "'%s' does not implement '%s', required by trait '%s'", t, name.Text, conf.trait)
		r.note(name.At, "'%s' is required here", name.Text)
		for _, tp := range m.methods {
			r.note(tp.syntax.Name.At, "this one has a different signature")
		}
	}
}

func (c *checker) propertyType(t *Type, m *member) *Type {
	if get := m.property.get; get != nil {
		return c.signature(get).Result
	}
	return c.fieldType(t, m.field)
}

// findImpl returns the method among m that meets a requirement, or nil.
func (c *checker) findImpl(m *member, required *template) *template {
	for _, tp := range m.methods {
		if tp.syntax.Static != required.syntax.Static || !c.sameParams(tp, required) {
			continue
		}
		if tp.generic() {
			return tp
		}
		at := tp.syntax.Name.At
		have, want := c.result(c.signature(tp), at), c.result(c.signature(required), at)
		if have == want || c.becomes(have, want) || have.Kind == Invalid || want.Kind == Invalid {
			return tp
		}
	}
	return nil
}

// implement records that a value of trait may hold a t.
func (c *checker) implement(trait, t *Type, at source.Span) {
	c.lookInto(t)
	if _, known := trait.implemented[t]; known || c.dry {
		return
	}
	if trait.implemented == nil {
		trait.implemented = map[*Type]int{}
	}
	trait.implemented[t] = len(trait.Implementers)
	trait.Implementers = append(trait.Implementers, t)
	for _, method := range trait.Methods {
		c.addImpl(method, t, at)
	}
	for _, other := range trait.downcasts {
		if c.conforms(t, other) {
			c.implement(other, t, at)
		}
	}
	if trait.copied {
		c.chores = append(c.chores, chore{trait.copyOrigin, func() { c.copyBehindTrait(t) }})
	}
}

// crossCast records that values of one trait are tested for another.
func (c *checker) crossCast(from, to *Type, at source.Span) {
	c.lookInto(from)
	c.lookInto(to)
	if c.dry || slices.Contains(from.downcasts, to) {
		return
	}
	from.downcasts = append(from.downcasts, to)
	for _, t := range from.Implementers {
		if c.conforms(t, to) {
			c.implement(to, t, at)
		}
	}
}

// traitMethod returns the row for a method of a trait, adding it on first use.
func (c *checker) traitMethod(f *Func, at source.Span) *TraitMethod {
	if c.lookInto(f.Owner); f.row == nil {
		f.row = &TraitMethod{Trait: f.Owner, Name: f.Name, Params: paramTypes(f), Result: c.result(f, at), requirement: f}
		if !c.dry {
			f.Owner.Methods = append(f.Owner.Methods, f.row)
			for _, t := range f.Owner.Implementers {
				c.addImpl(f.row, t, at)
			}
		}
	}
	return f.row
}

// addImpl adds t's method to a row. It is filled in later, as finding it may
// check a body that converts more types.
func (c *checker) addImpl(method *TraitMethod, t *Type, at source.Span) {
	i := len(method.Impls)
	method.Impls = append(method.Impls, nil)
	c.later(func() { method.Impls[i] = c.impl(method, t, at) })
}

func (c *checker) impl(method *TraitMethod, t *Type, at source.Span) *Func {
	required := method.requirement.template
	m := c.member(t, method.Name)
	var target *Func
	if !required.accessor {
		tp := c.findImpl(m, required)
		if tp == nil {
			if t.Library && method.Trait.Library {
				c.errorf(at, "'%s' does not implement '%s', required by trait '%s'", t, method.Name, method.Trait)
			}
			return nil
		}
		if target = c.signature(tp); target.Result == method.Result {
			c.use(target, at)
			return target
		}
	} else if m.field == nil && m.property == nil {
		return nil
	}
	// A field, a property or a narrower result needs a method around it.
	f := &Func{Kind: Method, Name: method.Name, Owner: t, Span: at, Result: method.Result, Library: true}
	f.declareParams(t, method.Params)
	c.synthesise(f, func(b *body) Expr {
		this, args := ref(f.This, at), refs(f.Params, at)
		if target != nil {
			return b.emitCall(target, at, append([]Expr{this}, args...)...)
		}
		part := b.selectPart(this, m, ident(method.Name, at), at)
		if len(args) == 0 {
			return b.load(part)
		}
		place := b.target(part, false)
		return place.wrap(place.set(args[0]))
	})
	return f
}
