package loose

import (
	"slices"

	"pepcheck/internal/ir"
)

// An extreme is some statements that make an integer variable the greater, or the lesser, of itself and a term.
type extreme struct {
	variable   *ir.Local
	term       ir.Operand
	greatest   bool
	statements []ir.Stmt
}

// extremeAt matches the start of a list with one of these:
//
//	best = best.max(term)
//	if (term > best) { best = term }
func extremeAt(list []ir.Stmt) (e extreme, ok bool) {
	if call, calls := list[0].(*ir.Call); calls {
		name := call.Func.Short
		if !call.Func.Library || name != "max" && name != "min" || len(call.Args) != 2 || call.Dst == nil || call.Args[0] != ir.Operand(call.Dst) {
			return e, false
		}
		return extreme{call.Dst, call.Args[1], name == "max", list[:1]}, true
	}
	test, tests := list[0].(*ir.Binary)
	if !tests || test.Op < ir.Lt || test.Op > ir.Ge || test.Dst.Name != "" || len(list) < 2 {
		return e, false
	}
	branch, branches := list[1].(*ir.If)
	if !branches || branch.Cond != ir.Operand(test.Dst) || len(branch.Then) != 1 || len(branch.Else) != 0 {
		return e, false
	}
	move, moves := branch.Then[0].(*ir.Move)
	if !moves {
		return e, false
	}
	e = extreme{move.Dst, move.Src, test.Op >= ir.Gt, []ir.Stmt{test, branch, move}}
	if test.X == ir.Operand(move.Dst) {
		e.greatest = !e.greatest
		return e, test.Y == move.Src
	}
	return e, test.X == move.Src && test.Y == ir.Operand(move.Dst)
}

// settleExtremes accepts the variables that the loop assigns only to keep their greatest term, or only their least.
func (f *fold) settleExtremes() {
	found, assignments := map[*ir.Local][]extreme{}, map[*ir.Local]int{}
	search := func(list []ir.Stmt) {
		for i := range list {
			if e, ok := extremeAt(list[i:]); ok && f.sums[e.variable] {
				found[e.variable] = append(found[e.variable], e)
			}
		}
	}
	search(f.loop.Body)
	ir.Walk(f.loop.Body, func(s ir.Stmt) {
		assignments[ir.Dst(s)]++
		if branch, ok := s.(*ir.If); ok {
			search(branch.Then)
			search(branch.Else)
		}
	})
	for variable, extremes := range found {
		if len(extremes) != assignments[variable] || !variable.Type.Kind.IsInteger() || slices.ContainsFunc(extremes, func(e extreme) bool {
			term, _ := e.term.(*ir.Local)
			return e.greatest != extremes[0].greatest || f.sums[term]
		}) {
			continue
		}
		for _, e := range extremes {
			for _, s := range e.statements {
				f.settled[s] = true
			}
		}
	}
}
