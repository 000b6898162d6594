// Package safety enforces the rules that keep values which are not thread-safe
// on one thread: what a lock body may do, [Move], move, [Isolated] and [Locked].
// The rules that depend on types alone, such as those for [Shared] fields and
// shared closures, belong to package types.
//
// One walk over a function sorts its values into regions: sets of objects that
// may refer to each other. Storing one value in another unites their regions,
// as in Steensgaard's points-to analysis (1996). Thread-safe values have no
// region. The value that a with block locks starts a region that may never be
// united with one from before the block, nor with that of another lock. A value
// is new if no variable, parameter or unknown code can reach its region.
//
// A call unites the regions of its operands as the callee's facts say. Facts
// come from the same walk over the callee, with a least fixed point for
// recursion. A closure that is only lent to a call stays out of the regions
// (closure.go, loan.go). Only the use of moved variables follows the flow of
// control.
//
// The library is trusted: it is walked for its facts, and never reported.
// Package compiler/internal/tree says why lockorder has an analysis of its own.
package safety

import (
	"cmp"
	"slices"

	"pepcheck/compiler/types"
	"pepcheck/internal/source"
)

// Code is the code of this package's diagnostics.
const Code = "thread-safety"

// Check returns the errors in a program, in source order.
func Check(program *types.Program) []source.Diagnostic {
	a := &analysis{functions: map[*types.Func]*function{}, rows: map[*types.TraitMethod]*function{}}
	for _, f := range program.Funcs {
		if isUsers(f) {
			a.function(f)
		}
	}
	initialisers := a.newWalker(&function{Func: &types.Func{}})
	for _, g := range program.Globals {
		if g.Init != nil && !g.Library {
			initialisers.eval(g.Init)
		}
	}
	a.settle()

	all := append(initialisers.errors, guardFields(program)...)
	for _, f := range program.Funcs {
		if isUsers(f) {
			all = append(all, a.functions[f].errors...)
		}
	}
	slices.SortStableFunc(all, func(a, b source.Diagnostic) int { return a.Span.Compare(b.Span) })
	// Each specialisation of a generic, and each pass over a loop, finds the same mistake.
	return slices.CompactFunc(all, func(a, b source.Diagnostic) bool { return a.Span == b.Span })
}

func isUsers(f *types.Func) bool { return !f.Library && f.Kind != types.Adapter }

type analysis struct {
	functions map[*types.Func]*function
	rows      map[*types.TraitMethod]*function
	stale     []*function // those whose callees' facts have grown
	spare     []*walker   // see retire
}

// A function is what its latest walk found.
type function struct {
	*types.Func
	facts   facts
	errors  []source.Diagnostic
	callers []*function // who has used the facts since they last grew
	queued  bool

	// The row of a trait's method has these in place of a Func and its facts.
	method *types.TraitMethod
	impls  []*types.Func // see implsOf
}

func (fn *function) addCaller(caller *function) {
	if n := len(fn.callers); n == 0 || fn.callers[n-1] != caller {
		fn.callers = append(fn.callers, caller)
	}
}

// isConfined reports whether values of a type must stay on one thread.
func isConfined(t *types.Type) bool { return t != nil && !t.ThreadSafe() }

// function returns f's entry, after walking it if it is new. Within a cycle of
// calls its facts may be incomplete until settle has run.
func (a *analysis) function(f *types.Func) *function {
	f = cmp.Or(f.Like, f)
	fn := a.functions[f]
	if fn == nil {
		fn = &function{Func: f, facts: noFacts(f)}
		a.functions[f] = fn
		a.update(fn)
	}
	return fn
}

// update walks fn again, and queues its callers if that teaches anything.
func (a *analysis) update(fn *function) {
	switch {
	case fn.method != nil:
		impls := a.newWalker(fn).distinctImpls(fn.method)
		if slices.Equal(impls, fn.impls) {
			return
		}
		fn.impls = impls
	case fn.Body == nil:
		fn.facts = intrinsicFacts(fn.Func)
	default:
		w := a.newWalker(fn)
		learnt := w.infer()
		fn.errors = w.errors
		if w.retire(); learnt.equal(fn.facts) {
			return
		}
		fn.facts = learnt
	}
	for _, caller := range fn.callers {
		if !caller.queued {
			caller.queued = true
			a.stale = append(a.stale, caller)
		}
	}
	fn.callers = nil
}

func (a *analysis) settle() {
	for len(a.stale) > 0 {
		fn := a.stale[0]
		a.stale, fn.queued = a.stale[1:], false
		if fn.method != nil || fn.Body != nil { // the initialisers have neither
			a.update(fn)
		}
	}
}

// guardFields reports the fields that would keep a guard beyond its block.
func guardFields(program *types.Program) (errors []source.Diagnostic) {
	seen := map[*types.Type]bool{}
	for _, f := range program.Funcs {
		if owner := f.Owner; owner != nil && !owner.Library && !owner.Isolated && !seen[owner] {
			seen[owner] = true
			for _, field := range owner.Fields {
				if field.Type.Isolated && field.Span.IsValid() {
					errors = append(errors, strayGuard(field.Span, field.Type))
				}
			}
		}
	}
	return errors
}
