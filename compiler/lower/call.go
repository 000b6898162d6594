package lower

import (
	"slices"

	"pepcheck/compiler/types"
	"pepcheck/internal/ir"
)

// passing is what an operation needs of an operand's references.
type passing uint8

const (
	inspected passing = iota // nothing: a receiver, or the operand of something that runs no other code
	lent                     // to stay alive until the call returns
	given                    // to own them
)

func always(p passing) func(int) passing { return func(int) passing { return p } }

// arguments evaluates operands in their order. Void ones come back nil. What is
// lent stays alive until the current scope ends.
func (f *function) arguments(a types.Arguments, mode func(i int) passing) []ir.Operand {
	return f.namedArguments(a, mode, nil)
}

// namedArguments is arguments, with a function that names where each one goes.
func (f *function) namedArguments(a types.Arguments, mode func(i int) passing, name func(i int) string) []ir.Operand {
	index := func(turn int) int {
		if a.Order != nil {
			return a.Order[turn]
		}
		return turn
	}
	// Found on demand: a chain of operators would otherwise be walked at each level.
	lastChange := 0
	changedAfter := func(turn int) bool {
		if lastChange == 0 {
			for lastChange = len(a.Args) - 1; lastChange > turn && !changesLocals(a.Args[index(lastChange)]); {
				lastChange--
			}
		}
		return lastChange > turn
	}
	outer := f.name
	args := make([]ir.Operand, len(a.Args))
	for turn := range a.Args {
		i := index(turn)
		if name != nil {
			f.name = name(i)
		}
		v := f.eval(a.Args[i])
		depth := f.open()
		switch m := mode(i); {
		case m == given:
			f.own(v)
		case m == lent && (v.hold == fleeting || v.hold == anchored && (v.t.Value || !isVariableRef(a.Args[i]) || changedAfter(turn))):
			// A part of a variable is kept too: the callee may have it as its receiver.
			v = f.keep(v)
		default:
			v = f.borrow(v)
		}
		if f.open() > depth {
			// An inline receiver lasts to the end of the statement.
			f.cleanups[depth].operand = mode(i) == lent || !v.t.Value
		}
		if local, ok := v.op.(*ir.Local); ok && f.assigned[local] && changedAfter(turn) {
			v.op = f.snapshot(local)
		}
		args[i] = v.op
	}
	f.name = outer
	return args
}

// endCall releases the operands above depth, from the first. The temporaries that
// they were read from stay in the enclosing scope.
func (f *function) endCall(depth int) {
	rest := f.cleanups[:depth]
	for _, c := range slices.Clone(f.cleanups[depth:]) {
		if c.operand {
			c.run()
		} else {
			rest = append(rest, c)
		}
	}
	f.cleanups = rest
}

func isVariableRef(e types.Expr) bool {
	_, ok := e.(*types.LocalRef)
	return ok
}

func withoutReceiver(a types.Arguments) types.Arguments {
	rest := types.Arguments{Args: a.Args[1:]}
	for _, i := range a.Order {
		if i > 0 {
			rest.Order = append(rest.Order, i-1)
		}
	}
	return rest
}

func (f *function) callFunc(fn *types.Func, a types.Arguments) ir.Operand {
	depth := f.open()
	name := f.argumentNames(fn, a.Args)
	var this *ir.Place
	// A [Value] receiver is its storage, so it shows what the arguments do to it.
	if fn.Kind == types.Method && (fn.Mutates || fn.This.Type.Value && len(fn.Params) > 0 && isPlace(a.Args[0])) {
		this = f.storageOf(a.Args[0])
		a = withoutReceiver(a)
	}
	receivers := len(a.Args) - len(fn.Params)
	args := f.namedArguments(a, func(i int) passing {
		switch {
		case i < receivers:
			return inspected
		case takes(fn, i-receivers):
			return given
		}
		return lent
	}, func(i int) string { return name(i - receivers) })
	if this != nil && !fn.Mutates {
		args, this = slices.Insert(args, 0, f.load(*this)), nil
	}
	result := f.call(f.function(fn), this, withoutVoid(args)...)
	f.labelResult(fn, result)
	f.endCall(depth)
	return result
}

