package ir

// The library injects faults, and only asks the back ends which it may.
const (
	FaultLimit  Intrinsic = "fault_limit"  // (classes I32) I32: what sched.Config.FaultLimit gives; 0 on OS threads
	ChooseFault Intrinsic = "choose_fault" // (n I32) I32: a Choose whose answer 0 is no fault. Step
)

// InjectedUnwrap is, in a test build, the message of Result.value on an error that a fault caused.
const InjectedUnwrap = "Result.value on an Err value, which a fault caused"
