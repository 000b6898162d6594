package steps

import (
	"slices"

	"pepcheck/explore/internal/parts"
)

// Hooks are the places at which reductions take part in an Expander's work.
type Hooks struct {
	Memory    Memory    // nil if states hold nothing but parts
	Histories Histories // nil if every read is of the newest write
	Halves    Halves    // nil if steps are only taken whole
	Pruner    Pruner    // nil if a search must take every move
	Watchers  []Watcher // at most MostWatchers

	Lister     Lister // set before the first step is computed, if at all
	Timekeeper Timekeeper
	NewScout   func() *Expander // returns another with the same hooks

	// LeavesOutStall, if set, is called in place of taking a stall that goes beyond the clock.
	LeavesOutStall func()

	// Detaches says that a thread may have ended without being joined, so that no thread
	// is ever known to be alone.
	Detaches bool

	// Each of these, if set, is told of something that happens outside any thread's step.
	OnDetach func(thread parts.Slot)          // a finished thread that nobody can join is dropped
	OnNotify func(before, after parts.PartID) // a sleeping thread's part changes
	OnTick   func()                           // time moves on
}

// A Memory keeps what release/acquire needs in State.Memory. Its methods finish
// Expander.Next, and give that its hash.
type Memory interface {
	Boot(o *parts.Outcome)
	// Step also sweeps the state, as only it knows what its records keep alive.
	Step(thread parts.Slot, step *Step)
	Tick()
	// Weight is what the records add to a state's potential.
	Weight(s *State) int64
}

// Histories are the writes to the weak atomics in Expander.From. An age counts the writes
// that are newer than one. Whoever keeps them also logs calls, since it knows their order.
type Histories interface {
	// Visible returns how many writes a thread may use.
	Visible(thread, atomic parts.Slot) int
	// Written returns what the atomic was after one of them.
	Written(atomic parts.Slot, age int) parts.PartID
	// Allows reports whether a step may use that write: an update needs room after it.
	Allows(o *parts.Outcome, age int) bool
	// ScheduleAge returns the age as a schedule counts it.
	ScheduleAge(o *parts.Outcome, age int) int
	// Old returns all the writes but the newest, until the next call.
	Old() []parts.PartID
}

// Halves takes a step as a head, which many threads have in common, and a tail of local code.
type Halves interface {
	// Project returns what the head of a thread's step depends on, or nil to go on taking it
	// whole. The memo has missed so often for all threads, and for this one where it counted.
	Project(thread *parts.Part, misses int32, allMisses uint64) (projected *parts.Part, counts bool)
	// Head is nil if it is of no use. Its Thread is the cut.
	Head(projected *parts.Part, env parts.Env) *parts.Outcome
	// Tail returns the thread after the whole step, or nil if that is more than local code.
	Tail(thread, cut *parts.Part) *parts.Part
}

// A Pruner marks those of the moves from Expander.From that a search need not take. It is
// called only if one of them rises. Only the first worker of a search leads.
type Pruner interface {
	Prune(moves []Move, leads bool)
}

// A Watcher is shown steps as they come up, memoised or not, for as long as it wants. It
// keeps a number with each step for its own use; 0 means that it has no more interest.
type Watcher interface {
	// Wants returns the number for a new step, and whether it will need Step.Detail.
	Wants(step *Step, o *parts.Outcome) (number int32, detail bool)
	// See shows a step from Expander.From, and returns its new number. A step that is not
	// taken is blocked, or waits for a join.
	See(thread parts.Slot, step *Step, number int32, taken bool) int32
}

// MostWatchers is how many watchers a step has room for.
const MostWatchers = 3

// offer asks the watchers about a new step, and reports whether one needs its detail.
func (x *Expander) offer(step *Step, o *parts.Outcome) (detail bool) {
	for i, w := range x.Watchers {
		number, needs := w.Wants(step, o)
		step.numbers[i], step.watched, detail = number, step.watched || number != 0, detail || needs
	}
	return detail
}

func (x *Expander) show(thread parts.Slot, step *Step, taken bool) {
	step.watched = false
	for i, w := range x.Watchers {
		if number := &step.numbers[i]; *number != 0 {
			*number = w.See(thread, step, *number, taken)
			step.watched = step.watched || *number != 0
		}
	}
}

// Alone reports whether every thread of From but one has been joined, or is among joins.
func (x *Expander) Alone(thread parts.Slot, joins []parts.Slot) bool {
	for _, slot := range x.ThreadsOf(x.From) {
		if slot != thread && x.From.Parts[slot] != 0 && !slices.Contains(joins, slot) {
			return false
		}
	}
	return !x.Detaches
}
