package hazard

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"pepcheck/explore/search"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/bytecode"
)

// The budgets, in steps and their like, so that a rehearsal repeats exactly. It scouts
// first, and goes on only if a run comes close to a shape that has not been reported.
const (
	scoutingWork = 2000
	scoutingRuns = 12
	mostWork     = 40_000
	longestRun   = 4000
	longestHold  = 300

	passesPerStep = 32 // loop passes, or objects visited, that cost as much as a step
)

var errSpent = errors.New("the rehearsal's budget is spent")

type rehearsal struct {
	*vm.World
	hazards *bytecode.Hazards
	random  *rand.Rand
	queues  queues
	moves   []sched.Step
	work    int

	// slow mostly waits in this run until no other thread can move, so that those fall asleep.
	slow sched.ThreadID

	// replaced has the loads during which an Atomic has changed; true once one has freed its object.
	replaced  map[source.Span]bool
	swallowed bool
	loads     int // the most that one run has met
}

// Rehearse adds to the hazards of task's program those that no search can see.
func Rehearse(ctx context.Context, task *search.Task) {
	if !canSwallowWake(task.Program) && !canFreeDuringLoad(task.Program) {
		return
	}
	r := &rehearsal{hazards: &task.Program.Hazards, random: rand.New(rand.NewPCG(task.Seed, 0)), replaced: map[source.Span]bool{}}
	program, err := bytecode.Compile(task.Program.Source, vm.Variant{Rehearsal: true})
	if err != nil {
		return
	}
	options := vm.Options{Config: task.Config, MaxHeap: task.MaxHeap}
	options.Config.Memory = sched.Sequential
	polls := 0
	options.Interrupt = func() error {
		if polls++; polls > mostPolls {
			return errSpent
		}
		return ctx.Err()
	}
	for runs := 0; ctx.Err() == nil && r.work < mostWork && (runs < scoutingRuns || r.work < scoutingWork || r.isClose()); runs++ {
		r.queues.reset()
		if r.World, err = vm.NewWorld(program, options); err != nil {
			return // the search has met the same limit, or the budget is spent
		}
		if r.Rehearse(&r.queues); r.run() != nil {
			return
		}
		r.work += 1 + r.Computed()/passesPerStep
	}
}

// mostPolls ends a rehearsal whose steps compute for long.
const mostPolls = 256

func canSwallowWake(p *vm.Program) bool { return p.Uses(ir.Watch) }

func canFreeDuringLoad(p *vm.Program) bool {
	return p.Uses(ir.Spawn) && slices.ContainsFunc(p.Source.Types, func(t *ir.Type) bool {
		return t.Kind == ir.Atomic && t.Elem.Kind.IsReference() && t.Elem.Kind != ir.Thread
	})
}

// isClose reports whether some run has come close to a shape that none has reached.
func (r *rehearsal) isClose() bool {
	for _, freed := range r.replaced {
		if !freed {
			return true
		}
	}
	return r.queues.shared && !r.swallowed
}

// run follows one schedule. Part of the way, it may stop a thread in a load for good.
func (r *rehearsal) run() error {
	stay, until := 1+r.random.IntN(16), r.random.IntN(r.loads+1)
	last, loads := sched.NoThread, 0
	r.slow = sched.ThreadID(r.random.IntN(2) * r.random.IntN(8))
	defer func() { r.loads = max(r.loads, loads) }()
	for range longestRun {
		step, ok := r.pick(last, sched.NoThread, stay)
		if !ok {
			break
		}
		if last = step.Thread; last != sched.NoThread && len(r.Threads()) > 1 {
			if load, ok := r.Loading(last); ok && !r.replaced[load.Span] {
				if loads++; loads > until && r.random.IntN(4) > 0 {
					return r.hold(last, load, stay)
				}
			}
		}
		if err := r.take(step); err != nil {
			return err
		}
	}
	return nil
}

// hold runs the other threads while one is in the middle of a load.
func (r *rehearsal) hold(loader sched.ThreadID, load vm.Loading, stay int) error {
	r.StopCollecting()
	last := sched.NoThread
	for range longestHold {
		step, ok := r.pick(last, loader, stay)
		if !ok || r.work > mostWork {
			break
		}
		if err := r.take(step); err != nil {
			return err
		}
		if last = step.Thread; r.Replaced(load) {
			freed, visited := r.Freed(load)
			r.work += visited / passesPerStep
			if r.replaced[load.Span] = freed; freed {
				r.hazards.Add(bytecode.Hazard{Shape: ir.UncountedValue, Span: load.Span})
				break
			}
		}
	}
	return nil
}

// pick returns a step of any thread but held. It leaves the last thread once in stay
// times, and never ends the program or wakes a thread spuriously.
func (r *rehearsal) pick(last, held sched.ThreadID, stay int) (sched.Step, bool) {
	unwanted := func(step sched.Step) bool {
		return held != sched.NoThread && step.Thread == held || vm.IsSpurious(step) || step.Op == sched.Exit || step.Op == sched.Fail || step.Op == sched.Spin
	}
	r.moves = r.moves[:0]
	if last != sched.NoThread && r.random.IntN(stay) > 0 {
		r.moves = slices.DeleteFunc(r.Moves(r.moves, last), unwanted)
	}
	if len(r.moves) == 0 {
		r.moves = slices.DeleteFunc(r.AllMoves(r.moves), unwanted)
		r.work += len(r.Threads()) / 4
		isSlow := func(step sched.Step) bool { return step.Thread == r.slow }
		if r.random.IntN(8) > 0 && slices.ContainsFunc(r.moves, func(step sched.Step) bool { return !isSlow(step) }) {
			r.moves = slices.DeleteFunc(r.moves, isSlow)
		}
	}
	if len(r.moves) == 0 {
		return sched.Step{}, false
	}
	return r.moves[r.random.IntN(len(r.moves))], true
}

func (r *rehearsal) take(step sched.Step) error {
	r.work++
	r.queues.stranded = r.queues.stranded[:0]
	if err := r.Step(step); err != nil {
		return err
	}
	for _, s := range r.queues.stranded {
		// A thread in a plain call on the channel needs no wake from the queue.
		if !slices.ContainsFunc(r.Threads(), func(t sched.ThreadID) bool { return t != step.Thread && r.uses(t, s.channel) }) {
			r.swallowed = true
			r.hazards.Add(s.Hazard)
		}
	}
	return nil
}

func (r *rehearsal) uses(t sched.ThreadID, channel int) bool {
	_, object := r.Pending(t)
	return object == channel
}
