package ir

// Unmodelled ends a run that has come to something which cannot be carried out, such
// as a C function that the library has no model of. It is no failure of the program:
// a search that meets it is inconclusive.
const Unmodelled Intrinsic = "unmodelled" // (reason Text), no result

// What the models of C functions ask of a real system.
const (
	IsTerminal Intrinsic = "is_terminal" // (descriptor I32) Bool
	ZoneOffset Intrinsic = "zone_offset" // (seconds since 1970 I64) I64: the seconds that local time is then ahead of UTC
)
