package lower

import (
	"slices"

	"pepcheck/compiler/internal/tree"
	"pepcheck/compiler/types"
	"pepcheck/internal/ir"
)

// A subject is a value that patterns are matched against.
type subject struct {
	place ir.Place
	t     *types.Type
	hold  hold
}

// subject evaluates e. If guarded, code may run between its patterns.
func (f *function) subject(e types.Expr, guarded bool) subject {
	t := e.Type()
	if t.Value && !guarded {
		p, h := f.place(e)
		return subject{p, t, h}
	}
	v := f.borrow(f.eval(e))
	if v.op == nil {
		return subject{t: t}
	}
	if guarded {
		v = f.keep(v)
		v.op = f.settle(v.op)
	}
	if t.Kind == types.Enum && !t.Value {
		f.when(f.isNull(v.op), func() { f.fail(text("match on a null '"+t.Name+"'"), false) })
	}
	return subject{f.root(v.op), t, v.hold}
}

// test jumps to failed unless e holds. The subject and bindings join the current scope.
func (f *function) test(e *types.Is, failed *label) {
	outer := f.locate(e.Span)
	s := f.subject(e.X, false)
	f.pattern(e.Pattern, s.place, s.t, failed)
	f.holdBindings(e.Pattern, s)
	f.at = outer
}

// match runs body for the first arm that matches. If total, one always does.
func (f *function) match(e types.Expr, arms []*types.Arm, total bool, body func(*types.Arm)) {
	depth := f.open()
	s := f.subject(e, slices.ContainsFunc(arms, func(arm *types.Arm) bool { return arm.Guard != nil }))
	at := f.at
	f.block(func(end *label) {
		for i, arm := range arms {
			f.at = at
			f.block(func(next *label) {
				if total && i == len(arms)-1 && arm.Guard == nil {
					f.alternatives(arm.Patterns, s, nil)
				} else {
					f.alternatives(arm.Patterns, s, next)
				}
				f.holdBindings(arm.Patterns[0], s)
				if arm.Guard != nil {
					f.branch(arm.Guard, false, next)
				}
				body(arm)
				f.jump(end)
			})
		}
		if total {
			f.fail(text("no arm of the match applies"), false)
		}
	})
	f.close(depth)
}

func (f *function) alternatives(patterns []types.Pattern, s subject, failed *label) {
	last := len(patterns) - 1
	f.block(func(matched *label) {
		for _, p := range patterns[:last] {
			f.block(func(next *label) {
				f.pattern(p, s.place, s.t, next)
				f.jump(matched)
			})
		}
		f.pattern(patterns[last], s.place, s.t, failed)
	})
}

// variablesOf returns the named locals that p binds.
func variablesOf(p types.Pattern) (variables []*types.Local) {
	tree.Binds(p, func(b *types.Bind) {
		if b.Local != nil && b.Test == nil {
			variables = append(variables, b.Local)
		}
	})
	return variables
}

// holdBindings retains what p has bound, unless the subject keeps it alive.
func (f *function) holdBindings(p types.Pattern, s subject) {
	// A boxed [Value] is the one thing that a pattern sees into and that can change.
	stable := s.hold <= lasting && !opensBox(p) && !f.countsExactly()
	for _, v := range variablesOf(p) {
		if local := f.local(v); f.counted(v.Type) && (!stable || f.assigned[local]) {
			f.retain(local, v.Type)
			f.releaseLater(local, v.Type)
		}
	}
}

func opensBox(p types.Pattern) bool {
	switch p := p.(type) {
	case *types.Parts:
		return slices.ContainsFunc(p.Fields, opensBox)
	case *types.Downcast:
		return p.Type.Value || opensBox(p.Then)
	}
	return false
}

// pattern matches the t in place, binding without counting, and jumps to failed
// if it does not match. If failed is nil, it is known to match.
func (f *function) pattern(p types.Pattern, place ir.Place, t *types.Type, failed *label) {
	if t.Kind == types.Void {
		return
	}
	switch p := p.(type) {
	case *types.Bind:
		if p.Local != nil {
			f.move(f.local(p.Local), f.load(place))
		}
		if p.Test != nil && failed != nil {
			f.branch(p.Test, false, failed)
		}
	case *types.Parts:
		fields := t.Fields
		if p.Case != nil {
			fields = p.Case.Fields
			f.requireCase(p.Case, place, t, failed)
		}
		for i, sub := range p.Fields {
			f.pattern(sub, field(place, f.layoutOf(t).slot(fields[i])), fields[i].Type, failed)
		}
	case *types.Downcast:
		f.pattern(p.Then, f.downcast(f.load(place), t, p.Type, failed), p.Type, failed)
	}
}

func (f *function) requireCase(c *types.Case, place ir.Place, t *types.Type, failed *label) {
	switch {
	case failed == nil:
	case t.Kind == types.PlainEnum:
		f.jumpIf(f.compare(ir.Eq, f.load(place), &ir.Const{Type: f.typeOf(t), Bits: uint64(c.Value)}), false, failed)
	default:
		f.jumpIf(f.hasCase(place, c.Value), false, failed)
	}
}

// downcast returns the place of x, a value of the trait from, as a to.
func (f *function) downcast(x ir.Operand, from, to *types.Type, failed *label) ir.Place {
	if to.Kind != types.Trait {
		if failed != nil {
			f.jumpIf(f.is(x, f.objectOf(to).ir), false, failed)
		}
		return f.unwrap(x, to)
	}
	out := f.temp(f.typeOf(to))
	f.block(func(found *label) {
		for _, t := range to.Implementers {
			if object := f.objectOf(t).ir; slices.Contains(from.Implementers, t) {
				f.when(f.is(x, object), func() {
					f.move(out, f.convert(f.convert(x, object), out.Type))
					f.jump(found)
				})
			}
		}
		if failed != nil {
			f.jump(failed)
		}
		f.move(out, zero(out.Type))
	})
	return f.root(out)
}
