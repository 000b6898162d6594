package types

import (
	"slices"
	"strings"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// checkFile checks the declarations of a user's file, and the bodies of those
// that are not generic.
func (c *checker) checkFile(f *file) {
	c.checkImports(f)
	overloads := overloadSet{}
	for _, d := range f.decls {
		c.checkUnique(d)
		switch s := d.Decl.(type) {
		case *syntax.Func:
			c.checkFunction(d, s, overloads)
		case *syntax.Var:
			c.checkAttributes(f, s.Attrs, onGlobal)
			c.global(d, s.Name.At)
		case *syntax.Struct, *syntax.Enum, *syntax.Trait:
			c.checkType(d)
		case *syntax.Alias:
			c.checkAttributes(f, s.Attrs, onOther)
			if c.checkTypeNames(f, s, nil); len(s.TypeParams) == 0 {
				c.instantiate(d, nil, nil, s.Name.At)
			}
		case *syntax.Republish:
			if c.lookupPath(f, s.Path, nil) == nil {
				c.errorf(s.Path.Span(), "use of undeclared identifier '%s'", s.Path)
			}
		case *syntax.StaticDecl:
			c.newBody(&Func{}, f.env).runModuleBlock(s)
		}
		c.drain()
	}
	for _, x := range f.extensions {
		c.checkExtension(x)
		c.drain()
	}
}

func (c *checker) checkImports(f *file) {
	for _, imp := range f.imports {
		for _, pick := range imp.Picks {
			found := c.exports(imp.target, pick.Name.Text, nil)
			if found == nil {
				c.errorf(pick.Name.At, "'%s' exports nothing named '%s'", imp.target.loaded.Module.Name, pick.Name.Text).
					suggest(pick.Name.At, pick.Name.Text, c.exportedNames(imp.target))
				continue
			}
			for _, own := range f.own[pick.Alias.Text] {
				if _, republished := own.Decl.(*syntax.Republish); !imp.Reexport && !republished && (!own.isFunc() || !found[0].isFunc()) {
					c.errorf(pick.Alias.At, "'%s' is imported, but this file declares it too", pick.Alias.Text).
						note(own.Head().Name.At, "declared here")
				}
			}
		}
	}
}

// checkUnique reports a second declaration of a name in one file or module.
func (c *checker) checkUnique(d *decl) {
	if _, republished := d.Decl.(*syntax.Republish); republished || d.name() == "" {
		return
	}
	first := d.file.own[d.name()][0]
	if _, republished := first.Decl.(*syntax.Republish); first == d || republished {
		if first = d; d.Head().Visibility != syntax.Private {
			first = d.file.module[d.name()][0]
		}
	}
	if first != d && (!first.isFunc() || !d.isFunc()) {
		c.redefinition(d.Head().Name, first.Head().Name)
	}
}

func (c *checker) redefinition(name, first syntax.Ident) {
	c.errorf(name.At, "redefinition of '%s'", name.Text).note(first.At, "'%s' is first declared here", name.Text)
}

// An overloadSet finds functions that repeat a signature.
type overloadSet map[[2]string]*syntax.Func

// addOverload adds s, whose Func is f, or nil if it is generic.
func (c *checker) addOverload(set overloadSet, s *syntax.Func, f *Func) {
	if f != nil && slices.Contains(paramTypes(f), invalid) {
		return
	}
	key := [2]string{s.Name.Text, signatureKey(s, f)}
	if first := set[key]; first != nil {
		c.redefinition(s.Name, first.Name)
	} else {
		set[key] = s
	}
}

// checkRepeats refuses a function that no call could tell from one of the prelude.
func (c *checker) checkRepeats(d *decl, s *syntax.Func) {
	key := func(tp *template) string {
		if tp.generic() {
			return signatureKey(tp.syntax, nil)
		}
		return signatureKey(tp.syntax, c.signature(tp))
	}
	for _, tp := range c.functions(c.exported[s.Name.Text]) {
		if key(tp) == key(d.function()) {
			c.errorf(s.Name.At, "redefinition of '%s': the prelude has a function with these parameters", s.Name.Text).
				note(source.Span{}, "choose another name")
		}
	}
}

// signatureKey spells the parameter types of f, or if that is nil, those of s as written.
func signatureKey(s *syntax.Func, f *Func) string {
	var signature strings.Builder
	if f != nil {
		signature.Write(appendKey(nil, paramTypes(f)))
	} else {
		for _, p := range s.TypeParams {
			signature.WriteString("<" + p.Name.Text)
			for _, bound := range p.Bounds {
				signature.WriteString(":" + bound.Span().Text())
			}
		}
		for _, p := range s.Params {
			if signature.WriteString(","); p.Type != nil {
				signature.WriteString(p.Type.Span().Text())
			} else {
				signature.WriteString(p.Name.Text)
			}
		}
	}
	return signature.String()
}

func (c *checker) checkFunction(d *decl, s *syntax.Func, overloads overloadSet) {
	c.checkSignature(d.file, s, onFunction)
	if s.Kind == syntax.Extern {
		c.signature(d.function())
		return
	}
	if !d.override {
		c.checkRepeats(d, s)
	}
	if len(s.TypeParams) > 0 && !d.override {
		c.checkTypeNames(d.file, s, nil)
		if c.addOverload(overloads, s, nil); s.Attrs.Has("Test") {
			c.errorf(s.Name.At, "a test cannot be generic")
		}
		return
	}
	f := c.signature(d.function())
	if d.override {
		f.TypeArgs = c.overrideArgs(d)
		c.checkOverride(d, f)
	} else {
		c.addOverload(overloads, s, f)
	}
	c.use(f, f.Span)
	c.checkDefaults(f)
	if s.Attrs.Has("Test") {
		if len(f.Params) > 0 || c.result(f, f.Span).Kind != Void {
			c.errorf(f.Span, "a test takes no parameters and returns nothing")
		}
		test := Test{Func: f}
		if a := s.Attrs.Find("ShouldPanic"); a != nil {
			test.ShouldPanic, test.PanicText = true, stringArg(a, 0)
		}
		c.out.Tests = append(c.out.Tests, test)
	}
}

// checkOverride holds an override to the signature of a generic that it replaces.
func (c *checker) checkOverride(d *decl, f *Func) {
	if t := f.TypeArgs[0]; f.Name == "hash" && !t.Value && c.comparesByParts(t) {
		c.errorf(f.Span, "[Equatable] type '%s' cannot have a 'hash' of its own", t)
	}
	for _, tp := range c.functions(c.lookup(d.file, f.Name)) {
		if !slices.Contains(tp.overrides, d) {
			continue
		}
		e := tp.bind(f.TypeArgs)
		chosen := c.specialise(tp, e, f.Span)
		if chosen != f && chosen.template.isOverride() {
			c.errorf(f.Span, "redefinition of '%s'", f).note(chosen.Span, "'%s' is first declared here", f)
			return
		}
		if chosen == f {
			if want := tp.syntax.Result; want != nil && c.resolve(e, want) != c.result(f, f.Span) {
				c.errorf(f.Span, "override '%s' must return '%s', not '%s'", f, c.resolve(e, want), f.Result)
			}
			return
		}
	}
	if !slices.Contains(paramTypes(f), invalid) {
		c.errorf(f.Span, "override '%s' must have the parameters of the generic function it replaces", f)
	}
}

// checkSignature applies the rules that need no types.
func (c *checker) checkSignature(f *file, s *syntax.Func, where site) {
	c.checkAttributes(f, s.Attrs, where)
	c.checkTypeParams(s.TypeParams)
	c.checkParams(f, s.Params)
}

func (c *checker) checkParams(f *file, params []*syntax.Param) {
	var seen map[string]syntax.Ident
	if len(params) > 1 {
		seen = make(map[string]syntax.Ident, len(params))
	}
	for _, p := range params {
		c.checkAttributes(f, p.Attrs, onParam)
		if first, ok := seen[p.Name.Text]; ok && p.Name.Text != "_" {
			c.redefinition(p.Name, first)
		} else if seen != nil {
			seen[p.Name.Text] = p.Name
		}
		if bareName(p.Type) == "void" {
			c.errorf(p.Type.Span(), "parameter '%s' cannot have type 'void'", p.Name.Text)
		}
	}
}

func (c *checker) checkTypeParams(params []*syntax.TypeParam) {
	for i, p := range params {
		if j := slices.IndexFunc(params, func(q *syntax.TypeParam) bool { return q.Name.Text == p.Name.Text }); j < i {
			c.redefinition(p.Name, params[j].Name)
		}
		if i > 0 && p.Default == nil && params[i-1].Default != nil {
			c.errorf(p.Name.At, "type parameter '%s' needs a default, since the one before it has one", p.Name.Text)
		}
	}
}

func (c *checker) checkExtension(x *extension) {
	c.checkAttributes(x.file, x.syntax.Attrs, onOther)
	if len(x.params) > 0 {
		c.checkMembers(x.decl, nil, x.params)
		return
	}
	t := c.resolve(x.file.env, x.syntax.Target)
	if t.Kind == Invalid {
		return
	}
	if t.Kind == PlainEnum && len(x.syntax.Traits) == 0 {
		c.errorf(x.syntax.Target.Span(), "an extension of the plain enum '%s' must name a trait", t)
	}
	c.checkMembers(x.decl, t, nil)
	c.checkConformsOnce(x, t)
	for _, conf := range c.conformancesOf(t) {
		if conf.at.File != x.syntax.At.File || conf.at.Start < x.syntax.At.Start || conf.at.End > x.syntax.At.End {
			continue
		}
		c.checkConformance(t, conf)
		if !conf.trait.Library {
			c.useMembers(conf.trait.decl, t, nil)
		}
	}
}

// checkConformsOnce refuses a trait that x gives t, if another place does too.
func (c *checker) checkConformsOnce(x *extension, t *Type) {
	for _, s := range x.syntax.Traits {
		trait := c.resolve(x.file.env, s)
		for _, first := range c.conformancesOf(t) {
			// Our library may have a conformance that the real one lacks.
			if first.trait == trait && first.written != s && !inLibrary(first.at) && len(first.extension.params) == 0 {
				c.errorf(s.Span(), "'%s' already conforms to trait '%s'", t, trait).note(first.at, "the conformance is first declared here")
			}
		}
	}
}

// checkTypeNames reports the unknown types that a generic declaration names outside
// its bodies, since it may never be specialised. Outer is the parameters around it.
func (c *checker) checkTypeNames(f *file, d syntax.Decl, outer []*syntax.TypeParam) {
	var written []syntax.Type
	var params []*syntax.Param
	switch s := d.(type) {
	case *syntax.Func:
		outer, params, written = slices.Concat(outer, s.TypeParams), s.Params, append(written, s.Result)
	case *syntax.Case:
		params = s.Params
	case *syntax.Var:
		written = append(written, s.Type)
	case *syntax.Property:
		written = append(written, s.Type)
	case *syntax.Alias:
		outer, written = s.TypeParams, append(written, s.Type)
	}
	if len(outer) == 0 {
		return
	}
	for _, p := range params {
		written = append(written, p.Type)
	}
	for i := 0; i < len(written); i++ {
		s, named := written[i].(*syntax.NamedType)
		if named && !isParam(outer, s) && bareName(s) != "this" && s.Path.Last().Text != "Tuple" && c.lookupPath(f, s.Path, nil) == nil {
			c.resolve(f.env.bind(outer, slices.Repeat([]*Type{invalid}, len(outer))), s)
		}
		written = append(written, typeParts(written[i])...)
	}
}

// checkDefaults checks the default arguments of f, which no call may ever leave out.
func (c *checker) checkDefaults(f *Func) {
	for i, p := range f.template.syntax.Params {
		if p.Default != nil {
			b := c.newBody(f, f.env)
			b.defaultArg(f, i, f.Span)
			b.retire()
		}
	}
}
