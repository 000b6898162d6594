package types

import (
	"slices"

	"pepcheck/compiler/syntax"
)

// A labelling is what the source says of the tuple labels in a type. Labels are
// no part of a type's identity, so they follow each value from the declarations
// that it passes through. Nil says nothing.
type labelling struct {
	names []syntax.Ident // of a tuple's elements
	parts []*labelling   // in the order of typeParts
}

func (l *labelling) part(i int) *labelling {
	if l == nil || i < 0 || i >= len(l.parts) {
		return nil
	}
	return l.parts[i]
}

// labelArgs gives type parameters the labellings of their arguments.
type labelArgs map[string]*labelling

// bind gives each name in pattern its part of l. The first answer stands.
func (args labelArgs) bind(pattern syntax.Type, l *labelling) {
	if name := bareName(pattern); name != "" {
		if args[name] == nil {
			args[name] = l
		}
	} else if l != nil {
		for i, s := range typeParts(pattern) {
			args.bind(s, l.part(i))
		}
	}
}

func (args labelArgs) bindParams(params []*syntax.TypeParam, l *labelling) labelArgs {
	for i, p := range params {
		args[p.Name.Text] = l.part(i)
	}
	return args
}

// ownerArgs returns the arguments of t, which has the labelling l.
func ownerArgs(t *Type, l *labelling) labelArgs {
	args := labelArgs{"this": l}
	if t != nil && t.decl != nil {
		params, _ := t.decl.typeParams()
		args.bindParams(params, l)
	}
	return args
}

// spelt returns the labelling of s, which means t in e.
func (c *checker) spelt(t *Type, e *env, s syntax.Type, args labelArgs) *labelling {
	if t == nil || !t.hasTuple {
		return nil
	}
	return c.labelsIn(e, s, args)
}

func (c *checker) labelsIn(e *env, s syntax.Type, args labelArgs) *labelling {
	if name := bareName(s); s == nil || name == "this" || e.find(name) != nil {
		return args[name]
	}
	l := &labelling{parts: c.allLabelsIn(e, typeParts(s), args)}
	switch s := s.(type) {
	case *syntax.TupleType:
		l.names = s.Labels
	case *syntax.NamedType:
		if d := c.single(c.lookupPath(e.file, s.Path, nil), s.At); d != nil {
			return c.throughAlias(d, l)
		}
	}
	return l
}

func (c *checker) allLabelsIn(e *env, list []syntax.Type, args labelArgs) []*labelling {
	all := make([]*labelling, len(list))
	for i, s := range list {
		all[i] = c.labelsIn(e, s, args)
	}
	return all
}

// throughAlias returns the labelling of the type that d declares, with l's parts as its arguments.
func (c *checker) throughAlias(d *decl, l *labelling) *labelling {
	alias, ok := d.Decl.(*syntax.Alias)
	if !ok {
		return l
	}
	if d.busy || c.nesting >= maxNesting || !c.spend(1, alias.At) {
		return nil
	}
	d.busy, c.nesting = true, c.nesting+1
	defer func() { d.busy, c.nesting = false, c.nesting-1 }()
	e := d.file.env.bind(alias.TypeParams, slices.Repeat([]*Type{invalid}, len(alias.TypeParams)))
	return c.labelsIn(e, alias.Type, labelArgs{}.bindParams(alias.TypeParams, l))
}

// label records the labelling of e, and returns e.
func (c *checker) label(e Expr, l *labelling) Expr {
	if l != nil {
		c.labels[e] = l
	}
	return e
}

// labelsOf returns the labelling of e's type, as far as it is known.
func (b *body) labelsOf(e Expr) *labelling {
	if e == nil || !e.Type().hasTuple && e.Type().Kind != pending {
		return nil
	}
	if l := b.labels[e]; l != nil {
		return l
	}
	switch e := e.(type) {
	case *LocalRef:
		if e.Local.held != nil {
			return b.labelsOf(e.Local.held.Value)
		}
		return e.Local.labels
	case *FieldRef:
		return b.fieldLabels(e.X.Type(), e.Field, b.labelsOf(e.X))
	case *Seq:
		return b.labelsOf(e.Value)
	case *Cond:
		return b.labelsOf(e.Then)
	case *Invoke:
		return b.labelsOf(e.F).part(len(e.Args))
	case *pendingTuple:
		return &labelling{e.labels, b.allLabelsOf(e.elems)}
	case *pendingList:
		_, n := e.container()
		return &labelling{parts: b.allLabelsOf(e.elems[:min(n, len(e.elems))])}
	}
	return nil
}

func (b *body) allLabelsOf(list []Expr) []*labelling {
	all := make([]*labelling, len(list))
	for i, e := range list {
		all[i] = b.labelsOf(e)
	}
	return all
}

