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

// Real calls of C, and the memory that it sees. An address is an I64.
const (
	// ForeignCall takes the symbol; the libraries, between spaces; a Buffer of U64 with 16 integers and 8 floats;
	// whether the result is a float; the address of errno or 0; and a Function of (slot, frame I64) U64, or null,
	// which runs callbacks. It returns the bits of the result.
	ForeignCall    Intrinsic = "foreign_call"
	ForeignLoad    Intrinsic = "foreign_load"    // (address, width U64) U64
	ForeignStore   Intrinsic = "foreign_store"   // (address, width, bits U64), no result
	ForeignText    Intrinsic = "foreign_text"    // (address, size U64) Text
	ForeignAddress Intrinsic = "foreign_address" // (Buffer of numbers) an address
	ForeignLend    Intrinsic = "foreign_lend"    // (Text) Text: one with a copy for C, holding what C wrote if it had one
	ForeignLent    Intrinsic = "foreign_lent"    // (Text) the address of that copy
	ForeignLiteral Intrinsic = "foreign_literal" // (Text) the address of a copy that lasts for ever
	ForeignSlot    Intrinsic = "foreign_slot"    // (Function) I64: the number of a callback
	ForeignEntry   Intrinsic = "foreign_entry"   // (slot I64) the address at which C calls it
)
