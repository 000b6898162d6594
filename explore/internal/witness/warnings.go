package witness

import (
	"slices"

	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
	"pepcheck/explore/search"
	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/machine"
	"pepcheck/trace/warning"
)

// sightings are what a Judge has dealt with already.
type sightings struct {
	exits    map[parts.PartID]bool
	stuck    map[steps.Fingerprint]bool // by the threads other than main
	callers  map[parts.PartID][]machine.Caller
	timeouts map[steps.Fingerprint]bool
}

// mostSightings keeps those from growing with the states.
const mostSightings = 1 << 14

func remember[K comparable, V any](known *map[K]V, key K, value V) {
	if *known == nil || len(*known) >= mostSightings {
		*known = map[K]V{}
	}
	(*known)[key] = value
}

// Callers returns where a thread and its tasks are.
func (x *Judge) Callers(thread *parts.Part) []machine.Caller {
	callers, known := x.seen.callers[thread.ID]
	if !known && thread.Status == parts.Running {
		x.Stepper.Begin(thread)
		callers = x.Stepper.M.Callers()
		remember(&x.seen.callers, thread.ID, callers)
	}
	return callers
}

// Write returns the run of a route, whose last turns may be a cycle.
func (x *Judge) Write(kind sched.Kind, path steps.Route, cycle int) (sched.Run, error) {
	run, err := write(x.Attempt, path, Bug{Kind: sched.Deadlock, Threads: x.ThreadSlots, Cycle: cycle})
	run.Kind = kind
	return run, err
}

// Options returns the settings of a world that confirms a warning.
func (x *Judge) Options() vm.Options {
	options := x.Attempt.Task.Options(x.Attempt.Ctx)
	options.Interrupt = x.Attempt.Lenient
	return options
}

// Warn gives the task the warnings that a route shows, and returns how many they are.
func (x *Judge) Warn(key string, kind sched.Kind, path steps.Route, cycle int) (int, error) {
	run, err := x.Write(kind, path, cycle)
	if err != nil {
		return 0, err
	}
	return x.Attempt.Task.Warnings.Judge(key, x.Attempt.Task.Program, x.Options(), run)
}

// warnAtExit records the status with which a thread is about to exit, and who is left for good.
func (x *Judge) warnAtExit(slot parts.Slot, routeHere func() (steps.Route, error)) error {
	task, thread := x.Attempt.Task, x.Part(slot)
	if task.Warnings == nil || x.Overstalled(x.From) && !task.Config.Linger {
		return nil
	}
	if !x.seen.exits[thread.ID] && !task.Config.Linger {
		status := x.Stepper.ExitStatus(thread)
		err := task.Warnings.Exits(status, task.Config, func() ([]sched.Step, error) { return x.exitingSteps(status, routeHere) })
		if remember(&x.seen.exits, thread.ID, true); err != nil {
			return err
		}
	}
	if task.TimeStops() && slices.ContainsFunc(x.Blocked, func(b steps.Blocked) bool { return b.Step.TimeLeft > 0 }) {
		task.Warnings.Lingers.Store(true)
		return nil
	}
	if x.Progress || len(x.Blocked) == 0 || !x.OnlyMainEnds() {
		return nil
	}
	var sum steps.Fingerprint
	for _, b := range x.Blocked {
		sum = sum.Plus(x.Part(b.Thread).Hash)
	}
	if x.seen.stuck[sum] || !x.Returned(x.From) {
		return nil
	}
	remember(&x.seen.stuck, sum, true)
	key := search.Key(sched.LeftWaiting, x.PlacesLeft(x.From)...)
	if task.Warnings.Judged(key) > 0 {
		return nil
	}
	path, err := routeHere()
	if err == nil {
		_, err = x.Warn(key, sched.LeftWaiting, path, 0)
	}
	return err
}

func (x *Judge) exitingSteps(status int, routeHere func() (steps.Route, error)) ([]sched.Step, error) {
	path, err := routeHere()
	if err != nil {
		return nil, err
	}
	run, err := x.Write(sched.StatusVaries, path, 0)
	if err != nil {
		return nil, err
	}
	return warning.Exiting(x.Attempt.Task.Program, x.Options(), run.Steps, status)
}

// OnlyMainEnds reports whether main, and no other thread, is about to exit or fail in From.
func (x *Judge) OnlyMainEnds() bool {
	return x.Part(parts.MainSlot).Status == parts.Exiting && !slices.ContainsFunc(x.ThreadsOf(x.From), func(slot parts.Slot) bool {
		return slot != parts.MainSlot && (x.Part(slot).Status == parts.Exiting || x.Part(slot).Status == parts.Failing)
	})
}

// Returned reports whether the Exit that main is about to take is its return.
func (x *Judge) Returned(s *steps.State) bool {
	return !x.Stepper.Place(x.Space.Part(s.Parts[parts.MainSlot])).IsValid()
}

// PlacesLeft returns where the threads and tasks of a state are that have not finished, but for main.
func (x *Judge) PlacesLeft(s *steps.State) (places []source.Span) {
	for _, slot := range x.ThreadsOf(s) {
		thread := x.Space.Part(s.Parts[slot])
		if thread.Status == parts.Spinning {
			places = append(places, x.Stepper.Place(thread))
		}
		for _, c := range x.Callers(thread) {
			places = append(places, c.Span)
		}
	}
	return places
}

// ExamineTick looks for a missed wakeup in the state just expanded, in which only time can pass.
// Whether a condition is true depends on the waiter and the shared objects, so each such
// combination is looked at once.
func (x *Judge) ExamineTick(routeHere func() (steps.Route, error)) error {
	const stepsPerLook, stepsPerTurn = 64, 8
	task, sum, waits := x.Attempt.Task, steps.Fingerprint{}, false
	for slot := range x.From.Parts {
		part := x.Part(parts.Slot(slot))
		timed := slices.ContainsFunc(x.Callers(part), func(c machine.Caller) bool { return machine.IsTimedWait(c.Call) })
		if waits = waits || timed; timed || part.Status == parts.NotThread && parts.Slot(slot) != parts.OutputSlot {
			sum = sum.Plus(part.Hash)
		}
	}
	if !waits || !x.endsTimedWait() || x.seen.timeouts[sum] {
		return nil
	} else if !task.Warnings.CanAfford() {
		task.Warnings.Skipped.Store(true)
		return nil
	}
	remember(&x.seen.timeouts, sum, true)
	path, err := routeHere()
	if err != nil {
		return err
	}
	task.Warnings.Earn(-stepsPerLook - stepsPerTurn*len(path))
	quiet, err := x.Write(sched.MissedWakeup, path, 0)
	if err != nil {
		return err
	}
	runs, err := warning.TimeOuts(task.Program, x.Options(), quiet.Steps)
	if err == nil && len(runs) > 0 {
		_, err = task.Warnings.Judge(string(sched.MissedWakeup), task.Program, x.Options(), runs...)
	}
	return err
}

// endsTimedWait reports whether a thread that is in a timed wait, or has a task in one, is among
// the first whose time runs out.
func (x *Judge) endsTimedWait() bool {
	var first uint64
	ends := false
	for _, b := range x.Blocked {
		if left := b.Step.TimeLeft; left > 0 && (first == 0 || left <= first) {
			timed := slices.ContainsFunc(x.Callers(x.Part(b.Thread)), func(c machine.Caller) bool { return machine.IsTimedWait(c.Call) })
			first, ends = left, timed || ends && left == first
		}
	}
	return ends
}
