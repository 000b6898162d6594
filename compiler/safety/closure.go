package safety

import (
	"slices"

	"pepcheck/compiler/types"
)

// A function value is in the region of what it captures, and a call through it is
// taken to link all that it is given. That would refuse a harmless predicate, as in
// `locked.retain((s) => s != outside)`. So a closure is *lent*, and has no region,
// if it is written at a call that only calls it, and its body links no capture.

// closure returns the region of a function value. Its captures are never new again.
func (w *walker) closure(x *types.Closure, lent bool) (held value) {
	for _, capture := range x.Captures {
		v := w.eval(capture)
		if r := v.find(isLocked); r != nil {
			w.reportCapture(capture, r.lock)
			continue
		}
		v.each(func(r *region) { r.escaped = true })
		if lent {
			v.each(func(r *region) { held.loans = &loan{capture: r, next: held.loans} })
			held.loans = held.loans.plus(v.loans)
		} else if !v.isSafe() {
			held = w.link(held, w.link(value{region: newRegion()}, v, capture, nil), capture, nil)
		}
	}
	return held
}

// operands evaluates the arguments of a call that runs one of callees, in the order
// that the program does.
func (w *walker) operands(a types.Arguments, callees ...*types.Func) []value {
	values := make([]value, len(a.Args))
	for i := range values {
		if a.Order != nil {
			i = a.Order[i]
		}
		arg, fromEnd := a.Args[i], len(a.Args)-i
		mayKeep := func(f *types.Func) bool { return !w.onlyCalls(f, len(f.Params)-fromEnd) }
		if arg.Type().Kind != types.Function || len(callees) == 0 || slices.ContainsFunc(callees, mayKeep) {
			values[i] = w.eval(arg)
		} else if closure, ok := arg.(*types.Closure); ok {
			values[i] = w.closure(closure, !w.factsOf(closure.Func).linksCaptures)
		} else {
			values[i] = w.callee(arg)
			if ref, ok := arg.(*types.LocalRef); ok {
				values[i].loans = &loan{local: ref.Local}
			}
		}
	}
	return values
}

// callee evaluates a function value that is only called.
func (w *walker) callee(x types.Expr) value {
	if ref, ok := x.(*types.LocalRef); ok && isConfined(ref.T) {
		return w.read(ref)
	}
	return w.eval(x)
}

// onlyCalls reports whether f keeps nothing of its parameter i, which is a function.
// The library is trusted with those that it declares as functions, apart from
// Select. What an iterator adapter keeps is a loan.
func (w *walker) onlyCalls(f *types.Func, i int) bool {
	if i < 0 || f.Params[i].Move {
		return false
	}
	if !f.Library {
		facts := w.factsOf(f)
		return !facts.slots[facts.operands-len(f.Params)+i].mayKeep
	}
	t := f.Params[i].Type
	return f.Kind != types.Constructor && !slices.Contains(f.TypeArgs, t) &&
		(f.Owner == nil || f.Owner.Name != "Select" && !slices.Contains(f.Owner.Args, t))
}

// linksCaptures reports whether the walk has joined a capture with another, or
// with one of regions.
func linksCaptures(captures, regions []*region) bool {
	seen := map[*region]bool{}
	for _, r := range captures {
		if seen[r.root()] {
			return true
		}
		seen[r.root()] = true
	}
	return slices.ContainsFunc(regions, func(r *region) bool { return seen[r.root()] })
}
