package safety

import (
	"slices"

	"pepcheck/compiler/internal/tree"
	"pepcheck/compiler/types"
	"pepcheck/internal/source"
)

// facts say what a call does to regions. A function has one slot for each
// operand, the receiver first, and then one for its result, or one for each
// element if that is a tuple.
type facts struct {
	operands int
	slots    []slot

	linksCaptures bool // of a closure: a call may link a capture with an operand, the result or another capture
}

type slot struct {
	class   int  // the first slot that ends up in the same region
	escaped bool // of a result: code that we cannot follow may reach it
	mayKeep bool // of an operand that is a function: it is used other than to be called

	// These two only explain.
	kept  *step       // of an operand: where it joins its class
	stale source.Span // of a result: a return whose value is not fresh
}

func (f facts) equal(other facts) bool {
	return f.linksCaptures == other.linksCaptures && slices.EqualFunc(f.slots, other.slots, func(a, b slot) bool {
		return a.class == b.class && a.escaped == b.escaped && a.mayKeep == b.mayKeep
	})
}

// noFacts are those of a function that keeps nothing and returns a fresh value.
func noFacts(f *types.Func) facts {
	n, results := len(tree.Operands(f)), 1
	if f.Result != nil && f.Result.Kind == types.Tuple {
		results = len(f.Result.Fields)
	}
	slots := make([]slot, n+results)
	for i := range slots {
		slots[i].class = i
	}
	return facts{operands: n, slots: slots}
}

func intrinsicFacts(f *types.Func) facts {
	facts := noFacts(f)
	results := facts.slots[facts.operands:]
	switch f.Name {
	case "__buffer_set", "__buffer_push":
		facts.slots[facts.operands-1].class = 0
	case "__buffer_copy":
		if isConfined(f.TypeArgs[0]) {
			facts.slots[2].class = 0
		}
	case "copy", "__default", "__buffer_new", "__timer_new":
	default:
		// The result comes out of the first operand. If other threads can reach
		// that, as they can a lock or a cell, the result is anybody's.
		for i := range results {
			if facts.operands > 0 && isConfined(f.Params[0].Type) {
				results[i].class = 0
			} else {
				results[i].escaped = true
			}
		}
	}
	return facts
}

// A returned is the value of one return statement.
type returned struct {
	value value
	at    source.Span
}

// infer walks the function's body and returns its facts.
func (w *walker) infer() facts {
	f, old := w.fn.Func, w.fn.facts
	regions := make([]*region, len(old.slots))
	for i := range regions {
		regions[i] = newRegion()
	}
	for i, p := range tree.Operands(f) {
		// A [Move] argument is new, and a [Locked] one is checked where it is written.
		if !p.Locked {
			regions[i].given = !p.Move
			w.declare(p, value{region: regions[i]})
		}
	}
	captures := w.declareCaptures(f)
	w.block(f.Body)
	if f.Kind == types.Constructor {
		w.returns = append(w.returns, returned{value{region: regions[0]}, f.Span})
	}

	learnt := facts{operands: old.operands, slots: make([]slot, len(regions))}
	if !f.Attributes.Has("__Fresh") {
		w.gatherResults(regions[old.operands:], learnt.slots[old.operands:])
	}
	// Facts only grow, which is what ends the search for a fixed point.
	for i, s := range old.slots {
		unite(regions[s.class], regions[i])
	}
	for i, r := range regions {
		s, root := &learnt.slots[i], r.root()
		s.class = slices.IndexFunc(regions, func(other *region) bool { return other.root() == root })
		s.escaped = i >= old.operands && (old.slots[i].escaped || root.escaped)
		s.kept = root.reason
	}
	for i, p := range tree.Operands(f) {
		learnt.slots[i].mayKeep = old.slots[i].mayKeep || p.Type.Kind == types.Function && slices.Contains(w.mayKeep, p)
	}
	learnt.linksCaptures = old.linksCaptures || len(captures) > 0 && linksCaptures(captures, regions)
	return learnt
}

