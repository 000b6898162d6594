package ir

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Verify reports each way in which p breaks the rules of this package. It is for
// tests: a failure is a fault of the compiler, never of the user's program.
func Verify(p *Program) error {
	v := &verifier{program: p, reached: map[*Func]bool{}, usedTypes: map[*Type]bool{}, usedGlobals: map[*Global]bool{}}
	v.where = func() string { return "program" }
	if p.Init == nil || p.Main == nil {
		return errors.New("program: Init or Main is missing")
	}
	v.require(len(p.Init.Params) == 0 && p.Init.Result == nil, "Init has parameters or a result")
	v.require(len(p.Main.Params) == 0 && p.Main.Result == Basic(I32), "Main has parameters or does not return int")
	v.useFunc(p.Init)
	v.useFunc(p.Main)
	for i := 0; i < len(v.queue); i++ {
		v.function(v.queue[i])
	}
	v.where = func() string { return "program" }
	for i, f := range p.Funcs {
		v.require(f.ID == i && v.reached[f], "function %s is misnumbered or unreachable", f.Name)
	}
	for i, t := range p.Types {
		v.require(t.ID == i && v.usedTypes[t], "type %s is misnumbered or unused", t)
	}
	for i, g := range p.Globals {
		v.require(g.ID == i && v.usedGlobals[g], "global %s is misnumbered or unused", g)
	}
	return errors.Join(v.faults...)
}

type verifier struct {
	program     *Program
	queue       []*Func
	reached     map[*Func]bool
	usedTypes   map[*Type]bool
	usedGlobals map[*Global]bool
	faults      []error
	where       func() string

	fn     *Func
	blocks map[*Block]*blockExit // those that enclose the current statement
}

// assigned is the set of locals that have a value on every path to a point, or
// nil if no path leads there.
type assigned map[*Local]bool

func (a assigned) meet(b assigned) assigned {
	if a == nil {
		return b
	}
	if b != nil {
		maps.DeleteFunc(a, func(l *Local, _ bool) bool { return !b[l] })
	}
	return a
}

type blockExit struct{ assigned assigned }

func (v *verifier) require(ok bool, format string, args ...any) bool {
	if !ok {
		v.faults = append(v.faults, fmt.Errorf("%s: %s", v.where(), fmt.Sprintf(format, args...)))
	}
	return ok
}

func listed[T any](list []*T, id int, item *T) bool {
	return 0 <= id && id < len(list) && list[id] == item
}

func (v *verifier) useFunc(f *Func) {
	if !v.reached[f] {
		v.require(listed(v.program.Funcs, f.ID, f), "function %s is not listed", f.Name)
		v.reached[f] = true
		v.queue = append(v.queue, f)
	}
}

func (v *verifier) useType(t *Type) {
	if !v.require(t != nil && t.Kind != Void, "a value has no type") || v.usedTypes[t] {
		return
	}
	v.usedTypes[t] = true
	if t.Kind <= Text && t == Basic(t.Kind) {
		return
	}
	v.require(listed(v.program.Types, t.ID, t), "type %s is not listed", t)
	v.require(t.Kind > Text || t.Kind.IsInteger() && t.Cases != nil, "%s repeats a basic type", t)
	v.require(!t.Shared || t.Kind == Object, "%s is shared but no Object", t)
	v.require(!t.Counted || Object <= t.Kind && t.Kind <= Buffer, "%s cannot be counted", t)
	for _, f := range t.Fields {
		v.useType(f.Type)
	}
	for _, p := range t.Params {
		v.useType(p)
	}
	if t.Result != nil {
		v.useType(t.Result)
	}
	if t.Kind == Buffer || t.Kind == Atomic || t.Kind == Lock || t.Kind == Cell {
		v.useType(t.Elem)
	}
	if f := t.Invoke; f != nil {
		v.require(t.Kind == Object && len(f.Params) > 0 && f.Params[0].Type == t, "Invoke of %s does not take it", t)
		v.useFunc(f)
	}
	if f := t.Drop; f != nil {
		v.require(t.Counted && len(f.Params) == 1 && f.Params[0].Type == t && f.Result == nil, "%s has a wrong Drop", t)
		v.useFunc(f)
	}
}

func (v *verifier) useGlobal(g *Global) {
	if v.usedGlobals[g] {
		return
	}
	v.usedGlobals[g] = true
	v.require(listed(v.program.Globals, g.ID, g), "global %s is not listed", g)
	v.useType(g.Type)
	if g.Initial != nil {
		v.require(g.ThreadLocal && g.Initial.Type == g.Type, "%s has a wrong initial value", g)
		v.constant(g.Initial)
	}
}

