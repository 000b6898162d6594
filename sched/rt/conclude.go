package rt

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"pepcheck/internal/outfile"
	"pepcheck/sched"
	"pepcheck/sched/prim"
	"pepcheck/sched/rt/outcome"
	"pepcheck/sched/schedule"
)

// failed ends the run after a Fail step.
func (s *scheduler) failed(kind sched.Kind, p Panic) {
	p.print()
	s.conclude(outcome.Outcome{Bug: &outcome.Bug{Kind: kind, Message: p.Message, Site: site(p.At)}}, prim.PanicStatus)
}

// exited ends the run after an Exit step, which does not excuse a wait-for cycle.
func (s *scheduler) exited(status int32) {
	s.deadlock()
	s.conclude(outcome.Outcome{Exit: &status}, int(status))
}

// conclude reports the end of the run, and ends the process.
func (s *scheduler) conclude(o outcome.Outcome, status int) {
	o.Version, o.Log = outcome.Version, s.logged
	for _, a := range s.actors {
		o.Threads = append(o.Threads, a.name())
	}
	Debug.Outcome = &o
	if o.Bug != nil {
		onFailure()
	} else {
		onEnd()
	}
	if folder := os.Getenv(outcome.Variable); folder == "" {
		s.tell(o)
	} else if err := s.leaveRecord(folder, o); err != nil {
		quit(statusFailure, "cannot record the run: %v", err)
	}
	os.Exit(status)
}

func (s *scheduler) tell(o outcome.Outcome) {
	switch {
	case o.Divergence != nil:
		say("%v", o.Divergence)
	case o.Bug != nil:
		if o.Bug.Kind == sched.Deadlock || o.Bug.Kind == sched.Livelock {
			say("%s: %s", o.Bug.Kind, o.Bug.Message)
		}
		for _, w := range o.Bug.Waits {
			say("  %v", w)
		}
		if path := s.policy.saveAs(); path == "" {
			return
		} else if err := s.save(path, o.Bug); err != nil {
			say("cannot write the schedule: %v", err)
		} else {
			say("the schedule is in %s", path)
		}
	case o.GaveUp:
		say("inconclusive: the program has not ended after %d steps, and may be in a livelock", s.taken)
		say("'pepcheck explore' can tell; to go on without a limit, add ',steps=0' to PEP_SCHED")
	case o.Exit == nil:
		say("the schedule ended after %d steps without a bug, and the program could go on", len(s.steps))
	}
}

func (s *scheduler) leaveRecord(folder string, o outcome.Outcome) error {
	if err := s.save(filepath.Join(folder, outcome.StepsFile), o.Bug); err != nil {
		return err
	}
	record, err := json.Marshal(o)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, outcome.File), record, 0o666) // read only once the process has ended
}

func (s *scheduler) save(path string, bug *outcome.Bug) error {
	if len(s.steps) == schedule.MaxSteps && s.taken > len(s.steps) {
		return errors.New("the run has more steps than a schedule holds")
	}
	file := schedule.Schedule{
		Program: schedule.Relative(path, program.Path), Hash: program.Hash, Defines: program.Defines, Test: program.Test,
		Config: s.config, Run: sched.Run{Steps: s.steps}, Hints: s.hints,
	}
	for _, folder := range program.Include {
		file.Include = append(file.Include, schedule.Relative(path, folder))
	}
	if bug != nil {
		file.Kind = bug.Kind
	}
	return outfile.Write(path, outfile.Schedule, file.Write)
}
