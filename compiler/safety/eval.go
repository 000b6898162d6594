package safety

import (
	"slices"

	"pepcheck/compiler/internal/tree"
	"pepcheck/compiler/types"
	"pepcheck/internal/source"
)

// eval walks an expression and returns its regions.
func (w *walker) eval(x types.Expr) value {
	v := w.evalAnyType(x)
	if !v.isSafe() && !isConfined(x.Type()) {
		return value{}
	}
	return v.asA(x.Type())
}

func (w *walker) evalAnyType(x types.Expr) value {
	switch x := x.(type) {
	case *types.LocalRef:
		if x.T.Kind == types.Function {
			w.mayKeep = append(w.mayKeep, x.Local)
		}
		return w.read(x)
	case *types.GlobalRef:
		return w.unknown(x)
	case *types.FieldRef:
		owner := w.eval(x.X)
		if !isConfined(x.X.Type()) {
			return w.unknown(x)
		}
		return owner.part(x.Field.Index)
	case *types.Make:
		return w.make(x)
	case *types.Call:
		return w.call(x)
	case *types.New:
		return w.construct(x)
	case *types.Dispatch:
		return w.dispatch(x)
	case *types.Invoke:
		return w.invoke(x)
	case *types.Closure:
		return w.closure(x, false)
	case *types.Convert:
		return w.eval(x.X)
	case *types.Cond:
		return w.cond(x)
	case *types.Assign:
		v := w.eval(x.Value)
		if target, ok := x.Target.(*types.LocalRef); ok {
			delete(w.flow.moved, target.Local)
		}
		return w.link(w.eval(x.Target), v, x.Value, nil)
	case *types.Seq:
		defer w.leave(len(w.scope))
		isHeader := w.header == x
		for _, s := range x.Stmts {
			w.stmt(s)
		}
		if isHeader {
			w.header = x.Value
		}
		return w.eval(x.Value)
	case *types.Is:
		w.bind(x.Pattern, w.eval(x.X))
	case *types.MatchExpr:
		return w.arms(x.Subject, x.Arms, true)
	default:
		tree.Children(x, w.visit)
	}
	return value{}
}

func (w *walker) read(x *types.LocalRef) value {
	if at, ok := w.flow.moved[x.Local]; ok {
		w.reportUseAfterMove(x, at)
		delete(w.flow.moved, x.Local)
	}
	return w.variables[x.Local].value
}

// unknown is the value of what only the library keeps in thread-safe places.
func (w *walker) unknown(x types.Expr) value {
	if !isConfined(x.Type()) {
		return value{}
	}
	return value{region: unknownRegion()}
}

func (w *walker) cond(x *types.Cond) value {
	isHeader := w.header == x
	w.eval(x.If)
	var result value
	branch := func(arm types.Expr) func() {
		return func() {
			if isHeader {
				w.header = arm
			}
			result = w.link(result, w.eval(arm), arm, nil)
		}
	}
	w.either(branch(x.Then), branch(x.Else))
	return result
}

func (w *walker) make(x *types.Make) value {
	values := w.operands(x.Arguments)
	if !isConfined(x.T) {
		return value{}
	}
	if x.T.Kind == types.Tuple {
		// Even a null element needs a region, for what is assigned to it later.
		for i, field := range x.T.Fields {
			if values[i] = w.callIn(values[i], x.Args[i]); values[i].isSafe() && isConfined(field.Type) {
				values[i].region = newRegion()
			}
		}
		return value{parts: values}
	}
	made := value{region: newRegion()}
	for i, v := range values {
		made = w.link(made, v, x.Args[i], nil)
	}
	return made
}

func (w *walker) call(x *types.Call) value {
	if x.Func.Intrinsic && x.Func.Name == "move" {
		return w.move(x)
	}
	w.checkGuard(x, x.Span)
	values := w.operands(x.Arguments, x.Func)
	w.checkParameters(x.Func, x.Args, values)
	result := w.apply(x.Func, x, x.Args, values)
	if x.Func.Intrinsic && x.Func.Name == "panic" {
		w.flow = flow{unreachable: true}
	}
	return result
}

