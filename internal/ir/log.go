package ir

import "pepcheck/internal/source"

// A CallLog describes the calls that a program logs, so that they can be checked
// for linearizability. Package compiler/watch adds it.
type CallLog struct {
	Type  string // as the user named it
	Model string // the built-in specification; "" for the type itself

	// Scenario marks a program that was made up to call the type. It may wait for
	// ever wherever the specification would.
	Scenario bool

	Entries []Entry
}

// An Entry is a constructor or method whose calls are logged.
type Entry struct {
	Owner       *Type
	Name        string
	Span        source.Span
	Constructor bool
	Params      []*Type // without the receiver
	Result      *Type   // nil for a constructor, or if there is none
	Func        *Func   // logs a call, and makes it

	// Factory, if set, takes nothing and calls Func, with arguments that Params leaves out.
	Factory *Func
}
