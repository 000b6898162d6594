package safety

import (
	"pepcheck/compiler/internal/tree"
	"pepcheck/compiler/types"
)

// An iterator adapter keeps the closure that it is lent. Its value then carries
// the closure's captures as loans, which are in no region with it. That lets a lock
// body filter a locked list by an outside value. A loan follows the adapter through
// variables and results, and is called in, which links it, once the adapter is
// stored, moved or returned.
type loan struct {
	capture *region      // nil if the adapter was given a variable
	local   *types.Local // that variable
	next    *loan
}

func (l *loan) plus(more *loan) *loan {
	for ; more != nil; more = more.next {
		if !l.has(more) {
			l = &loan{more.capture, more.local, l}
		}
	}
	return l
}

func (l *loan) has(other *loan) bool {
	return l != nil && (l.capture == other.capture && l.local == other.local || l.next.has(other))
}

// callIn links v, which is the value of x, with all that it has on loan.
func (w *walker) callIn(v value, x types.Expr) value {
	loans := v.loans
	for v.loans = nil; loans != nil; loans = loans.next {
		if loans.capture == nil {
			w.mayKeep = append(w.mayKeep, loans.local)
		} else {
			v = w.link(v, value{region: loans.capture}, x, nil)
		}
	}
	return v
}

// passLoans takes from the operands of a call the loans that f will not store in
// another operand, and returns all that its result may carry.
func passLoans(f *types.Func, values []value) (all *loan) {
	for i, v := range values {
		if v.loans == nil {
			continue
		}
		adapts, isFunction := f.Attributes.Has("__Adapter"), tree.Operands(f)[i].Type.Kind == types.Function
		if adapts || !isFunction {
			all = all.plus(v.loans)
		}
		if adapts || isFunction || f.Library && f.This != nil && i == 0 {
			values[i].loans = nil
		}
	}
	return all
}

// asA returns v without its loans, unless a value of type t can lead to a closure.
func (v value) asA(t *types.Type) value {
	if v.loans != nil && !t.Reaches(map[*types.Type]bool{}, (*types.Type).IsConfinedCode) {
		v.loans = nil
	}
	return v
}
