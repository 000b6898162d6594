package types

import (
	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// unsafePart returns the type that keeps t from being thread-safe, or nil. A
// [Value] must have been laid out.
func (t *Type) unsafePart() *Type {
	switch {
	case t.Kind <= F64 || t.Kind == PlainEnum || t.Kind == Invalid || t.Shared:
		return nil
	case t.is("__weak") || t.isPointer():
		return t.Args[0].unsafePart()
	case t.Value:
		return t.unsafe
	}
	return t
}

func (c *checker) threadSafe(t *Type) bool {
	if t.isPointer() {
		return c.threadSafe(t.Args[0])
	}
	if t.Value {
		c.layOut(t)
	}
	return t.ThreadSafe()
}

// explainUnsafe adds the notes that lead from t to why it is not thread-safe.
func (r *report) explainUnsafe(t *Type) {
	for t.Value {
		if t.isPointer() {
			t = t.Args[0]
			continue
		}
		var culprit *Field
		for _, f := range t.parts() {
			if culprit == nil && f.Type != nil && !f.Type.ThreadSafe() {
				culprit = f
			}
		}
		if culprit == nil {
			return
		}
		if t.Kind != Tuple && !t.Library {
			r.note(culprit.Span, "'%s' holds a '%s' in '%s'", t, culprit.Type, culprit.Name)
		}
		t = culprit.Type
	}
	switch t.Kind {
	case Function:
		r.note(source.Span{}, "declare the function type 'shared %s' to share it between threads", t)
	case Trait:
		r.note(t.Span, "'%s' is a trait, and a trait value is never thread-safe", t)
	default:
		r.note(t.Span, "'%s' is not declared [Shared]", t)
	}
}

func (c *checker) checkSharedFields(t *Type) {
	kind := "struct"
	if t.Kind == Enum {
		kind = "enum"
	}
	for _, f := range t.parts() {
		at := f.Span
		if f.written != nil {
			at = f.written.Span()
		}
		if c.threadSafe(f.Type) {
			continue
		}
		if arg := c.unsafeArgument(t); arg != nil {
			c.reportUnsafeSpecialisation(t, f, arg)
			return
		}
		c.fail(codeSharing, at, "field '%s' of shared %s '%s' has type '%s', which is not thread-safe", f.Name, kind, t, f.Type).
			explainUnsafe(f.Type)
	}
}

func (c *checker) unsafeArgument(t *Type) *Type {
	for _, arg := range t.Args {
		if !c.threadSafe(arg) {
			return arg
		}
	}
	return nil
}

// reportUnsafeSpecialisation blames the ordinary code that set off the
// specialisations that led to t.
func (c *checker) reportUnsafeSpecialisation(t *Type, f *Field, arg *Type) {
	first := t.origin
	for first.parent != nil {
		first = first.parent
	}
	c.within(nil, func() {
		r := c.fail(codeSharing, first.at, "'%s' requires thread-safe type arguments; '%s' is not thread-safe", first.what, arg)
		links := 0
		for o := t.origin; o != first && links < maxChain; o, links = o.parent, links+1 {
			r.note(o.at, "'%s' is required here, in '%s'", o.what, o.parent.what)
		}
		r.note(f.Span, "required by field '%s' declared here", f.Name).explainUnsafe(arg)
	})
}

// checkSharedMember applies the rules of [Shared] that hold whatever the types are.
func (c *checker) checkSharedMember(owner string, m syntax.Decl) {
	const advice = "threads change a shared struct's state through a thread-safe member such as 'async.Atomic<T>' (after 'import async')"
	switch m := m.(type) {
	case *syntax.Var:
		if !m.Const {
			c.fail(codeSharing, m.Name.At, "field '%s' of shared struct '%s' must be 'const'", m.Name.Text, owner).note(source.Span{}, advice)
		}
	case *syntax.Property:
		if m.Set != nil {
			c.fail(codeSharing, m.Set.At, "property '%s' of shared struct '%s' cannot have a 'set' accessor", m.Name.Text, owner).note(source.Span{}, advice)
		}
	}
}

func (b *body) checkCaptures(closure *Closure) {
	for i, l := range closure.Func.Captures {
		if b.threadSafe(l.Type) {
			continue
		}
		at := closure.Captures[i].Pos()
		if closure.Func.Kind == Adapter {
			b.fail(codeSharing, at, "method '%s' passed as '%s' is bound to a value of type '%s', which is not thread-safe",
				closure.Func.Name, closure.T, l.Type).explainUnsafe(l.Type)
			continue
		}
		r := b.fail(codeSharing, at, "closure passed as '%s' captures '%s' of type '%s', which is not thread-safe", closure.T, l.Name, l.Type)
		r.note(l.Span, "capture a thread-safe value instead, such as an 'async.Atomic<T>' or a '[Shared]' struct")
		if !l.Type.Library {
			r.explainUnsafe(l.Type)
		}
	}
}

// global returns the variable that d declares, checking it on first use.
func (c *checker) global(d *decl, use source.Span) *Global {
	if g := d.global; g != nil {
		if g.Type == nil {
			c.errorf(use, "the type of '%s' depends on itself; write it out", g.Name)
			return &Global{Name: g.Name, Type: invalid}
		}
		return g
	}
	s := d.Decl.(*syntax.Var)
	g := &Global{Name: s.Name.Text, Span: s.Name.At, Library: d.file.library, ThreadLocal: s.Attrs.Has("ThreadLocal"), isConst: s.Const}
	d.global = g
	var from *origin
	if g.Library {
		from = &origin{use, description(g.Name), c.origin}
	}
	c.nested(use, from, func() {
		c.initialise(g, s, d.file)
		c.checkGlobal(g, s)
	})
	if g.Type == nil {
		g.Type = invalid
	}
	return g
}

func (c *checker) initialise(g *Global, s *syntax.Var, f *file) {
	b := c.newBody(&Func{Library: g.Library}, f.env)
	b.barrier = outsideBody
	if s.Type != nil {
		g.Type = c.resolve(f.env, s.Type)
	}
	var value Expr
	if s.Block != nil {
		value = b.staticConstant(s)
	} else if s.Value != nil {
		value = b.operand(s.Value)
	}
	switch {
	case value != nil && s.Type != nil:
		g.Init = b.initial(value, g.Type, "variable", g.Name)
	case value != nil:
		g.Init = b.inferred(value, s.Const)
		g.Type = g.Init.Type()
	case s.Type == nil:
		c.errorf(g.Span, "variable '%s' needs a type or an initializer", g.Name)
		g.Type = invalid
	default:
		if zero := c.zero(g.Type, g.Span); zero.Bits != 0 {
			g.Init = zero
		}
	}
}

func (c *checker) checkGlobal(g *Global, s *syntax.Var) {
	at := g.Span
	if s.Type != nil {
		at = s.Type.Span()
	}
	_, constant := g.Init.(*Const)
	switch {
	case g.Library:
	case !g.ThreadLocal && !s.Const:
		c.fail(codeSharing, g.Span, "module-scope variable '%s' must be 'const'", g.Name).note(source.Span{},
			"every thread can reach a module-scope variable; change its state through a thread-safe type such as 'async.Atomic<T>' "+
				"(after 'import async'), or declare it '[ThreadLocal]' to give each thread its own copy")
	case !g.ThreadLocal && !c.threadSafe(g.Type):
		c.fail(codeSharing, at, "module-scope variable '%s' has type '%s', which is not thread-safe", g.Name, g.Type).explainUnsafe(g.Type)
	case !g.ThreadLocal:
	case !c.threadSafe(g.Type):
		c.fail(codeSharing, at, "thread-local variable '%s' has type '%s', which is not thread-safe", g.Name, g.Type).
			note(source.Span{}, "a per-thread value of any type is an 'async.ThreadLocal<T>' (after 'import async')").explainUnsafe(g.Type)
	case g.Init != nil && !constant:
		c.fail(codeSharing, s.Value.Span(), "thread-local variable '%s' must start from a constant", g.Name).
			note(source.Span{}, "every thread starts from this value; leave it out and assign the value on the thread's first use instead")
	}
}
