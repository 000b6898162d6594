package states

import (
	"slices"

	"pepcheck/explore/search"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// A route leads from the first state to some state. Each turn picks among the
// moves of one thread.
type route []turn

type turn struct {
	thread vm.Slot
	branch int
}

// A bug is what is wrong with a state.
type bug struct {
	kind    sched.Kind
	key     string
	threads []vm.Slot // the one that fails, or those that wait
	cycle   int       // how many of the route's last turns repeat
}

// remarkable reports whether the state just expanded needs to be judged.
func (x *expander) remarkable() bool { return x.ending || x.knotted || !x.progress || x.limit != nil }

// judge records what the state just expanded shows: its failures, its deadlock
// and its outcome. It reports whether a run can end there.
func (x *expander) judge(routeHere func() (route, error)) (ends bool, err error) {
	s, ends := x.from, x.ending
	if x.limit != nil {
		return true, x.limit
	}
	if x.illegal {
		return true, x.report(bug{kind: sched.NotLinearizable, key: search.Key(sched.NotLinearizable)}, routeHere)
	}
	var bugs []bug
	if x.ending {
		for _, slot := range x.threadsOf(s) {
			switch part := x.space.Part(s.parts[slot]); part.Status {
			case vm.Failing:
				failure := x.stepper.Failure(part)
				bugs = append(bugs, bug{kind: failure.Kind, key: search.Key(failure.Kind, failure.Span), threads: []vm.Slot{slot}})
			case vm.Exiting:
				x.noteExit(part)
			}
		}
	}
	if stuck := x.deadlocked(); stuck != nil {
		excused, err := x.excuses(s)
		if ends = true; err != nil {
			return true, err
		} else if !excused {
			bugs = append(bugs, x.bugAt(sched.Deadlock, s, stuck))
		}
	}
	for _, b := range bugs {
		if err := x.report(b, routeHere); err != nil {
			return true, err
		}
	}
	return ends, nil
}

func (x *expander) bugAt(kind sched.Kind, s *state, threads []vm.Slot) bug {
	var places []source.Span
	for _, slot := range threads {
		thread := x.space.Part(s.parts[slot])
		if places = append(places, x.stepper.Place(thread)); kind == sched.Deadlock {
			places = append(places, vm.ParkedAt(x.stepper.Tasks(thread))...)
		}
	}
	return bug{kind: kind, key: search.Key(kind, places...), threads: threads}
}

func (x *expander) report(b bug, routeHere func() (route, error)) error {
	if x.task.Known(b.key) {
		return nil
	}
	x.task.Writing.Add(1)
	defer x.task.Writing.Add(-1)
	path, err := routeHere()
	if err != nil {
		return err
	}
	run, err := x.witness(path, b)
	if err != nil {
		return err
	}
	return x.task.Found(b.key, run)
}

func (x *expander) noteExit(thread *vm.Part) {
	if x.guess.Outputs {
		x.task.Ended(result.Outcome{Stdout: x.stepper.Output(x.space.Part(x.from.at(vm.OutputSlot))), Exit: x.stepper.ExitStatus(thread)})
	}
	for _, b := range x.blocked {
		if id := x.from.parts[b.thread]; b.step.TimeLeft == 0 && !x.leftWaiting[id] {
			x.leftWaiting[id] = true
			if waiter := x.space.Part(id); !x.stepper.Idle(waiter) {
				x.task.LeftWaiting(x.stepper.Place(waiter))
			}
		}
	}
}

// deadlocked returns the threads in a cycle of waits, or all of them if nothing
// can happen; otherwise nil.
func (x *expander) deadlocked() []vm.Slot {
	if x.knotted {
		if cycle := x.waitCycle(); cycle != nil {
			return cycle
		}
	}
	if x.ending || x.progress {
		return x.knot()
	}
	return slices.DeleteFunc(slices.Clone(x.threadsOf(x.from)), func(slot vm.Slot) bool {
		return x.space.Part(x.from.parts[slot]).Status != vm.Running
	})
}

// knot returns the threads whose tasks wait for each other. It looks only if one
// is entangled, or the program is about to exit.
func (x *expander) knot() (knotted []vm.Slot) {
	if !x.knotted && !x.ending || !x.task.Program.Uses(ir.FiberResume) {
		return nil
	}
	var threads []*vm.Part
	var blocks []vm.Block
	exits, holds, entangled := false, false, false
	for _, slot := range x.threadsOf(x.from) {
		part, block := x.space.Part(x.from.parts[slot]), vm.Block{Slot: slot, Awaited: vm.NoSlot}
		if i := slices.IndexFunc(x.blocked, func(b blocked) bool { return b.thread == slot }); i >= 0 {
			block.Awaited, block.Marks = x.blocked[i].step.Awaited, x.blocked[i].step.Marks
		}
		exits, holds, entangled = exits || part.Status == vm.Exiting, holds || len(part.Holds) > 0, entangled || part.Entangled
		if part.Status == vm.Running || part.Status == vm.Exiting {
			threads, blocks = append(threads, part), append(blocks, block)
		}
	}
	if exits && holds || entangled {
		for _, i := range x.stepper.Knot(threads, blocks) {
			knotted = append(knotted, blocks[i].Slot)
		}
	}
	return knotted
}
