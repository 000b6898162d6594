package gogen

import (
	"fmt"
	"strings"

	"pepcheck/internal/ir"
)

// With Options.Debug, each of the user's functions keeps its variables fit to be
// read wherever it may stop:
//
//	func f(a *T) {
//		var _frame struct { at int32; assigned [1]bool }
//		var x *T
//		{
//			...
//			if _never { goto keep }
//			return
//		}
//	keep:
//		_keep(unsafe.Pointer(&a)); _keep(unsafe.Pointer(&x))
//	}
//
// Even without optimisation, Go forgets a variable after its last use: the collector
// frees what it points to, and a stack that moves leaves it pointing into the old one.
// So every return, panic and loop has a way to the label keep, which is never taken,
// and which uses them all.

// The variable of such a function that tells which others have a meaning, and its fields.
const (
	Frame         = "_frame"
	FrameOffset   = "at"       // of the running statement, in the function's file
	FrameAssigned = "assigned" // by Variable.Index: since its block was last entered
)

// A Variable is a named local of one of the user's functions.
type Variable struct {
	*ir.Local
	Index int // in FrameAssigned; -1 for a parameter
}

// Go takes a variable for dead in a call of panic, but not in a call of _panic. The
// commonest panics go through _fail, which takes no room in its caller's frame.
const frameSupport = `
var _never bool

func _keep(unsafe.Pointer) {}

func _panic(value any) { panic(value) }

func _fail(at *rt.Site, message string) { panic(rt.NewPanic(at, message)) }
`

func (f *function) keepsFrame() bool { return f.Debug && !f.Library }

// openFrame declares the named locals, and begins the block that holds the body.
func (f *function) openFrame() {
	named := map[string]Variable{}
	for _, local := range f.Locals {
		v := &f.variables[local.ID]
		switch {
		case local.Name == "":
		case local.ID < len(f.Params):
			named[v.name] = Variable{local, -1}
		case v.home != nil:
			named[v.name] = Variable{local, len(f.kept)}
			f.kept[local], f.keptIn[v.home.list] = len(f.kept), append(f.keptIn[v.home.list], len(f.kept))
			f.line("\tvar %s %s", v.name, f.goType(local.Type))
		}
	}
	f.output.Locals[f.Func] = named
	f.line("\tvar %s struct { %s int32; %s [%d]bool }", Frame, FrameOffset, FrameAssigned, len(f.kept))
	f.line("{")
}

// closeFrame ends that block.
func (f *function) closeFrame() {
	f.stmt = nil
	f.line("}")
	f.line("keep:")
	f.line("\t_keep(unsafe.Pointer(&%s))", Frame)
	for _, local := range f.Locals {
		if _, named := f.output.Locals[f.Func][f.variables[local.ID].name]; named {
			f.line("\t_keep(unsafe.Pointer(&%s))", f.nameOf(local))
		}
	}
	f.line("\tpanic(\"unreachable\")")
}

// keepAlive makes every variable live on the way here.
func (f *function) keepAlive() {
	if f.keepsFrame() {
		f.line("if _never { goto keep }")
	}
}

// panicking returns a statement that panics with a value.
func (f *function) panicking(format string, args ...any) string {
	if f.keepsFrame() {
		return "_panic(" + fmt.Sprintf(format, args...) + "); goto keep"
	}
	return "panic(" + fmt.Sprintf(format, args...) + ")"
}

// noteEntry notes that the variables of a list of statements have no values yet.
func (f *function) noteEntry(body []ir.Stmt) {
	if len(body) == 0 {
		return
	}
	var resets []string
	for _, index := range f.keptIn[&body[0]] {
		resets = append(resets, fmt.Sprintf("%s.%s[%d] = false", Frame, FrameAssigned, index))
	}
	if resets != nil {
		f.line("%s", strings.Join(resets, "; "))
	}
}

// noteOffset notes where a statement is, unless that is in another file, as a default argument can be.
func (f *function) noteOffset(s ir.Stmt) {
	if at := s.Pos(); f.keepsFrame() && at.IsValid() && at.File == f.Span.File {
		f.line("%s.%s = %d", Frame, FrameOffset, at.Start)
	}
}

// noteAssignment follows a statement that may have given a variable its value.
func (f *function) noteAssignment(s ir.Stmt) {
	if index, kept := f.kept[ir.Dst(s)]; kept {
		f.line("%s.%s[%d] = true", Frame, FrameAssigned, index)
	}
}
