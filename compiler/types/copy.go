package types

import (
	"fmt"

	"pepcheck/internal/source"
)

// An uncopyable is a type that `copy` refuses, and the way to it.
type uncopyable struct {
	t    *Type
	why  string
	path []source.Note // innermost first
}

// checkCopy arranges for copy<t> to be checked, and its hooks to be found.
func (c *checker) checkCopy(t *Type, at source.Span) {
	if c.lookInto(t); c.dry || t.copied && t.copyable {
		return
	}
	c.later(func() {
		problem := c.copyProblem(t)
		if problem == nil {
			c.markCopied(t, at)
			return
		}
		r := c.errorf(at, "%s", problem.message(t))
		for i := len(problem.path) - 1; i >= max(0, len(problem.path)-maxChain); i-- {
			r.note(problem.path[i].Span, "%s", problem.path[i].Message)
		}
		if p := problem.t; p.Kind == Struct && !p.Library {
			r.note(p.Span, "say how to copy it with 'extend %s with Copyable<%s>'", p, p)
		}
	})
}

func (u *uncopyable) message(whole *Type) string {
	if u.t == whole {
		return fmt.Sprintf("cannot copy '%s': it %s", whole, u.why)
	}
	return fmt.Sprintf("cannot copy '%s': it holds '%s', which %s", whole, u.t, u.why)
}

// copyBehindTrait prepares to copy a t that is known only at run time.
func (c *checker) copyBehindTrait(t *Type) {
	if c.copyProblem(t) != nil {
		t.Uncopyable = fmt.Sprintf("cannot copy the '%s' behind a trait value, which is not trivially copyable", t)
	} else {
		c.markCopied(t, c.origin.at)
	}
}

// copyHook returns the method of t's Copyable conformance, or nil.
func (c *checker) copyHook(t *Type) *template {
	for _, conf := range c.conformancesOf(t) {
		if conf.trait.is("Copyable") && conf.trait.Args[0] == t {
			for _, tp := range c.member(t, "copy").methods {
				if len(tp.syntax.Params) == 0 && !tp.generic() && tp.needsReceiver() {
					return tp
				}
			}
		}
	}
	return nil
}

// copyProblem returns the first thing in t that cannot be copied, or nil.
func (c *checker) copyProblem(t *Type) *uncopyable {
	seen := map[*Type]bool{}
	problem := c.searchUncopyable(t, seen)
	if problem == nil {
		for part := range seen {
			part.copyable = true
		}
	}
	return problem
}

func (c *checker) searchUncopyable(t *Type, seen map[*Type]bool) *uncopyable {
	if seen[t] || t.copyable || c.threadSafe(t) || t.Kind == Trait || t.is("__weak") || c.halted {
		return nil
	}
	seen[t] = true
	hook := c.copyHook(t)
	switch {
	case t.isPointer():
		return &uncopyable{t: t, why: "is a raw pointer"}
	case t.Kind == Function:
		return &uncopyable{t: t, why: "is a plain function value"}
	case t.decl != nil && t.decl.Head().Attrs.Has("NotCopyable"):
		return &uncopyable{t: t, why: "is [NotCopyable]: " + stringArg(t.decl.Head().Attrs.Find("NotCopyable"), 0)}
	case hook != nil && t.modelled() || t.Kind == Builtin:
		// The library's containers copy what they contain.
		for _, arg := range t.Args {
			if problem := c.searchUncopyable(arg, seen); problem != nil {
				return problem
			}
		}
		return nil
	case hook != nil:
		return nil
	case t.Kind == Struct && t.decl.named("destruct") != nil:
		return &uncopyable{t: t, why: "has a destructor"}
	}
	for _, f := range c.layOut(t).parts() {
		if problem := c.searchUncopyable(f.Type, seen); problem != nil {
			if !inLibrary(f.Span) {
				problem.path = append(problem.path, source.Note{Span: f.Span, Message: fmt.Sprintf("through field '%s' of '%s'", f.Name, t)})
			}
			return problem
		}
	}
	return nil
}

// markCopied finds the hooks of all that a copy of t reaches.
func (c *checker) markCopied(t *Type, at source.Span) {
	if t.copied || c.threadSafe(t) || t.is("__weak") || c.halted {
		return
	}
	t.copied = true
	if t.Kind == Trait {
		t.copyOrigin = &origin{at, description("copy<" + t.String() + ">"), c.origin}
		for _, held := range t.Implementers {
			c.within(t.copyOrigin, func() { c.copyBehindTrait(held) })
		}
		return
	}
	if hook := c.copyHook(t); hook != nil {
		t.CopyHook = c.signature(hook)
		c.use(t.CopyHook, at)
		return
	}
	if t.Kind == Builtin {
		for _, arg := range t.Args {
			c.markCopied(arg, at)
		}
	}
	for _, f := range c.layOut(t).parts() {
		c.markCopied(f.Type, at)
	}
}