func (w *walker) construct(x *types.New) value {
	w.checkGuard(x, x.Span)
	var this value
	if isConfined(x.T) {
		this.region = newRegion()
	}
	args, values := append([]types.Expr{x}, x.Args...), append([]value{this}, w.operands(x.Arguments, x.Constructor)...)
	w.checkParameters(x.Constructor, args, values)
	return w.apply(x.Constructor, x, args, values)
}

func (w *walker) dispatch(x *types.Dispatch) (result value) {
	w.checkGuard(x, x.Span)
	impls := w.implsOf(x.Method)
	values := w.operands(x.Arguments, impls...)
	for _, impl := range impls {
		own := slices.Clone(values)
		w.checkParameters(impl, x.Args, own)
		result = w.link(result, w.apply(impl, x, x.Args, own), x, nil)
	}
	return result
}

// invoke assumes the worst of a function value: it links all that it is given.
func (w *walker) invoke(x *types.Invoke) value {
	w.checkGuard(x, x.Span)
	all := w.callee(x.F)
	for _, arg := range x.Args {
		all = w.link(all, w.eval(arg), arg, nil)
	}
	if !isConfined(x.T) {
		return value{}
	}
	return w.resultFrom(w.callIn(all, x), x, true)
}

// checkParameters enforces [Move] and [Locked], and clears the values of the
// arguments that they cover: the caller has no more to do with those.
func (w *walker) checkParameters(f *types.Func, args []types.Expr, values []value) {
	first := len(args) - len(f.Params)
	for i, param := range f.Params {
		arg, v := args[first+i], &values[first+i]
		switch {
		case param.Move:
			if *v = w.callIn(*v, arg); v.find(isShared) != nil {
				w.reportNotNew(arg, param, *v)
			}
			*v = value{}
		case param.Locked:
			w.checkPredicate(arg, param)
			*v = value{}
		}
	}
}

func isShared(r *region) bool { return isForeign(r) || r.holders > 0 }

// checkPredicate walks the closure given to a [Locked] parameter as a lock body.
func (w *walker) checkPredicate(arg types.Expr, param *types.Local) {
	if !isUsers(w.fn.Func) {
		return
	}
	if passed, ok := arg.(*types.LocalRef); ok && passed.Local.Locked {
		return
	}
	closure, ok := arg.(*types.Closure)
	if !ok || closure.Func.Kind != types.Lambda {
		w.reportNotWritten(arg, param)
		return
	}
	body := w.newWalker(w.fn) // so that it is this function that waits on the callees' facts
	body.declareCaptures(closure.Func)
	for _, p := range closure.Func.Params {
		body.declare(p, body.lockedValue(p.Name, p.Span))
	}
	body.block(closure.Func.Body)
	w.errors = append(w.errors, body.errors...)
}

// move hands over a variable's value, which is new from here on.
func (w *walker) move(x *types.Call) value {
	ref, ok := x.Args[0].(*types.LocalRef)
	v := w.callIn(w.eval(x.Args[0]), x.Args[0])
	if !isUsers(w.fn.Func) {
		return v
	}
	if !ok || ref.Local == w.fn.This || ref.Local.Name == "" {
		w.reportImmovable(x.Args[0], "only a local variable or parameter can hand over its value")
		return value{}
	}
	if variable, confined := w.variables[ref.Local]; confined {
		w.letGo(ref.Local)
		if r := v.find(isShared); r != nil {
			w.reportShared(ref, r)
		}
		variable.value = value{}
		w.hold(ref.Local, variable)
	}
	w.flow.empty(ref.Local, x.Span)
	return value{region: newRegion()}
}

// checkGuard keeps a guard in the header of a with block, and in the functions
// that make or implement one.
func (w *walker) checkGuard(x types.Expr, at source.Span) {
	if !x.Type().Isolated || x == w.header {
		return
	}
	if owner, result := w.fn.Owner, w.fn.Result; (owner == nil || !owner.Isolated) && (result == nil || !result.Isolated) {
		w.report(strayGuard(methodName(x, at), x.Type()))
	}
}
