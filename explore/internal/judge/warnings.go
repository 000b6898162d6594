package judge

import (
	"errors"
	"fmt"
	"slices"

	"pepcheck/explore/search"
	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/trace/warning"
)

// Suspect names what a run in which t is about to exit may have to warn of, if that is worth a
// call of Warn; otherwise it returns "".
func Suspect(task *search.Task, w *vm.World, t sched.ThreadID) (key string) {
	const earned, tries = 4, 4
	found := task.Warnings
	if found == nil || w.Overstalled() {
		return ""
	}
	if found.Earn(earned); found.WantsStatus(w.ExitStatus(t)) {
		return fmt.Sprint(sched.StatusVaries, w.ExitStatus(t))
	} else if len(w.Threads()) == 1 || !warning.Returned(w) {
		return ""
	}
	stuck := !slices.ContainsFunc(w.Threads()[1:], w.Ready)
	if !stuck && !found.CanAfford() {
		return ""
	}
	var places []source.Span
	for _, other := range w.Threads() {
		for _, c := range w.Callers(other) {
			places = append(places, c.Span)
		}
	}
	// The same places may hide other states, which get a try now and then.
	key = fmt.Sprint(search.Key(sched.LeftWaiting, places...), stuck)
	if met := found.Meet(key); met > tries && met&(met-1) != 0 || met > 1 && !found.CanAfford() {
		return ""
	}
	return key
}

// Warn records the exit status of a Suspect run, whose steps lead to w, and who would be left after it.
func Warn(task *search.Task, options vm.Options, w *vm.World, t sched.ThreadID, steps []sched.Step) error {
	const key = string(sched.LeftWaiting)
	err := task.Warnings.Exits(w.ExitStatus(t), task.Config, func() ([]sched.Step, error) {
		return append(slices.Clone(steps), sched.Step{Thread: t, Op: sched.Exit}), nil
	})
	if err != nil || len(w.Threads()) == 1 {
		return err
	} else if task.TimeStops() {
		options.Config = warning.Lingering(options.Config)
	}
	// What the others would do after the exit is no part of the run, and may well compute for ever.
	const mostPolls, pollWork = 64, 32
	polls, interrupt := 0, options.Interrupt
	options.Overdue, options.Interrupt = nil, func() error {
		if polls++; polls > mostPolls {
			return errLong
		}
		return interrupt()
	}
	run, work, err := warning.RunOn(task.Program, options, steps, uint64(task.Warnings.Meet(key)))
	if task.Warnings.Earn(-work - polls*pollWork); err != nil || run.Kind == "" {
		return nil
	}
	options.Interrupt = interrupt
	_, err = task.Warnings.Judge(key, task.Program, options, run)
	return err
}

var errLong = errors.New("a thread computes for long after main has returned")

// Timeouts records the missed wakeups of a run under the idle clock, as far as there is credit.
// A limit that it meets only leaves them unreported.
func Timeouts(task *search.Task, options vm.Options, steps []sched.Step) {
	const share = 4 // of a step's credit
	task.Warnings.Earn(len(steps) / share)
	if !slices.ContainsFunc(steps, func(step sched.Step) bool { return step.Op == sched.Tick }) {
		return
	}
	w, err := vm.NewWorld(task.Program, options)
	for i := 0; i < len(steps) && err == nil && task.Warnings.CanAfford(); i++ {
		waiters := steps[i].Op == sched.Tick && len(warning.Waiters(w, true)) > 0
		if err = w.Step(steps[i]); waiters && slices.ContainsFunc(warning.Waiters(w, true), func(x warning.Waiter) bool { return w.Ready(x.Thread) }) {
			task.Warnings.Earn(-i)
			runs, _ := warning.TimeOuts(task.Program, options, steps[:i])
			_, err = task.Warnings.Judge(string(sched.MissedWakeup), task.Program, options, runs...)
		}
	}
}
