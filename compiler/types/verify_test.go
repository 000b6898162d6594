package types

import (
	"slices"
	"testing"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
)

// A verifier holds a tree to the promises of the package's documentation.
type verifier struct {
	t       testing.TB
	funcs   map[*Func]bool
	globals []*Global
	seen    map[Expr]bool
	fn      *Func
	locals  map[*Local]bool
	loops   []*While
}

func verify(t testing.TB, p *Program) {
	v := &verifier{t: t, funcs: map[*Func]bool{}, globals: p.Globals, seen: map[Expr]bool{}}
	for _, f := range p.Funcs {
		v.funcs[f] = true
	}
	for _, g := range p.Globals {
		if v.fn, v.locals = (&Func{Name: g.Name}), map[*Local]bool{}; g.Init != nil {
			v.expect(g.Init, g.Type)
		}
	}
	for _, f := range p.Funcs {
		v.fn, v.locals = f, map[*Local]bool{}
		for _, l := range slices.Concat([]*Local{f.This}, f.Params, f.Captures) {
			v.declare(l)
		}
		v.assert(f.Result != nil && (f.Body == nil) == f.Intrinsic, f.Span, "a result, and a body unless intrinsic")
		v.block(f.Body)
	}
}

func (v *verifier) assert(ok bool, at source.Span, promise string) {
	if !ok {
		v.t.Errorf("%s: in %s: expected %s", at.Position(), v.fn, promise)
	}
}

func (v *verifier) declare(l *Local) {
	if l != nil {
		v.assert(l.Type.Kind < Invalid, l.Span, "a local of a real type")
		v.locals[l] = true
	}
}

func (v *verifier) block(b *Block) {
	if b != nil {
		v.stmts(b.Stmts)
	}
}

func (v *verifier) stmts(list []Stmt) {
	for _, s := range list {
		switch s := s.(type) {
		case *Block:
			v.block(s)
		case *Let:
			v.expect(s.Value, s.Local.Type)
			v.declare(s.Local)
		case *Eval:
			v.expr(s.X)
		case *If:
			v.expect(s.Cond, basic[Bool])
			v.block(s.Then)
			v.block(s.Else)
		case *While:
			v.expect(s.Cond, basic[Bool])
			v.loops = append(v.loops, s)
			v.block(s.Body)
			v.loops = v.loops[:len(v.loops)-1]
		case *Break:
			v.assert(slices.Contains(v.loops, s.Loop), s.Span, "an enclosing loop")
		case *Continue:
			v.assert(slices.Contains(v.loops, s.Loop), s.Span, "an enclosing loop")
		case *Return:
			if s.Value != nil || v.fn.Result.Kind != Void {
				v.expect(s.Value, v.fn.Result)
			}
		case *Match:
			v.arms(s.Subject, s.Arms, nil)
		case *With:
			v.expect(s.Init, s.Scope.Type)
			v.declare(s.Scope)
			v.expect(s.Enter, s.Bound.Type)
			v.declare(s.Bound)
			if s.Exit != nil {
				v.expr(s.Exit)
			}
			v.block(s.Body)
			v.block(s.Else)
		}
	}
}

func (v *verifier) expect(e Expr, t *Type) {
	v.expr(e)
	if e.Type() != t {
		v.assert(false, e.Pos(), "type "+t.String()+", not "+e.Type().String())
	}
}

func (v *verifier) all(at source.Span, args []Expr, types []*Type) {
	v.assert(len(args) == len(types), at, "one operand for each place")
	for i := range min(len(args), len(types)) {
		v.expect(args[i], types[i])
	}
}

func fieldTypes(fields []*Field) []*Type {
	var types []*Type
	for _, f := range fields {
		types = append(types, f.Type)
	}
	return types
}

