package debug

import (
	"context"
	"errors"
	"path/filepath"

	"pepcheck/sched"
	"pepcheck/trace"
)

// The machine takes a step together with the local code after it, which may be long or
// endless, and cannot be stopped at a line. So it gives up on long code, and the story
// ends with the step before. The process goes on alone from there, under the user's
// control. Only if it comes to another step does the machine catch up.

// An outlook says what comes after the story's last step.
type outlook int

const (
	told      outlook = iota // the story has its local code
	computing                // the machine has not finished that code, nor told the step
	unread                   // the story is empty, and the subject's schedule has yet to be followed
)

// horizon is the most steps that are planned at a time.
const horizon = 100_000

// begin settles on the run to debug, as far as that is quick.
func (s *Session) begin(ctx context.Context) error {
	wanted := s.subject.Schedule
	switch {
	case len(wanted.Steps) == 0 && wanted.Kind == "":
		return s.plan(ctx, nil, false, sched.Main)
	case trace.IsBrief(ctx, s.subject.Program, wanted.Config, wanted.Steps):
		return s.readSchedule(ctx)
	}
	return s.adopt(emptyStory(), unread)
}

func emptyStory() *trace.Story { return &trace.Story{Threads: []string{"main"}} }

// readSchedule follows the subject's schedule, and remarks on where the program does not.
func (s *Session) readSchedule(ctx context.Context) error {
	replayed, err := trace.Replay(ctx, s.subject.Program, s.subject.Schedule)
	if err != nil {
		return err
	}
	story, err := s.tell(ctx, replayed.Run)
	if err != nil {
		return err
	}
	s.remark = replayed.Report.Reason
	return s.adopt(story, told)
}

// plan follows a run that starts with some steps, and goes on with a thread. If proven,
// the local code after those steps is waited for.
func (s *Session) plan(ctx context.Context, steps []sched.Step, proven bool, next sched.ThreadID) error {
	run, err := trace.ExtendBriefly(ctx, s.subject.Program, s.subject.Schedule.Config, steps, proven, next, horizon)
	finished, outlook := run, told
	switch {
	case err == nil:
	case !errors.Is(err, trace.ErrLongCode):
		return err
	case len(run.Steps) == 0:
		return s.adopt(emptyStory(), computing)
	default:
		finished.Steps, outlook = run.Steps[:len(run.Steps)-1], computing
	}
	story, err := s.tell(ctx, finished)
	if err != nil {
		return err
	}
	if outlook == computing {
		story.Run, story.Finding = run, nil
	}
	return s.adopt(story, outlook)
}

func (s *Session) tell(ctx context.Context, run sched.Run) (*trace.Story, error) {
	return trace.Tell(ctx, s.subject.Program, s.subject.Schedule.Config, run)
}

// adopt makes a story the session's own, from the next launch on.
func (s *Session) adopt(story *trace.Story, outlook outlook) error {
	if err := s.write(filepath.Join(s.folder, scheduleFile), story.Run, nil, trace.SourceHash(s.subject.Program.Source)); err != nil {
		return err
	}
	s.story, s.outlook = story, outlook
	return nil
}

// restart goes to a moment in a new process, which follows the latest story.
func (s *Session) restart(ctx context.Context, u until) error {
	if err := s.kill(); err != nil {
		return err
	}
	return s.seek(ctx, u)
}

// catchUp extends a story that the process has come to the end of, and stays at this moment.
func (s *Session) catchUp(ctx context.Context) (err error) {
	if s.outlook == unread {
		err = s.readSchedule(ctx)
	} else {
		err = s.plan(ctx, s.story.Run.Steps, true, s.lastMover())
	}
	if err != nil && ctx.Err() != nil {
		return errPaused
	} else if err != nil {
		return err
	}
	shown := s.shown
	err = s.restart(ctx, gap(s.at.steps))
	s.shown = shown
	return err
}

// lookAhead runs on until the story has one of Steps, or ends before it.
func (s *Session) lookAhead(ctx context.Context, step int) error {
	for s.outlook != told && step > len(s.story.Steps) {
		if err := s.finishCode(ctx); err != nil {
			return err
		}
	}
	return nil
}

// finishCode runs the local code that the machine has given up on, and catches up.
func (s *Session) finishCode(ctx context.Context) error {
	if err := s.seek(ctx, gap(s.end())); err != nil {
		return err
	}
	return s.catchUp(ctx)
}

// standings returns where the threads are, by name. During local code that the machine
// has not finished, that is where they were before its step.
func (s *Session) standings(ctx context.Context) (map[string]trace.Standing, error) {
	taken := s.at.steps
	if s.outlook != told {
		taken = min(taken, len(s.story.Run.Steps)-1)
	}
	if taken < 0 {
		return nil, nil
	}
	return s.story.Standings(ctx, taken)
}
