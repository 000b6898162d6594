package prim

import "strconv"

// PanicStatus is the exit status of a program that panics: what a shell reports
// for SIGABRT.
const PanicStatus = 134

// The messages of built-in panics.
const (
	DivisionByZero = "division by zero"
	NullAccess     = "member access through a null reference"
	NullFunction   = "called a null function value"
	StackOverflow  = "stack overflow"
	OutOfMemory    = "out of memory"
)

// An Operation is arithmetic that can overflow, as its panic names it.
type Operation string

// The operations.
const (
	Addition       Operation = "addition"
	Subtraction    Operation = "subtraction"
	Multiplication Operation = "multiplication"
	Division       Operation = "division"
	Remainder      Operation = "remainder"
	Exponentiation Operation = "exponentiation"
	Increment      Operation = "increment"
	Decrement      Operation = "decrement"
	Negation       Operation = "negation"
)

// Overflow is the message for an operation whose result does not fit its type,
// which is "int", "uint", "long" or "ulong".
func Overflow(typeName string, op Operation) string {
	return "integer overflow in '" + typeName + "' " + string(op)
}

// BadShift is the message for a shift count that is negative, or not less than
// the width of its type in bits.
func BadShift(typeName string, width int) string {
	return "shift count out of range for '" + typeName + "': must be from 0 to " + strconv.Itoa(width-1)
}

// PanicLine is what a panic writes to standard error. The position is
// "file:line:column", or empty if there is none.
func PanicLine(position, message string) string {
	if position != "" {
		position += ": "
	}
	return position + "panic: " + message + "\n"
}
