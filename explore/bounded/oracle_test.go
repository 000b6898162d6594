package bounded_test

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pepcheck/explore/bounded"
	"pepcheck/explore/internal/judge"
	"pepcheck/explore/plain"
	"pepcheck/explore/search"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// An oracle takes every run with up to some deviations to its end, one after the other. It has
// its own reading of the schedules, always keeps the views, and lets no run stand for another.
type oracle struct {
	task     *search.Task
	world    *vm.World
	schedule bounded.Schedule
	steps    []sched.Step
	left     int // steps, before it gives up
	found    findings
}

// A history is what a schedule has counted.
type history struct {
	thread, host       sched.ThreadID
	polls, turn, still int
	visited            int // steps of a brief visit so far; 0 if there is none
}

func enumerate(task *search.Task, schedule bounded.Schedule, bound, mostSteps int) (findings, error) {
	options := task.Options(context.Background())
	options.Poison = true
	w, err := vm.NewWorld(task.Program, options)
	if err != nil {
		return findings{}, err
	}
	o := &oracle{task: task, world: w, schedule: schedule, left: mostSteps}
	err = o.run(history{}, bound)
	return o.found.with(task), err
}

// usual returns the default step, if there is one, and the history after it.
func (o *oracle) usual(h history) (sched.Step, history, bool) {
	w, tired := o.world, h.polls >= bounded.MostPolls || h.turn >= bounded.LongestTurn
	first := func(from sched.ThreadID, wanted ...vm.Readiness) (sched.Step, bool) {
		later := slices.DeleteFunc(slices.Clone(w.Threads()), func(t sched.ThreadID) bool { return t < from })
		for _, t := range append(later, w.Threads()...) {
			if _, readiness := w.Usual(t); slices.Contains(wanted, readiness) {
				return w.Moves(nil, t)[0], true
			}
		}
		return sched.Step{}, false
	}
	timer, timed := first(h.thread+1, vm.Expiring)
	if ticks := w.Moves(nil, sched.NoThread); !timed && len(ticks) > 0 {
		timer, timed = ticks[0], true
	}
	step, works := first(h.thread, vm.Working, vm.Polling)
	over := h.visited == bounded.LongestVisit
	switch stays := step.Thread == h.thread; {
	case o.schedule.Eager && (h.visited == 0 || tired || over || !stays):
		for _, t := range w.Threads() {
			if _, readiness := w.Usual(t); readiness >= vm.Polling && (t != h.thread || !tired) {
				step = w.Moves(nil, t)[0]
			}
		}
	case h.visited > 0 && (tired || over || !stays):
		step, works = first(h.host, vm.Working, vm.Polling)
	case tired:
		step, works = first(h.thread+1, vm.Working, vm.Polling)
	case !stays && o.schedule == bounded.Schedule{Brief: true}:
		step, works = first(0, vm.Working, vm.Polling)
	}
	if tired && h.visited == 0 && o.schedule.Fairness == bounded.Watchful && slices.Contains(w.Threads(), h.thread) {
		if tick, spins := w.SpinTick(); spins {
			return tick, h, true
		}
	}
	switch {
	case timed && (!works || h.still >= bounded.LongestStill):
		step, h.still = timer, 0
	case !works:
		return step, h, false
	case o.schedule.Fairness == bounded.Hurried:
		h.still = min(h.still+1, bounded.LongestStill)
	}
	if step.Thread == sched.NoThread {
		return step, h, true
	}
	if step.Thread != h.thread || tired || over {
		h = history{thread: step.Thread, still: h.still}
	} else if h.visited > 0 {
		h.visited++
	}
	if _, readiness := w.Usual(step.Thread); readiness == vm.Polling {
		h.polls++
	} else {
		h.polls = 0
	}
	if o.schedule.Fairness != bounded.Patient {
		h.turn++
	}
	return step, h, true
}

// run follows the default steps from where the world is, and every way to leave them.
func (o *oracle) run(h history, deviations int) error {
	w, passed := o.world, map[string]bool{}
	defer func(length int) { o.steps = o.steps[:length] }(len(o.steps))
	for {
		here := w.Snapshot()
		state := fmt.Sprint(h, w.Fingerprint())
		if deviations > 0 {
			state = fmt.Sprint(h, here.Key())
		}
		if o.task.Outcomes {
			state += string(w.Stdout())
		}
		if passed[state] {
			return o.judge(nil)
		}
		passed[state] = true
		usual, after, moves := o.usual(h)
		for _, step := range w.AllMoves(nil) {
			if deviations == 0 || moves && step == usual || step.Op == sched.Spin {
				continue
			}
			next := after
			if next.polls = 0; step.Thread == sched.NoThread {
				next.still = 0
			} else if step.Thread != after.thread {
				if next = (history{thread: step.Thread, still: after.still}); o.schedule.Brief {
					next.visited, next.host = 1, after.thread
				}
			}
			length := len(o.steps)
			ended, err := o.take(step)
			if !ended && err == nil {
				err = o.run(next, deviations-1)
			}
			if o.steps = o.steps[:length]; err != nil {
				return err
			}
			w.Restore(here)
		}
		if h = after; !moves {
			return o.judge(nil)
		} else if ended, err := o.take(usual); ended || err != nil {
			return err
		}
	}
}

func (o *oracle) take(step sched.Step) (ended bool, err error) {
	if o.left--; o.left < 0 {
		return true, plain.ErrTooLarge
	} else if step.Op == sched.Exit || step.Op == sched.Fail {
		return true, o.judge(&step)
	}
	o.steps = append(o.steps, o.world.Unmerged(step))
	return false, o.world.Step(step)
}

// judge records what a run shows. It has no last step if it has stopped or goes in circles.
func (o *oracle) judge(last *sched.Step) error {
	deadlocked := judge.Deadlocked(o.world) != nil
	if deadlocked {
		o.found.add(sched.Deadlock, "")
	}
	switch {
	case last == nil && !deadlocked && !o.task.Config.Endless && !slices.Contains(o.found.Bugs, string(sched.Livelock)):
		key, _, tried, err := plain.Livelock(context.Background(), o.task, o.steps, 1<<10, true)
		if o.left -= tried; key != "" {
			o.found.add(sched.Livelock, key)
		}
		return err
	case last == nil:
	case last.Op == sched.Exit:
		judge.Exit(o.task, o.world, last.Thread)
	default:
		failure := o.world.Failure(last.Thread)
		o.found.add(failure.Kind, search.Key(failure.Kind, failure.Span))
	}
	return nil
}

func tooLarge(err error) bool { return errors.Is(err, plain.ErrTooLarge) }
