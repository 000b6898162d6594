package simplify

import (
	"slices"

	"pepcheck/internal/ir"
)

// A sweeper counts the reads of each local, by ID.
type sweeper []int

// sweep removes the statements that only compute what is never read. Going
// backwards, one pass takes whole chains of them.
func sweep(fn *ir.Func) {
	reads := make(sweeper, len(fn.Locals))
	ir.Walk(fn.Body, func(s ir.Stmt) { reads.count(s, 1) })
	fn.Body = reads.list(fn.Body)
}

func (reads sweeper) count(s ir.Stmt, change int) {
	ir.Uses(s, func(local *ir.Local) { reads[local.ID] += change })
}

func (reads sweeper) list(body []ir.Stmt) []ir.Stmt {
	for i, s := range slices.Backward(body) {
		if reads.isIdle(s) {
			reads.count(s, -1)
			body[i] = nil
		}
	}
	return slices.DeleteFunc(body, func(s ir.Stmt) bool { return s == nil })
}

// isIdle sweeps within s, and reports whether nothing is left of it.
func (reads sweeper) isIdle(s ir.Stmt) bool {
	unread := ir.Dst(s) != nil && reads[ir.Dst(s).ID] == 0
	switch s := s.(type) {
	case *ir.If:
		s.Else = reads.list(s.Else)
		s.Then = reads.list(s.Then)
		return len(s.Then)+len(s.Else) == 0
	case *ir.Block:
		s.Body = reads.list(s.Body)
	case *ir.Move:
		return unread || s.Src == ir.Operand(s.Dst)
	case *ir.Load, *ir.New, *ir.Convert, *ir.Is:
		return unread
	case *ir.Binary:
		return unread && (ir.Eq <= s.Op && s.Op <= ir.Ge || ir.And <= s.Op && s.Op <= ir.Xor)
	case *ir.Unary:
		return unread && s.Op != ir.Neg
	case *ir.Builtin:
		return unread && isPure(s.Op)
	case *ir.Call:
		if unread {
			s.Dst = nil
		}
	}
	return false
}
