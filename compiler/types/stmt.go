package types

import (
	"slices"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// stmts checks statements in the scope at hand and appends them to out.
func (b *body) stmts(list []syntax.Stmt, out *[]Stmt) {
	saved := b.code
	b.code = slices.Grow(*out, len(list))
	for _, s := range list {
		b.stmt(s)
	}
	*out, b.code = b.code, saved
}

// block checks a block, which may be nil, in a scope of its own.
func (b *body) block(s *syntax.Block) *Block {
	if s == nil {
		return nil
	}
	out := &Block{At: At{s.At}}
	mark := b.open(s.At)
	b.stmts(s.Stmts, &out.Stmts)
	b.close(mark)
	return out
}

func (b *body) stmt(s syntax.Stmt) {
	if b.static != nil {
		b.staticStmt(s)
	} else {
		b.plainStmt(s)
	}
}

func (b *body) plainStmt(s syntax.Stmt) {
	b.sawCall = false
	start := len(b.code)
	switch s := s.(type) {
	case *syntax.Var:
		b.variable(s)
		return
	case *syntax.Destructure:
		b.bind(s.Binder, b.operand(s.Value), s.Const)
		return
	case *syntax.ExprStmt:
		b.add(b.eval(b.effect(s.X)))
	case *syntax.Block:
		b.checkAttributes(b.env.file, s.Attrs, onStatement)
		b.add(b.block(s))
	case *syntax.Return:
		b.returnStmt(s)
	case *syntax.If:
		b.ifStmt(s)
	case *syntax.While:
		b.while(s)
	case *syntax.For:
		b.forStmt(s)
	case *syntax.Branch:
		b.branch(s)
	case *syntax.With:
		b.with(s)
	case *syntax.MatchStmt:
		subject := b.value(s.X)
		b.add(&Match{At{s.At}, subject, b.arms(subject, s.Arms, s.At, false)})
	case *syntax.StaticDecl:
		b.staticBlock(s)
	}
	if len(b.code) > start+1 {
		// What was hoisted lives until the statement ends.
		block := &Block{At{s.Span()}, slices.Clone(b.code[start:])}
		b.code = append(b.code[:start], block)
	}
}

func (b *body) variable(s *syntax.Var) {
	var value Expr
	switch {
	case s.Value != nil:
		value = b.operand(s.Value)
	case s.Type != nil:
		value = b.zero(b.resolve(b.env, s.Type), s.Name.At)
	default:
		b.errorf(s.Name.At, "variable '%s' needs a type or an initializer", s.Name.Text)
		value = bad(s.At)
	}
	l, value := b.newLocal(s.Name, s.Type, value, s.Const)
	b.declare(l)
	b.add(&Let{At{s.At}, l, value})
}

// newLocal makes a variable and converts its first value. Written may be nil.
func (b *body) newLocal(name syntax.Ident, written syntax.Type, value Expr, isConst bool) (*Local, Expr) {
	l := &Local{Name: name.Text, Span: name.At, Const: isConst}
	if written == nil {
		value = b.inferred(value, isConst)
		l.Type, l.labels = value.Type(), b.labelsOf(value)
		return l, value
	}
	l.Type, l.written = b.resolve(b.env, written), written
	l.labels = b.spelt(l.Type, b.env, written, nil)
	if l.Type.Kind == Void && b.origin == nil {
		b.errorf(written.Span(), "variable '%s' cannot have type 'void'", name.Text)
		l.Type = invalid
	}
	b.checkLabels(value, l.labels)
	return l, b.initial(value, l.Type, "variable", name.Text)
}

// bind declares the names of a binder for the parts of value.
func (b *body) bind(binder *syntax.Binder, value Expr, isConst bool) {
	if binder.Elems == nil {
		l, value := b.newLocal(binder.Name, binder.Type, value, isConst)
		if l.Name == "_" {
			l.Name = ""
		} else {
			b.declare(l)
		}
		b.add(&Let{At{binder.At}, l, value})
		return
	}
	whole := hold(&b.code, b.settle(value))
	ok := b.destructures(whole.Type, len(binder.Elems), binder.At)
	for i, elem := range binder.Elems {
		part := bad(elem.At)
		if ok {
			part = b.fieldOf(ref(whole, whole.Span), whole.Type.Fields[i], elem.At)
		}
		if elem.Name.Text != "_" {
			b.bind(elem, part, isConst)
		}
	}
}

func (b *body) returnStmt(s *syntax.Return) {
	f := b.fn
	if s.Value == nil {
		switch {
		case f.Result == basic[Void]:
			b.add(&Return{At: At{s.At}})
		case f.Name == "main" && b.written == nil:
			b.add(&Return{At{s.At}, integer(0, I32, s.At)})
		case f.Result == nil:
			b.errorf(s.At, "'return' needs a value, since another 'return' of '%s' has one", f.Name)
		default:
			b.errorf(s.At, "'return' needs a value of type '%s'", f.Result)
		}
		return
	}
	value := b.operand(s.Value)
	if f.Result == nil {
		f.Result = b.settledType(value)
	}
	b.checkLabels(value, b.spelt(f.Result, b.env, b.written, nil))
	b.add(&Return{At{s.At}, b.returnValue(value)})
}

func (b *body) returnValue(e Expr) Expr {
	return b.coerce(e, b.fn.Result, func() *report {
		return b.operandError(e.Pos(), e.Type(), "cannot return a value of type '%s' from a function that returns '%s'",
			b.describeType(e), b.fn.Result)
	})
}

// condition checks the condition of an `if` or `while`, which may declare names.
func (b *body) condition(x syntax.Expr) Expr {
	b.bindable, _ = unparen(x).(*syntax.Is)
	return b.truth(b.operand(x))
}

func (b *body) ifStmt(s *syntax.If) {
	b.checkAttributes(b.env.file, s.Attrs, onStatement)
	if holds, static := b.staticCondition(s.Cond); static {
		if holds {
			b.add(b.block(s.Then))
		} else if s.Else != nil {
			b.stmt(s.Else)
		}
		return
	}
	mark := b.open(s.Then.At)
	out := &If{At: At{s.At}, Cond: b.condition(s.Cond)}
	out.Then = b.block(s.Then)
	b.close(mark)
	switch otherwise := s.Else.(type) {
	case *syntax.Block:
		out.Else = b.block(otherwise)
	case *syntax.If:
		out.Else = &Block{At: At{otherwise.At}}
		b.stmts([]syntax.Stmt{otherwise}, &out.Else.Stmts)
	}
	b.add(out)
}

// staticCondition decides a condition of the library that is known at compile time.
func (b *body) staticCondition(x syntax.Expr) (holds, static bool) {
	if !b.env.file.modelled {
		return false, false
	}
	switch x := unparen(x).(type) {
	case *syntax.Unary:
		holds, static = b.staticCondition(x.X)
		return !holds, static
	case *syntax.Binary:
		left, leftStatic := b.staticCondition(x.X)
		right, rightStatic := b.staticCondition(x.Y)
		return left && right || x.Op.Text == "||" && (left || right), leftStatic && rightStatic
	case *syntax.Call:
		name, ok := x.Fun.(*syntax.Name)
		if !ok {
			break
		}
		switch name.Text {
		case "__uses":
			return b.uses(x.Args[0].Value.(*syntax.StringLit).Value), true
		case "__loose":
			return b.loose, true
		case "__is_shared":
			return b.threadSafe(b.resolve(b.env, name.TypeArgs[0])), true
		case "__is_void":
			return b.resolve(b.env, name.TypeArgs[0]).Kind == Void, true
		case "__is_pointer":
			return b.resolve(b.env, name.TypeArgs[0]).isPointer(), true
		case "__is_byte":
			return b.resolve(b.env, name.TypeArgs[0]).Kind == U8, true
		case "__is_scalar":
			return isArithmetic(b.resolve(b.env, name.TypeArgs[0])), true
		case "__is_float":
			return b.resolve(b.env, name.TypeArgs[0]).Kind.IsFloat(), true
		case "__is_integer":
			return b.resolve(b.env, name.TypeArgs[0]).Kind.IsInteger(), true
		}
	}
	return false, false
}

// uses reports whether a library function has been reached so far. If it is
// reached later, the function at hand is checked again.
func (b *body) uses(name string) bool {
	if b.loose && name == "run_with" { // which stands for the workers
		return false
	} else if b.reached[name] {
		return true
	}
	b.waiting[name] = append(b.waiting[name], b.root().fn)
	return false
}

func (b *body) with(s *syntax.With) {
	init := b.value(s.X)
	at := init.Pos()
	out := &With{At: At{s.At}, Scope: temporary(init.Type(), at), Init: init}
	out.Scope.held = &Let{Local: out.Scope, Value: init}
	if t := init.Type(); b.methods(t, "enter") == nil {
		b.errorf(at, "'with' needs a value that has an 'enter()' method, but '%s' has none", t).noteLock(t)
		out.Enter = bad(at)
	} else {
		out.Enter = b.callMethod(ref(out.Scope, at), "enter", at)
		if t.Attributes.Has("__Exit") {
			out.Exit = b.callMethod(ref(out.Scope, at), "exit", source.Span{File: at.File, Start: s.Body.At.End - 1, End: s.Body.At.End})
		}
	}
	mark := b.open(s.Body.At)
	if s.Binder == nil {
		out.Bound = temporary(out.Enter.Type(), at)
	} else {
		out.Bound, out.Enter = b.newLocal(s.Binder.Name, s.Binder.Type, out.Enter, false)
		out.Bound.Const = true
		b.declare(out.Bound)
	}
	out.Body = b.block(s.Body)
	b.close(mark)
	if t := out.Bound.Type; s.Else != nil && !t.IsReference() && t.Kind != opaque {
		b.errorf(s.Else.At, "'with' cannot have an 'else': 'enter()' returns '%s', which is never null", t)
	}
	out.Else = b.block(s.Else)
	b.add(out)
}

func (r *report) noteLock(t *Type) {
	if t.is("Mutex") {
		r.note(source.Span{}, "call 'lock()' on it")
	} else if t.is("RwLock") {
		r.note(source.Span{}, "call 'read()' or 'write()' on it")
	}
}
