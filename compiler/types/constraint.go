package types

import (
	"fmt"
	"slices"

	"pepcheck/compiler/source"
	"pepcheck/compiler/syntax"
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
				c.checkMembersOnce(d)
			}
		}
	}
}

func constrained(params []*syntax.TypeParam) bool {
	return slices.ContainsFunc(params, func(p *syntax.TypeParam) bool { return len(p.Bounds) > 0 })
}

func (c *checker) checkMembersOnce(d *decl) {
	params, _ := d.typeParams()
	if len(params) > 0 && !constrained(params) {
		return
	}
	t := c.instantiate(d, c.opaqueArgs(params, d.file.env), nil, d.Head().Name.At)
	for _, m := range d.memberList() {
		if s, ok := m.(*syntax.Func); ok && t.decl == d && (len(params) > 0 || len(s.TypeParams) > 0) {
			c.checkOnce(&template{syntax: s, env: t.env, owner: t}, len(params) > 0)
		}
	}
}

func (c *checker) checkOnce(tp *template, inConstrained bool) {
	if !inConstrained && !constrained(tp.syntax.TypeParams) || c.halted {
		return
	}
	f := &Func{TypeArgs: c.opaqueArgs(tp.syntax.TypeParams, tp.env)}
	c.chores = nil
	c.declareFunc(f, tp, tp.env.bind(paramNames(tp.syntax.TypeParams), f.TypeArgs))
	c.checkBody(f)
	for i := 0; i < len(c.chores); i++ {
		c.chores[i].run()
	}
}

// opaqueArgs makes a type for each parameter. One without constraints is checked
// for each specialisation instead, so here it is Invalid and allows anything.
func (c *checker) opaqueArgs(params []*syntax.TypeParam, outer *env) []*Type {
	e := outer.bind(paramNames(params), make([]*Type, len(params)))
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

// misuse reports a use of a constrained parameter that its constraints do not allow.
func (c *checker) misuse(at source.Span, format string, args ...any) *report {
	if inLibrary(at) || c.nesting > 0 || slices.Contains(args, any(invalid)) {
		return nil
	}
	return c.emit(source.Error, codeType, at, fmt.Sprintf(format, args...))
}
