package rt

import "pepcheck/sched"

// Config returns the settings of the deterministic scheduler, or nil on OS threads.
func (t *Thread) Config() *sched.Config {
	if t.actor == nil {
		return nil
	}
	return &t.actor.config
}

// GiveUp ends a run that cannot go on, through no fault of the program.
func GiveUp(reason error) { quit(statusFailure, "%v", reason) }

// Simulated reports whether the scheduler is deterministic.
func (t *Thread) Simulated() bool { return t.actor != nil }
