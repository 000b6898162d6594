package types

import (
	"slices"

	"pepcheck/compiler/syntax"
)

// unbound returns the index of the type parameter that s is, if e has no type for
// it yet, and otherwise -1.
func (e *env) unbound(s syntax.Type) int {
	if i := indexOfParam(e.params, bareName(s)); i >= 0 && e.types[i] == nil {
		return i
	}
	return -1
}

// open reports whether s mentions a parameter that e has no type for yet.
func (e *env) open(s syntax.Type) bool {
	return e.unbound(s) >= 0 || slices.ContainsFunc(typeParts(s), e.open)
}

// infer fills in e's missing types so that pattern may come to mean t. The first
// answer for a parameter stands; the caller finds out whether the whole fits.
func (c *checker) infer(e *env, pattern syntax.Type, t *Type) {
	if i := e.unbound(pattern); i >= 0 {
		e.types[i] = t
		return
	}
	if !e.open(pattern) {
		return
	}
	var parts []*Type
	switch s := pattern.(type) {
	case *syntax.ArrayType:
		if t.is("Array") {
			parts = t.Args
		}
	case *syntax.OptionalType:
		if t.is("Optional") {
			parts = t.Args
		}
	case *syntax.TupleType:
		parts = t.elems
	case *syntax.FuncType:
		if t.Kind == Function && len(t.Params) == len(s.Params) {
			parts = append(slices.Clip(t.Params), t.Result)
		}
	case *syntax.NamedType:
		parts = t.elems
		if d := c.single(c.lookupPath(e.file, s.Path, nil), s.At); d != nil {
			parts = c.argumentsAs(d, t)
		}
	}
	for i, s := range typeParts(pattern) {
		if i < len(parts) && parts[i] != nil {
			c.infer(e, s, parts[i])
		}
	}
}

// argumentsAs returns the arguments with which the generic d describes t: as t
// itself, as a trait of t, or as an alias. Those that t does not decide are nil.
func (c *checker) argumentsAs(d *decl, t *Type) []*Type {
	if t.decl == d {
		return t.Args
	}
	if alias, ok := d.Decl.(*syntax.Alias); ok && !d.busy {
		inner := d.file.env.bind(alias.TypeParams, make([]*Type, len(alias.TypeParams)))
		d.busy = true
		c.infer(inner, alias.Type, t)
		d.busy = false
		return inner.types
	}
	if _, ok := d.Decl.(*syntax.Trait); ok {
		for _, conf := range c.conformancesOf(t) {
			if conf.trait.decl == d {
				return conf.trait.Args
			}
		}
	}
	return nil
}

// inferCall works out the type arguments of a generic from what is written and
// from the arguments, which are in the order of the parameters and may be nil.
// Arguments whose type is their own speak first, then literals, then functions.
func (b *body) inferCall(tp *template, written []*Type, args []Expr) *env {
	params := tp.syntax.TypeParams
	e := tp.env.bind(params, make([]*Type, len(params)))
	copy(e.types, written)
	for round := 0; round < 3 && slices.Contains(e.types, nil); round++ {
		for i, arg := range args {
			pattern := tp.syntax.Params[i].Type
			if arg != nil && inferenceRound(arg) == round && e.open(pattern) {
				b.inferFrom(e, pattern, arg)
			}
		}
		b.inferFromBounds(e, params)
	}
	for i, p := range params {
		if e.types[i] == nil && p.Default != nil && !e.open(p.Default) {
			e.types[i] = b.resolve(e, p.Default)
		}
	}
	return e
}

func (c *checker) inferFromBounds(e *env, params []*syntax.TypeParam) {
	for i, p := range params {
		for _, bound := range p.Bounds {
			if e.types[i] != nil {
				c.infer(e, bound, e.types[i])
			}
		}
	}
}

func inferenceRound(arg Expr) int {
	switch arg := arg.(type) {
	case *pendingClosure, *funcRef:
		return 2
	case *pendingString, *pendingList, *pendingTuple:
		return 1
	case *pendingChoice:
		round := 1
		for _, arm := range arg.arms {
			round = max(round, inferenceRound(arm))
		}
		return round
	case *Const:
		if arg.origin == fromLiteral {
			return 1
		}
	}
	return 0
}

func (b *body) inferFrom(e *env, pattern syntax.Type, arg Expr) {
	if choice, ok := arg.(*pendingChoice); ok {
		b.eachArm(choice, func(arm Expr) { b.inferFrom(e, pattern, arm) })
	} else if fn, ok := pattern.(*syntax.FuncType); ok && inferenceRound(arg) == 2 {
		b.inferFromFunction(e, fn, arg)
	} else if t := b.naturalType(arg); t != nil {
		b.infer(e, pattern, t)
	}
}

// inferFromFunction gives a closure or a function's name the parameter types that
// are known, and learns the rest and the result from it.
func (b *body) inferFromFunction(e *env, pattern *syntax.FuncType, arg Expr) {
	closure, _ := arg.(*pendingClosure)
	if closure != nil {
		if len(closure.params) != len(pattern.Params) {
			return
		}
		for i, t := range closure.params {
			if t != nil {
				b.infer(e, pattern.Params[i], t)
			}
		}
	} else if t := b.naturalType(arg); t != nil {
		b.infer(e, pattern, t)
		return
	}
	if slices.ContainsFunc(pattern.Params, e.open) || !e.open(pattern.Result) {
		return
	}
	params := b.resolveAll(e, pattern.Params)
	switch {
	case closure == nil:
		if f := b.selectFunction(arg.(*funcRef), params, nil); f != nil {
			b.infer(e, pattern.Result, b.valueType(f, arg.Pos()))
		}
	case closure.result != nil:
		b.infer(e, pattern.Result, closure.result)
	case closure.accepts(params):
		b.infer(e, pattern.Result, b.lambda(closure, params, nil).Func.Result)
	}
}
