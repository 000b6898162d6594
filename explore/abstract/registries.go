package abstract

import (
	"slices"
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/opaque"
)

// A registry is a map of sums, in a field, that nothing depends on: not even on which keys it has. The
// program only adds to its values, and asks for its keys only to choose among code without a lasting
// effect. So the variant has no map there, and runs all of that code once, on any key and value.
type registry struct {
	*plan
	at       field
	sum      *opaque.Source
	replaces map[ir.Stmt]func(w *writer, lock *opaque.Source)
}

// newRegistry returns nil unless a field is one.
func (p *plan) newRegistry(at field) *registry {
	t := at.of.Fields[at.index].Type
	r := &registry{p, at, p.slots[t], map[ir.Stmt]func(*writer, *opaque.Source){}}
	if container, _, _ := strings.Cut(t.Name, "<"); r.sum == nil || !slices.Contains([]string{"HashMap", "OrderedMap", "Map"}, container) {
		return nil
	}
	for _, f := range p.program.Funcs {
		if !r.suits(f) {
			return nil
		}
	}
	return r
}

// A use is a function's statements, by the locals that they read and assign.
type use struct{ readers, writers map[*ir.Local][]ir.Stmt }

func usesIn(body []ir.Stmt) use {
	u := use{map[*ir.Local][]ir.Stmt{}, map[*ir.Local][]ir.Stmt{}}
	ir.Walk(body, func(s ir.Stmt) {
		ir.Uses(s, func(l *ir.Local) { u.readers[l] = append(u.readers[l], s) })
		u.writers[ir.Dst(s)] = append(u.writers[ir.Dst(s)], s)
	})
	return u
}

// only returns the one statement that reads a local, if that is assigned once too.
func (u use) only(l *ir.Local) ir.Stmt {
	if len(u.readers[l]) != 1 || len(u.writers[l]) != 1 {
		return nil
	}
	return u.readers[l][0]
}

// suits reports whether f uses the field only as a registry, and notes how to do without it.
func (r *registry) suits(f *ir.Func) bool {
	var uses []ir.Stmt
	ir.Walk(f.Body, func(s ir.Stmt) {
		made, _ := s.(*ir.New)
		if place := ir.PlaceOf(s); place != nil && r.crosses(*place) || made != nil && made.Dst.Type == r.at.of && made.Fields != nil {
			uses = append(uses, s)
		}
	})
	if uses == nil {
		return true
	}
	u := usesIn(f.Body)
	for _, param := range f.Params {
		u.writers[param] = append(u.writers[param], nil) // the caller
	}
	return !slices.ContainsFunc(uses, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Store: // of a new map, which has no other name
			fresh, _ := s.Src.(*ir.Local)
			if fieldOf(s.Place) != r.at || u.only(fresh) == nil {
				return true
			}
			made, _ := u.writers[fresh][0].(*ir.Call)
			return made == nil || made.Func.Name != fresh.Type.Name || slices.ContainsFunc(made.Args, func(a ir.Operand) bool { return !a.OperandType().Kind.IsInteger() })
		case *ir.Load:
			call, _ := u.only(s.Dst).(*ir.Call)
			return fieldOf(s.Place) != r.at || call == nil || bytecode.IsUsers(call.Func) || len(call.Args) == 0 || call.Args[0] != ir.Operand(s.Dst) || !r.replace(f, u, call)
		}
		return true
	})
}

func (r *registry) crosses(place ir.Place) bool {
	for ; len(place.Path) > 0; place.Path = place.Path[:len(place.Path)-1] {
		if fieldOf(place) == r.at {
			return true
		}
	}
	return false
}

// isKey reports whether keys of a type are compared and hashed by the library alone.
func isKey(t *ir.Type) bool {
	return isString(t) || t.Kind.IsInteger() && kindOf(t) != ir.Void || t.Library && t.Name == "StringConstant"
}

// replace notes what stands for a call of one of the map's methods, and reports whether anything can.
func (r *registry) replace(f *ir.Func, u use, call *ir.Call) bool {
	if len(call.Args) > 1 && !isKey(call.Args[1].OperandType()) {
		return false
	}
	instead := func(s ir.Stmt, write func(w *writer)) bool {
		r.replaces[s] = func(w *writer, _ *opaque.Source) { write(w) }
		return true
	}
	checkKey := func(w *writer) { // which may be null
		if key, _ := call.Args[1].(*ir.Local); isString(call.Args[1].OperandType()) {
			if key == nil {
				key = w.temporary(call.Args[1].OperandType())
				w.add(&ir.Move{Dst: key, Src: call.Args[1]})
			}
			w.add(&ir.Load{Dst: w.temporary(ir.Basic(ir.Text)), Place: ir.Place{Local: key, Path: []ir.Selector{{}}}})
		}
	}
	switch method := call.Func.Short; {
	case setsElement(call) && len(u.readers[call.Dst]) == 0:
		return instead(call, func(w *writer) { checkKey(w); w.filter(opaque.SumOp, r.sum, call.Args[2]) })
	case call.Dst == nil:
	case (method == "[]" || method == "get") && len(call.Args) == 2:
		return instead(call, func(w *writer) { checkKey(w); w.add(&ir.Move{Dst: call.Dst, Src: r.value(w, call.Dst.Type)}) })
	case method == "try_get":
		or, _ := u.only(call.Dst).(*ir.Call)
		return or != nil && or.Func.Library && or.Func.Short == "value_or" && or.Dst != nil && instead(call, checkKey) &&
			instead(or, func(w *writer) { w.add(&ir.Move{Dst: or.Dst, Src: w.filter(opaque.SumOp, r.sum, or.Args[1])}) })
	case method == "contains":
		branch, _ := u.only(call.Dst).(*ir.If)
		return branch != nil && r.isIdle(u, branch.Then, true) && r.isIdle(u, branch.Else, true) && instead(call, checkKey) &&
			instead(branch, func(w *writer) { w.add(branch.Then...); w.add(branch.Else...) })
	case method == "iterate":
		return r.replaceWalk(f, u, call)
	}
	return false
}

