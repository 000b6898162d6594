package types

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// A raw pointer is the library's [Value] struct __ptr, so later phases know nothing of
// pointers. This file has what its methods cannot say: the conversions.

func (t *Type) isPointer() bool { return t.is("__ptr") }

func (c *checker) pointerTo(elem *Type, at source.Span) *Type {
	return c.libraryType("__ptr", at, elem)
}

// pointerRank says how e converts implicitly to t, which is a pointer.
func pointerRank(e Expr, t *Type) rank {
	elem, from := t.Args[0].Kind, e.Type()
	if _, literal := e.(*pendingString); literal {
		if elem == I8 {
			return exact
		}
		return fitsIf(elem == U8 || elem == Void, conversion)
	}
	if from.Kind == null || from.isPointer() && elem == Void {
		return promotion
	}
	return fitsIf(from.isPointer(), conversion)
}

// toPointer converts what pointerRank accepts.
func (b *body) toPointer(e Expr, t *Type) Expr {
	if literal, ok := e.(*pendingString); ok {
		return b.callLibraryFor("__literal_pointer", t.Args[0], e.Pos(), b.textConst(literal.text, e.Pos()))
	}
	if e.Type().Kind == null {
		return b.zero(t, e.Pos())
	}
	return b.callLibraryFor("__cast_pointer", t.Args[0], e.Pos(), e)
}

// callLibraryFor is callLibrary with a first type argument.
func (b *body) callLibraryFor(name string, t *Type, at source.Span, args ...Expr) Expr {
	return b.callAny(b.functions(b.lookup(b.prelude, name)), &call{at: at, name: at, typeArgs: []*Type{t}, args: args})
}

// unsafeCast gives the bits of e the type t.
func (b *body) unsafeCast(e Expr, t *Type, at source.Span) Expr {
	from := e.Type()
	size := func(t *Type) uint64 {
		size, _ := b.sizeOf(t)
		return size
	}
	switch {
	case from == t || from.isPointer() && t.isPointer():
		return b.convert(e, t)
	case from.isPointer() && t.Kind.IsInteger():
		return b.convert(b.emitCall(b.signature(b.member(from, "_address").methods[0]), at, e), t)
	case from.Kind.IsInteger() && t.isPointer():
		return b.callLibraryFor("__pointer_at", t.Args[0], at, e)
	case from.Kind.IsNumber() && t.Kind.IsNumber() && size(from) == size(t):
		return b.callLibraryFor("__same_bits", t, at, e)
	}
	b.errorf(at, "'unsafe_cast' cannot reinterpret '%s' as '%s'", from, t).
		note(source.Span{}, "it converts between pointers and integers, and between numbers of one width")
	return bad(at)
}

// callerLocation is the place of the call whose default argument is at hand, or else its own.
func (b *body) callerLocation(at source.Span) Expr {
	place := at
	if b.defaultFor.IsValid() {
		place = b.defaultFor
	}
	return b.toPointer(&pendingString{untyped(at), place.Position().String()}, b.pointerTo(basic[I8], at))
}

// dropLocation leaves out the place that a call passes on to one of the prelude's
// checks. Reports give the whole stack, so ours take none.
func dropLocation(templates []*template, k *call) {
	last := len(k.args) - 1
	if last < 0 || !k.args[last].Type().isPointer() || !templates[0].env.file.modelled {
		return
	}
	name := templates[0].name()
	checks := strings.HasPrefix(name, "expect_") || slices.Contains([]string{"assert", "panic", "value", "error"}, name)
	if checks && !slices.ContainsFunc(templates, func(tp *template) bool { return len(tp.syntax.Params) > last }) {
		if k.args = k.args[:last]; k.names != nil {
			k.names = k.names[:last]
		}
	}
}

// An extern is a function whose body the checker writes: a call of the library's
// model of its symbol, or else a real call, which ends a simulated run as unmodelled.
func (b *body) callC() Expr {
	f, at := b.fn, b.fn.Span
	symbol, library := linkOf(f.template.syntax.Attrs)
	symbol = cmp.Or(symbol, f.Name)
	k := &call{at: at, name: at, args: refs(f.Params, at)}
	if models := b.functions(b.lookup(b.prelude, "_c_"+symbol)); slices.Contains([]string{"", "c", "m"}, library) && b.accepts(models, k) {
		if result := b.result(b.signature(models[0]), at); f.Result.Kind == Void || b.rank(b.zero(result, at), f.Result) != noConversion {
			return b.callAny(models, k)
		}
	}
	made := b.callLibrary("__foreign", at, b.textConst(symbol, at), b.textConst(strings.Join(b.libraries(), " "), at))
	for i, arg := range refs(f.Params, at) {
		add := "__foreign_with"
		if t := arg.Type(); t.Kind == Function && t.Shared && len(t.Params) <= maxCallbackParams {
			add = "__foreign_function" + strconv.Itoa(len(t.Params))
		} else if i >= len(f.Params)-len(f.TypeArgs) {
			add = "__foreign_extra"
		}
		made = b.callLibrary(add, at, made, arg)
	}
	return b.callLibraryFor("__foreign_result", f.Result, at, made)
}

const maxCallbackParams = 6

// libraries returns the C libraries that the manifests and any [Link] name.
func (c *checker) libraries() []string {
	if c.linked == nil {
		c.linked = append([]string{}, c.loaded.Libraries...)
		for _, f := range c.files {
			for _, d := range f.decls {
				if _, library := linkOf(d.Head().Attrs); library != "" && !slices.Contains(c.linked, library) {
					c.linked = append(c.linked, library)
				}
			}
		}
	}
	return c.linked
}

func linkOf(attrs syntax.Attributes) (symbol, library string) {
	for _, a := range attrs {
		if a.Name.String() == "Link" {
			symbol, library = cmp.Or(stringArg(a, 2), symbol), cmp.Or(stringArg(a, 0), library)
		}
	}
	return symbol, library
}

// withExtraParams returns a C function that ends in "..." as one that takes n arguments of any types.
func (tp *template) withExtraParams(n int) *template {
	s := *tp.syntax
	for i := len(s.Params); i < n; i++ {
		name := "T" + strconv.Itoa(i)
		s.TypeParams = append(slices.Clip(s.TypeParams), &syntax.TypeParam{Name: ident(name, s.At)})
		s.Params = append(slices.Clip(s.Params), &syntax.Param{Extent: s.Extent, Name: ident(name, s.At), Type: typeName(name, s.At)})
	}
	return &template{syntax: &s, env: tp.env, owner: tp.owner}
}
