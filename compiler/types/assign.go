package types

import (
	"slices"
	"strings"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// A target is something that can be assigned.
type target struct {
	at      source.Span
	setup   []Stmt // evaluates what get and set share
	get     func() Expr
	set     func(value Expr) Expr
	builtin bool // storage, rather than a property or an indexer
}

func (t *target) wrap(e Expr) Expr { return sequence(t.setup, e, t.at) }

func badTarget(at source.Span) *target {
	return &target{at: at, get: func() Expr { return bad(at) }, set: func(Expr) Expr { return bad(at) }}
}

// target prepares to assign e, which came from reference. With reread, get and set
// may both be called; without, only set, and once.
func (b *body) target(e Expr, reread bool) *target {
	t := &target{at: e.Pos()}
	share := func(e Expr) func() Expr {
		if reread {
			return b.stable(e, &t.setup)
		}
		return func() Expr { return e }
	}
	switch e := e.(type) {
	case *propertyRef:
		p := e.member.property
		if p.set == nil {
			if p.Set == nil && (!p.Stored || e.member.field == nil || !b.declares(e.receiver.Type())) {
				b.errorf(e.name.At, "cannot assign to '%s': it has no 'set' accessor", e.name.Text)
				return badTarget(t.at)
			}
			if storage := b.fieldOf(e.receiver, e.member.field, e.Span); p.get == nil || !reread {
				return b.target(storage, reread)
			}
		}
		receiver := share(e.receiver)
		t.get = func() Expr { return b.load(&propertyRef{e.Typed, receiver(), e.member, e.name}) }
		t.set = func(value Expr) Expr {
			if p.set == nil {
				return b.target(b.fieldOf(receiver(), e.member.field, e.Span), false).set(value)
			}
			f := b.signature(p.set)
			return b.emitCall(f, t.at, e.operands(receiver(), b.stored(value, f.Params[0].Type))...)
		}
	case *indexRef:
		if !b.indexable(e) {
			return badTarget(t.at)
		}
		templates := b.methods(e.receiver.Type(), "[]")
		if !slices.ContainsFunc(templates, func(tp *template) bool { return len(tp.syntax.Params) == 2 }) {
			b.errorf(t.at, "cannot assign to an element of '%s': it has no writing indexer", e.receiver.Type())
			return badTarget(t.at)
		}
		receiver, key := share(e.receiver), e.index
		if reread {
			one, ok := b.choose(templates, &call{at: t.at, name: t.at, receiver: e.receiver, args: []Expr{key}})
			if !ok {
				return badTarget(t.at)
			}
			key = ref(hold(&t.setup, b.convert(key, one.f.Params[0].Type)), key.Pos())
		}
		index := share(key)
		t.get = func() Expr { return b.callMethod(receiver(), "[]", t.at, index()) }
		t.set = func(value Expr) Expr { return b.callMethod(receiver(), "[]", t.at, index(), value) }
	default:
		if !b.assignable(e) {
			return badTarget(t.at)
		}
		t.builtin, t.get = true, share(e)
		t.set = func(value Expr) Expr { return b.assignStorage(t.get(), value, t.at) }
	}
	return t
}

func (b *body) assignStorage(place, value Expr, at source.Span) Expr {
	value = b.stored(value, place.Type())
	b.checkCycle(place, value)
	return assign(place, value, at)
}

// declares reports whether the code at hand is part of the declaration of t.
func (b *body) declares(t *Type) bool {
	tp := b.root().fn.template
	return tp != nil && tp.owner == t && tp.extension == nil && tp.env.trait == nil
}

func (b *body) stored(value Expr, t *Type) Expr {
	return b.coerce(value, t, func() *report {
		return b.operandError(value.Pos(), value.Type(), "cannot assign a value of type '%s' to a target of type '%s'", b.describeType(value), t)
	})
}

// stable returns a maker of expressions that all stand for e, the same place if it
// is one, without repeating its effects.
func (b *body) stable(e Expr, setup *[]Stmt) func() Expr {
	switch e := e.(type) {
	case *LocalRef:
		return func() Expr { return &LocalRef{e.Typed, e.Local} }
	case *GlobalRef:
		return func() Expr { return &GlobalRef{e.Typed, e.Global} }
	case *FieldRef:
		x := b.stable(e.X, setup)
		return func() Expr { return &FieldRef{e.Typed, x(), e.Field} }
	}
	held := hold(setup, e)
	held.snapshot = true
	return func() Expr { return ref(held, e.Pos()) }
}

// checkCycle refuses a closure over `this` that is stored straight into `this`.
func (b *body) checkCycle(place, value Expr) {
	field, _ := place.(*FieldRef)
	closure, _ := value.(*Closure)
	if field != nil && closure != nil && isThis(field.X) && !field.X.Type().Value && slices.ContainsFunc(closure.Captures, isThis) {
		b.errorf(value.Pos(), "storing a closure that captures 'this' in field '%s' of 'this' creates a reference cycle that is never freed",
			field.Field.Name)
	}
}

func isThis(e Expr) bool {
	l, ok := e.(*LocalRef)
	return ok && l.Local.Name == "this"
}

func unparen(x syntax.Expr) syntax.Expr {
	for {
		paren, ok := x.(*syntax.Paren)
		if !ok {
			return x
		}
		x = paren.X
	}
}

func (b *body) assignment(x *syntax.Assign, used bool) Expr {
	if x.Op.Text != "=" {
		return b.compound(x, used)
	}
	if tuple, ok := unparen(x.Target).(*syntax.TupleLit); ok {
		var stmts []Stmt
		whole := hold(&stmts, b.value(x.Value))
		b.scatter(tuple, whole, &stmts)
		return sequence(stmts, b.zero(basic[Void], x.At), x.At)
	}
	place := b.reference(x.Target)
	assigned := func() Expr {
		value := b.operand(x.Value)
		b.checkLabels(value, b.labelsOf(place))
		return value
	}
	if place.Type().Kind != pending { // plain storage, which needs no target
		if ok, value := b.assignable(place), assigned(); ok {
			return b.assignStorage(place, value, x.At)
		}
		return bad(x.At)
	}
	t := b.target(place, false)
	t.at = x.At
	value := assigned()
	if p, ok := place.(*propertyRef); ok && used {
		value = b.stored(value, b.propertyType(p.receiver.Type(), p.member))
	}
	return b.store(t, value, used)
}

// store assigns a target, and yields the value if that is used.
func (b *body) store(t *target, value Expr, used bool) Expr {
	if !used || t.builtin || value.Type().Kind == pending || value.Type().Kind == null {
		return t.wrap(t.set(value))
	}
	held := hold(&t.setup, value)
	t.setup = append(t.setup, b.eval(t.set(ref(held, value.Pos()))))
	return t.wrap(ref(held, t.at))
}

// scatter assigns the elements of whole to a tuple of targets.
func (b *body) scatter(targets *syntax.TupleLit, whole *Local, stmts *[]Stmt) {
	if !b.destructures(whole.Type, len(targets.Elems), targets.At) {
		return
	}
	for i, x := range targets.Elems {
		part := b.fieldOf(ref(whole, whole.Span), whole.Type.Fields[i], whole.Span)
		if name, ok := x.(*syntax.Name); ok && name.Text == "_" {
			continue
		}
		if inner, ok := x.(*syntax.TupleLit); ok {
			b.scatter(inner, hold(stmts, part), stmts)
		} else {
			*stmts = append(*stmts, b.eval(b.store(b.target(b.reference(x), false), part, false)))
		}
	}
}

func (b *body) destructures(t *Type, count int, at source.Span) bool {
	if len(t.elems) != count {
		b.errorf(at, "cannot destructure a value of type '%s' into %d parts", t, count)
		return false
	}
	return true
}

// placeType returns the type that reading e would give, without reading it.
func (b *body) placeType(e Expr) *Type {
	switch e := e.(type) {
	case *propertyRef:
		return b.propertyType(e.receiver.Type(), e.member)
	case *indexRef:
		if b.indexable(e) {
			k := &call{at: e.Span, name: e.Span, receiver: e.receiver, args: []Expr{e.index}}
			if one, ok := b.choose(b.methods(e.receiver.Type(), "[]"), k); ok {
				return b.result(one.f, e.Span)
			}
		}
		return invalid
	case *funcRef, *typeRef, *moduleRef:
		b.assignable(e)
		return invalid
	}
	return b.settledType(e)
}

func (b *body) compound(x *syntax.Assign, used bool) Expr {
	place := b.reference(x.Target)
	value := b.operand(x.Value)
	if !isArithmetic(b.placeType(place)) {
		return b.updateByMethod(place, x.Op, x.At, value)
	}
	t := b.target(place, true)
	t.at = x.At
	if !isArithmetic(value.Type()) {
		return b.invalidOperands(x.Op, t.get(), value, x.At)
	}
	_, constant := value.(*Const)
	_, local := value.(*LocalRef)
	if t.builtin && !constant && (!local || t.setup != nil) {
		// The right side comes first, before even the target's location.
		var first []Stmt
		value = ref(hold(&first, value), value.Pos())
		t.setup = append(first, t.setup...)
	}
	old := t.get()
	result := b.operate(ident(strings.TrimSuffix(x.Op.Text, "="), x.Op.At), old, value, x.At)
	return b.store(t, b.convert(result, old.Type()), used)
}

// updateByMethod applies an operator such as += or ++ that a type declares.
func (b *body) updateByMethod(place Expr, op syntax.Ident, at source.Span, args ...Expr) Expr {
	of := b.placeType(place)
	templates := b.methods(of, op.Text)
	if templates == nil {
		b.operandError(op.At, of, "'%s' has no operator '%s'", of, op.Text)
		return bad(at)
	}
	k := &call{at: at, name: op.At, args: args}
	if !of.Value || place.Type().Kind != pending {
		k.receiver = b.settle(b.load(place))
		return b.callAny(templates, k)
	}
	// A [Value] behind a property or an indexer is read, changed and written back.
	t := b.target(place, true)
	held := hold(&t.setup, t.get())
	k.receiver = ref(held, t.at)
	t.setup = append(t.setup, b.eval(b.callAny(templates, k)))
	return t.wrap(t.set(ref(held, t.at)))
}

// step checks ++ and --.
func (b *body) step(x *syntax.IncDec, used bool) Expr {
	place := b.reference(x.X)
	b.sawCall = true
	of := b.placeType(place)
	if !of.Kind.IsNumber() {
		return b.updateByMethod(place, x.Op, x.At)
	}
	t := b.target(place, true)
	t.at = x.At
	next := func(old Expr) Expr {
		op := x.Op
		if of.Kind.IsFloat() {
			op.Text = op.Text[:1]
		}
		wide := promoted(of)
		one := b.convert(integer(1, I32, x.Op.At), wide)
		return b.convert(&Binary{Typed{x.At, wide}, operators[op.Text], x.Op.At, b.convert(old, wide), one, b.wraps.overflow}, of)
	}
	if x.Prefix || !used {
		return b.store(t, next(t.get()), used)
	}
	old := hold(&t.setup, t.get())
	t.setup = append(t.setup, b.eval(t.set(next(ref(old, x.At)))))
	return t.wrap(ref(old, x.At))
}
