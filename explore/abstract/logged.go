package abstract

import (
	"slices"
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/sched/vm/opaque"
)

// findLogged makes a source of each call in f whose result is an integer that is only made into text.
func (p *plan) findLogged(f *ir.Func) {
	reads, made := readsOf(f), map[ir.Operand]*ir.Call{}
	ir.Walk(f.Body, func(s ir.Stmt) {
		var call *ir.Call
		switch s := s.(type) {
		case *ir.Move:
			call = made[s.Src]
		case *ir.Call:
			if call = s; !s.Func.Library || len(s.Args) == 0 || made[s.Args[0]] == nil {
				break
			}
			if name := s.Func.Short; name == "print" || name == "to_string" || slices.Contains(formatters, name) {
				p.logs = p.source(opaque.Logged, "", made[s.Args[0]].Span) != nil || p.logs
			}
		}
		if dst := ir.Dst(s); dst != nil && reads[dst.ID] == 1 && kindOf(dst.Type).IsInteger() {
			made[dst] = call
		}
	})
}

// addLoad lets the load of an atomic integer be left out, if it is for such a call.
func (p *plan) addLoad(f *ir.Func, load, same *ir.Builtin) {
	if p.logs && load.Dst != nil && isAtomicInteger(f, load.Dst.Type) {
		p.rewrite(load, func(w *writer) { w.try(load.Dst, same, opaque.LoggedOp, kindArgument(load.Dst.Type), load.Args[0]) })
	}
}

// isAtomicInteger reports whether f is a method of an Atomic of a type that can be opaque.
func isAtomicInteger(f *ir.Func, t *ir.Type) bool {
	return kindOf(t) == t.Kind && t.Kind.IsInteger() && strings.HasPrefix(f.Name, "Atomic<")
}

// noteRaces records which logged loads have been made so far, while there are several threads.
func (r *rehearsal) noteRaces() {
	for s := range r.races {
		r.races[s] = s.Pays.Load()
	}
}

// loggedLoads returns the keys of rehearsal.races.
func (g *guess) loggedLoads() map[*opaque.Source]bool {
	loads := map[*opaque.Source]bool{}
	for _, s := range g.Sources() {
		if s.Kind == opaque.Logged {
			loads[s] = false
		}
	}
	return loads
}
