package abstract

import (
	"slices"

	"pepcheck/explore/search"
	"pepcheck/internal/ir"
	"pepcheck/sched"
)

// WholeSelects returns the statement to replace so that each Select which a thread waits for, with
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
func WholeSelects(task *search.Task) map[ir.Stmt]ir.Stmt {
	p := task.Program
	i := slices.IndexFunc(p.Source.Funcs, func(f *ir.Func) bool { return f.Library && f.Short == "_takes_any_arm" })
	if i < 0 || task.Config.Endless || p.Uses(ir.FiberResume) || p.ReadsClock || p.Uses(ir.TimerNew) && task.Config.Clock != sched.AnyClock {
		return nil
	}
	f, replaced := p.Source.Funcs[i], map[ir.Stmt]ir.Stmt{}
	ir.Walk(f.Body, func(s ir.Stmt) {
		if r, ok := s.(*ir.Return); ok {
			replaced[r] = &ir.Return{At: r.At, Value: &ir.Const{Type: f.Result, Bits: 1}}
		}
	})
	return replaced
}
