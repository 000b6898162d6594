package abstract

import (
	"pepcheck/internal/ir"
	"pepcheck/sched/vm/bytecode"
)

// Countable returns the loops of the user's code whose counters only count passes.
//
// Such a variable is read only in loops of this form, and there only by the test,
// by the increment, and to be copied to a variable that nothing reads:
//
//	i = start
//	loop {
//		if i >= bound { break }    // or >
//		... i = i + 1 ...          // once on every path
//	}
func Countable(program *ir.Program) []bytecode.Loop { return countable(program, nil) }

// countable is Countable, where it does not matter what some statements read.
func countable(program *ir.Program, ignores map[ir.Stmt]bool) (found []bytecode.Loop) {
	for _, f := range program.Funcs {
		if f.Library {
			continue
		}
		reads, explained := readsOf(f), make([]int, len(f.Locals))
		var loops []counting
		eachList(f.Body, func(list []ir.Stmt) {
			for i := range list {
				if loop, ok := countingLoop(list[:i], list[i], reads, ignores); ok {
					loops = append(loops, loop)
					explained[loop.counter.ID] += loop.reads
				}
			}
		})
		for _, loop := range loops {
			if explained[loop.counter.ID] == reads[loop.counter.ID] {
				found = append(found, loop.Loop)
			}
		}
	}
	return found
}

// readsOf returns how often f reads each of its locals.
func readsOf(f *ir.Func) []int {
	reads := make([]int, len(f.Locals))
	ir.Walk(f.Body, func(s ir.Stmt) { ir.Uses(s, func(l *ir.Local) { reads[l.ID]++ }) })
	return reads
}

// A counting is a loop of that form.
type counting struct {
	bytecode.Loop
	counter *ir.Local
	reads   int // of the counter, in the loop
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
func countingLoop(before []ir.Stmt, s ir.Stmt, reads []int, ignores map[ir.Stmt]bool) (counting, bool) {
	block, ok := s.(*ir.Block)
	if !ok || !block.Loop || len(block.Body) < 2 {
		return counting{}, false
	}
	loop, ok := exitTest(block, reads)
	if !ok || !startsAfresh(before, loop.counter) {
		return counting{}, false
	}
	ir.Walk(block.Body[2:], func(s ir.Stmt) {
		if bound, isLocal := loop.Test.Y.(*ir.Local); isLocal && mayChange(s, bound) {
			ok = false
		}
		if !mentions(s, loop.counter) {
			return
		}
		loop.reads++
		switch s := s.(type) {
		case *ir.Binary:
			one, _ := s.Y.(*ir.Const)
			ok = ok && loop.Increment == nil && (s.Op == ir.Add || s.Op == ir.Inc) &&
				s.Dst == loop.counter && s.X == ir.Operand(loop.counter) && one != nil && one.Bits == 1
			loop.Increment = s
		case *ir.Move:
			ok = ok && s.Dst != loop.counter && (reads[s.Dst.ID] == 0 || ignores[s])
		default:
			ok = ok && ignores[s]
		}
	})
	if !ok || loop.Increment == nil {
		return counting{}, false
	}
	p := paths{Loop: loop.Loop, inner: map[*ir.Block]bool{}}
	ok = !p.follow(block.Body[2:], true, false) && !p.irregular
	loop.Breaks = p.Breaks
	return loop, ok
}

// paths follows the ways through one pass of a loop.
type paths struct {
	bytecode.Loop
	inner     map[*ir.Block]bool // whether each block within it can be left before the increment
	irregular bool               // a pass that stays in the loop can make the increment other than once
}

// follow reports whether the end of a list can be reached before the increment, given
// whether its start can, and whether an inner loop repeats it.
func (p *paths) follow(list []ir.Stmt, before, repeats bool) bool {
	for _, s := range list {
		switch s := s.(type) {
		case *ir.Binary:
			if s == p.Increment {
				before, p.irregular = false, p.irregular || repeats
			}
		case *ir.If:
			then, otherwise := p.follow(s.Then, before, repeats), p.follow(s.Else, before, repeats)
			before = then || otherwise
		case *ir.Block:
			p.inner[s] = false
			before = p.follow(s.Body, before, repeats || s.Loop) && !s.Loop
			before = before || p.inner[s]
		case *ir.Break:
			left, within := p.inner[s.Target]
			if p.Breaks = p.Breaks || !within; within {
				p.inner[s.Target] = left || before
			}
			before = false
		case *ir.Continue:
			_, within := p.inner[s.Target]
			p.Breaks = p.Breaks || !within && s.Target != p.Block
			before, p.irregular = false, p.irregular || s.Target == p.Block && before
		case *ir.Return:
			before, p.Breaks = false, true
		}
	}
	return before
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
	bound, _ := test.Y.(*ir.Local)
	if !leaves || leave.Target != block || !isLocal || counter.ByRef || bound == counter || bound != nil && bound.ByRef ||
		!counter.Type.Kind.IsInteger() || counter.Type.Kind.Bits() < 32 {
		return counting{}, false
	}
	return counting{Loop: bytecode.Loop{Block: block, Test: test}, counter: counter, reads: 1}, true
}

// startsAfresh reports whether the last mention of a counter gives it a new value.
func startsAfresh(before []ir.Stmt, counter *ir.Local) bool {
	for i := len(before) - 1; i >= 0; i-- {
		if move, ok := before[i].(*ir.Move); ok && move.Dst == counter {
			return true
		}
		mentioned := false
		ir.Walk(before[i:i+1], func(s ir.Stmt) { mentioned = mentioned || mentions(s, counter) })
		if mentioned {
			return false
		}
	}
	return false
}

func mayChange(s ir.Stmt, local *ir.Local) bool {
	place := ir.PlaceOf(s)
	return ir.Dst(s) == local || place != nil && place.Local == local
}

func mentions(s ir.Stmt, local *ir.Local) bool {
	found := mayChange(s, local)
	ir.Uses(s, func(l *ir.Local) { found = found || l == local })
	return found
}
