package types

import "pepcheck/internal/source"

// A Program is a checked program.
type Program struct {
	Files   []*source.File // the user's files, entry file first
	Funcs   []*Func        // all of the user's that are not generic, and all that they reach; closures and intrinsics too
	Globals []*Global      // in the order they are initialised
	Main    *Func          // no parameters, returns int; nil in test mode, or if there is none
	Tests   []Test         // in test mode

	PanicHook *PanicHook // nil unless the program sets one

	Assumptions []string // those of loading
}

// A PanicHook is the library's support for set_panic_hook.
type PanicHook struct {
	Run       *Func          // __run_panic_hook
	Overflows map[Kind]*Func // __overflows, for each kind that integer arithmetic is done in
}

// A Test is a function marked [Test].
type Test struct {
	Func        *Func
	ShouldPanic bool
	PanicText   string // what the panic's message must contain
}

// A Global is a module-scope variable.
type Global struct {
	Name        string
	Type        *Type
	Span        source.Span
	Library     bool
	ThreadLocal bool

	// Init is nil for the zero value, and a *Const if ThreadLocal. Uses of a
	// constant whose Init is a *Const have been replaced by that value.
	Init Expr

	isConst bool
}

// FuncKind says where a function came from.
type FuncKind uint8

// The kinds of function.
const (
	Free        FuncKind = iota // a free function or static method
	Method                      // also an operator, indexer or accessor
	Constructor                 // Body sets up This, which starts as zero: field initialisers, `this.f` parameters, then the written body
	Destructor
	Lambda  // a closure as the user wrote it
	Adapter // the body of a function value made from a name: it passes its captures and parameters on
)

// A Func is one specialisation of a function.
type Func struct {
	Kind     FuncKind
	Name     string  // as declared: "send", "+", "[]", "construct"; a property's name for its accessors. String gives the whole
	Owner    *Type   // the type it is a member of, or nil
	TypeArgs []*Type // its own, not Owner's
	Span     source.Span

	This     *Local   // Method, Constructor and Destructor
	Params   []*Local // without This
	Captures []*Local // Lambda and Adapter: never assigned; a captured `this` is one of these
	Result   *Type    // Void for a constructor
	Body     *Block   // nil if Intrinsic, or Like another

	// Like is set only by Outline. It is a specialisation of the same function of the library
	// whose Body differs only in the names of the user's types, and runs none of the user's code.
	Like *Func

	// Mutates marks a method or constructor that changes its [Value] receiver.
	// This then stands for the caller's storage.
	Mutates bool

	Intrinsic  bool // [__Intrinsic]: lowering knows it by Name
	Library    bool // from the standard library, or made up by the checker
	Attributes Attributes

	funcState
}

// A Local is a parameter, variable, capture or temporary of one function.
type Local struct {
	Name  string // "" for a temporary
	Type  *Type
	Span  source.Span // its name, or what a temporary holds
	Scope source.Span // where the user can name it
	Const bool

	Move   bool // a [Move] parameter
	Locked bool // a [Locked] parameter

	localState
}
