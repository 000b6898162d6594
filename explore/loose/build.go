package loose

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"pepcheck/explore/acyclic"
	"pepcheck/explore/search"
	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/bytecode"
)

// A build is the loose build of a program, and what its searches have learnt.
type build struct {
	source *ir.Program
	tasks  bool
	loose  bytecode.Loose
	bags   bags
	ends   acyclic.Ends
}

// harmless lists the library's thread-local variables of which it cannot matter that tasks no longer share them.
var harmless = []string{
	"handing over", "_runtime", "_own_task", "_vigil", "_folding", "_wanted", "_worker", "_accompanied", "_keys_made", "_thread_locals", "_thread_source",
}

// isOwn reports whether a variable is the library's, or one that the compiler has made and so has no source.
func isOwn(g *ir.Global) bool {
	return g.Span.File == nil || g.Span.File.Library && !g.Span.File.Installed
}

// newBuild returns nil if the program has no loose build under these settings.
func newBuild(program *vm.Program, config sched.Config) *build {
	if program.Source.Loose == nil || config.Endless || config.Faults != 0 || config.FixedDraws {
		return nil
	}
	b := &build{source: program.Source.Loose(), tasks: program.Uses(ir.FiberResume)}
	if b.source == nil || b.tasks && slices.ContainsFunc(b.source.Globals, func(g *ir.Global) bool {
		return g.ThreadLocal && (!isOwn(g) || !slices.Contains(harmless, g.Name))
	}) {
		return nil
	}
	markFolds(b.source)
	b.loose.Orders = map[bytecode.Label]ir.QueueOrder{}
	b.bags = bags{orders: b.loose.Orders, users: map[bytecode.Label]*users{}}
	return b
}

// config returns settings whose runs include those of a task's own.
func (b *build) config(own sched.Config) sched.Config {
	if own.Clock == sched.IdleClock {
		own.Clock = sched.AnyClock
	}
	return own
}

// search covers the runs of a task whose program is compiled from the build, with b.loose.
func (b *build) search(ctx context.Context, task *search.Task, options acyclic.Options) error {
	options.See, options.Ends, b.bags.off = b.bags.see, &b.ends, false
	options.Summary = cmp.Or(options.Summary, &search.Summary{})
	for {
		b.bags.begin()
		tried := task.Derive()
		tried.All, tried.Outcomes = task.All, task.Outcomes
		err := acyclic.Search(options)(ctx, tried)
		limit, limited := errors.AsType[*vm.Limit](err)
		switch {
		case errors.Is(err, errReordered):
		case limited && limit.Reason == ir.SecondReader && !b.loose.ReadsAhead:
			b.loose.ReadsAhead = true
		case (err == nil && b.ends.Leave || limited && limit.Reason == ir.OrderMatters) && b.bags.stopDelaying():
		case (errors.Is(err, search.ErrStopped) || errors.Is(err, acyclic.ErrCircles)) && b.bags.stop():
		case errors.Is(err, search.ErrStopped) && options.Summary.Views && task.Program.Uses(ir.ReadsLines) && !b.loose.ReadsAhead:
			b.loose.ReadsAhead = true // and so lines pass views
		default:
			for _, outcome := range tried.Endings() {
				task.Ended(outcome)
			}
			for _, key := range tried.Keys() {
				_ = task.Found(key, tried.Run(key)) // its error is err
			}
			return err
		}
	}
}
