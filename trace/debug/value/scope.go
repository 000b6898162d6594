package value

import (
	"cmp"
	"slices"

	"pepcheck/compiler/gogen"
	"pepcheck/internal/ir"
	"pepcheck/trace/debug/target"
)

// A Scope is what can be named in a frame. It is good until the program runs again.
type Scope struct {
	process *target.Process
	code    *gogen.Output
	thread  target.Memory // the rt.Thread
	locals  []local       // in the order of their declarations
}

type local struct {
	*ir.Local
	place place
}

// NewScope returns the scope of a frame, or with a nil one that of the module variables.
func NewScope(process *target.Process, code *gogen.Output, frame *target.Frame) *Scope {
	s := &Scope{process: process, code: code}
	if frame == nil {
		return s
	}
	variables := frame.Variables()
	s.thread = variables["_t"]
	for name, v := range code.Locals[code.Funcs[frame.Function]] {
		if memory, found := variables[name]; found && isVisible(v, variables[gogen.Frame]) {
			if v.ByRef {
				memory = memory.Deref()
			}
			s.locals = append(s.locals, local{v.Local, place{code, v.Type, memory}})
		}
	}
	slices.SortFunc(s.locals, func(a, b local) int {
		return cmp.Or(cmp.Compare(a.Scope.Start, b.Scope.Start), cmp.Compare(a.ID, b.ID))
	})
	return s
}

// isVisible reports whether a variable has a value, and the running statement can name it.
func isVisible(v gogen.Variable, frame target.Memory) bool {
	if v.Index < 0 {
		return true
	} else if frame.Field(gogen.FrameAssigned).Index(v.Index).Uint() == 0 {
		return false
	}
	at := frame.Field(gogen.FrameOffset).Int()
	return v.Name == "this" || int64(v.Scope.Start) <= at && at < int64(v.Scope.End)
}

// Locals returns the parameters and variables that are not shadowed.
func (s *Scope) Locals() (variables []Variable) {
	for i, l := range s.locals {
		if !slices.ContainsFunc(s.locals[i+1:], func(later local) bool { return later.Name == l.Name }) {
			variables = append(variables, Variable{Name: l.Name, Value: l.place.read()})
		}
	}
	return variables
}

// Globals returns the user's module variables.
func (s *Scope) Globals() (variables []Variable) {
	var names []string
	for name, g := range s.code.Globals {
		if g.Span.IsValid() && !g.Span.File.Library && (!g.ThreadLocal || s.thread.Address != 0) {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b string) int { return s.code.Globals[a].ID - s.code.Globals[b].ID })
	for _, name := range names {
		variables = append(variables, Variable{Name: s.code.Globals[name].Name, Value: s.global(name)})
	}
	return variables
}

func (s *Scope) global(identifier string) Value {
	g := s.code.Globals[identifier]
	memory, found := target.Memory{}, true
	if g.ThreadLocal {
		memory = s.thread.Field("Locals").As("*main.threadLocals").Field(identifier)
	} else if memory = s.process.Global("main", identifier); memory.Address == 0 {
		found = s.process.Fault() == nil // the linker drops a variable that nothing reads
	}
	if !found {
		return Value{Type: g.Type.Name, text: "unused"}
	}
	return place{s.code, g.Type, memory}.read()
}

// lookup finds a local, a field of this, or a module variable.
func (s *Scope) lookup(name string) (Value, bool) {
	for _, l := range slices.Backward(s.locals) {
		if l.Name == name {
			return l.place.read(), true
		}
	}
	for _, l := range s.locals {
		if field := l.place.field(name); l.Name == "this" && field.typ != nil {
			return field.read(), true
		}
	}
	for _, v := range s.Globals() {
		if v.Name == name {
			return v.Value, true
		}
	}
	return Value{}, false
}
