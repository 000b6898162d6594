// Package search holds what the searches have in common: the task that they are
// given, and the record of what they find. Each search is a package beside it.
// None of them knows Pepper's syntax; they see only sched/vm.
package search

import (
	"context"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"pepcheck/internal/source"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// A Task is one program to search. Several searches may work on it at once.
type Task struct {
	Program  *vm.Program
	Config   sched.Config
	All      bool // go on after a bug
	Outcomes bool // and record each way in which the program ends
	Seed     uint64
	MaxHeap  uint64             // see vm.Options
	Claim    func(bytes uint64) // likewise
	Overdue  func()             // likewise
	Suspects []source.Span      // lock acquisitions worth aiming at
	Monitor  Monitor            // judges the calls that the program logs; only for states.Search, and not with Outcomes
	Warnings *Warnings          // nil if none are wanted

	// ShortStalls lets the state search leave out the stalls that only Config.LongStalls allows.
	ShortStalls bool

	// Searches add to these as they go.
	States, Transitions, Executions atomic.Int64

	// TracksStaleReads says that a search keeps some of release/acquire in its states, which multiplies them.
	TracksStaleReads atomic.Bool

	// Writing counts the bugs that have been seen, and whose runs are being worked out for Found.
	Writing atomic.Int32

	mu       sync.Mutex
	bugs     map[string]sched.Run
	order    []string
	outcomes map[result.Outcome]bool
}

// Derive returns a task for another search of the same program, with the same settings and limits.
// It stops at its first bug, and looks for nothing else: no outcomes, warnings or histories.
func (t *Task) Derive() *Task {
	return &Task{Program: t.Program, Config: t.Config, Seed: t.Seed, MaxHeap: t.MaxHeap, Claim: t.Claim, Suspects: t.Suspects}
}

// A Monitor judges histories. It is safe for concurrent use. Where stale reads
// matter it is shown only happens-before, so real time takes a search of its own
// under sched.Sequential.
type Monitor interface {
	// Next returns h with one more line of the log.
	Next(h sched.History, line sched.Logged) sched.History
	// Illegal reports whether h is not linearizable, or why it cannot tell.
	Illegal(h sched.History) (bool, error)
	// Excuses reports whether it is no bug if a run never gets beyond h.
	Excuses(h sched.History) (bool, error)
}

// A Func is a search: it works on a task. It returns nil only if it covered every behaviour;
// otherwise ErrStopped, the cause of ctx, or what else ended it, such as a *vm.Limit.
type Func func(ctx context.Context, task *Task) error

type stopped struct{}

func (stopped) Error() string { return "the search stopped at the first bug" }

// ErrStopped says that a search ended because it found a bug.
var ErrStopped error = stopped{}

// Crashed turns what recover returned into an error with the goroutine's stack,
// for the goroutine that owns the search to panic with. It is nil for nil.
func Crashed(recovered any) error {
	if recovered == nil {
		return nil
	}
	return fmt.Errorf("%v\n\n%s", recovered, debug.Stack())
}

// Options returns the settings for a machine that works on t until ctx ends.
func (t *Task) Options(ctx context.Context) vm.Options {
	return vm.Options{Config: t.Config, MaxHeap: t.MaxHeap, Claim: t.Claim, Overdue: t.Overdue, Interrupt: func() error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return nil
	}}
}

// Key identifies a bug by its kind and places: where a thread fails, or where
// threads wait or spin. Their order and number do not matter.
func Key(kind sched.Kind, places ...source.Span) string {
	var names []string
	for _, place := range places {
		names = append(names, place.Position().String())
	}
	slices.Sort(names)
	return fmt.Sprint(kind, " ", strings.Join(slices.Compact(names), " "))
}

// Known reports whether a bug has been recorded, so that its run is not needed.
func (t *Task) Known(key string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, known := t.bugs[key]
	return known
}

// Found records a bug, and returns ErrStopped unless the search should go on.
//
// The run ends with the Fail step of an assertion or panic; in a state that is
// Stalled or has a WaitCycle; or with a Cycle that restores the Fingerprint and
// has no spurious wakeup, for a livelock or a stuck thread of an endless program;
// or with a log that is not linearizable.
func (t *Task) Found(key string, run sched.Run) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, known := t.bugs[key]; !known && (t.All || t.Outcomes || len(t.order) == 0) {
		if t.bugs == nil {
			t.bugs = map[string]sched.Run{}
		}
		t.bugs[key], t.order = run, append(t.order, key)
	}
	if t.All || t.Outcomes {
		return nil
	}
	return ErrStopped
}

// Keys returns the keys of the bugs found so far, in the order they were found.
func (t *Task) Keys() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.order)
}

// Run returns the run that shows a bug.
func (t *Task) Run(key string) sched.Run {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.bugs[key]
}

// Ended records that the program can exit in this way, if Outcomes is set.
func (t *Task) Ended(outcome result.Outcome) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.outcomes == nil {
		t.outcomes = map[result.Outcome]bool{}
	}
	if t.Outcomes {
		t.outcomes[outcome] = true
	}
}

// Endings returns the recorded outcomes, sorted.
func (t *Task) Endings() []result.Outcome {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.SortedFunc(maps.Keys(t.outcomes), result.Outcome.Compare)
}
