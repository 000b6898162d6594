package search

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/opaque"
	"pepcheck/trace/warning"
)

// Warnings collects what the runs of one program show besides bugs. Several tasks may share
// it. Its zero value is empty, and it is safe for concurrent use.
type Warnings struct {
	// MayStarve says that a complete search could not rule out that a waiter is overtaken for ever.
	MayStarve atomic.Bool

	// WantsCircles asks the state search to set MayCircle, unless it rules out that any run goes in circles.
	WantsCircles bool
	MayCircle    atomic.Bool

	// WantsSums asks it to set Summary.SumSteps, if it can.
	WantsSums bool

	// Lingers says that time would have to pass after main has returned, to tell who is left.
	Lingers atomic.Bool

	// Skipped says that a search had no credit left to look at a timeout.
	Skipped atomic.Bool

	credit atomic.Int64 // in steps of a World; see Earn

	mu       sync.Mutex
	met      map[string]int
	judged   map[string]int
	found    map[place]Warning
	statuses map[int]Warning
}

// A Warning is a diagnostic and the run that shows it.
type Warning struct {
	source.Diagnostic
	Run    sched.Run
	Config sched.Config
}

type place struct {
	code string
	span source.Span
}

// mostStatuses is how many exit statuses are kept.
const mostStatuses = 4

// Earn adds to the steps that may be spent on looks that no proof needs, or takes from them.
func (w *Warnings) Earn(steps int) { w.credit.Add(int64(steps)) }

// CanAfford reports whether there is credit for another such look.
func (w *Warnings) CanAfford() bool {
	const overdraft = 1 << 13
	return w.credit.Load() > -overdraft
}

// Judged returns how often a situation that a search calls key has been looked at.
func (w *Warnings) Judged(key string) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.judged[key]
}

// Meet counts, and returns, how often a search has come to a situation.
func (w *Warnings) Meet(key string) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.met == nil {
		w.met = map[string]int{}
	}
	w.met[key]++
	return w.met[key]
}

// Judge records the warnings that some runs show, and one more look at key.
func (w *Warnings) Judge(key string, program *vm.Program, options vm.Options, runs ...sched.Run) (shown int, err error) {
	var all []Warning
	for _, run := range runs {
		diagnostics, err := warning.Confirm(program, options, run)
		if err != nil {
			return 0, err
		}
		for _, d := range diagnostics {
			all = append(all, Warning{d, run, options.Config})
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.judged == nil {
		w.judged, w.found = map[string]int{}, map[place]Warning{}
	}
	w.judged[key]++
	for _, found := range all {
		at := place{found.Code, found.Span}
		if old, known := w.found[at]; !known || len(found.Run.Steps) < len(old.Run.Steps) {
			w.found[at] = found
		}
	}
	return len(all), nil
}

// WantsStatus reports whether an exit status would be news.
func (w *Warnings) WantsStatus(status int) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, known := w.statuses[status]
	return !known && len(w.statuses) < mostStatuses
}

// Exits records that the program can exit with a status. It asks for the steps, which end with
// the Exit, only if that is news and the status is not 0: most proofs should not pay for a schedule.
func (w *Warnings) Exits(status int, config sched.Config, steps func() ([]sched.Step, error)) (err error) {
	if !w.WantsStatus(status) {
		return nil
	}
	var taken []sched.Step
	if status != 0 {
		if taken, err = steps(); err != nil {
			return err
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.statuses == nil {
		w.statuses = map[int]Warning{}
	}
	w.statuses[status] = Warning{Run: sched.Run{Kind: sched.StatusVaries, Steps: taken}, Config: config}
	return nil
}

// Statuses returns the exit statuses, each but 0 with a run, and none with a Diagnostic.
func (w *Warnings) Statuses() map[int]Warning {
	w.mu.Lock()
	defer w.mu.Unlock()
	return maps.Clone(w.statuses)
}

// List returns the warnings other than sched.StatusVaries, in source order.
func (w *Warnings) List() []Warning {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.SortedFunc(maps.Values(w.found), func(a, b Warning) int {
		return cmp.Or(cmp.Compare(a.Span.Position().Path, b.Span.Position().Path), cmp.Compare(a.Span.Start, b.Span.Start), cmp.Compare(a.Code, b.Code))
	})
}

// Keys names each warning by its kind and place.
func (w *Warnings) Keys() (keys []string) {
	for _, found := range w.List() {
		keys = append(keys, fmt.Sprint(found.Code, " ", found.Span.Position()))
	}
	if len(w.Statuses()) > 1 {
		keys = append(keys, string(sched.StatusVaries))
	}
	return keys
}

// Absorb takes in what a complete search of an abstraction says of the program. It is false
// if that has a warning which no real run has shown, and so leaves the matter open.
func (w *Warnings) Absorb(loose *Warnings) bool {
	own := w.Keys()
	if slices.ContainsFunc(loose.Keys(), func(key string) bool { return !slices.Contains(own, key) }) {
		return false
	}
	w.MayStarve.CompareAndSwap(false, loose.MayStarve.Load())
	w.Lingers.CompareAndSwap(false, loose.Lingers.Load())
	w.Skipped.CompareAndSwap(false, loose.Skipped.Load())
	return true
}

// TimeStops reports whether the program could wait for time that does not pass once main can exit.
func (t *Task) TimeStops() bool {
	values := t.Program.Variant.Opaque
	return (t.Config.Clock != sched.AnyClock || values != nil && values.Time == opaque.Horizon) && !t.Config.Linger && (t.Program.ReadsClock || t.Program.Uses(ir.TimerNew))
}

// WaitsOnCondition reports whether the program has any wait on a Condition.
func (t *Task) WaitsOnCondition() bool { return t.Program.TimedWaits || t.Program.Uses(ir.Wait) }
