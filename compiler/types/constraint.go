package types

import (
	"fmt"
	"slices"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// checkConstrainedGenerics checks each of the user's generics that has a
// constraint once, with opaque types that offer only what the constraints do.
// It comes last, because it leaves specialisations behind that no program has.
func (c *checker) checkConstrainedGenerics() {
	c.dry = true
	for _, f := range c.files {
		if f.library {
			continue
		}
		for _, d := range f.decls {
			if d.isFunc() && !d.override {
				c.checkOnce(d.function(), false)
			} else if _, isTrait := d.Decl.(*syntax.Trait); d.isType() && !isTrait {
				c.checkTypeOnce(d)
			}
		}
		for _, x := range f.extensions {
			c.checkExtensionOnce(x)
		}
	}
}

func constrained(params []*syntax.TypeParam) bool {
	return slices.ContainsFunc(params, func(p *syntax.TypeParam) bool { return len(p.Bounds) > 0 })
}

func (c *checker) checkTypeOnce(d *decl) {
	params, _ := d.typeParams()
	if len(params) > 0 && !constrained(params) {
		return
	}
	if t := c.instantiate(d, c.opaqueArgs(params, d.file.env), nil, d.Head().Name.At); t.decl == d {
		c.checkMethodsOnce(d, t.env, nil)
	}
}

// checkExtensionOnce gives each parameter the constraints of both the extension
// and the type that it extends.
func (c *checker) checkExtensionOnce(x *extension) {
	target, _ := x.syntax.Target.(*syntax.NamedType)
	if target == nil {
		return
	}
	var args []*Type
	if d := c.single(c.lookupPath(x.file, target.Path, nil), target.At); len(x.params) > 0 {
		params, _ := d.typeParams()
		if len(params) != len(target.Args) || len(params) != len(x.params) {
			return
		}
		args = c.opaqueArgs(params, d.file.env)
		var added []*syntax.TypeParam
		for i, p := range x.params {
			added = append(added, &syntax.TypeParam{Name: ident(p.Name.Text, target.Args[i].Span())})
			if i < len(x.syntax.Bounds) {
				added[i].Bounds = x.syntax.Bounds[i]
			}
		}
		for i, more := range c.opaqueArgs(added, x.file.env) {
			switch inherited := args[i]; {
			case len(added[i].Bounds) == 0:
			case len(params[i].Bounds) == 0 || more.Kind == Invalid:
				args[i] = more
			case inherited.Kind == opaque:
				inherited.bounds, inherited.Shared = append(inherited.bounds, more.bounds...), inherited.Shared || more.Shared
			}
		}
	}
	e := x.file.env.bind(x.params, args)
	if e.self = c.resolve(e, target); e.self.Kind != Invalid {
		c.checkMethodsOnce(x.decl, e, x)
	}
}

func (c *checker) checkMethodsOnce(d *decl, e *env, x *extension) {
	for _, m := range d.memberList() {
		if s, ok := m.(*syntax.Func); ok {
			c.checkOnce(&template{syntax: s, env: e, owner: e.self, extension: x}, len(e.params) > 0)
		}
	}
}

func (c *checker) checkOnce(tp *template, inConstrained bool) {
	if !inConstrained && !constrained(tp.syntax.TypeParams) || c.halted {
		return
	}
	f := &Func{TypeArgs: c.opaqueArgs(tp.syntax.TypeParams, tp.env)}
	c.chores = nil
	c.declareFunc(f, tp, tp.bind(f.TypeArgs))
	c.checkBody(f)
	for i := 0; i < len(c.chores); i++ {
		c.chores[i].run()
	}
}

// opaqueArgs makes a type for each parameter. One without constraints is checked
// for each specialisation instead, so here it is Invalid and allows anything.
func (c *checker) opaqueArgs(params []*syntax.TypeParam, outer *env) []*Type {
	e := outer.bind(params, make([]*Type, len(params)))
	for i, p := range params {
		if e.types[i] = invalid; len(p.Bounds) > 0 {
			t := &Type{Kind: opaque, Name: p.Name.Text, Span: p.Name.At, Shared: slices.ContainsFunc(p.Bounds, isSharedBound)}
			c.types = append(c.types, t)
			t.id, e.types[i] = uint32(len(c.types)), t
		}
	}
	args := slices.Clone(e.types)
	for i, p := range params {
		for _, s := range p.Bounds {
			if isSharedBound(s) {
				continue
			}
			if trait := c.resolve(e, s); trait.Kind == Trait {
				e.types[i].bounds = append(e.types[i].bounds, trait)
			} else {
				args[i] = invalid
				if bareName(s) != "" && e.find(bareName(s)) == nil {
					c.misuse(s.Span(), "'%s' is not a trait", bareName(s))
				}
			}
		}
	}
	return args
}

// checkForwarding refuses a type parameter without constraints that is given as
// the argument of one that has some. Args may hold nils.
func (c *checker) checkForwarding(e *env, args []syntax.Type, params []*syntax.TypeParam, generic string) bool {
	for i, arg := range args[:min(len(args), len(params))] {
		if len(params[i].Bounds) == 0 || e.file.library {
			continue
		}
		if own := e.declaration(bareName(arg)); own != nil && len(own.Bounds) == 0 {
			bound := params[i].Bounds[0].Span().Text()
			message := fmt.Sprintf("'%s' does not conform to '%s', required by '%s' in '%s'", own.Name.Text, bound, params[i].Name.Text, generic)
			c.emit(source.Error, codeType, arg.Span(), message).note(own.Name.At, "add the constraint: '%s: %s'", own.Name.Text, bound)
			return false
		}
	}
	return true
}

// declaredTypeArgs completes the written type arguments of a call with those that
// the declarations of its arguments spell. The rest are nil.
func (b *body) declaredTypeArgs(one *candidate, k *call) []syntax.Type {
	s := one.template.syntax
	if !constrained(s.TypeParams) {
		return nil
	}
	found := make([]syntax.Type, len(s.TypeParams))
	copy(found, k.written)
	var match func(pattern, declared syntax.Type, at source.Span)
	match = func(pattern, declared syntax.Type, at source.Span) {
		if i := indexOfParam(s.TypeParams, bareName(pattern)); i >= 0 && found[i] == nil && bareName(declared) != "" {
			found[i] = typeName(bareName(declared), at)
		}
		if patterns, parts := typeParts(pattern), typeParts(declared); len(patterns) == len(parts) {
			for i := range parts {
				match(patterns[i], parts[i], at)
			}
		}
	}
	for i, slot := range one.slots {
		switch arg := k.args[i].(type) {
		case *LocalRef:
			match(s.Params[slot].Type, arg.Local.written, arg.Span)
		case *FieldRef:
			// An extension may name the struct's parameters otherwise.
			if isThis(arg.X) && b.declares(arg.X.Type()) {
				match(s.Params[slot].Type, arg.Field.written, arg.Span)
			}
		}
	}
	return found
}

// declaration returns the type parameter with this name, or nil. Those of an
// extension have no declaration.
func (e *env) declaration(name string) *syntax.TypeParam {
	for ; e != nil; e = e.parent {
		if i := indexOfParam(e.params, name); i >= 0 && e.params[i].Name.At.IsValid() {
			return e.params[i]
		}
	}
	return nil
}

// misuse reports a use of a constrained parameter that its constraints do not allow.
func (c *checker) misuse(at source.Span, format string, args ...any) *report {
	if inLibrary(at) || c.nesting > 0 || slices.Contains(args, any(invalid)) {
		return nil
	}
	return c.emit(source.Error, codeType, at, fmt.Sprintf(format, args...))
}
