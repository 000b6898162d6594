package rt

import (
	"time"

	"pepcheck/sched"
	"pepcheck/sched/rt/outcome"
)

// Debug is what a debugger reads and sets in a stopped program. A conditional
// breakpoint costs a millisecond for each hit, so a debugger that wants to reach
// a step sets StopAt, and breaks in onStop. It also breaks in onFailure and onEnd.
//
// The root frame of every thread and fiber is (*Thread).run, whose t leads to
// its name (t.carrier.label), its marks and, under the deterministic scheduler,
// its entry in Threads (t.actor).
var Debug = struct {
	Steps   int              // how many have been taken
	Running sched.ThreadID   // the thread that runs, or ran last
	Threads []*actor         // by ID
	Outcome *outcome.Outcome // set before onFailure or onEnd

	// StopAt has onStop called when Steps has this value, and every thread is at
	// its next operation.
	StopAt int

	// Steer takes the run from its policy for good. That thread steps while it can,
	// and then Steer moves on to the next that can; every choice is the plainest.
	Steer sched.ThreadID

	// Patience is added to the time after which replay gives up on local code. A
	// debugger raises it while it steps through lines.
	Patience time.Duration
}{StopAt: -1, Steer: sched.NoThread}

// onStop is called between two steps, when Debug.StopAt is reached.
//
//go:noinline
func onStop() {}

// onFailure is called before a bug ends the process: for a panic, on the failing
// thread with its stack in place.
//
//go:noinline
func onFailure() {}

// onEnd is called before a deterministic run ends without a bug.
//
//go:noinline
func onEnd() {}

func (s *scheduler) debugStop() {
	if s.taken == Debug.StopAt {
		onStop()
	}
}

// debugSteer takes a step or ends the run if a debugger steers it.
func (s *scheduler) debugSteer() bool {
	if Debug.Steer < sched.Main {
		return false
	}
	s.muted = false
	for i := range s.actors {
		a := s.actors[(int(Debug.Steer)+i)%len(s.actors)]
		if choices := s.choices(a, false); !a.Finished && len(choices) > 0 && s.attempt(a, choices[0]) {
			Debug.Steer = a.ID
			return true
		}
	}
	if !s.tick() {
		s.deadlock()
	}
	return true
}
