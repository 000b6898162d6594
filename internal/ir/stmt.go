package ir

import "pepcheck/internal/source"

// A Stmt is a pointer to one of the structs in this file.
type Stmt interface{ Pos() source.Span }

// At is the source of a statement: the operator for arithmetic, the start of
// the expression for a call.
type At struct{ Span source.Span }

// Pos returns the statement's source.
func (a At) Pos() source.Span { return a.Span }

// Move is Dst = Src.
type Move struct {
	At
	Dst *Local
	Src Operand
}

// Load is Dst = Place.
type Load struct {
	At
	Dst   *Local
	Place Place
}

// Store is Place = Src.
type Store struct {
	At
	Place Place
	Src   Operand
}

// Operator is the operation of a Unary or Binary.
type Operator uint8

// The operators.
const (
	Add Operator = iota
	Sub
	Mul
	Div
	Rem
	Pow
	And // And, Or and Xor also take Bool
	Or
	Xor
	Shl // the count is an I64 or U64
	Shr
	Eq // Eq and Ne also take Bool, and references, which compare by identity
	Ne
	Lt
	Le
	Gt
	Ge
	Inc // Add, but named "increment" when it overflows
	Dec
	Neg        // unary
	Not        // unary, on Bool
	Complement // unary
)

// Binary is Dst = X Op Y, on operands of one type; integer arithmetic is on 32
// or 64 bits. It fails as Pepper does on overflow, a zero divisor or a bad shift
// count. With Wrap, overflow wraps and shift counts are masked.
type Binary struct {
	At
	Dst  *Local
	Op   Operator
	X, Y Operand
	Wrap bool
}

// Unary is Dst = Op X.
type Unary struct {
	At
	Dst  *Local
	Op   Operator
	X    Operand
	Wrap bool
}

// Convert is Dst = X between numbers, Bool and plain enums, or between an Object
// type and an Any or Function that it is known to fit, or from a `shared` Function
// to the plain one. Null stays null.
type Convert struct {
	At
	Dst *Local
	X   Operand
}

// Is sets Dst to whether the Any or Function X is an object of Type; null is not.
type Is struct {
	At
	Dst  *Local
	X    Operand
	Type *Type
}

// New makes a Record or Object of Dst's type from one operand per field, or all
// zero if Fields is nil. For a Buffer it makes an empty one.
type New struct {
	At
	Dst    *Local
	Fields []Operand
}

// Seal ends the construction of an Object that was made by a New without Fields
// and is Shared or Counted.
type Seal struct {
	At
	X Operand
}

// Retain adds one to the count of X, unless X is null or not counted.
type Retain struct {
	At
	X Operand
}

// Release takes one from the count of X, unless X is null, static or not
// counted, and calls its type's Drop at zero. If X is Shared, this is a step.
type Release struct {
	At
	X Operand
}

// Call is Dst = Func(Args). Dst may be nil. If Func's first parameter is ByRef,
// This is its storage and Args are the rest.
type Call struct {
	At
	Dst  *Local
	Func *Func
	This *Place
	Args []Operand
}

// Invoke calls the Function F, and fails if it is null. Dst may be nil.
type Invoke struct {
	At
	Dst  *Local
	F    Operand
	Args []Operand
}

// Builtin is Dst = Op(Args). Dst may be nil.
type Builtin struct {
	At
	Dst  *Local
	Op   Intrinsic
	Args []Operand
}

// Label names the kernel object X for reports and tracers, after the variable
// or field that the user's code makes it for; Span is that place. Only an
// object's first label counts.
type Label struct {
	At
	X    Operand
	Name string
}

// If runs Then if the Bool Cond is true, and otherwise Else.
type If struct {
	At
	Cond       Operand
	Then, Else []Stmt
}

// Block runs Body: once, or until something leaves it if Loop is set.
type Block struct {
	At
	Loop bool
	Body []Stmt
}

// Break leaves the enclosing block Target.
type Break struct {
	At
	Target *Block
}

// Continue starts the next pass of the enclosing loop Target.
type Continue struct {
	At
	Target *Block
}

// Return leaves the function. Value is nil if it has no result.
type Return struct {
	At
	Value Operand
}

// Fail aborts the program with a Text message.
type Fail struct {
	At
	Message   Operand
	Assertion bool // a failed assert or expect_*, rather than a panic
}
