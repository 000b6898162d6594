package types

import (
	"slices"
	"strings"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// A pendingClosure is a closure that waits to learn its type.
type pendingClosure struct {
	Typed
	syntax *syntax.Closure
	params []*Type    // nil where none is written
	result *Type      // likewise
	labels *labelling // of the function type that a call expects
	made   *Closure
}

func (b *body) pendingClosure(x *syntax.Closure) Expr {
	p := &pendingClosure{Typed: untyped(x.At), syntax: x, params: make([]*Type, len(x.Params))}
	for i, param := range x.Params {
		if param.Type != nil {
			p.params[i] = b.resolve(b.env, param.Type)
		}
	}
	if x.Result != nil {
		p.result = b.resolve(b.env, x.Result)
	}
	if p.result == invalid || slices.Contains(p.params, invalid) {
		return bad(x.At)
	}
	return p
}

func (p *pendingClosure) accepts(params []*Type) bool {
	return slices.EqualFunc(p.params, params, func(written, t *Type) bool { return written == nil || written == t })
}

// String spells the closure's type as far as it is written.
func (p *pendingClosure) String() string {
	names := make([]string, len(p.params)+1)
	for i, t := range append(slices.Clip(p.params), p.result) {
		if names[i] = "_"; t != nil {
			names[i] = t.String()
		}
	}
	return "(" + strings.Join(names[:len(p.params)], ", ") + ") => " + names[len(p.params)]
}

// lambda checks a closure's body, and infers its result if that is nil. Inference
// and conversion ask in turn, so the answer is kept.
func (b *body) lambda(p *pendingClosure, params []*Type, result *Type) *Closure {
	if p.made != nil && slices.Equal(paramTypes(p.made.Func), params) && (result == nil || result == p.made.Func.Result) {
		return p.made
	}
	x := p.syntax
	b.spend(instanceWork, x.At)
	f := &Func{Kind: Lambda, Name: "closure", Span: x.At, Result: result, Library: inLibrary(x.At), Body: &Block{At: At{x.At}}}
	inner := &body{checker: b.checker, fn: f, env: b.env, written: x.Result, wraps: b.wraps, outer: b, names: b.names, static: b.static}
	mark := inner.open(x.At)
	for i, param := range x.Params {
		f.Params = append(f.Params, newParam(param, params[i], x.At))
		if f.Params[i].labels = p.labels.part(i); param.Type != nil {
			f.Params[i].labels = b.spelt(params[i], b.env, param.Type, nil)
		}
		inner.declare(f.Params[i])
	}
	if x.Body != nil {
		if result == nil && !returnsValue(x.Body) {
			f.Result = basic[Void]
		}
		inner.stmts(x.Body.Stmts, &f.Body.Stmts)
	} else {
		check := inner.operand
		if result == basic[Void] {
			check = inner.effect
		}
		last := inner.returning(check(x.Value), x.Value.Span())
		f.Body.Stmts = append(inner.code, last...)
	}
	inner.close(mark)
	if f.Result == nil {
		f.Result = invalid
	}
	p.made = &Closure{Typed{x.At, nil}, f, inner.captures}
	return p.made
}

// closure converts a closure to the function type t.
func (b *body) closure(p *pendingClosure, t *Type) Expr {
	made := b.lambda(p, t.Params, t.Result)
	made.T = t
	b.list(made.Func)
	if t.Shared {
		b.checkCaptures(made)
	}
	return made
}

// capture returns the local by which b reaches l, which a function around it may own.
func (b *body) capture(l *Local, at source.Span) *Local {
	if l.owner == b || b.outer == nil {
		return l
	}
	if copied := b.captured[l]; copied != nil {
		return copied
	}
	use := &LocalRef{Typed{at, l.Type}, b.outer.capture(l, at)}
	if l.captured == nil {
		l.captured = use
		if l.assigned != nil && !l.Const {
			b.reportCaptured(l, l.assigned.Span)
		}
	}
	copied := &Local{Name: l.Name, Type: l.Type, Span: l.Span, Scope: b.fn.Span, Const: true}
	copied.source, copied.written, copied.labels = l, l.written, l.labels
	if b.captured == nil {
		b.captured = map[*Local]*Local{}
	}
	b.captured[l] = copied
	b.fn.Captures = append(b.fn.Captures, copied)
	b.captures = append(b.captures, use)
	return copied
}

// unbound reports whether a value of tp takes its receiver as the first parameter.
func (e *funcRef) unbound(tp *template) bool {
	return tp.needsReceiver() && e.receiver == nil && e.bare == nil
}

// paramsOf returns the parameter types of the value that e makes of f.
func (e *funcRef) paramsOf(f *Func) []*Type {
	if e.unbound(f.template) {
		return append([]*Type{f.Owner}, paramTypes(f)...)
	}
	return paramTypes(f)
}

// valueType returns the type of a call of f.
func (c *checker) valueType(f *Func, at source.Span) *Type {
	if f.Kind == Constructor {
		return f.Owner
	}
	return c.result(f, at)
}

// onlyFunction returns the function that e names if there is no choice, or nil.
func (b *body) onlyFunction(e *funcRef) *Func {
	if len(e.templates) > 1 {
		return nil
	}
	return b.instanceFor(e, e.templates[0], nil, nil)
}

// instanceFor specialises tp from e's type arguments and the signature wanted.
// Result may be nil.
func (b *body) instanceFor(e *funcRef, tp *template, params []*Type, result *Type) *Func {
	generics := tp.syntax.TypeParams
	switch {
	case len(e.typeArgs) > len(generics):
		return nil
	case len(generics) == 0:
		return b.signature(tp)
	}
	args := make([]Expr, len(tp.syntax.Params))
	if extra := len(params) - len(args); extra >= 0 {
		for i := range args {
			args[i] = &Const{Typed: Typed{e.Span, params[extra+i]}}
		}
	}
	inferred := b.inferCall(tp, e.typeArgs, args)
	if result != nil && tp.syntax.Result != nil {
		b.infer(inferred, tp.syntax.Result, result)
	}
	if b.refuseTypeArgs(tp, inferred, &call{name: e.Span}) != nil {
		return nil
	}
	return b.specialise(tp, inferred, e.Span)
}

// selectFunction returns the overload with exactly these parameters, or nil.
func (b *body) selectFunction(e *funcRef, params []*Type, result *Type) *Func {
	var found *Func
	for _, tp := range e.templates {
		if f := b.instanceFor(e, tp, params, result); f != nil && slices.Equal(e.paramsOf(f), params) {
			if !tp.generic() {
				return f
			}
			if found == nil || tp.specificity() > found.template.specificity() {
				found = f
			}
		}
	}
	return found
}

// functionValue converts a function's name to the function type t.
func (b *body) functionValue(e *funcRef, t *Type) Expr {
	at := e.Span
	target := b.selectFunction(e, t.Params, t.Result)
	if target == nil || b.valueType(target, at) != t.Result {
		return bad(at)
	}
	f := &Func{Kind: Adapter, Name: target.Name, Span: at, Result: t.Result, Library: true}
	f.declareParams(nil, t.Params)
	made := &Closure{Typed: Typed{at, t}, Func: f}
	if tp := target.template; tp.needsReceiver() && !e.unbound(tp) {
		receiver := e.receiver
		if receiver == nil {
			receiver = b.this(at)
		}
		if tp.owner.Kind == PlainEnum {
			b.errorf(at, "a method of a plain enum cannot be bound as a function value")
		}
		f.Captures = []*Local{{Name: "this", Type: tp.owner, Span: receiver.Pos(), Const: true}}
		made.Captures = []Expr{receiver}
	}
	for _, p := range target.Params {
		if (p.Move || p.Locked || target.Intrinsic && target.Name == "move") && !b.threadSafe(p.Type) {
			b.fail(codeSharing, at, "'%s' cannot be a function value, since each call must be checked for its parameter '%s'", target.Name, p.Name)
		}
	}
	b.noteUse(target, at)
	b.synthesise(f, func(inner *body) Expr {
		args := refs(append(slices.Clip(f.Captures), f.Params...), at)
		if f.Captures != nil && target.Owner.Value {
			// The method may change its receiver, but never the captured one.
			var stmts []Stmt
			args[0] = ref(hold(&stmts, args[0]), at)
			return sequence(stmts, inner.emitCall(target, at, args...), at)
		}
		return inner.emitCall(target, at, args...)
	})
	if t.Shared {
		b.checkCaptures(made)
	}
	return made
}