func (v *verifier) expr(e Expr) {
	at, t := e.Pos(), e.Type()
	_, constant := e.(*Const)
	v.assert(constant || !v.seen[e], at, "a node that is not shared")
	v.assert(t.Kind < Invalid && at.IsValid(), at, "a real type and a place")
	v.seen[e] = true
	switch e := e.(type) {
	case *Const:
	case *LocalRef:
		v.assert(v.locals[e.Local] && t == e.Local.Type, at, "a local of this function")
	case *GlobalRef:
		v.assert(slices.Contains(v.globals, e.Global), at, "a listed global")
	case *FieldRef:
		v.expr(e.X)
		v.assert(slices.Contains(e.X.Type().parts(), e.Field) && t == e.Field.Type, at, "a field of the operand")
	case *Make:
		fields := t.Fields
		if e.Case != nil {
			fields = e.Case.Fields
		}
		v.all(at, e.Args, fieldTypes(fields))
	case *Call:
		params := paramTypes(e.Func)
		if e.Func.This != nil {
			params = append([]*Type{e.Func.This.Type}, params...)
		}
		v.all(at, e.Args, params)
		v.assert(v.funcs[e.Func] && t == e.Func.Result, at, "a listed function")
	case *New:
		v.all(at, e.Args, paramTypes(e.Constructor))
		v.assert(v.funcs[e.Constructor], at, "a listed constructor")
	case *Dispatch:
		v.all(at, e.Args, append([]*Type{e.Method.Trait}, e.Method.Params...))
		v.assert(len(e.Method.Impls) == len(e.Method.Trait.Implementers), at, "a full method table")
		for i, f := range e.Method.Impls {
			v.assert(v.funcs[f] && f.Result == t && f.Owner == e.Method.Trait.Implementers[i], at, "a fitting method")
		}
	case *Invoke:
		v.expr(e.F)
		v.all(at, e.Args, e.F.Type().Params)
	case *Closure:
		v.all(at, e.Captures, paramTypes(&Func{Params: e.Func.Captures}))
		v.assert(v.funcs[e.Func] && slices.Equal(paramTypes(e.Func), t.Params) && e.Func.Result == t.Result, at, "a fitting function")
	case *Convert:
		v.expr(e.X)
		v.assert(t.Kind != Trait || slices.Contains(t.Implementers, e.X.Type()), at, "a listed implementer")
	case *Unary:
		v.expect(e.X, t)
	case *Binary:
		v.expr(e.X)
		v.expr(e.Y)
		v.assert(e.X.Type() == e.Y.Type() || e.Op == ir.Shl || e.Op == ir.Shr, at, "operands of one type")
	case *Cond:
		v.all(at, []Expr{e.If, e.Then, e.Else}, []*Type{basic[Bool], t, t})
	case *Assign:
		v.expr(e.Target)
		v.expect(e.Value, e.Target.Type())
	case *Seq:
		v.stmts(e.Stmts)
		v.expect(e.Value, t)
	case *Is:
		v.expr(e.X)
		v.pattern(e.Pattern, e.X.Type(), at)
	case *MatchExpr:
		v.arms(e.Subject, e.Arms, t)
	default:
		v.assert(false, at, "a finished node")
	}
}

func (v *verifier) arms(subject Expr, arms []*Arm, t *Type) {
	v.expr(subject)
	for _, arm := range arms {
		for _, p := range arm.Patterns {
			v.pattern(p, subject.Type(), subject.Pos())
		}
		if arm.Guard != nil {
			v.expect(arm.Guard, basic[Bool])
		}
		if v.block(arm.Body); t != nil {
			v.expect(arm.Value, t)
		}
	}
}

func (v *verifier) pattern(p Pattern, t *Type, at source.Span) {
	switch p := p.(type) {
	case *Bind:
		v.assert(p.Local == nil || p.Local.Type == t, at, "a binding of the subject's type")
		if v.declare(p.Local); p.Test != nil {
			v.expect(p.Test, basic[Bool])
		}
	case *Parts:
		fields := t.Fields
		if p.Case != nil {
			fields = p.Case.Fields
		}
		v.assert(p.Fields == nil || len(p.Fields) == len(fields), at, "a pattern for each field")
		for i, part := range p.Fields {
			v.pattern(part, fields[i].Type, at)
		}
	case *Downcast:
		v.pattern(p.Then, p.Type, at)
	}
}