// fieldLabels returns the labelling of a field of t, which has the labelling l.
func (c *checker) fieldLabels(t *Type, f *Field, l *labelling) *labelling {
	switch {
	case t.Kind == Tuple:
		return l.part(f.Index)
	case f.written == nil || !f.Type.hasTuple:
		return f.labels
	}
	return c.labelsIn(t.env, f.written, ownerArgs(t, l))
}

// callLabels returns the labellings of the type parameters that a call of tp sees.
// Slots says which parameter each of the call's arguments is for.
func (b *body) callLabels(tp *template, k *call, slots []int) labelArgs {
	owner := k.owner
	if k.receiver != nil {
		owner = b.labelsOf(k.receiver)
	}
	args := labelArgs{"this": owner}
	switch trait := tp.env.trait; {
	case trait != nil:
		for _, conf := range b.conformancesOf(tp.owner) {
			if conf.trait == trait && conf.written != nil {
				args.bind(conf.extension.syntax.Target, owner)
				args = ownerArgs(trait, b.labelsIn(conf.env, conf.written, args))
				args["this"] = owner
			}
		}
	case tp.extension != nil:
		args.bind(tp.extension.syntax.Target, owner)
	default:
		args = ownerArgs(tp.owner, owner)
	}
	written := &labelling{}
	if slices.ContainsFunc(k.typeArgs, func(t *Type) bool { return t.hasTuple }) {
		written.parts = b.allLabelsIn(b.env, k.written, nil)
	}
	args.bindParams(tp.syntax.TypeParams, written)
	for i, slot := range slots {
		args.bind(tp.syntax.Params[slot].Type, b.labelsOf(k.args[i]))
	}
	return args
}

// labelResult gives the result of a call the labelling that tp promises.
func (b *body) labelResult(result Expr, f *Func, k *call, slots []int) Expr {
	switch tp := f.template; {
	case !result.Type().hasTuple:
		return result
	case f.Kind == Constructor:
		return b.label(result, k.owner)
	default:
		return b.label(result, b.labelsIn(f.env, tp.syntax.Result, b.callLabels(tp, k, slots)))
	}
}

// labelClosures tells the closures among a call's arguments the labellings of
// their parameters, before their bodies are checked for this candidate.
func (b *body) labelClosures(one *candidate, k *call) {
	tp := one.template
	for i, slot := range one.slots {
		if closure, ok := k.args[i].(*pendingClosure); ok && k.hasTuple() {
			e := tp.bind(slices.Repeat([]*Type{invalid}, len(tp.syntax.TypeParams)))
			closure.labels = b.labelsIn(e, tp.syntax.Params[slot].Type, b.callLabels(tp, k, one.slots))
		}
	}
}

func (k *call) hasTuple() bool {
	return k.receiver != nil && k.receiver.Type().hasTuple || slices.ContainsFunc(k.args, func(e Expr) bool { return e.Type().hasTuple })
}

// labelled selects a tuple's element by its label, or returns nil if it has no
// such label. Where the labelling is lost, as in a generic body, all the
// declarations that spell the type decide, provided that they agree.
func (b *body) labelled(tuple Expr, x *syntax.Member) Expr {
	t := tuple.Type()
	i, known := t.labels[x.Name.Text]
	if l := b.labelsOf(tuple); l != nil && len(l.names) == len(t.Fields) {
		i = slices.IndexFunc(l.names, func(name syntax.Ident) bool { return name.Text == x.Name.Text })
		known = i >= 0
	}
	switch {
	case !known:
		return nil
	case i < 0:
		b.errorf(x.Name.At, "label '%s' names different elements of '%s' in this program; select by position", x.Name.Text, t)
		return bad(x.At)
	}
	return b.fieldOf(tuple, t.Fields[i], x.At)
}

// checkLabels holds a labelled tuple literal to the labels of its destination.
func (b *body) checkLabels(e Expr, want *labelling) {
	tuple, ok := e.(*pendingTuple)
	if !ok || want == nil || len(tuple.labels) != len(want.names) {
		return
	}
	for i, label := range tuple.labels {
		if label.Text != want.names[i].Text {
			b.errorf(label.At, "tuple label '%s' does not match the expected label '%s'", label.Text, want.names[i].Text)
			return
		}
	}
}

func (c *checker) checkLabelsDiffer(labels []syntax.Ident) {
	seen := make(map[string]bool, len(labels))
	for _, label := range labels {
		if seen[label.Text] {
			c.errorf(label.At, "duplicate tuple label '%s'", label.Text)
		}
		seen[label.Text] = true
	}
}
