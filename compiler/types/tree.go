package types

import (
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
)

// An Expr is a pointer to one of the structs below that embed Typed.
//
// A place is a LocalRef, a GlobalRef, or a FieldRef whose X is a reference or
// itself a place.
type Expr interface {
	Pos() source.Span
	Type() *Type
}

// Typed is the part that all expressions share.
type Typed struct {
	Span source.Span // the whole expression
	T    *Type
}

// Pos returns the expression's source.
func (t *Typed) Pos() source.Span { return t.Span }

// Type returns the expression's type.
func (t *Typed) Type() *Type { return t.T }

// Const is a number, bool, plain enum or __text. With Bits and Text unset it is
// the zero value of any type: null, all fields zero, the first case, or void.
type Const struct {
	Typed
	Bits uint64 // Bool: 0 or 1. Integers and plain enums: extended to 64 bits by their sign. Floats: the float64 bits
	Text string

	origin constOrigin
}

// LocalRef names a local of the enclosing Func.
type LocalRef struct {
	Typed
	Local *Local
}

// GlobalRef names a module-scope variable.
type GlobalRef struct {
	Typed
	Global *Global
}

// FieldRef is a field of a struct or tuple, or part of the payload of an enum
// that is known to hold Field.Case.
type FieldRef struct {
	Typed
	X     Expr
	Field *Field
}

// Make builds a tuple, a case of an Enum, or the String or StringConstant of a
// literal, from one value per field and without running a constructor.
type Make struct {
	Typed
	Case *Case // for an Enum
	Arguments
}

// Arguments are the operands of a call, in the order of the parameters.
type Arguments struct {
	Args  []Expr
	Order []int // the indexes of Args in the order of evaluation; nil for left to right
}

// Call calls a function. If Func has a This, Args[0] is the receiver. If Func
// Mutates, that is a place, or a value whose change nobody will see.
type Call struct {
	Typed
	Func *Func
	Arguments
}

// New makes a zeroed struct and runs Constructor on it. Args has no receiver.
type New struct {
	Typed
	Constructor *Func
	Arguments
}

// Dispatch calls a method of the trait value Args[0], and panics if it is null.
type Dispatch struct {
	Typed
	Method *TraitMethod
	Arguments
}

// Invoke calls a function value.
type Invoke struct {
	Typed
	F    Expr
	Args []Expr
}

// Closure makes a function value of a Lambda or Adapter, with one value for each
// of Func.Captures. A Lambda's are LocalRefs, placed at their first use in it.
type Closure struct {
	Typed
	Func     *Func
	Captures []Expr
}

// Convert changes X's type: between numbers, bool and plain enums; from a
// `shared` function to a plain one; or from a struct or Enum to a trait, which
// boxes a copy of a [Value].
type Convert struct {
	Typed
	X Expr
}

// Unary is Neg, Not or Complement, on bool or a number of at least 32 bits.
type Unary struct {
	Typed
	Op     ir.Operator
	OpSpan source.Span
	X      Expr
	Wrap   bool
}

// Binary has the operands and the meaning of an ir.Binary. Eq and Ne also compare
// plain enums, and references of one type by identity.
type Binary struct {
	Typed
	Op     ir.Operator
	OpSpan source.Span
	X, Y   Expr
	Wrap   bool
}

// Cond is `If ? Then : Else`, and also `&&` and `||`.
type Cond struct {
	Typed
	If, Then, Else Expr
}

// Assign evaluates Value, then the place Target, and stores. It yields the stored
// value, unless its type is Void: then nothing uses the value.
type Assign struct {
	Typed
	Target, Value Expr
}

// Seq runs Stmts, which are Let and Eval only, and yields Value. The temporaries
// that it declares end with it.
type Seq struct {
	Typed
	Stmts []Stmt
	Value Expr
}

// Is tests X against a pattern. It binds named locals only as the whole condition
// of an If or While, and they then live until the end of Then or Body.
type Is struct {
	Typed
	X       Expr
	Pattern Pattern
}

// MatchExpr yields the Value of the first arm that matches; one always does. It
// panics if Subject is a null Enum.
type MatchExpr struct {
	Typed
	Subject Expr
	Arms    []*Arm
}

// An Arm is taken if one of Patterns matches and Guard, if any, then holds. All
// its patterns bind the same named locals. An `else` is a Bind of nothing.
type Arm struct {
	Patterns []Pattern
	Guard    Expr
	Body     *Block // in a Match
	Value    Expr   // in a MatchExpr

	bound []*Local
}

// A Pattern is a *Bind, *Parts or *Downcast.
type Pattern interface{ pattern() }

// Bind gives the value to Local, and matches if Test then holds; either may be
// nil. Literals, constants and ranges are a Test of a temporary.
type Bind struct {
	Local *Local
	Test  Expr
}

// Parts matches one Case of an Enum or PlainEnum, or a tuple if Case is nil.
// Fields has a pattern for each field, or is nil to ignore them.
type Parts struct {
	Case   *Case
	Fields []Pattern
}

// Downcast matches a trait value that holds a Type, or, if Type is a trait, one
// of its Implementers. Then is matched against the value as a Type.
type Downcast struct {
	Type *Type
	Then Pattern
}

func (*Bind) pattern()     {}
func (*Parts) pattern()    {}
func (*Downcast) pattern() {}

// A Stmt is a pointer to one of the structs below that embed At.
type Stmt interface {
	Pos() source.Span
	stmt()
}

// At is the source of a statement.
type At struct{ Span source.Span }

// Pos returns the statement's source.
func (a At) Pos() source.Span { return a.Span }

func (At) stmt() {}

// Block is a scope: its locals are released at every exit, last first.
type Block struct {
	At
	Stmts []Stmt
}

// Let declares a local. Value is never nil.
type Let struct {
	At
	Local *Local
	Value Expr
}

// Eval evaluates X and drops the result.
type Eval struct {
	At
	X Expr
}

// If chooses by a bool. Else may be nil.
type If struct {
	At
	Cond       Expr
	Then, Else *Block
}

// While is the one kind of loop.
type While struct {
	At
	Cond Expr
	Body *Block
}

// Break leaves an enclosing loop.
type Break struct {
	At
	Loop *While
}

// Continue goes back to the condition of an enclosing loop.
type Continue struct {
	At
	Loop *While
}

// Return leaves the function. Value has the function's result type; it may be
// nil if that is Void.
type Return struct {
	At
	Value Expr
}

// Match is MatchExpr as a statement. On a trait value, no arm may match.
type Match struct {
	At
	Subject Expr
	Arms    []*Arm
}

// With is `Scope = Init; Bound = Enter;` and then Body, or Else (which may be nil)
// if Bound is a null reference. Every exit releases Bound, evaluates Exit, and
// releases Scope.
type With struct {
	At
	Scope      *Local // a temporary
	Init       Expr
	Bound      *Local // a temporary if the user named none; may be Void
	Enter      Expr   // the call of Scope's enter()
	Exit       Expr   // the call of Scope's exit() if its type is marked [__Exit], else nil
	Body, Else *Block
}
