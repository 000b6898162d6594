package rounds

import (
	"math"

	"pepcheck/compiler/ir"
)

// findCounters returns the increments of the variables that only count passes,
// each with the value that ends its loop.
//
// Such a variable is read only in loops of this form, and there only by the test,
// by increments, and to be copied to a variable that nothing reads:
//
//	i = constant
//	loop {
//		if i >= constant { break }    // or >
//		... i = i + 1 ...
//	}
func findCounters(program *ir.Program) map[*ir.Binary]*ir.Const {
	counters := map[*ir.Binary]*ir.Const{}
	for _, f := range program.Funcs {
		if f.Library {
			continue
		}
		reads := make([]int, len(f.Locals))
		ir.Walk(f.Body, func(s ir.Stmt) { ir.Uses(s, func(l *ir.Local) { reads[l.ID]++ }) })
		explained := make([]int, len(f.Locals))
		var loops []counting
		eachList(f.Body, func(list []ir.Stmt) {
			for i := range list {
				if loop, ok := countingLoop(list[:i], list[i], reads); ok {
					loops = append(loops, loop)
					explained[loop.counter.ID] += loop.reads
				}
			}
		})
		for _, loop := range loops {
			if explained[loop.counter.ID] == reads[loop.counter.ID] {
				counters[loop.increment] = loop.end
			}
		}
	}
	return counters
}

// A counting is a loop of that form.
type counting struct {
	counter   *ir.Local
	increment *ir.Binary
	end       *ir.Const
	reads     int // of the counter, in the loop
}

func eachList(body []ir.Stmt, visit func([]ir.Stmt)) {
	visit(body)
	ir.Walk(body, func(s ir.Stmt) {
		switch s := s.(type) {
		case *ir.If:
			visit(s.Then)
			visit(s.Else)
		case *ir.Block:
			visit(s.Body)
		}
	})
}

// countingLoop matches a statement, given those before it in its list.
func countingLoop(before []ir.Stmt, s ir.Stmt, reads []int) (counting, bool) {
	block, ok := s.(*ir.Block)
	if !ok || !block.Loop || len(block.Body) < 2 {
		return counting{}, false
	}
	loop, ok := exitTest(block, reads)
	if !ok || !startsAfresh(before, loop.counter) {
		return counting{}, false
	}
	ir.Walk(block.Body[2:], func(s ir.Stmt) {
		if !mentions(s, loop.counter) {
			return
		}
		loop.reads++
		switch s := s.(type) {
		case *ir.Binary:
			one, _ := s.Y.(*ir.Const)
			ok = ok && loop.increment == nil && (s.Op == ir.Add || s.Op == ir.Inc) &&
				s.Dst == loop.counter && s.X == ir.Operand(loop.counter) && one != nil && one.Bits == 1
			loop.increment = s
		case *ir.Move:
			ok = ok && s.Dst != loop.counter && reads[s.Dst.ID] == 0
		default:
			ok = false
		}
	})
	// In an inner loop the increment could take the counter past its end, or overflow.
	ir.Walk(block.Body, func(s ir.Stmt) {
		if inner, isBlock := s.(*ir.Block); isBlock && inner.Loop {
			ir.Walk(inner.Body, func(s ir.Stmt) { ok = ok && s != ir.Stmt(loop.increment) })
		}
	})
	return loop, ok && loop.increment != nil && !leavesEarly(block)
}

// leavesEarly reports whether a loop has a way out besides its test.
func leavesEarly(loop *ir.Block) (leaves bool) {
	inner := map[*ir.Block]bool{}
	ir.Walk(loop.Body[2:], func(s ir.Stmt) {
		switch s := s.(type) {
		case *ir.Block:
			inner[s] = true
		case *ir.Break:
			leaves = leaves || !inner[s.Target]
		case *ir.Continue:
			leaves = leaves || !inner[s.Target] && s.Target != loop
		case *ir.Return:
			leaves = true
		}
	})
	return leaves
}

// exitTest matches the first two statements of a loop.
func exitTest(block *ir.Block, reads []int) (counting, bool) {
	test, isTest := block.Body[0].(*ir.Binary)
	branch, isBranch := block.Body[1].(*ir.If)
	if !isTest || !isBranch || test.Op != ir.Ge && test.Op != ir.Gt || branch.Cond != ir.Operand(test.Dst) ||
		reads[test.Dst.ID] != 1 || len(branch.Then) != 1 || len(branch.Else) != 0 {
		return counting{}, false
	}
	leave, leaves := branch.Then[0].(*ir.Break)
	counter, isLocal := test.X.(*ir.Local)
	limit, isConst := test.Y.(*ir.Const)
	if !leaves || leave.Target != block || !isLocal || !isConst || !counter.Type.Kind.IsInteger() ||
		counter.Type.Kind.Bits() < 32 || limit.Bits >= math.MaxInt32 {
		return counting{}, false
	}
	end := *limit
	if test.Op == ir.Gt {
		end.Bits++
	}
	return counting{counter: counter, end: &end, reads: 1}, true
}

// startsAfresh reports whether the last mention of a counter sets it to a constant.
func startsAfresh(before []ir.Stmt, counter *ir.Local) bool {
	for i := len(before) - 1; i >= 0; i-- {
		if move, ok := before[i].(*ir.Move); ok && move.Dst == counter {
			_, constant := move.Src.(*ir.Const)
			return constant
		}
		mentioned := false
		ir.Walk(before[i:i+1], func(s ir.Stmt) { mentioned = mentioned || mentions(s, counter) })
		if mentioned {
			return false
		}
	}
	return false
}

func mentions(s ir.Stmt, local *ir.Local) bool {
	place := ir.PlaceOf(s)
	found := ir.Dst(s) == local || place != nil && place.Local == local
	ir.Uses(s, func(l *ir.Local) { found = found || l == local })
	return found
}
