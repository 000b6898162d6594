package abstract

import (
	"maps"
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched/vm/opaque"
)

// plainUses are the intrinsics that a lock may be given, if it is to be left out.
var plainUses = []ir.Intrinsic{ir.LockAcquire, ir.LockRelease, ir.LockHeld, ir.LockValue}

// findLocks makes a source of the locks around each struct that holds only numbers and registries, and has a sum.
// They must be used in no other way than to reach its fields, and not by tasks, whose waits let others run.
func (p *plan) findLocks() {
	registries := map[*ir.Type][]*registry{}
	for _, lock := range p.program.Types {
		t := lock.Elem
		if lock.Kind != ir.Lock || t.Kind != ir.Object || t.Library || t.Counted || t.Shared {
			continue
		}
		suits, sums := true, false
		for i, member := range t.Fields {
			if sums = sums || p.fields[field{t, i}] != nil; kindOf(member.Type) != ir.Void {
				continue
			}
			r := p.newRegistry(field{t, i})
			registries[t], suits, sums = append(registries[t], r), suits && r != nil, true
		}
		if suits && sums {
			p.locks[t] = nil
		}
	}
	for _, f := range p.program.Funcs {
		ir.Walk(f.Body, func(s ir.Stmt) {
			switch s := s.(type) {
			case *ir.Call:
				if s.Func.Library && s.Func.Short == "enter" && s.Dst != nil && !onlyFields(f, s.Dst, 0) {
					delete(p.locks, s.Dst.Type)
				}
			case *ir.Builtin:
				if s.Op == ir.FiberResume {
					clear(p.locks)
				}
				for _, arg := range s.Args {
					if t := arg.OperandType(); t.Kind == ir.Lock && !slices.Contains(plainUses, s.Op) {
						delete(p.locks, t.Elem)
					}
				}
			}
		})
	}
	for _, t := range p.program.Types {
		if _, suits := p.locks[t.Elem]; suits && t.Kind == ir.Lock {
			lock := p.source(opaque.Lock, t.Elem.Name, source.Span{})
			p.locks[t.Elem] = lock
			for i := 0; lock != nil && i < len(registries[t.Elem]); i++ {
				for s, write := range registries[t.Elem][i].replaces {
					p.rewrite(s, func(w *writer) { write(w, lock) })
				}
			}
		}
	}
	for _, s := range p.table.Sources() { // a lock that has lost its last sum is kept
		if s.Kind == opaque.Lock && !slices.Contains(slices.Collect(maps.Values(p.locks)), s) {
			s.Level = opaque.Exact
		}
	}
}

// onlyFields reports whether f uses a reference only to reach fields, itself or in what it calls, and to test it for null.
func onlyFields(f *ir.Func, ref *ir.Local, depth int) bool {
	const deepest = 4
	only := depth < deepest
	ir.Walk(f.Body, func(s ir.Stmt) {
		switch s := s.(type) {
		case *ir.Binary:
			_, null := s.Y.(*ir.Const)
			only = only && (null || !mentions(s, ref))
		case *ir.Call:
			for i, arg := range s.Args {
				only = only && (arg != ir.Operand(ref) || onlyFields(s.Func, s.Func.Params[len(s.Func.Params)-len(s.Args)+i], depth+1))
			}
		default:
			ir.Operands(s, func(operand *ir.Operand) { only = only && *operand != ir.Operand(ref) })
		}
		if place := ir.PlaceOf(s); place != nil && place.Local == ref && len(place.Path) == 0 {
			only = false
		}
	})
	return only
}

// addLock takes in a use of a lock. Whoever would hold one that is left out has a value of its own, with any numbers in it.
func (p *plan) addLock(s *ir.Builtin) {
	t := s.Args[0].OperandType()
	if s.Op != ir.LockNew {
		t = t.Elem
	}
	lock := p.locks[t]
	if lock == nil {
		return
	}
	blur := func(w *writer, object *ir.Local) {
		for i, member := range t.Fields {
			var x ir.Operand
			if kindOf(member.Type) == ir.Void {
				continue
			} else if sum := p.fields[field{t, i}]; sum != nil {
				x = w.filter(opaque.SumOp, sum, &ir.Const{Type: member.Type})
			} else {
				x = w.ask(member.Type, opaque.AnyOp, constant(lock.ID), kindArgument(member.Type))
			}
			w.add(&ir.Store{Place: ir.Place{Local: object, Path: []ir.Selector{{Field: i}}}, Src: x})
		}
	}
	p.rewrite(s, func(w *writer) {
		switch s.Op {
		case ir.LockNew: // an alias of the first value must not show what was in it
			value := w.temporary(t)
			w.add(&ir.Move{Dst: value, Src: s.Args[0]})
			blur(w, value)
			for i, member := range t.Fields {
				if kindOf(member.Type) == ir.Void { // a registry that is null fails here, and not where it is used
					w.add(&ir.Load{Dst: w.temporary(member.Type.Fields[0].Type), Place: ir.Place{Local: value, Path: []ir.Selector{{Field: i}, {}}}})
				}
			}
			w.add(&ir.Builtin{Dst: s.Dst, Op: s.Op, Args: s.Args})
		case ir.LockAcquire:
			w.add(&ir.Builtin{Op: opaque.EnterOp, Args: []ir.Operand{constant(lock.ID)}})
		case ir.LockRelease:
			w.add(&ir.Builtin{Op: opaque.LeaveOp})
		case ir.LockHeld:
			w.add(&ir.Builtin{Dst: s.Dst, Op: opaque.OutsideOp})
		case ir.LockValue:
			w.add(&ir.New{Dst: s.Dst})
			blur(w, s.Dst)
		}
	})
}
