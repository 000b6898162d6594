// Package outcome is how a built program tells its parent what happened under
// the deterministic scheduler. If the variable PEP_RECORD names a folder, the
// program writes two files there as it ends, in place of its messages.
//
// This package is linked into built programs, and imports only Go's library.
package outcome

import (
	"fmt"
	"strconv"
	"strings"

	"pepcheck/sched"
	"pepcheck/sched/rt/header"
)

// The variable, and the files in its folder.
const (
	Variable  = "PEP_RECORD"
	StepsFile = "steps.schedule" // the steps that were taken
	File      = "outcome.json"   // an Outcome; written last
)

// Version is the version of the JSON form of an Outcome.
const Version = 1

// An Outcome is the end of a run. With none of Exit, Bug and Divergence, the
// schedule or the steps ran out while the program could still go on.
type Outcome struct {
	Version    int
	Threads    []string // their names, by ThreadID
	Exit       *int32   // the program ended normally with this status
	Bug        *Bug
	Divergence *Divergence
	GaveUp     bool     // a random run met its limit of steps
	Log        []string // the lines on the streams of the log of calls
}

// A Bug is a failure, or a state that the program cannot leave.
type Bug struct {
	Kind    sched.Kind
	Message string
	Site    header.Site // zero if there is none
	Waits   []Wait
}

// A Wait is a blocked thread.
type Wait struct {
	Thread  string
	Op      string
	Object  string
	Site    header.Site
	For     []string       // the threads that hold Object, or the one being joined
	Holds   []header.Label // its own locks, and where it took them
	InCycle bool
}

func (w Wait) String() string {
	text := fmt.Sprintf("%q waits in %s", w.Thread, w.Op)
	if w.Object != "" {
		text += fmt.Sprintf(" on %q", w.Object)
	}
	text += At(w.Site)
	for _, thread := range w.For {
		if thread != w.Object {
			text += fmt.Sprintf(", held by %q", thread)
		}
	}
	return text
}

// At returns " at file:line", safe to print, or "" for the zero site.
func At(site header.Site) string {
	if site.Line == 0 {
		return ""
	}
	return fmt.Sprintf(" at %s:%d", strings.Trim(strconv.Quote(site.File), `"`), site.Line)
}

// A Divergence is the first step of a schedule that the program cannot take.
type Divergence struct {
	Step   int // counted from 1
	Reason string
}

func (d *Divergence) String() string {
	return fmt.Sprintf("the program does not follow the schedule at step %d: %s", d.Step, d.Reason)
}
