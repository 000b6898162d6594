// Package ir is the typed, monomorphised form of a whole Pepper program, and
// the only thing that the two back ends (sched/vm and compiler/gogen) read.
//
// Code is three-address statements under structured control flow. Lowering has
// already made explicit every conversion, the evaluation order, pattern
// matching, trait dispatch, closures, deep copies and each reference count.
//
// What always holds:
//   - A local is assigned, whole, before it is read or partly assigned.
//   - The operands of a statement have exactly the types that it needs.
//   - No value has type Void: void locals, fields, parameters and results are
//     erased. An Atomic, Buffer, Lock or Cell of void holds a Bool instead.
//   - No statement counts references unless its comment says so.
//   - Every path through a function ends in Return or Fail, or loops for ever.
//   - Program lists only what Init and Main can reach.
package ir

import "pepcheck/internal/source"

// A Program is everything that one entry point needs.
type Program struct {
	Files   []*source.File // the user's files, entry file first
	Types   []*Type        // every composite type, indexed by Type.ID
	Globals []*Global      // indexed by Global.ID; those that Init assigns are in that order
	Funcs   []*Func        // indexed by Func.ID
	Init    *Func          // assigns each module variable once; no parameters or result
	Main    *Func          // runs after Init; no parameters; returns the I32 exit status

	// ExpectedPanic is set in a [ShouldPanic] test. For the checker, a failure whose
	// message contains it ends the run well; the program fails with NoPanic otherwise.
	ExpectedPanic *string

	// Loose, if set, compiles the same source with the loose build of the library, which has more
	// runs and fewer states; see package explore/loose. It returns nil if that cannot be done.
	Loose func() *Program

	Log *CallLog // nil unless calls are logged

	// Assumptions are what the front end and the library fix, and a real run does not.
	Assumptions []string
}

// NoPanic is the message with which a [ShouldPanic] test fails instead of ending.
const NoPanic = "the test is marked [ShouldPanic], and ended without a panic"

// A Global is a module variable. It starts as zero.
type Global struct {
	ID          int
	Name        string
	Type        *Type
	Span        source.Span
	ThreadLocal bool
	Initial     *Const // ThreadLocal only: each thread's first value, or nil for zero
}

// A Func is one specialisation of a function, method, constructor or closure.
type Func struct {
	ID     int
	Name   string // for people: "audit", "Channel<int>.send"; not unique
	Short  string // without receiver or type arguments: "send"
	Span   source.Span
	Params []*Local // the first of Locals
	Locals []*Local // indexed by Local.ID
	Result *Type    // nil if there is none
	Body   []Stmt

	// Library marks the standard library and code that lowering made up. A step
	// or failure in it is reported at the innermost call from the user's code.
	Library bool
}

// Temporary adds a local without a name.
func (f *Func) Temporary(t *Type) *Local {
	f.Locals = append(f.Locals, &Local{ID: len(f.Locals), Type: t})
	return f.Locals[len(f.Locals)-1]
}

// A Local is a parameter, variable or temporary.
type Local struct {
	ID    int
	Name  string // "" for a temporary
	Type  *Type
	Scope source.Span // where the user can name it

	// ByRef marks the `this` parameter of a method that changes its [Value]
	// receiver. It stands for the caller's storage, and appears only as the root
	// of a Place, never as an Operand or destination.
	ByRef bool
}

// An Operand is a *Local or a *Const.
type Operand interface{ OperandType() *Type }

// A Const is a constant. With only Type set, it is that type's zero value.
type Const struct {
	Type *Type
	Bits uint64 // Bool: 0 or 1. Integers: extended to 64 bits by their sign. Floats: the float64 bits
	Text string // for Text

	// Static makes this the one immortal object of the Object type Static whose
	// first field, if it has any, holds Bits and whose others are zero: a case
	// without a payload, or a function value that captures nothing. It is never
	// changed, any thread may use it, and counting ignores it.
	Static *Type
}

// OperandType returns the local's type.
func (l *Local) OperandType() *Type { return l.Type }

// OperandType returns the constant's type.
func (c *Const) OperandType() *Type { return c.Type }

// A Place is storage: exactly one of Local and Global, then a path from it.
type Place struct {
	Local  *Local
	Global *Global
	Path   []Selector
}

// A Selector picks a field of a Record, a field of the Object that a reference
// points to (failing if it is null), or an element of a Buffer.
type Selector struct {
	Field int
	Index Operand // non-nil for a Buffer: a U64 that the library has checked
}

// Type returns the type of what p holds.
func (p Place) Type() *Type {
	var t *Type
	if p.Local != nil {
		t = p.Local.Type
	} else {
		t = p.Global.Type
	}
	for _, s := range p.Path {
		t = t.Select(s)
	}
	return t
}

// WithinRoot reports whether p, which is rooted at a local, follows no reference.
func (p Place) WithinRoot() bool {
	t := p.Local.Type
	for _, selector := range p.Path {
		if t.Kind != Record {
			return false
		}
		t = t.Select(selector)
	}
	return true
}
