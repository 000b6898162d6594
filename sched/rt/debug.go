package rt

import (
	"math"
	"time"

	"pepcheck/sched/rt/outcome"
)

// Debug is what a debugger reads and sets in a stopped program.
//
// A debugger needs a millisecond to test a breakpoint's condition, and a program
// a nanosecond. So the program decides where to stop, and then calls onStop, where
// the debugger has a breakpoint. It has two more, in onFailure and onEnd.
//
// The root frame of every thread and fiber is (*Thread).run, whose t leads to
// its name (t.carrier.label), its marks and, under the deterministic scheduler,
// its number (t.actor.ID).
var Debug = struct {
	Steps   int              // how many have been taken
	Threads []*actor         // by ID
	Outcome *outcome.Outcome // set before onFailure or onEnd

	// Clock counts the moments at which the program can stop: the starts of lines,
	// and the gaps between steps. One schedule always gives the same moments, so a
	// debugger goes back by running it again up to an earlier reading.
	Clock uint64
	Token uint32 // of the thread or fiber that starts a line at this moment, or 0

	StopClock uint64 // stop once Clock has reached this
	StopSteps int    // stop between two steps, when Steps has this value
	StopToken uint32 // stop when this thread or fiber starts a line,
	StopDepth int32  // in a call that is no deeper than this

	// Patience is added to the time after which replay gives up on local code,
	// since each stop looks to the program like time that has passed.
	Patience time.Duration
}{StopClock: math.MaxUint64, StopSteps: -1}

// Line is called before each line of a program that was built for a debugger.
// The debugger sets marked if the line has a breakpoint.
//
//go:noinline
func Line(t *Thread, depth int32, marked bool) {
	a := t.actor
	if a == nil {
		return
	}
	if a.watched != nil && a.stretch.Load() != a.watched {
		select {} // the run has gone on without this thread
	}
	Debug.Clock++
	if marked || Debug.Clock >= Debug.StopClock || t.token == Debug.StopToken && depth <= Debug.StopDepth {
		Debug.Token = t.token
		onStop()
	}
}

// debugEnd has the program stop at its next moment if a debugger is waiting for a
// line of t, which has no more.
func (t *Thread) debugEnd() {
	if t.token == Debug.StopToken {
		Debug.StopClock = 0
	}
}

func (s *scheduler) debugStop() {
	Debug.Clock++
	if s.taken == Debug.StopSteps || Debug.Clock >= Debug.StopClock {
		Debug.Token = 0
		onStop()
	}
}

// onStop is called at a moment that Debug asks for.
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
