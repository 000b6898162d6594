package loose

import (
	"context"

	"pepcheck/explore/abstract"
	"pepcheck/explore/acyclic"
	"pepcheck/explore/search"
	"pepcheck/internal/ir"
	"pepcheck/sched/vm"
)

// Options are the settings of a search, which uses the first of its Turns.
type Options struct {
	search.Options

	// These receive what a proof did without.
	Proof   *Proof
	Without *abstract.Proof

	// Hopeful, if set, is told whether the search at hand forgets the order of tasks or of a channel.
	Hopeful func(bool)
}

// A Proof is what only the loose build does without.
type Proof struct {
	Made  bool // the proof is of the loose build
	Tasks bool
	Bags  []string // their names

	// Doubts says that the program may leave a thread waiting or vary its status. The loose build writes no schedule to warn with.
	Doubts bool
}

// Suits reports whether a program has anything that the loose build changes.
func Suits(program *vm.Program) bool { return program.Uses(ir.FiberResume) || program.Uses(ir.CellNew) }

// buildWork is about the nanoseconds that it takes to check and lower a function.
const buildWork = 20_000

// Search returns a search that proves, or else reports nothing.
func Search(options Options) search.Func {
	return func(ctx context.Context, task *search.Task) error {
		b := newBuild(task.Program, task.Config)
		if b == nil || task.Outcomes {
			return abstract.ErrNoProof
		}
		var turn *search.Turn
		if options.Turns != nil {
			turn = options.Turns[0]
			turn.Spend(buildWork * len(b.source.Funcs))
		}
		wider := task.Derive()
		wider.Config, wider.Warnings = b.config(task.Config), &search.Warnings{}
		inner := acyclic.Options{Options: options.Options}
		if options.Hopeful != nil {
			inner.Progress = func(int64) { options.Hopeful(b.tasks || b.bags.names() != nil) }
		}
		err := abstract.Search(abstract.Options{
			Build: b.source, Adjust: func(v *vm.Variant) { v.Loose = &b.loose }, Always: true, Untimed: true,
			Search: func(ctx context.Context, variant *search.Task, _ int64) error {
				return b.search(ctx, variant, inner)
			},
			Summary: options.Summary, Turn: turn, Proof: options.Without,
		})(ctx, wider)
		if err == nil {
			*options.Proof = Proof{Made: true, Tasks: b.tasks, Bags: b.bags.names(), Doubts: b.ends.Leave || len(b.ends.Statuses) > 1}
		}
		return err
	}
}