func (v *verifier) function(f *Func) {
	v.fn, v.blocks = f, map[*Block]*blockExit{}
	v.where = f.label
	for i, l := range f.Locals {
		v.require(l.ID == i, "%s is misnumbered", l)
		v.require(!l.ByRef || i == 0 && len(f.Params) > 0 && l.Type.Kind == Record, "%s cannot be ByRef", l)
		v.useType(l.Type)
	}
	v.require(len(f.Params) <= len(f.Locals) && slices.Equal(f.Params, f.Locals[:len(f.Params)]), "parameters are not the first locals")
	if f.Result != nil {
		v.useType(f.Result)
	}
	state := assigned{}
	for _, p := range f.Params {
		state[p] = true
	}
	state = v.body(f.Body, state)
	v.where = f.label
	v.require(state == nil, "a path runs off the end")
}

func (v *verifier) body(body []Stmt, state assigned) assigned {
	for _, s := range body {
		fn := v.fn
		v.where = func() string {
			return fmt.Sprintf("%s at %s: %s", fn.label(), s.Pos().Position(), (&printer{blocks: map[*Block]int{}}).line(s))
		}
		if !v.require(state != nil, "unreachable") {
			return nil
		}
		if v.parts(s, state) {
			v.types(s)
		}
		state = v.flow(s, state)
	}
	return state
}

// parts checks the operands, place and destination of s, and reports whether
// they are sound enough to be asked for their types.
func (v *verifier) parts(s Stmt, state assigned) bool {
	before := len(v.faults)
	Operands(s, func(slot *Operand) {
		switch x := (*slot).(type) {
		case *Local:
			v.require(!x.ByRef, "a ByRef local is an operand")
		case *Const:
			v.constant(x)
		default:
			v.require(false, "an operand is missing")
		}
	})
	Uses(s, func(l *Local) {
		v.require(listed(v.fn.Locals, l.ID, l), "%s is foreign", l)
		v.require(state[l], "%s may be unassigned", l)
	})
	if place := PlaceOf(s); place != nil {
		v.place(*place)
	}
	if dst := Dst(s); dst != nil {
		v.require(listed(v.fn.Locals, dst.ID, dst) && !dst.ByRef, "%s cannot be a destination", dst)
	} else if DstSlot(s) != nil {
		switch s.(type) {
		case *Call, *Invoke, *Builtin:
		default:
			v.require(false, "the destination is missing")
		}
	}
	return len(v.faults) == before
}

func (v *verifier) constant(c *Const) {
	v.useType(c.Type)
	switch kind := c.Type.Kind; {
	case c.Static != nil:
		v.useType(c.Static)
		v.require(c.Static.Kind == Object && fits(c.Static, c.Type), "static %s is no %s", c.Static, c.Type)
	case kind == Bool:
		v.require(c.Bits <= 1, "a Bool is %d", c.Bits)
	case kind.IsInteger():
		v.require(c.Bits == kind.Extend(c.Bits), "%s does not fit %s", c, c.Type)
	case !kind.IsFloat():
		v.require(c.Bits == 0, "a constant %s has bits", c.Type)
	}
	v.require(c.Text == "" || c.Type.Kind == Text, "a constant %s has text", c.Type)
}

func (v *verifier) place(p Place) {
	if !v.require((p.Local == nil) != (p.Global == nil), "a place needs one root") {
		return
	}
	if p.Global != nil {
		v.useGlobal(p.Global)
	}
	t := Place{Local: p.Local, Global: p.Global}.Type()
	for _, s := range p.Path {
		ok := (t.Kind == Record || t.Kind == Object) && 0 <= s.Field && s.Field < len(t.Fields)
		if s.Index != nil {
			ok = t.Kind == Buffer && s.Index.OperandType() == Basic(U64)
		}
		if !v.require(ok, "a selector does not fit %s", t) {
			return
		}
		t = t.Select(s)
	}
}

// flow returns what is assigned after s. A loop needs one pass: later passes
// only begin with more assigned.
func (v *verifier) flow(s Stmt, state assigned) assigned {
	switch s := s.(type) {
	case *If:
		then := v.body(s.Then, maps.Clone(state))
		return then.meet(v.body(s.Else, state))
	case *Block:
		exit := &blockExit{}
		v.blocks[s] = exit
		state = v.body(s.Body, state)
		delete(v.blocks, s)
		if s.Loop {
			return exit.assigned
		}
		return state.meet(exit.assigned)
	case *Break:
		if exit := v.blocks[s.Target]; v.require(exit != nil, "the target does not enclose it") {
			exit.assigned = exit.assigned.meet(state)
		}
		return nil
	case *Continue:
		v.require(v.blocks[s.Target] != nil && s.Target.Loop, "the target is no enclosing loop")
		return nil
	case *Return, *Fail:
		return nil
	case *Store:
		if s.Place.Local != nil {
			state[s.Place.Local] = true
		}
	}
	if dst := Dst(s); dst != nil {
		state[dst] = true
	}
	return state
}
