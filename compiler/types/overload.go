package types

import (
	"fmt"
	"slices"
	"strings"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// A call is a call whose function has yet to be chosen.
type call struct {
	at       source.Span // the whole call
	name     source.Span // what is called
	receiver Expr        // may be nil
	owner    *labelling  // of the type whose constructor or static method is called
	typeArgs []*Type
	written  []syntax.Type  // typeArgs in the source
	args     []Expr         // as written, and perhaps still without a type
	names    []syntax.Ident // nil, or one for each of args
}

// A candidate is one overload, fitted to a call.
type candidate struct {
	template *template
	f        *Func
	slots    []int  // for each argument, the index of its parameter
	ranks    []rank // for each argument; nil if there is no rival
	refusal  *refusal
}

// A refusal says why an overload does not fit.
type refusal struct {
	at     source.Span
	format string
	args   []any
	report func() // if set, reports it in place of the message
	arity  bool   // the number of arguments is wrong
}

func refuse(at source.Span, format string, args ...any) *refusal {
	return &refusal{at: at, format: format, args: args}
}

func (k *call) hasInvalid() bool {
	return slices.ContainsFunc(k.args, isBad) || slices.Contains(k.typeArgs, invalid) || k.receiver != nil && isBad(k.receiver)
}

// choose picks the overload for a call. If there is none, it says why.
func (b *body) choose(templates []*template, k *call) (_ candidate, ok bool) {
	if k.hasInvalid() || !b.spend(overloadWork*(len(templates)-1), k.at) {
		return candidate{}, false
	}
	candidates, best := make([]candidate, 0, 4), -1
	for i, tp := range templates {
		one := candidate{template: tp}
		if len(templates) > 1 {
			one.ranks = make([]rank, len(k.args))
		}
		if one.refusal = b.fit(&one, k); one.refusal == nil && (best < 0 || one.beats(&candidates[best])) {
			best = i
		}
		candidates = append(candidates, one)
	}
	if best < 0 {
		b.reportNoMatch(templates[0].name(), candidates, k)
		return candidate{}, false
	}
	chosen := &candidates[best]
	for i := range candidates {
		if rival := &candidates[i]; i != best && rival.refusal == nil && !chosen.beats(rival) {
			if !slices.Contains(paramTypes(rival.f), invalid) && !slices.Contains(paramTypes(chosen.f), invalid) {
				b.errorf(k.name, "call to '%s' is ambiguous", templates[0].name()).
					note(chosen.f.Span, "candidate: %s", describe(chosen.template)).note(rival.f.Span, "candidate: %s", describe(rival.template))
			}
			return candidate{}, false
		}
	}
	return *chosen, true
}

// accepts reports whether any of templates fits the call.
func (b *body) accepts(templates []*template, k *call) bool {
	return slices.ContainsFunc(templates, func(tp *template) bool { return b.fit(&candidate{template: tp}, k) == nil })
}

func (b *body) reportNoMatch(name string, candidates []candidate, k *call) {
	if len(candidates) == 1 {
		if why := candidates[0].refusal; why.report != nil {
			why.report()
		} else if r := b.errorf(why.at, why.format, why.args...); why.arity {
			r.note(candidates[0].template.syntax.Name.At, "declared here as %s", describe(candidates[0].template))
		}
		return
	}
	for _, one := range candidates {
		if slices.Contains(one.refusal.args, any(invalid)) {
			return
		}
	}
	format := "no matching function for call to '%s'"
	if candidates[0].template.syntax.Kind == syntax.Constructor {
		format = "no matching constructor for initialization of '%s'"
	}
	r := b.errorf(k.name, format, name)
	for _, one := range candidates {
		r.note(one.template.syntax.Name.At, "candidate %s: %s", describe(one.template), fmt.Sprintf(one.refusal.format, one.refusal.args...))
	}
}

// describe spells out an overload's parameters.
func describe(tp *template) string {
	text := "'" + tp.name() + "("
	for i, p := range tp.syntax.Params {
		if i > 0 {
			text += ", "
		}
		text += p.Name.Text
		if tp.plain != nil && tp.plain.Params[i].Type.Kind != Invalid {
			text += ": " + tp.plain.Params[i].Type.String()
		} else if p.Type != nil {
			text += ": " + p.Type.Span().Text()
		}
	}
	return text + ")'"
}

// fit fills in a candidate, or says why it does not fit.
func (b *body) fit(one *candidate, k *call) *refusal {
	tp := one.template
	if len(k.typeArgs) > len(tp.syntax.TypeParams) {
		return refuse(k.name, "too many type arguments to '%s': expected %d, have %d", tp.name(), len(tp.syntax.TypeParams), len(k.typeArgs))
	}
	if !tp.generic() {
		one.f = b.signature(tp)
	}
	if why := one.place(k); why != nil {
		return why
	}
	b.labelClosures(one, k)
	if tp.generic() {
		if why := b.fitGeneric(one, k); why != nil {
			return why
		}
	}
	for i, arg := range k.args {
		want := one.f.Params[one.slots[i]].Type
		r := b.rank(arg, want)
		if r == noConversion {
			const format = "cannot pass a value of type '%s' as argument %d of '%s', which has type '%s'"
			why := refuse(arg.Pos(), format, b.describeType(arg), i+1, tp.name(), want)
			why.report = func() { b.mismatch(arg, want, func() *report { return b.errorf(why.at, format, why.args...) }) }
			return why
		}
		// The library's text overloads are the quicker ones, and mean the same.
		if _, literal := arg.(*pendingString); literal && want == b.str && !tp.env.file.modelled &&
			len(k.typeArgs) == 0 && tp.generic() && isParam(one.f.env.params, tp.syntax.Params[one.slots[i]].Type) {
			r = exact
		}
		if one.ranks != nil {
			one.ranks[i] = r
		}
	}
	return nil
}

// inOrder has the slots of a call that gives every argument by position.
var inOrder = []int{0, 1, 2, 3, 4, 5, 6, 7}

// place matches arguments to parameters, by position and by name.
func (one *candidate) place(k *call) *refusal {
	tp := one.template
	params := tp.syntax.Params
	if n := len(params); k.names == nil && len(k.args) == n && n <= len(inOrder) {
		one.slots = inOrder[:n]
		return nil
	}
	erased := func(i int) bool {
		if len(k.args) == len(params) {
			return false
		}
		if one.f != nil {
			return one.f.Params[i].Type.Kind == Void
		}
		return tp.bind(k.typeArgs).find(bareName(params[i].Type)) == basic[Void]
	}
	wrongCount := func(format string, expected int) *refusal {
		why := refuse(k.name, format, tp.name(), expected, len(k.args))
		why.arity = true
		return why
	}
	if len(k.args) > len(params) {
		return wrongCount("too many arguments to '%s': expected %d, have %d", len(params))
	}
	one.slots = make([]int, len(k.args))
	given := make([]bool, len(params))
	next, named := 0, false
	for i, arg := range k.args {
		if k.names != nil && k.names[i].Text != "" {
			name := k.names[i]
			named = true
			if next, _ = paramIndex(tp.syntax, name.Text); next < 0 {
				return refuse(name.At, "'%s' has no parameter named '%s'", tp.name(), name.Text)
			}
			if given[next] {
				return refuse(name.At, "parameter '%s' is given twice", name.Text)
			}
		} else if named {
			return refuse(arg.Pos(), "a positional argument cannot follow a named one")
		} else {
			for len(params)-next > len(k.args)-i && erased(next) && arg.Type().Kind != Void {
				next++
			}
		}
		one.slots[i], given[next] = next, true
		next++
	}
	for i, p := range params {
		switch {
		case given[i] || p.Default != nil || erased(i):
		case named:
			return refuse(k.name, "missing argument for parameter '%s' of '%s'", p.Name.Text, tp.name())
		default:
			required := len(params)
			for params[required-1].Default != nil {
				required--
			}
			return wrongCount("too few arguments to '%s': expected %d, have %d", required)
		}
	}
	return nil
}

// paramIndex finds a parameter by its name or another that an attribute gives it.
func paramIndex(s *syntax.Func, name string) (index int, renamed bool) {
	for _, a := range s.Attrs {
		if kind := a.Name.Last().Text; (kind == "Alias" || kind == "Rename") && stringArg(a, 0) == name {
			name, renamed = stringArg(a, 1), kind == "Rename"
			break
		}
	}
	return slices.IndexFunc(s.Params, func(p *syntax.Param) bool { return p.Name.Text == name }), renamed
}

func (b *body) fitGeneric(one *candidate, k *call) *refusal {
	tp := one.template
	args := make([]Expr, len(tp.syntax.Params))
	for i, slot := range one.slots {
		args[slot] = k.args[i]
	}
	e := b.inferCall(tp, k.typeArgs, args)
	if why := b.refuseTypeArgs(tp, e, k); why != nil {
		return why
	}
	one.f = b.specialise(tp, e, k.name)
	return nil
}

func (b *body) refuseTypeArgs(tp *template, e *env, k *call) *refusal {
	if slices.Contains(e.types, invalid) {
		return refuse(k.name, "%s", invalid)
	}
	if slices.Contains(e.types, nil) {
		var names []string
		for _, p := range e.params {
			names = append(names, p.Name.Text)
		}
		return refuse(k.name, "cannot infer the type arguments of '%s' from its arguments; write them: %[1]s<%s>(...)",
			tp.name(), strings.Join(names, ", "))
	}
	for i, p := range tp.syntax.TypeParams {
		if bound := b.unmetBound(e.types[i], p.Bounds, e); bound != "" {
			why := refuse(argumentSpan(k.written, i, k.name), "'%s' does not conform to %s", e.types[i], bound)
			why.report = func() { b.reportBound(why.at, e.types[i], bound, p.Name.Text, tp.name()) }
			return why
		}
	}
	return nil
}

// beats reports whether one is the better overload.
func (one *candidate) beats(rival *candidate) bool {
	better := false
	for i, r := range one.ranks {
		if r > rival.ranks[i] {
			return false
		}
		better = better || r < rival.ranks[i]
	}
	a, b := one.template, rival.template
	switch {
	case better:
		return true
	case a.generic() != b.generic():
		return b.generic()
	case a.generic() && a.specificity() != b.specificity():
		return a.specificity() > b.specificity()
	}
	// Our library may have a function that the real one lacks.
	return !a.env.file.modelled && b.env.file.modelled
}

// specificity is higher the more a generic's signature asks of its arguments.
func (tp *template) specificity() int {
	var count func(s syntax.Type) int
	count = func(s syntax.Type) int {
		if isParam(tp.syntax.TypeParams, s) {
			return 0
		}
		n := 1
		for _, part := range typeParts(s) {
			n += count(part)
		}
		return n
	}
	n := -len(tp.syntax.TypeParams)
	for _, p := range tp.syntax.TypeParams {
		n += len(p.Bounds)
	}
	for _, p := range tp.syntax.Params {
		n += 2 * count(p.Type)
	}
	return n
}
