package parts

import (
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/machine"
)

// An Outcome is the effect of one step.
type Outcome struct {
	Wait
	Result

	Limit    *bytecode.Limit // the step could not be completed
	Spurious bool            // it begins with a spurious wakeup
	Leap     uint64          // it begins with a reading of the clock, which has this machine.Leap
	Starts   uint64          // it starts a timer of so many milliseconds, under a clock that counts stalls
	Fault    bool            // it chooses a fault
	Adds     bool            // it adds to a sum of package opaque
	Work     int             // roughly how many nanoseconds it took
	Ops      int             // the kernel operations in it

	Touched []Slot   // every shared object that it reads or changes, atomics aside
	Events  []Effect // what the memory model sees of it, in order
	Notes   []Note   // what only reductions need to know
}

// Wait says when a step can be taken.
type Wait struct {
	// A blocked thread waits for the holders of Marks on Awaited, if that is a
	// slot, or for TimeLeft nanoseconds, if that is not 0.
	Blocked  bool
	Awaited  Slot
	Marks    uint32
	TimeLeft uint64

	// Joins lists threads that must all have finished, or the step is blocked
	// instead. The step frees their slots.
	Joins []Slot

	Gate    Slot // the lock or cell that its first operation can wait for, or NoSlot
	Ungated bool // whether it can go on depends on more than that
}

// Result is how a step changes the state.
type Result struct {
	Thread   *Part
	Changes  []Change // of shared objects, new ones and new threads included
	Stored   *Part    // what it adds to the history of its weak atomic; not in Changes
	Counts   []Count  // to atomics that it did not need to read
	Notifies []Notify
	Printed  string
	Passes   []bytecode.Pass // of pooled loops, and the leaving of others
	Resumed  []string        // the tasks that have a turn in it, if the program is endless
	Drops    bool            // some slot may no longer be reachable
}

// A Note is something that a step does which changes no state, but bears on a reduction.
type Note struct {
	Kind        NoteKind
	Slot, Outer Slot
	Manner      ir.Manner
}

// NoteKind classifies a Note.
type NoteKind uint8

// The kinds of note.
const (
	UsesBack     NoteKind = iota // of the cell in Slot, it uses only the back of the queue
	UsesFront                    // or only the front
	Nests                        // it takes the lock in Slot while it holds Outer, which it also took
	NewLock                      // it publishes a lock or cell
	NewAtomic                    // it publishes an atomic
	AsksIdentity                 // it asks whether it is a certain thread of its own symmetry class, and is told no
	Acts                         // it acts on the cell in Slot in this Manner
)

// Noted reports whether the outcome has a note of a kind, about a slot unless that is NoSlot.
func (o *Outcome) Noted(kind NoteKind, slot Slot) bool {
	return slices.ContainsFunc(o.Notes, func(n Note) bool { return n.Kind == kind && (slot == NoSlot || n.Slot == slot) })
}

// Has reports whether the outcome has an effect of a kind.
func (o *Outcome) Has(kind EffectKind) bool {
	for i := range o.Events {
		if o.Events[i].Kind == kind {
			return true
		}
	}
	return false
}

// Clone returns a copy that outlives the stepper's next use. It has no Changes.
func (o *Outcome) Clone() *Outcome {
	c := *o
	c.Changes, c.Joins, c.Notifies, c.Counts = nil, slices.Clone(o.Joins), slices.Clone(o.Notifies), slices.Clone(o.Counts)
	c.Touched, c.Events, c.Notes, c.Passes = slices.Clone(o.Touched), slices.Clone(o.Events), slices.Clone(o.Notes), slices.Clone(o.Passes)
	for i := range c.Events {
		c.Events[i].Locks = slices.Clone(c.Events[i].Locks)
	}
	return &c
}

// A Change puts a part in a slot.
type Change struct {
	Slot Slot
	Part *Part
}

// A Count adds to an atomic; see Stepper.Counted.
type Count struct {
	Slot   Slot
	Amount uint64
}

// A Notify wakes one or all of the threads that are Asleep on a condition.
type Notify struct {
	Condition Slot
	All       bool
}

// An Effect is what the memory model, and the checks of guesses, see of an operation.
type Effect struct {
	Kind     EffectKind
	Order    machine.Order  // Synchronises
	Access   machine.Access // Accesses
	Compares bool           // Accesses: a compare_exchange, which may read an old value even where it would otherwise succeed
	Blind    bool           // Accesses: it adds or subtracts, and the result is not used
	Moved    bool           // Accesses: it was fused on the guess that it commutes with all others
	Slot     Slot
	Locks    []Slot // Accesses: the locks held

	Stream sched.Stream // Logs
	Text   string
}

// EffectKind classifies an Effect.
type EffectKind uint8

// The kinds of effect.
const (
	Synchronises EffectKind = iota
	Accesses
	Spawns
	Tries    // a try_lock, or an action with that role
	Observes // its place among other threads' steps matters, but it passes no views
	Logs     // a line of the log of calls
)