// declareCaptures returns the regions that it gives to a closure's captures.
func (w *walker) declareCaptures(f *types.Func) []*region {
	regions := make([]*region, len(f.Captures))
	for i, c := range f.Captures {
		regions[i] = unknownRegion()
		w.declare(c, value{region: regions[i]})
	}
	return regions
}

func (w *walker) gatherResults(regions []*region, slots []slot) {
	for i := range regions {
		part := func(r returned) value {
			if len(regions) == 1 {
				return r.value
			}
			return r.value.part(i)
		}
		if n := slices.IndexFunc(w.returns, func(r returned) bool { return part(r).find(outlivesCall) != nil }); n >= 0 {
			slots[i].stale = w.returns[n].at
		}
		for _, r := range w.returns {
			part(r).each(func(root *region) { unite(regions[i], root) })
		}
	}
}

// factsOf returns a callee's facts, and asks for another walk if they grow.
func (w *walker) factsOf(f *types.Func) facts {
	callee := w.function(f)
	callee.addCaller(w.fn)
	return callee.facts
}

// implsOf returns one of each kind of implementation of a trait's method, so that
// a call costs no more for there being many that behave alike.
func (w *walker) implsOf(method *types.TraitMethod) []*types.Func {
	row := w.rows[method]
	if row == nil {
		row = &function{method: method, impls: method.Impls[:min(1, len(method.Impls))]}
		w.rows[method] = row
		w.update(row)
	}
	row.addCaller(w.fn)
	return row.impls
}

// distinctImpls leaves out the implementations that a call cannot tell from an earlier one.
func (w *walker) distinctImpls(method *types.TraitMethod) (distinct []*types.Func) {
	alike := func(a, b *types.Local) bool { return a.Move == b.Move && a.Locked == b.Locked }
	for _, f := range method.Impls {
		facts := w.factsOf(f)
		if !slices.ContainsFunc(distinct, func(other *types.Func) bool {
			return other.Library == f.Library && slices.EqualFunc(other.Params, f.Params, alike) && facts.equal(w.function(other).facts)
		}) {
			distinct = append(distinct, f)
		}
	}
	return distinct
}

// apply does to the operands what a call of f does, and returns its result.
func (w *walker) apply(f *types.Func, call types.Expr, args []types.Expr, values []value) value {
	confined := isConfined(call.Type())
	if !confined && !twoAreConfined(values) {
		return value{}
	}
	facts, loans := w.factsOf(f), passLoans(f, values)
	classes := make([]value, len(facts.slots))
	for i, s := range facts.slots[:facts.operands] {
		if !values[i].isSafe() {
			classes[s.class] = w.link(classes[s.class], values[i], args[i], s.kept)
		}
	}
	if !confined {
		return value{}
	}
	results := make([]value, len(facts.slots)-facts.operands)
	for i, s := range facts.slots[facts.operands:] {
		if len(results) > 1 && !isConfined(f.Result.Fields[i].Type) {
			continue
		}
		classes[s.class] = w.resultFrom(classes[s.class], call, s.escaped)
		results[i] = classes[s.class]
		results[i].loans = loans
	}
	if len(results) == 1 {
		return results[0].asA(call.Type())
	}
	for i, field := range f.Result.Fields {
		results[i] = w.callIn(results[i].asA(field.Type), call)
	}
	return value{parts: results}
}

func twoAreConfined(values []value) bool {
	hasRegion := func(v value) bool { return !v.isSafe() }
	first := slices.IndexFunc(values, hasRegion)
	return first >= 0 && slices.ContainsFunc(values[first+1:], hasRegion)
}

// resultFrom returns the one region of a result that shares objects with the
// given operands, and perhaps with code that we cannot follow.
func (w *walker) resultFrom(operands value, call types.Expr, escaped bool) value {
	operands.loans = nil // the result is given them instead
	result := w.link(operands, value{}, call, nil)
	switch {
	case result.region != nil:
		root := result.region.root()
		root.escaped = root.escaped || escaped
		return result
	case escaped:
		return value{region: unknownRegion()}
	}
	return value{region: newRegion()}
}
