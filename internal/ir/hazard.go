package ir

// The library's primitives are ideal, and the official runtime appears to mishandle
// some uses of its own. These intrinsics let the checker see such a use. Neither is
// a step, and built programs ignore both. Their first operand is a constant Text.
const (
	Hazard  Intrinsic = "hazard"  // (Shape): the run has reached this shape
	Observe Intrinsic = "observe" // (Event, cell, queue I32, capacity U64): the caller does this with a channel
)

// A Shape is a use of the library that the official runtime appears to mishandle.
type Shape string

// The shapes. The library names the first four to Hazard; the checker infers the others.
const (
	EndlessLimit   Shape = "endless limit"   // a time limit that overflows when it is added to the clock
	SilentUnlock   Shape = "silent unlock"   // a thread waits on a Condition while a task is parked on its Mutex
	InnerUnlock    Shape = "inner unlock"    // the same, with the Mutex inside a Semaphore, Latch, Barrier or RwLock
	FalseReentry   Shape = "false re-entry"  // a task calls a Once whose body another task of its worker is running
	LockedDrop     Shape = "locked drop"     // the destructor of a value that a closed channel refused uses that channel
	SwallowedWake  Shape = "swallowed wake"  // a Select is woken for one channel and takes from another
	UncountedValue Shape = "uncounted value" // an Atomic's object dies while another thread loads it
)

// An Event is something that a thread or task does with a channel.
type Event string

// The events. Only Sleeps has a queue and a capacity, and Wakes has a null cell.
const (
	Drops   Event = "drops"   // it starts to release a value that the channel refused, being closed
	Dropped Event = "dropped" // it has released that value
	Calls   Event = "calls"   // it starts a call that takes the channel's lock
	Sleeps  Event = "sleeps"  // in the official runtime it would now join this queue of tasks and selects
	Wakes   Event = "wakes"   // it has left every such queue
)
