package states

import (
	"context"
	"fmt"
	"slices"
	"time"

	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// A scribe follows a route and takes the same steps in a World, one kernel
// operation at a time, to write them down as a schedule.
type scribe struct {
	*expander
	world *vm.World
	ids   map[vm.Slot]sched.ThreadID
	steps []sched.Step
	early map[sched.ThreadID]int // operations of its next step that settle has taken
}

// witness returns the run that shows a bug at the end of a route.
func (a *attempt) witness(path route, b bug) (sched.Run, error) {
	options := a.task.Options(a.ctx)
	options.Interrupt = a.lenient
	world, err := vm.NewWorld(a.task.Program, options)
	if err != nil {
		return sched.Run{}, err
	}
	w := &scribe{expander: a.newRouteExpander(), world: world, ids: map[vm.Slot]sched.ThreadID{vm.MainSlot: sched.Main}}
	w.early = map[sched.ThreadID]int{}
	w.explains, w.views.counts = true, true
	w.stepper.SetInterrupt(a.lenient)
	if err := w.operations(sched.Main, &vm.Outcome{Ops: a.boot}, branch{}); err != nil {
		return sched.Run{}, err
	}
	at, prefix := &a.first, 0
	for i, turn := range path {
		if i == len(path)-b.cycle || turn.thread < 0 {
			w.tidy()
			w.forget()
			w.expand(at)
		} else {
			w.expandThread(at, turn.thread)
		}
		if w.limit != nil {
			return sched.Run{}, w.limit
		}
		if i == len(path)-b.cycle || turn.thread < 0 {
			if err := w.settle(w.blockedThreads()); err != nil {
				return sched.Run{}, err
			}
		}
		if i == len(path)-b.cycle {
			prefix = len(w.steps)
		}
		if at, err = w.turn(at, turn); err != nil {
			return sched.Run{}, err
		}
	}
	run := sched.Run{Kind: b.kind}
	switch {
	case b.cycle > 0:
		w.forget()
		w.expand(at)
		err = w.settle(w.blockedThreads()) // as at the cycle's start
		run.Cycle = len(w.steps) - prefix
	case b.kind == sched.Deadlock:
		w.forget()
		w.expand(at)
		// A thread whose tasks wait for each other need not be blocked itself.
		err = w.settle(slices.DeleteFunc(w.blockedThreads(), func(slot vm.Slot) bool { return !slices.Contains(b.threads, slot) }))
	case b.kind != sched.NotLinearizable:
		err = w.step(sched.Step{Thread: w.ids[b.threads[0]], Op: sched.Fail})
	}
	run.Steps = w.steps
	return run, err
}

// lenient is the interrupt of the machines that write a bug down. They repeat steps of
// the search up to three times over, so they get that long and more to finish after it
// was told to end, unless another bug is known.
func (a *attempt) lenient() error {
	const leastGrace = 5 * time.Second
	if a.ctx.Err() == nil || len(a.task.Keys()) == 0 && time.Since(a.endedAt()) < leastGrace+4*a.endedAt().Sub(a.startedAt) {
		return nil
	}
	return context.Cause(a.ctx)
}

// newRouteExpander returns an expander in which a turn means what it did in the search.
func (a *attempt) newRouteExpander() *expander {
	x := a.newExpander()
	x.keepDetails, x.keepTwins, x.keepSlots = true, true, a.guess.ownMonitor
	return x
}

// expandThread finds only the moves of one thread, for an expander of routes.
func (x *expander) expandThread(s *state, thread vm.Slot) {
	x.tidy()
	x.forget()
	x.begin(s)
	if entry := x.entry(s.parts[thread]); entry.status == vm.Running {
		x.follow(thread, entry.root)
	} else {
		x.expandStopped(thread, entry.status)
	}
}

func (x *expander) blockedThreads() (threads []vm.Slot) {
	for _, b := range x.blocked {
		threads = append(threads, b.thread)
	}
	return threads
}

// turn takes one of the moves from the state just expanded.
func (w *scribe) turn(at *state, t turn) (*state, error) {
	index := slices.IndexFunc(w.moves, func(m move) bool { return m.thread == t.thread }) + t.branch
	m, next := &w.moves[index], &state{}
	w.apply(next, at, m)
	switch {
	case m.thread < 0:
		return next, w.step(sched.Step{Thread: sched.NoThread, Op: sched.Tick})
	case m.step == nil:
		return next, w.step(sched.Step{Thread: w.ids[m.thread], Op: sched.Spin})
	}
	id := w.ids[m.thread]
	started := sched.ThreadID(w.world.Started())
	for _, e := range m.step.detail.Events {
		if e.Kind == vm.Spawns {
			w.ids[e.Slot] = started
			started++
		}
	}
	return next, w.operations(id, m.step.detail, w.branches[index])
}

// operations takes the kernel operations of one fused step.
func (w *scribe) operations(id sched.ThreadID, o *vm.Outcome, b branch) error {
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
				for b.woken[0] == vm.NoSlot {
					b.woken = b.woken[1:]
				}
				step.Choice, b.woken = int32(w.ids[b.woken[0]])+1, b.woken[1:]
			}
		case sched.Choose:
			step.Choice = int32(b.choice)
		default:
			if i == 0 {
				step.Choice = int32(b.age)
			}
		}
		if err := w.step(step); err != nil {
			return err
		}
	}
	return nil
}

// settle lets blocked threads do the first of the joins that one step waits for.
func (w *scribe) settle(threads []vm.Slot) error {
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
		panic(fmt.Sprintf("states: step %d of a witness is not enabled: %+v", len(w.steps), step))
	}
	w.steps = append(w.steps, step)
	return w.world.Step(step)
}
