package types

import (
	"cmp"
	"slices"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

func (b *body) call(x *syntax.Call) Expr {
	if e := b.emitted(x); e != nil {
		return e
	}
	if b.isFormat(x) {
		e := b.format(x)
		b.sawCall = true
		return e
	}
	callee := b.callee(x.Fun)
	k := &call{at: x.At, name: x.Fun.Span(), args: make([]Expr, len(x.Args))}
	if member, ok := x.Fun.(*syntax.Member); ok {
		k.name = member.Name.At.To(member.At)
	}
	for i, arg := range x.Args {
		k.args[i] = b.notVoid(b.operand(arg.Value))
		if arg.Name.Text != "" {
			if k.names == nil {
				k.names = make([]syntax.Ident, len(x.Args))
			}
			k.names[i] = arg.Name
		}
	}
	b.sawCall = true
	switch callee := callee.(type) {
	case *typeRef:
		k.name, k.owner = x.Fun.Span(), callee.labels
		return b.construct(callee.of, k)
	case *funcRef:
		result := b.callRef(callee, k)
		b.spareRef = callee
		return result
	}
	return b.invoke(b.settle(b.load(callee)), k)
}

// callee is like reference, but where a name has several meanings it prefers one
// that can be called.
func (b *body) callee(x syntax.Expr) Expr {
	if e := b.emitted(x); e != nil {
		return e
	}
	switch x := x.(type) {
	case *syntax.Name:
		return b.name(x, true)
	case *syntax.Member:
		return b.selector(x, true)
	}
	return b.reference(x)
}

func (b *body) callRef(callee *funcRef, k *call) Expr {
	k.owner, k.receiver, k.typeArgs, k.written = callee.owner, callee.receiver, callee.typeArgs, callee.written
	templates := callee.templates
	if dropLocation(templates, k); templates[0].syntax.Variadic {
		templates = []*template{templates[0].withExtraParams(len(k.args))}
	}
	if callee.bare != nil && !b.accepts(templates, k) {
		if free := b.functions(b.lookup(b.env.file, callee.bare.Text)); free != nil {
			dropLocation(free, k)
			return b.callAny(free, k)
		}
	}
	one, ok := b.choose(templates, k)
	if !ok {
		return bad(k.at)
	}
	written := k.written
	if len(templates) == 1 { // among overloads, each specialisation chooses
		written = b.declaredTypeArgs(&one, k)
	}
	b.checkForwarding(b.env, written, one.template.syntax.TypeParams, one.f.Name)
	switch tp := one.template; {
	case !tp.needsReceiver():
		if k.receiver != nil {
			b.errorf(k.name, "'%s' is static: call it as '%s.%s'", tp.name(), tp.owner, tp.name())
		}
	case callee.bare != nil:
		k.receiver = b.this(k.name)
	case k.receiver == nil:
		b.errorf(k.name, "'%s' is not static: call it on a value of type '%s'", tp.name(), tp.owner)
		return bad(k.at)
	}
	return b.complete(&one, k)
}

func (b *body) callAny(templates []*template, k *call) Expr {
	if one, ok := b.choose(templates, k); ok {
		return b.complete(&one, k)
	}
	return bad(k.at)
}

// callMethod calls a method on behalf of a construct that the checker expands.
func (b *body) callMethod(receiver Expr, name string, at source.Span, args ...Expr) Expr {
	templates := b.methods(receiver.Type(), name)
	if templates == nil {
		return b.noMember(receiver.Type(), ident(name, at))
	}
	return b.callAny(templates, &call{at: at, name: at, receiver: receiver, args: args})
}

// methods returns the instance methods of t that have this name.
func (b *body) methods(t *Type, name string) []*template {
	templates := b.memberOf(t, name).methods
	if templates == nil || !templates[0].needsReceiver() {
		return nil
	}
	return templates
}

// callLibrary calls a function of the prelude, whatever the program calls so.
func (b *body) callLibrary(name string, at source.Span, args ...Expr) Expr {
	templates := b.functions(b.lookup(b.prelude, name))
	if templates == nil {
		b.halt(at, "the standard library lacks '%s'", name)
		return bad(at)
	}
	return b.callAny(templates, &call{at: at, name: at, args: args})
}

func (b *body) construct(t *Type, k *call) Expr {
	switch t.Kind {
	case Struct:
		if t == b.str && (len(k.args) > 1 || len(k.args) == 1 && k.args[0].Type().isPointer()) {
			return b.callAny(b.functions(b.lookup(b.prelude, "__string_at")), k)
		}
		return b.callAny(b.member(t, "construct").methods, k)
	case opaque:
		b.misuse(k.name, "cannot construct '%s', which is known only by its constraints", t)
	case Enum, PlainEnum:
		b.errorf(k.name, "'%s' is an enum: name one of its cases to make a value", t)
	default:
		if len(k.args) == 0 && b.origin != nil && !t.IsReference() {
			return b.zero(t, k.at)
		}
		b.errorf(k.name, "'%s' has no constructor", t)
	}
	return bad(k.at)
}

// complete converts the arguments for the chosen overload and adds its defaults.
func (b *body) complete(one *candidate, k *call) Expr {
	f, s := one.f, one.template.syntax
	first := 0
	if one.template.needsReceiver() {
		first = 1
	}
	args := make([]Expr, first+len(f.Params))
	var room [8]int
	order := room[:0]
	if first == 1 {
		args[0], order = k.receiver, append(order, 0)
	}
	for i, slot := range one.slots {
		b.checkLabels(k.args[i], f.Params[slot].labels)
		args[first+slot], order = b.convert(k.args[i], f.Params[slot].Type), append(order, first+slot)
		if k.names != nil {
			if _, renamed := paramIndex(s, k.names[i].Text); renamed {
				b.warnf(k.names[i].At, "parameter '%s' has been renamed to '%s'", k.names[i].Text, f.Params[slot].Name)
			}
		}
	}
	for i := range f.Params {
		if args[first+i] == nil {
			args[first+i], order = b.defaultArg(f, i, k.at), append(order, first+i)
		}
	}
	arguments := Arguments{Args: args}
	if !slices.IsSorted(order) {
		arguments.Order = slices.Clone(order)
	}
	b.noteUse(f, k.name)
	return b.labelResult(b.emitWith(f, k.at, k.name, arguments), f, k, one.slots)
}

// noteUse reports what is wrong with naming f at all.
func (b *body) noteUse(f *Func, at source.Span) {
	if b.fn.template == nil || !b.fn.template.syntax.Attrs.Has("Deprecated") {
		b.warnDeprecated(&f.template.syntax.Header, at)
	}
	if f.Owner != nil && f.Owner.Kind == Trait && f.template.extension == nil && !dispatchable(f.template.syntax) {
		b.errorf(at, "'%s' cannot be called through a value of trait '%s'", f.Name, f.Owner).
			note(f.Span, "it is static or generic, or its signature uses 'this'")
	}
}

// defaultArg checks a parameter's default, in the scope of its function.
func (b *body) defaultArg(f *Func, i int, at source.Span) Expr {
	p, written := f.Params[i], f.template.syntax.Params[i].Default
	if written == nil || p.Type.Kind == Void {
		return b.zero(p.Type, at)
	}
	if p.defaulting {
		b.errorf(written.Span(), "the default of '%s' depends on itself", p.Name)
		return bad(at)
	}
	b.spend(defaultWork, at)
	p.defaulting = true
	value := bad(at)
	from := b.origin
	if f.Library {
		from = &origin{at, f, from}
	}
	b.nested(at, from, func() {
		inner := b.newBody(b.fn, f.env)
		inner.barrier, inner.defaultFor = outsideBody, cmp.Or(b.defaultFor, at)
		value = inner.initial(inner.operand(written), p.Type, "parameter", p.Name)
		inner.retire()
	})
	p.defaulting = false
	return value
}

// emitCall calls f with arguments that already have its parameters' types.
func (b *body) emitCall(f *Func, at source.Span, args ...Expr) Expr {
	return b.emitWith(f, at, at, Arguments{Args: args})
}

func (b *body) emitWith(f *Func, at, name source.Span, args Arguments) Expr {
	tp := f.template
	switch {
	case tp.enumCase != nil:
		return b.makeCase(f.Owner, tp.enumCase, at, args)
	case f.Kind == Method && f.Owner.Kind == Trait && tp.extension == nil && dispatchable(tp.syntax):
		row := b.traitMethod(f, name)
		return &Dispatch{Typed{at, row.Result}, row, args}
	case !b.permitted(f, name):
		return bad(at)
	}
	b.use(f, name)
	if f.Kind == Constructor {
		return &New{Typed{at, f.Owner}, f, args}
	}
	if f.Kind == Method && f.Owner.Value {
		b.noteValueCall(f, args.Args[0], name)
	}
	if f.Intrinsic {
		switch f.Name {
		case "copy":
			b.checkCopy(f.TypeArgs[0], at)
		case "__caller_location":
			return b.callerLocation(at)
		case "unsafe_cast":
			return b.unsafeCast(args.Args[0], f.TypeArgs[0], at)
		case "__is_pod":
			return boolean(b.isPlainData(f.TypeArgs[0]), at)
		case "__default":
			return b.zero(f.TypeArgs[0], at)
		}
	}
	return &Call{Typed{at, b.result(f, name)}, f, args}
}

// permitted applies the rules that tie a library function to its type arguments.
func (b *body) permitted(f *Func, at source.Span) bool {
	if message, ok := f.Attributes["__SharedOnly"]; ok {
		for _, t := range f.Owner.Args {
			if !b.threadSafe(t) {
				b.fail(codeSharing, at, "%s", message).explainUnsafe(t)
				return false
			}
		}
	}
	if f.Name == "hash" && f.Owner == nil && len(f.TypeArgs) == 1 && inLibrary(at) {
		return b.checkKey(f.TypeArgs[0], f, at)
	}
	return true
}

func (b *body) makeCase(t *Type, k *Case, at source.Span, args Arguments) Expr {
	if t.Kind == PlainEnum {
		return &Const{Typed: Typed{at, t}, Bits: uint64(k.Value)}
	}
	return &Make{Typed{at, t}, k, args}
}

// invoke calls a function value.
func (b *body) invoke(f Expr, k *call) Expr {
	t := f.Type()
	if t.Kind != Function {
		b.errorf(k.name, "a value of type '%s' cannot be called", t)
		return bad(k.at)
	}
	if k.names != nil {
		b.errorf(k.name, "a function value takes no named arguments")
		return bad(k.at)
	}
	args := k.args
	for i, p := range t.Params {
		if p.Kind == Void && len(args) < len(t.Params) && i <= len(args) {
			args = slices.Insert(args, i, Expr(b.zero(p, k.at)))
		}
	}
	if len(args) != len(t.Params) {
		amount := "many"
		if len(args) < len(t.Params) {
			amount = "few"
		}
		b.errorf(k.name, "too %s arguments to '%s': expected %d, have %d", amount, k.name.Text(), len(t.Params), len(args))
		return bad(k.at)
	}
	for i, arg := range args {
		args[i] = b.coerce(arg, t.Params[i], func() *report {
			return b.errorf(arg.Pos(), "cannot pass a value of type '%s' as argument %d of '%s', which has type '%s'",
				b.describeType(arg), i+1, k.name.Text(), t.Params[i])
		})
	}
	return &Invoke{Typed{k.at, t.Result}, f, args}
}
