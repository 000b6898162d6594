package opaque

import "pepcheck/internal/ir"

// The intrinsics by which a variant uses its table. A source is passed as its ID, and a kind as its
// ir.Kind. Those that "try" give 0 where the statement that they stand before must run instead.
const (
	CaptureOp ir.Intrinsic = "opaque_capture" // (source, kind, x) what to capture in place of x
	CountOp   ir.Intrinsic = "opaque_count"   // (source, kind) tries to give a loop's variable
	SumOp     ir.Intrinsic = "opaque_sum"     // (source, kind, x) what to keep in place of x
	AnyOp     ir.Intrinsic = "opaque_any"     // (source, kind) any number
	FormatOp  ir.Intrinsic = "opaque_format"  // (source or None, x) tries to give the Text that is made of x
	EitherOp  ir.Intrinsic = "opaque_either"  // (kind, x, y) tries to give one of the two
	AtomicOp  ir.Intrinsic = "opaque_atomic"  // (kind, x) tries to give a new atomic
	LoggedOp  ir.Intrinsic = "opaque_logged"  // (kind, atomic) tries to give the result of a load
	ReadOp    ir.Intrinsic = "opaque_read"    // (source, origin) tries to read the clock
	ElapsedOp ir.Intrinsic = "opaque_elapsed" // (source, instant) tries to give the time since then
	SinceOp   ir.Intrinsic = "opaque_since"   // (later, earlier) tries Table.Since
	FiringOp  ir.Intrinsic = "opaque_firing"  // (timer) the timer, or null if it never fires
	EnterOp   ir.Intrinsic = "opaque_enter"   // (source) in place of taking a lock
	LeaveOp   ir.Intrinsic = "opaque_leave"   // () in place of giving it back
	OutsideOp ir.Intrinsic = "opaque_outside" // () false, in place of asking whether it is held
)

// PlainOp does nothing with its operands, which must not be opaque.
const PlainOp ir.Intrinsic = "plain"

// None is passed in place of a source.
const None = ^word(0)
