package result

// A Cause is one way in which a failing run differs from the nearest runs that pass.
type Cause struct {
	Kind    CauseKind   `json:"kind"`
	Message string      `json:"message"`
	Steps   []CauseStep `json:"steps"`
}

// CauseKind says what was compared.
type CauseKind string

// The kinds of cause.
const (
	ByOrder  CauseKind = "order"  // a run passes in which one thread goes on sooner
	ByChoice CauseKind = "choice" // a run passes in which one step goes the usual way
	ByInput  CauseKind = "input"  // a message comes just before the failure, or before a step that leads to it
	ByLines  CauseKind = "lines"  // the failing run comes to some lines more often than passing ones do
)

// A CauseStep is a step of a cause. Under ByLines it has only a place, and the thread
// if that is known; its number is that of the step before the run was last there.
type CauseStep struct {
	Number int `json:"step,omitempty"` // in Finding.Steps, from 1; 0 if the run ends before it
	Step
	Caller *Location `json:"caller,omitempty"` // the call that it is part of, in the function whose two steps come apart

	Times        int `json:"times,omitempty"`         // under ByLines
	TimesPassing int `json:"times_passing,omitempty"` // the most in a passing run that comes there less often
}