// storageOf returns the place that a method has as its [Value] receiver.
func (f *function) storageOf(e types.Expr) *ir.Place {
	if !isPlace(e) {
		copied := f.snapshot(f.own(f.eval(e)))
		f.releaseLater(copied, e.Type())
		return &ir.Place{Local: copied}
	}
	// The arguments, or the method itself, may assign the references on the way.
	p, _ := f.place(e)
	for i := len(p.Path) - 1; i >= 0; i-- {
		owner := ir.Place{Local: p.Local, Global: p.Global, Path: p.Path[:i]}
		if owner.Type().Kind.IsReference() {
			p = extend(f.root(f.settle(f.load(owner))), p.Path[i:]...)
			break
		}
	}
	return &p
}

func (f *function) invoke(e *types.Invoke) ir.Operand {
	depth := f.open()
	args := f.arguments(types.Arguments{Args: slices.Concat([]types.Expr{e.F}, e.Args)}, always(lent))
	f.hookNullFunction(args[0])
	result := f.define(f.typeOf(e.T), &ir.Invoke{At: f.here(), F: args[0], Args: withoutVoid(args[1:])})
	f.endCall(depth)
	return result
}

func (f *function) dispatch(e *types.Dispatch) ir.Operand {
	depth := f.open()
	args := f.arguments(e.Arguments, func(i int) passing {
		switch {
		case i == 0:
			return inspected
		case allTake(e.Method, i-1):
			return given
		}
		return lent
	})
	result := f.call(f.dispatcher(e.Method), nil, withoutVoid(args)...)
	f.endCall(depth)
	return result
}

func allTake(m *types.TraitMethod, param int) bool {
	return !slices.ContainsFunc(m.Impls, func(impl *types.Func) bool { return !takes(impl, param) })
}

// dispatcher returns the function that calls m on whatever a trait value holds.
func (l *lowerer) dispatcher(m *types.TraitMethod) *ir.Func {
	if fn := l.dispatchers[m]; fn != nil {
		return fn
	}
	params := l.typesOf(slices.Concat([]*types.Type{m.Trait}, m.Params))
	fn := l.generate(m.Trait.String()+"."+m.Name, params, l.typeOf(m.Result), func(f *function) {
		for i, impl := range m.Impls {
			f.whenHolds(f.fn.Params[0], m.Trait.Implementers[i], func(receiver ir.Place) { f.forward(m, impl, receiver) })
		}
		f.fail(text("called a method on a null '"+m.Trait.String()+"'"), false)
	})
	fn.Short = m.Name
	l.dispatchers[m] = fn
	return fn
}

// whenHolds runs then, with the place of the t inside, if the trait value x holds one.
func (f *function) whenHolds(x ir.Operand, t *types.Type, then func(ir.Place)) {
	f.when(f.is(x, f.objectOf(t).ir), func() { then(f.unwrap(x, t)) })
}

// unwrap returns the place of the t that the trait value x is known to hold.
func (f *function) unwrap(x ir.Operand, t *types.Type) ir.Place {
	p := f.root(f.convert(x, f.objectOf(t).ir))
	if t.Value {
		return field(p, 0)
	}
	return p
}

// forward passes a dispatcher's parameters to impl, and returns its result.
func (f *function) forward(m *types.TraitMethod, impl *types.Func, receiver ir.Place) {
	var this *ir.Place
	var args []ir.Operand
	if impl.Mutates {
		this = &receiver
	} else {
		args = append(args, f.load(receiver))
	}
	params := f.fn.Params[1:]
	for i, t := range m.Params {
		if t.Kind == types.Void {
			continue
		}
		if takes(impl, i) && !allTake(m, i) {
			f.retain(params[0], t)
		}
		args, params = append(args, params[0]), params[1:]
	}
	f.ret(f.call(f.function(impl), this, args...))
}
