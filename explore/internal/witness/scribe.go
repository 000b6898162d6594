package witness

import (
	"fmt"
	"slices"

	"pepcheck/explore/internal/attempt"
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// A scribe follows a route and takes the same steps in a World, one kernel
// operation at a time, to write them down as a schedule.
type scribe struct {
	*steps.Expander
	world *vm.World
	ids   map[parts.Slot]sched.ThreadID
	taken []sched.Step
	early map[sched.ThreadID]int // operations of its next step that settle has taken
}

// write returns the run that shows a bug at the end of a route.
func write(a *attempt.Attempt, path steps.Route, b Bug) (sched.Run, error) {
	options := a.Task.Options(a.Ctx)
	options.Interrupt = a.Lenient
	world, err := vm.NewWorld(a.Task.Program, options)
	if err != nil {
		return sched.Run{}, err
	}
	w := &scribe{Expander: a.NewRouteExpander(), world: world, ids: map[parts.Slot]sched.ThreadID{parts.MainSlot: sched.Main}}
	w.early = map[sched.ThreadID]int{}
	w.Explains = true
	w.Stepper.M.Options.Interrupt = a.Lenient
	if err := w.operations(sched.Main, &parts.Outcome{Ops: a.BootOps}, steps.Branch{}); err != nil {
		return sched.Run{}, err
	}
	at, prefix := &a.First, 0
	for i, turn := range path {
		if w.Tidy(); i == len(path)-b.Cycle || turn.Thread < 0 {
			w.ExpandOnly(at)
		} else {
			w.ExpandThread(at, turn.Thread)
		}
		if w.Limit != nil {
			return sched.Run{}, w.Limit
		}
		if i == len(path)-b.Cycle || turn.Thread < 0 {
			if err := w.settle(w.withoutChoice()); err != nil {
				return sched.Run{}, err
			}
		}
		if i == len(path)-b.Cycle {
			prefix = len(w.taken)
		}
		if at, err = w.turn(at, turn); err != nil {
			return sched.Run{}, err
		}
	}
	run := sched.Run{Kind: b.Kind}
	switch {
	case b.Cycle > 0:
		w.ExpandOnly(at)
		err = w.settle(w.withoutChoice()) // as at the cycle's start
		run.Cycle = len(w.taken) - prefix
	case b.Kind == sched.Deadlock:
		w.ExpandOnly(at)
		// A thread whose tasks wait for each other need not be blocked itself.
		err = w.settle(slices.DeleteFunc(w.BlockedThreads(), func(slot parts.Slot) bool { return !slices.Contains(b.Threads, slot) }))
	case b.Kind != sched.NotLinearizable:
		err = w.step(sched.Step{Thread: w.ids[b.Threads[0]], Op: sched.Fail})
	}
	run.Steps = w.taken
	return run, err
}

// turn takes one of the moves from the state just expanded.
func (w *scribe) turn(at *steps.State, t steps.Turn) (*steps.State, error) {
	index := slices.IndexFunc(w.Moves, func(m steps.Move) bool { return m.Thread == t.Thread }) + t.Branch
	m, next := &w.Moves[index], &steps.State{}
	m.Apply(next, at, w.Built)
	switch {
	case m.Thread < 0:
		return next, w.step(sched.Step{Thread: sched.NoThread, Op: sched.Tick, Choice: int32(w.Branches[index].Choice)})
	case m.Step == nil:
		return next, w.step(sched.Step{Thread: w.ids[m.Thread], Op: sched.Spin})
	}
	id := w.ids[m.Thread]
	started := sched.ThreadID(w.world.Started())
	for _, e := range m.Step.Detail.Events {
		if e.Kind == parts.Spawns {
			w.ids[e.Slot] = started
			started++
		}
	}
	return next, w.operations(id, m.Step.Detail, w.Branches[index])
}

// operations takes the kernel operations of one fused step.
func (w *scribe) operations(id sched.ThreadID, o *parts.Outcome, b steps.Branch) error {
	var moves []sched.Step
	count := o.Ops - w.early[id]
	delete(w.early, id)
	for i := range count {
		op, _ := w.world.Pending(id)
		step := sched.Step{Thread: id, Op: op}
		switch op {
		case sched.Wake, sched.Rouse, sched.NotifyOne:
			if moves = w.world.Moves(moves[:0], id); len(moves) > 0 {
				step = moves[0]
			}
			if op == sched.Rouse && o.Spurious {
				step.Choice = sched.Spurious
			}
			if op == sched.NotifyOne && step.Choice != 0 {
				for b.Woken[0] == parts.NoSlot {
					b.Woken = b.Woken[1:]
				}
				step.Choice, b.Woken = int32(w.ids[b.Woken[0]])+1, b.Woken[1:]
			}
		case sched.Choose:
			step.Choice = int32(b.Choice)
		default:
			if i == 0 {
				step.Choice = int32(b.Age)
			}
		}
		if err := w.step(step); err != nil {
			return err
		}
	}
	return nil
}

// withoutChoice lists the blocked threads, but for those that have yet to choose the arm of a whole Select.
func (w *scribe) withoutChoice() []parts.Slot {
	return slices.DeleteFunc(w.BlockedThreads(), func(slot parts.Slot) bool {
		op, _ := w.world.Pending(w.ids[slot])
		return op == sched.Choose
	})
}

// settle lets blocked threads do the first of the joins that one step waits for.
func (w *scribe) settle(threads []parts.Slot) error {
	for _, slot := range threads {
		for id := w.ids[slot]; w.world.Ready(id) && w.world.Moves(nil, id)[0].Choice == 0; w.early[id]++ {
			if err := w.step(w.world.Moves(nil, id)[0]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *scribe) step(step sched.Step) error {
	if !w.world.Allows(step) {
		panic(fmt.Sprintf("witness: step %d of a witness is not enabled: %+v", len(w.taken), step))
	}
	w.taken = append(w.taken, step)
	return w.world.Step(step)
}
