// Package warning defines what a run can show although it ends in no bug. The searches only
// suggest runs: each warning that is reported, or replayed, has been confirmed here on a vm.World.
//
//   - sched.LeftWaiting: main has returned, and the other threads can do nothing more, or only the
//     run's cycle (left.go).
//   - sched.MissedWakeup: the run's last Tick ends a wait whose condition is true (missed.go).
//   - sched.Starvation: the run's cycle is fair, yet a waiter never gets past its wait (starved.go).
//   - sched.StatusVaries: the run exits. It takes two runs to show this one.
//
// A wait's condition is whatever the program's own loop tests. It is true when the waiter would
// get past the wait if it were notified now and then ran alone (probe.go).
package warning

import (
	"errors"
	"fmt"

	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// Confirm returns the warnings of its kind that a run shows, which may be none. The error is
// a *vm.Limit, or says that the program cannot take the run's steps.
func Confirm(program *vm.Program, options vm.Options, run sched.Run) ([]source.Diagnostic, error) {
	r := &reel{program: program, options: options, steps: run.Steps, start: len(run.Steps) - run.Cycle}
	switch run.Kind {
	case sched.LeftWaiting:
		return r.leftWaiting()
	case sched.MissedWakeup:
		return r.missedWakeups()
	case sched.Starvation:
		return r.starved()
	}
	return r.status()
}

// A reel plays a run up to any of its steps. It starts afresh each time, as a snapshot would
// change how later stale reads are numbered.
type reel struct {
	program *vm.Program
	options vm.Options
	steps   []sched.Step
	start   int // of the cycle
	traced  bool
}

var errNotEnabled = errors.New("a step of a warning's run is not enabled")

// after returns a new world that has taken the first count steps.
func (r *reel) after(count int) (*vm.World, error) {
	w, err := vm.NewWorld(r.program, r.options)
	if err == nil && r.traced {
		w.Trace()
	}
	for i := 0; i < count && err == nil; i++ {
		err = take(w, r.steps[i])
	}
	return w, err
}

func take(w *vm.World, step sched.Step) error {
	if !w.Allows(step) {
		return errNotEnabled
	}
	return w.Step(step)
}

func (r *reel) status() ([]source.Diagnostic, error) {
	last := len(r.steps) - 1
	if last < 0 || r.steps[last].Op != sched.Exit {
		return nil, nil
	}
	w, err := r.after(last)
	if err != nil {
		return nil, err
	}
	t := r.steps[last].Thread
	at := w.Describe(t).Span
	if !at.IsValid() {
		at = r.program.Source.Main.Span
	}
	message := fmt.Sprintf("the exit status depends on the schedule: it can be %d", w.ExitStatus(t))
	return []source.Diagnostic{warn(sched.StatusVaries, at, message)}, nil
}

func warn(kind sched.Kind, at source.Span, message string, notes ...source.Note) source.Diagnostic {
	return source.Diagnostic{Severity: source.Warning, Code: string(kind), Span: at, Message: message, Notes: notes}
}

func who(task string) string {
	if task == "" {
		return "a thread"
	}
	return "a task"
}

// Exiting adds the Exit with a status that some thread is about to take after some steps.
func Exiting(program *vm.Program, options vm.Options, steps []sched.Step, status int) ([]sched.Step, error) {
	w, err := (&reel{program: program, options: options, steps: steps}).after(len(steps))
	if err != nil {
		return nil, err
	}
	for _, t := range w.Threads() {
		if op, _ := w.Pending(t); op == sched.Exit && w.ExitStatus(t) == status {
			return append(steps, sched.Step{Thread: t, Op: sched.Exit}), nil
		}
	}
	return nil, errNotEnabled
}
