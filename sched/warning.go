package sched

// The kinds of warning: what a Run can show although it ends in no bug. Package
// trace/warning defines them.
const (
	LeftWaiting  Kind = "left-waiting"
	MissedWakeup Kind = "missed-wakeup"
	Starvation   Kind = "starvation"
	StatusVaries Kind = "status-varies"
)

// IsWarning reports whether k is a kind of warning, and not of bug.
func (k Kind) IsWarning() bool {
	return k == LeftWaiting || k == MissedWakeup || k == Starvation || k == StatusVaries
}
