// Package witness says what is wrong with a state that has just been expanded, and turns the
// route to it into a schedule.
package witness

import (
	"pepcheck/explore/internal/attempt"
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
	"pepcheck/explore/search"
	"pepcheck/internal/source"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/vm/machine"
)

// A Judge is an expander that can judge its state.
type Judge struct {
	*steps.Expander
	Attempt *attempt.Attempt

	waits waitGraph
	seen  sightings
}

// New returns a judge of the states of x.
func New(a *attempt.Attempt, x *steps.Expander) *Judge {
	return &Judge{Expander: x, Attempt: a}
}

// A Bug is what is wrong with a state.
type Bug struct {
	Kind    sched.Kind
	Key     string
	Threads []parts.Slot // the one that fails, or those that wait
	Cycle   int          // how many of the route's last turns repeat
}

// Remarkable reports whether the state just expanded needs to be judged.
func (x *Judge) Remarkable() bool { return x.Ending || x.MayCycle || !x.Progress || x.Limit != nil }

// Examine records what the state just expanded shows: its failures, its deadlock
// and its outcome. It reports whether a run can end there.
func (x *Judge) Examine(routeHere func() (steps.Route, error)) (ends bool, err error) {
	s, ends := x.From, x.Ending
	if x.Limit != nil {
		return true, x.Limit
	}
	if x.Illegal {
		return true, x.Report(Bug{Kind: sched.NotLinearizable, Key: search.Key(sched.NotLinearizable)}, routeHere)
	}
	var bugs []Bug
	if x.Ending {
		for _, slot := range x.ThreadsOf(s) {
			switch part := x.Part(slot); part.Status {
			case parts.Failing:
				failure := x.Stepper.Failure(part)
				bugs = append(bugs, Bug{Kind: failure.Kind, Key: search.Key(failure.Kind, failure.Span), Threads: []parts.Slot{slot}})
			case parts.Exiting:
				if !x.Overstalled(s) {
					x.noteExit(part)
				}
				if err := x.warnAtExit(slot, routeHere); err != nil {
					return true, err
				}
			}
		}
	}
	if stuck := x.Deadlocked(); stuck != nil {
		excused, err := x.Excuses(s)
		if ends = true; err != nil {
			return true, err
		} else if !excused && !x.ExcusesHang(s, stuck) {
			bugs = append(bugs, x.BugAt(sched.Deadlock, s, stuck))
		}
	}
	for _, b := range bugs {
		if err := x.Report(b, routeHere); err != nil {
			return true, err
		}
	}
	return ends, nil
}

// BugAt returns the bug that some threads of a state wait or spin for ever.
func (x *Judge) BugAt(kind sched.Kind, s *steps.State, threads []parts.Slot) Bug {
	var places []source.Span
	for _, slot := range threads {
		thread := x.Space.Part(s.Parts[slot])
		if places = append(places, x.Stepper.Place(thread)); kind == sched.Deadlock {
			places = append(places, machine.ParkedAt(x.Stepper.Tasks(thread))...)
		}
	}
	return Bug{Kind: kind, Key: search.Key(kind, places...), Threads: threads}
}

// Report gives the task a bug with its run, unless it is known.
func (x *Judge) Report(b Bug, routeHere func() (steps.Route, error)) error {
	task := x.Attempt.Task
	if task.Known(b.Key) {
		return nil
	}
	task.Writing.Add(1)
	defer task.Writing.Add(-1)
	path, err := routeHere()
	if err != nil {
		return err
	}
	run, err := write(x.Attempt, path, b)
	if err != nil {
		return err
	}
	return task.Found(b.Key, run)
}

func (x *Judge) noteExit(thread *parts.Part) {
	task := x.Attempt.Task
	if task.Outcomes {
		task.Ended(result.Outcome{Stdout: x.Stepper.Output(x.Part(parts.OutputSlot)), Exit: x.Stepper.ExitStatus(thread)})
	}
}
