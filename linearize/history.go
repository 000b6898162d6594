// Package linearize decides whether a history of concurrent calls is
// linearizable (Herlihy and Wing, 1990): whether each call can be given one
// instant between its start and its return, such that a sequential [Model] run in
// that order gives the recorded results.
//
// [Parse] reads a [History], or a caller builds one in memory; [Check] judges it,
// one object at a time, and one key at a time for sets and maps.
//
// A complete search (search.go) can decide any history, and takes linear time on
// ordinary ones. Cheaper stages come first. Each passes on what it cannot prove:
//
//   - cell.go looks for a value that no call can have left in a register, map or counter.
//   - nesting.go decides a stack whose values are distinct.
//   - refute.go looks for patterns that no legal channel or queue shows.
//   - witness.go looks for a legal order of one, guided by bounds.go, and seldom backtracks.
//   - window.go searches the part of its history where that stuck.
//
// So a weak heuristic costs time or gives "inconclusive", never a wrong verdict. The
// tests hold every stage to porcupine, which also draws the timeline.
package linearize

import (
	"fmt"
	"slices"
	"strings"

	"pepcheck/internal/source"
)

// A Value is an argument or result, as one line of text. Values are equal when
// their texts are; the readers produce canonical JSON.
type Value string

// Values that the models give a meaning to.
const (
	None  Value = "" // no value at all
	Null  Value = "null"
	True  Value = "true"
	False Value = "false"
)

// A Failure is why a call gave no value.
type Failure uint8

// The failures. The zero Failure means that there was none.
const (
	Empty Failure = iota + 1
	Closed
	Missing
)

var failureNames = [...]string{Empty: "empty", Closed: "closed", Missing: "missing"}

func (f Failure) String() string { return failureNames[f] }

// An Op is one call. It precedes another if its Return is less than the other's
// Call. Equal times overlap, except among the calls of one client (see takeTurns).
type Op struct {
	Client       string
	Args         [2]Value // None beyond the method's arity
	Result       Value    // None if the method gives nothing, or failed
	Call, Return int64
	Line         int32 // in History.File; 0 if there is none
	Method       Method
	Failure      Failure
	Pending      bool // it never returned, and may or may not have taken effect

	// Check sets these.
	tied bool  // it starts just as its client's previous turn returns
	turn int32 // its place among its client's calls; 0 if it follows none of them
}

func (op *Op) arguments() string {
	if op.Args[1] == None {
		return string(op.Args[0])
	}
	return string(op.Args[0] + ", " + op.Args[1])
}

func (op *Op) outcome() string {
	switch {
	case op.Pending:
		return "(never returned)"
	case op.Failure != 0:
		return "error: " + op.Failure.String()
	}
	return string(op.Result)
}

// String gives the call and its outcome, as in "send(7) -> true".
func (op *Op) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s(%s) -> %s", op.Method, op.arguments(), op.outcome()), " -> ")
}

// An Object is the calls, in any order, on one instance of a model. Each must
// pass [Model.Validate].
type Object struct {
	Name  string
	Model Model
	Ops   []Op
}

// A History is a set of independent objects.
type History struct {
	File    *source.File // nil if it was built in memory
	Objects []*Object

	jepsen      bool     // its values are EDN
	cutShort    string   // the place of an unfinished last record, which may have held a call
	assumptions []string // that the user has added
}

func (o *Object) add(op Op) {
	if len(o.Ops) == cap(o.Ops) {
		o.Ops = slices.Grow(o.Ops, len(o.Ops)) // append's own growth copies a long list five times over
	}
	o.Ops = append(o.Ops, op)
}
