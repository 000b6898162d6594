package acyclic

import (
	"slices"

	"pepcheck/explore/internal/parts"
	"pepcheck/explore/search"
	"pepcheck/reports/result"
	"pepcheck/sched"
)

// judge looks at the state that has just been expanded.
func (s *searcher) judge() error {
	task := s.Attempt.Task
	if !s.Remarkable() {
		return nil
	} else if s.Limit != nil {
		return s.Limit
	}
	for _, slot := range s.ThreadsOf(s.From) {
		switch part := s.Part(slot); part.Status {
		case parts.Failing:
			failure := s.Stepper.Failure(part)
			if err := task.Found(search.Key(failure.Kind, failure.Span), sched.Run{Kind: failure.Kind}); err != nil {
				return err
			}
		case parts.Exiting:
			status := s.Stepper.ExitStatus(part)
			if !slices.Contains(s.ends.Statuses, status) {
				s.ends.Statuses = append(s.ends.Statuses, status)
			}
			if s.ends.Leave = s.ends.Leave || !s.Progress && len(s.Blocked) > 0; task.Outcomes {
				task.Ended(result.Outcome{Stdout: s.Stepper.Output(s.Part(parts.OutputSlot)), Exit: status})
			}
		}
	}
	if stuck := s.Deadlocked(); stuck != nil {
		return task.Found(s.BugAt(sched.Deadlock, s.From, stuck).Key, sched.Run{Kind: sched.Deadlock})
	}
	return nil
}
