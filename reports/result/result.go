// Package result holds what the commands find, as plain values. Package reports
// shows them; their JSON form is the one that scripts depend on.
package result

import (
	"cmp"

	"pepcheck/internal/source"
	"pepcheck/sched"
)

// Verdict is a command's answer.
type Verdict string

// The verdicts.
const (
	Verified     Verdict = "verified"
	Bounded      Verdict = "bounded" // no proof, and no bug within Report.Bound
	Bug          Verdict = "bug"
	Inconclusive Verdict = "inconclusive"
	Rejected     Verdict = "rejected"
	Clean        Verdict = "clean"
)

// A Report is the result of check, explore, replay or linearize, or of one test.
type Report struct {
	Program     string              `json:"program,omitempty"`
	Verdict     Verdict             `json:"verdict"`
	Complete    bool                `json:"complete"`
	Bound       *int                `json:"bound,omitempty"`   // short of a proof: no run with up to so many deviations fails
	Brief       bool                `json:"brief,omitempty"`   // those deviations let another thread take only a few steps
	Samples     int64               `json:"samples,omitempty"` // and nor did so many random ones
	Reason      string              `json:"reason,omitempty"`  // why it is inconclusive, or what a verdict other than a proof means
	Diagnostics []source.Diagnostic `json:"-"`
	Findings    []Finding           `json:"findings"`
	Outcomes    []Outcome           `json:"outcomes"`
	Assumptions []string            `json:"assumptions"`
	Covered     []string            `json:"covered,omitempty"`   // what a proof ranges over
	Growth      []Growth            `json:"growth,omitempty"`    // largest first
	Advice      []string            `json:"advice,omitempty"`    // what to try next
	Coverage    Coverage            `json:"coverage,omitempty"`  // not of a test: its suite has the sum
	Unreached   []Location          `json:"unreached,omitempty"` // its gaps
	Marks       []Mark              `json:"-"`                   // what that is made from
	Run         *Run                `json:"run,omitempty"`       // a replay that showed no bug
	WarningRuns map[string]*Run     `json:"-"`                   // by a diagnostic's Schedule; a long one may be missing
	Stats       Stats               `json:"stats"`
	Shard       *Shard              `json:"shard,omitempty"`
	Files       []*source.File      `json:"-"` // the user's sources, for showing lines
}

// A Location is a place in the user's code.
type Location struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column,omitempty"`
}

// Compare orders locations by file, line and column.
func (l Location) Compare(other Location) int {
	return cmp.Or(cmp.Compare(l.File, other.File), cmp.Compare(l.Line, other.Line), cmp.Compare(l.Column, other.Column))
}

// A Finding is one bug and the run that shows it.
type Finding struct {
	Kind    sched.Kind `json:"kind"`
	Message string     `json:"message"`
	Location
	Schedule  string   `json:"schedule"`
	Steps     []Step   `json:"steps"`
	Omitted   int      `json:"omitted,omitempty"`    // how many steps of a very long run come before those
	Cycle     int      `json:"cycle,omitempty"`      // how many of the last steps repeat for ever
	Waits     []Wait   `json:"waits,omitempty"`      // the threads that cannot go on
	Faults    []string `json:"faults,omitempty"`     // sentences: the injected faults that it needs, which Needs begins with too
	Causes    []Cause  `json:"causes,omitempty"`     // how it differs from the nearest runs that pass
	Needs     []string `json:"needs,omitempty"`      // sentences: the stale read, spurious wakeup or timeout it rests on
	NeedSteps []int    `json:"need_steps,omitempty"` // for each of the first Needs, the step that it is about, from 1; 0 if that is not listed
	Output    string   `json:"output,omitempty"`
}

// A Run is the steps of one execution and what it printed.
type Run struct {
	Steps  []Step `json:"steps"`
	Cycle  int    `json:"cycle,omitempty"` // as in Finding
	Waits  []Wait `json:"waits,omitempty"` // likewise
	Output string `json:"output,omitempty"`
}

// Run returns the execution that shows f.
func (f *Finding) Run() *Run { return &Run{f.Steps, f.Cycle, f.Waits, f.Output} }

// A Step is one kernel operation as the user wrote it.
type Step struct {
	Thread string `json:"thread"` // unique in the run
	Op     string `json:"op"`     // the library call, such as "lock", "send" or "fetch_add", or "unlock"
	Object string `json:"object"` // unique in the run; "" if there is none
	Location
	Value  string `json:"value,omitempty"`  // what it wrote, sent or printed
	Result string `json:"result,omitempty"` // what it read or received
	Remark string `json:"remark,omitempty"` // "stale", "spurious", "timeout", "cancelled", "noticed" or "short"
	Takes  bool   `json:"takes,omitempty"`  // the thread holds Object from here on
	Frees  bool   `json:"frees,omitempty"`  // and no longer from here
	Lock   string `json:"lock,omitempty"`   // stands for Object in Takes and Frees, where that is a condition
	State  string `json:"state,omitempty"`  // Object's contents afterwards

	// Guarded is what the thread's locks hold at this step, where that is news; at a failure, all of it.
	Guarded []Guarded `json:"guarded,omitempty"`
}

// Guarded is the contents of a lock that is held.
type Guarded struct {
	Object string `json:"object"`
	State  string `json:"state"`
}

// A Wait is a blocked thread.
type Wait struct {
	Thread string `json:"thread"`
	Op     string `json:"op"`
	Object string `json:"object"`
	Location
	For     []string `json:"for,omitempty"` // the threads that hold Object, or the one being joined
	Why     string   `json:"why,omitempty"` // what it waits for, where Op does not say
	Holds   []Hold   `json:"holds,omitempty"`
	InCycle bool     `json:"in_cycle,omitempty"`
}

// A Hold is a lock and where its holder took it.
type Hold struct {
	Object string `json:"object"`
	Location
	State string `json:"state,omitempty"` // its contents
}

// An Outcome is one way in which the program ends normally.
type Outcome struct {
	Stdout string `json:"stdout"`
	Exit   int    `json:"exit"`
}

// Compare orders outcomes by their output, and then by their status.
func (o Outcome) Compare(other Outcome) int {
	return cmp.Or(cmp.Compare(o.Stdout, other.Stdout), cmp.Compare(o.Exit, other.Exit))
}

// Growth names a thread or shared object that multiplies the states.
type Growth struct {
	Name string `json:"name"`
	Location
	Values    int      `json:"values"`              // distinct states of it that were seen
	Variables []string `json:"variables,omitempty"` // a thread's variables that differ most among them
}

// Stats measures a search.
type Stats struct {
	States      int64   `json:"states"`
	Transitions int64   `json:"transitions"`
	Executions  int64   `json:"executions"`
	Seconds     float64 `json:"seconds"`
	Strategy    string  `json:"strategy,omitempty"`         // the search that gave the verdict
	Collision   float64 `json:"collision_chance,omitempty"` // bound on the chance that a fingerprint hid a state
}
