// Package simplify rewrites a function of the IR into less code that does the same.
//
// Go's compiler would find most of this itself, but takes time for every line that
// it is given. And it knows less: that a function only reads, that a field is never
// set, or that stores of one type leave all others alone.
//
// There are three passes, each linear in the code times its nesting:
//
//   - split.go gives each field of a temporary record a local of its own.
//   - forward.go numbers values (Briggs, Cooper and Simpson, 1997) along the nesting,
//     and drops what has been computed or tested already.
//   - sweep.go removes what nothing reads.
//
// In the result every test for null is a statement: a place never follows a null
// reference, and follows at most one, from its root.
package simplify

import "pepcheck/internal/ir"

// A Simplifier holds what is known of a whole program.
type Simplifier struct {
	given    map[ir.Intrinsic]bool
	set      map[field]bool // the fields of Objects that may hold more than zero
	readOnly []bool         // by Func.ID, once simplified: its result depends only on its arguments and memory, which it leaves alone
}

type field struct {
	owner *ir.Type
	index int
}

// New returns a Simplifier for the functions of a program. Given holds the results
// of the intrinsics that are known beforehand.
func New(program *ir.Program, given map[ir.Intrinsic]bool) *Simplifier {
	s := &Simplifier{given: given, set: map[field]bool{}, readOnly: make([]bool, len(program.Funcs))}
	for _, global := range program.Globals {
		if global.Initial != nil {
			s.set[field{global.Initial.Static, 0}] = true
		}
	}
	for _, fn := range program.Funcs {
		ir.Walk(fn.Body, s.noteSetFields)
	}
	return s
}

func (s *Simplifier) noteSetFields(stmt ir.Stmt) {
	ir.Operands(stmt, func(operand *ir.Operand) {
		if c, ok := (*operand).(*ir.Const); ok {
			s.set[field{c.Static, 0}] = true
		}
	})
	switch stmt := stmt.(type) {
	case *ir.Load:
		return
	case *ir.New:
		for i := range stmt.Fields {
			s.set[field{stmt.Dst.Type, i}] = true
		}
	case *ir.Store:
		if c, ok := stmt.Src.(*ir.Const); ok && *c == (ir.Const{Type: c.Type}) {
			return
		}
	}
	if place := ir.PlaceOf(stmt); place != nil {
		t := rootType(*place)
		for _, selector := range place.Path {
			s.set[field{t, selector.Field}], t = true, t.Select(selector)
		}
	}
}

// Func simplifies fn in place, so no other function may share its statements. It
// knows more of a callee that has had its turn.
func (s *Simplifier) Func(fn *ir.Func) {
	split(fn)
	forward(s, fn)
	sweep(fn)

	readOnly := true
	ir.Walk(fn.Body, func(stmt ir.Stmt) {
		made, _ := stmt.(*ir.New) // an object has an identity
		readOnly = readOnly && s.changes(stmt) == nil && (made == nil || made.Dst.Type.Kind == ir.Record)
	})
	s.readOnly[fn.ID] = readOnly
}

// These stand for every type, and for the runtime's state, which no place can name.
var anything, hidden = new(ir.Type), new(ir.Type)

// changes returns the type of what a statement itself may change outside the
// function's locals: one that is not a Record, or anything, or nil.
func (s *Simplifier) changes(stmt ir.Stmt) *ir.Type {
	switch stmt := stmt.(type) {
	case *ir.Store:
		if t := stmt.Place.Type(); isOwn(stmt.Place) {
			return nil
		} else if t.Kind != ir.Record {
			return t
		}
	case *ir.Call:
		if s.readOnly[stmt.Func.ID] && stmt.This == nil {
			return nil
		}
	case *ir.Builtin:
		if isPure(stmt.Op) {
			return nil
		} else if leavesMemory(stmt.Op) {
			return hidden
		}
	case *ir.Seal, *ir.Retain, *ir.Label:
		return hidden
	case *ir.Release, *ir.Invoke:
	default:
		return nil
	}
	return anything
}

// isPure reports whether an intrinsic has no effect, cannot fail, and gives the
// same for the same operands. For BufferSize, that holds until a Buffer changes.
func isPure(op ir.Intrinsic) bool {
	switch op {
	case ir.TextSize, ir.TextByte, ir.TextSlice, ir.TextConcat, ir.TextEqual, ir.TextCompare, ir.TextFind, ir.TextFindLast,
		ir.TextHash, ir.TextLength, ir.TextIsUTF8, ir.TextOfLong, ir.TextOfUlong, ir.TextOfFloat, ir.ParseFloat, ir.FloatBits, ir.FloatOfBits,
		ir.Math, ir.LeadingZeros, ir.CountOnes, ir.IdentityHash, ir.BufferSize:
		return true
	}
	return false
}

// leavesMemory reports whether an intrinsic that is not pure changes no place, and
// lets no other thread's changes be seen.
func leavesMemory(op ir.Intrinsic) bool {
	switch op {
	case ir.LockNew, ir.LockHeld, ir.LockValue, ir.CellNew, ir.AtomicNew, ir.Signal, ir.Note, ir.RecordCall, ir.RecordReturn, ir.Trace,
		ir.CopyBegin, ir.CopyEnd, ir.Simulated, ir.AnyClock:
		return true
	}
	return false
}

func rootType(place ir.Place) *ir.Type {
	place.Path = nil
	return place.Type()
}

// isOwn reports whether a place is part of a local's own storage.
func isOwn(place ir.Place) bool {
	return place.Local != nil && !place.Local.ByRef && place.WithinRoot()
}
