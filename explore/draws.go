package explore

import (
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/sched/vm"
)

// drawAssumptions says which values stand for all, of those that a real run leaves to
// chance. The library's prelude/draws.pep picks them.
func drawAssumptions(p *vm.Program) (list []string) {
	for _, a := range []struct{ function, text string }{
		{"_draw_below", "a random number from a range of up to 256 takes every value; from a wider one, 8 values spread over it, ends included, or 4 if it has over a million"},
		{"_draw_fraction", "a random fraction is near 0, a third, two thirds or 1, and never repeats"},
		{"_draw_wide", "a random 64-bit number never repeats, and takes 4 values: one in each quarter of the range, with the remainders 0, 1, 2 and the greatest for common divisors"},
		{"_draw_order", "a hash map or set of up to 3 keys iterates in every order; a larger one in the order of insertion, forwards or backwards, from up to 8 starting points"},
	} {
		if reaches(p.Source, a.function) {
			list = append(list, a.text)
		}
	}
	if slices.ContainsFunc(p.Source.Types, hasSerial) {
		list = append(list, "objects lie in memory in one of 8 ways, which give each two of their identity hashes both orders, and never one value")
	}
	if slices.ContainsFunc(p.Source.Funcs, hashesUnnumbered) {
		list = append(list, "the identity hash of a function or trait value is 0")
	}
	return list
}

func hasSerial(t *ir.Type) bool {
	return len(t.Fields) > 0 && t.Fields[len(t.Fields)-1].Name == ir.SerialField
}

func hashesUnnumbered(f *ir.Func) (found bool) {
	ir.Walk(f.Body, func(s ir.Stmt) {
		if b, ok := s.(*ir.Builtin); ok && b.Op == ir.IdentityHash {
			found = found || b.Args[0].OperandType().Kind != ir.Object
		}
	})
	return found
}