func (r *registry) value(w *writer, t *ir.Type) ir.Operand {
	return w.filter(opaque.SumOp, r.sum, &ir.Const{Type: t})
}

// replaceWalk is replace for a loop over the map.
func (r *registry) replaceWalk(f *ir.Func, u use, iterate *ir.Call) (found bool) {
	eachList(f.Body, func(list []ir.Stmt) {
		i := slices.Index(list, ir.Stmt(iterate))
		if i < 0 || i+1 == len(list) {
			return
		}
		loop, _ := list[i+1].(*ir.Block)
		if loop == nil || !loop.Loop || len(loop.Body) < 3 || !slices.Equal(u.readers[iterate.Dst], []ir.Stmt{loop.Body[0], loop.Body[2]}) {
			return
		}
		next, _ := loop.Body[0].(*ir.Call)
		test, _ := loop.Body[1].(*ir.If)
		current, _ := loop.Body[2].(*ir.Call)
		if next == nil || test == nil || current == nil || next.Func.Short != "next" || current.Func.Short != "current" || current.Dst == nil ||
			u.only(next.Dst) != ir.Stmt(test) || len(test.Then) != 0 || len(test.Else) != 1 {
			return
		}
		entry, pass := current.Dst, loop.Body[3:]
		leave, _ := test.Else[0].(*ir.Break)
		if found = leave != nil && leave.Target == loop && isKey(entry.Type.Fields[0].Type) && r.isIdle(u, pass, false) &&
			len(usesIn(pass).readers[entry]) == len(u.readers[entry]); !found {
			return
		}
		r.replaces[iterate] = func(*writer, *opaque.Source) {}
		r.replaces[loop] = func(w *writer, lock *opaque.Source) {
			keys := entry.Type.Fields[0].Type
			key := w.ask(ir.Basic(ir.Text), opaque.AnyOp, constant(lock.ID), constant(uint64(keys.Kind)))
			if isString(keys) {
				text := key
				key = w.temporary(keys)
				w.add(&ir.New{Dst: key, Fields: []ir.Operand{text}})
			} else if keys.Kind.IsInteger() {
				key = w.ask(keys, opaque.AnyOp, constant(lock.ID), kindArgument(keys))
			}
			w.add(&ir.New{Dst: entry, Fields: []ir.Operand{key, r.value(w, entry.Type.Fields[1].Type)}})
			w.add(pass...)
		}
	})
	return found
}

// isIdle reports whether some code has no effect that outlasts it, but to print, to fail, or if it may to set the map's values.
func (r *registry) isIdle(all use, code []ir.Stmt, sets bool) bool {
	idle, own := true, usesIn(code)
	for local, writers := range own.writers {
		idle = idle && (local == nil || len(writers) == len(all.writers[local]) && len(own.readers[local]) == len(all.readers[local]))
	}
	ofMap := func(call *ir.Call) bool {
		receiver, _ := call.Args[0].(*ir.Local)
		if receiver == nil || len(all.writers[receiver]) != 1 {
			return false
		}
		load, _ := all.writers[receiver][0].(*ir.Load)
		return load != nil && fieldOf(load.Place) == r.at && (sets || !setsElement(call))
	}
	ir.Walk(code, func(s ir.Stmt) {
		switch s := s.(type) {
		case *ir.Move, *ir.Load, *ir.Binary, *ir.Unary, *ir.Convert, *ir.If:
		case *ir.New:
			idle = idle && isString(s.Dst.Type)
		case *ir.Builtin:
			idle = idle && (s.Op == ir.TextConcat || s.Op == ir.CopyBegin || s.Op == ir.CopyEnd)
		case *ir.Call:
			idle = idle && !bytecode.IsUsers(s.Func) && s.This == nil && len(s.Args) > 0 && (makesText(s) || ofMap(s))
		default:
			idle = false
		}
	})
	return idle
}

// makesText reports whether a call of the library only makes, or prints, a text of numbers and texts.
func makesText(call *ir.Call) bool {
	plain := !slices.ContainsFunc(call.Args, func(a ir.Operand) bool {
		t := a.OperandType()
		return !isKey(t) && kindOf(t) == ir.Void && t.Kind != ir.Bool && t.Kind != ir.U8
	})
	name := call.Func.Name
	return plain && (slices.Contains(formatters, call.Func.Short) || call.Func.Short == "to_string" || name == "print" || name == "String.+" || name == "copy String")
}
