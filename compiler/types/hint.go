package types

import (
	"slices"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// borrowedNames are what other languages call things, with what Pepper calls them.
var borrowedNames = map[string][]string{
	"null": {"__null"}, "nil": {"__null"}, "self": {"this"}, "string": {"String"}, "println": {"print"},
	"push": {"append", "push_back"}, "add": {"append", "insert"}, "put": {"insert"}, "unwrap": {"value"}, "recv": {"receive"},
	"len": {"count", "length"}, "length": {"count"}, "size": {"count"}, "count": {"length"}, "contains_key": {"contains"},
}

// memberNames lists, for spelling hints, the names that t may have.
func (c *checker) memberNames(t *Type) []string {
	var names []string
	add := func(d *decl) {
		for _, m := range d.memberList() {
			names = append(names, m.Head().Name.Text)
		}
	}
	if t.decl != nil {
		add(t.decl)
	}
	for _, k := range t.Cases {
		names = append(names, k.Name)
	}
	for _, x := range c.extensions[t.extensionKey()] {
		add(x.decl)
	}
	for _, conf := range c.conformancesOf(t) {
		add(conf.trait.decl)
	}
	return names
}

func (b *body) noMember(t *Type, name syntax.Ident) Expr {
	if t.Kind == opaque {
		b.misuse(name.At, "no member named '%s' in '%s'", name.Text, t).note(t.Span, "'%s' offers only what its constraints declare", t)
	} else if r := b.errorf(name.At, "no member named '%s' in '%s'", name.Text, t); r != nil && !b.explainHidden(r, t, name.Text) && !b.explainIndirect(r, t, name.Text) {
		r.suggest(name.At, name.Text, b.memberNames(t))
	}
	return bad(name.At)
}

// explainHidden reports whether an extension that b cannot see has the member,
// and adds how to reach it.
func (b *body) explainHidden(r *report, t *Type, name string) bool {
	for _, x := range b.extensions[t.extensionKey()] {
		decls := x.named(name)
		if decls == nil || x.file.library {
			continue
		}
		switch at := decls[0].Head().Name.At; {
		case b.applies(x, t) == nil:
			r.note(at, "'%s' is declared in an extension that does not apply to '%s'", name, t)
		case x.syntax.Visibility == syntax.Exported:
			r.note(at, "'%s' is declared here; import '%s' to use it", name, x.file.loaded.Module.Name)
		default:
			r.note(at, "'%s' is declared here, in an extension that is not exported", name)
		}
		return true
	}
	return false
}

// explainIndirect reports whether the member is one step away, in what t holds or
// in its iterator, and adds that step.
func (b *body) explainIndirect(r *report, t *Type, name string) bool {
	holds := len(t.Args) > 0 && b.member(t.Args[0], name).exists()
	switch {
	case holds && t.is("Mutex"):
		r.note(source.Span{}, "lock it first: 'with (var value = mutex.lock()) { value.%s ... }'", name)
	case holds && (t.is("Optional") || t.is("Result")):
		r.note(source.Span{}, "the '%s' inside has one; get it with 'value()', '?' or 'is'", t.Args[0])
	case b.methods(t, "iterate") != nil && !slices.ContainsFunc(borrowedNames[name], func(own string) bool { return b.member(t, own).exists() }) &&
		b.single(b.lookup(b.prelude, "Iterator"), t.Span).named(name) != nil:
		r.note(source.Span{}, "iterators have one: write '.iterate().%s'", name)
	default:
		return false
	}
	return true
}
