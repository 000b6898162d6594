package ir

// Trace tells a tracer of a built program what the running thread or task does. It is no
// step, and the checker ignores it. Its first operand is a constant Text.
const Trace Intrinsic = "trace" // (Doing, reference, queue I32)

// A Doing is what Trace tells.
type Doing string

// The doings. All but the first two are about the task's next FiberSuspend.
const (
	Receives Doing = "receives" // it tries to receive from the channel of this cell
	Performs Doing = "performs" // it carries out this job, or with null, has done so

	Queues  Doing = "queues"  // it waits in this queue of the cell; unless told, in the first
	Joins   Doing = "joins"   // it waits for this fiber, or this job from spawn
	Lends   Doing = "lends"   // it waits for this job from run_blocking
	Selects Doing = "selects" // it waits for any of several channels
	Naps    Doing = "naps"    // it waits only for time to pass
	Limits  Doing = "limits"  // this timer would end the wait
)
