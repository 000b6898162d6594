package abstract

import (
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/opaque"
)

// wholeSelects returns the statement to rewrite so that each Select which a thread waits for, with
// no time limit, is one step; or nil if the task has no such variant.
//
// A real Select looks at one arm at a time and then watches them all, so each thread that waits in
// one multiplies the states by three or more. In the variant it chooses any arm and does a plain send
// or receive, which package fusion makes one step with the choice. An arm that is closed stays so, and
// is left out of the next choice.
//
// Take a real run, and cut out the watches and the looks that move no value, but for the last looks
// of a wait that finds every arm closed. They changed nothing, and to pass fewer views only allows more.
// What is left is a run of the variant. It has the same failures, and the same deadlocks, as a thread that
// watches for good has no arm to choose once it has left out those that are closed.
//
// The variant may fire an arm that the real order of looks would not reach, and that could be a way
// out of a livelock. So its proof counts only if no run of it goes in circles. Then no real run does,
// since a thread goes round its looks again only after another has used one of the channels.
//
// It is not tried where time is kept, as a stall can come between two looks, nor among tasks, whose Selects park.
func (g *guess) wholeSelects() map[ir.Stmt]bytecode.Rewrite {
	p := g.task.Program
	i := slices.IndexFunc(p.Source.Funcs, func(f *ir.Func) bool { return f.Library && f.Short == "_takes_any_arm" })
	if i < 0 || g.task.Config.Endless || p.Uses(ir.FiberResume) || g.Time == opaque.Mixed || g.Time == opaque.Punctual || p.Uses(ir.TimerNew) && g.config().Clock != sched.AnyClock {
		return nil
	}
	f, replaced := p.Source.Funcs[i], map[ir.Stmt]bytecode.Rewrite{}
	ir.Walk(f.Body, func(s ir.Stmt) {
		if r, ok := s.(*ir.Return); ok {
			replaced[r] = func(func(*ir.Type) *ir.Local) []ir.Stmt {
				return []ir.Stmt{&ir.Return{Value: &ir.Const{Type: f.Result, Bits: 1}}}
			}
		}
	})
	return replaced
}
