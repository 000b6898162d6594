package abstract

import (
	"math"
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched/vm/opaque"
)

// A field is one of a struct's.
type field struct {
	of    *ir.Type
	index int
}

// fieldOf returns the field that a place ends in, if any.
func fieldOf(place ir.Place) field {
	last := len(place.Path) - 1
	if last < 0 || place.Path[last].Index != nil {
		return field{}
	}
	return field{ir.Place{Local: place.Local, Global: place.Global, Path: place.Path[:last]}.Type(), place.Path[last].Field}
}

// addition returns the operand that a statement adds to or subtracts from, if it is of a kind that can be a sum.
func addition(s ir.Stmt) *ir.Local {
	var x ir.Operand
	switch s := s.(type) {
	case *ir.Binary:
		if s.Op == ir.Add || s.Op == ir.Sub || s.Op == ir.Inc || s.Op == ir.Dec {
			x = s.X
		}
	case *ir.Call:
		if s.Func.Library && s.Func.Name == "Duration.+" && s.Dst != nil {
			x = s.Args[0]
		}
	}
	if local, _ := x.(*ir.Local); local != nil && (kindOf(local.Type).IsFloat() || kindOf(local.Type).IsInteger() && kindOf(local.Type).Bits() >= 32) {
		return local
	}
	return nil
}

// findSums makes a source of each field, variable and kind of element that f adds to.
func (p *plan) findSums(f *ir.Func) {
	made, compared := map[*ir.Local]ir.Stmt{}, map[ir.Operand]bool{}
	ir.Walk(f.Body, func(s ir.Stmt) {
		if test, _ := s.(*ir.Binary); test != nil && ir.Eq <= test.Op && test.Op <= ir.Ge {
			compared[test.X], compared[test.Y] = true, true
		}
	})
	sum := func(name string, at source.Span) *opaque.Source {
		return unlessExact(p.table.Source(opaque.Key{Kind: opaque.Sum, Name: name}, at))
	}
	// addedTo returns the addition whose result an operand is, and its first operand.
	addedTo := func(operand ir.Operand) (ir.Stmt, *ir.Local) {
		local, _ := operand.(*ir.Local)
		return made[local], addition(made[local])
	}
	variables := map[*ir.Local]*opaque.Source{}
	variable := func(x *ir.Local) {
		if x.Name != "" && !compared[x] {
			variables[x] = p.source(opaque.Sum, x.Name, x.Scope)
		}
	}
	ir.Walk(f.Body, func(s ir.Stmt) {
		switch s := s.(type) {
		case *ir.Store:
			_, x := addedTo(s.Src)
			if load, _ := made[x].(*ir.Load); load != nil && fieldOf(load.Place) == fieldOf(s.Place) {
				if at := fieldOf(s.Place); at.of != nil && !at.of.Library {
					p.fields[at] = sum(at.of.Name+"."+at.of.Fields[at.index].Name, s.Span)
				}
			}
		case *ir.Move:
			if _, x := addedTo(s.Src); x == s.Dst {
				variable(x)
			}
		case *ir.Binary:
			if addition(s) == s.Dst {
				variable(s.Dst)
			}
		case *ir.Call:
			if !setsElement(s) {
				break
			}
			adds, x := addedTo(s.Args[len(s.Args)-1])
			binary, _ := adds.(*ir.Binary)
			if get, _ := made[x].(*ir.Call); binary != nil && get != nil && get.Func.Library {
				container := s.Args[0].OperandType()
				if p.slots[container] = sum(elementsOf+container.Name, s.Span); p.slots[container] != nil {
					p.keepAsSum(binary, p.slots[container])
				}
			}
		}
		if dst := ir.Dst(s); dst != nil {
			made[dst] = s
		}
	})
	ir.Walk(f.Body, func(s ir.Stmt) {
		if source := variables[ir.Dst(s)]; source != nil {
			p.keepAsSum(s, source)
		}
	})
}

// elementsOf starts the name of the source for the elements of a type of container.
const elementsOf = "the elements of each "

// keepAsSum makes a sum of the result of a Move or a Binary.
func (p *plan) keepAsSum(s ir.Stmt, source *opaque.Source) {
	var same ir.Stmt
	switch s := s.(type) {
	case *ir.Move:
		same = &ir.Move{Dst: s.Dst, Src: s.Src}
	case *ir.Binary:
		same = &ir.Binary{Dst: s.Dst, Op: s.Op, X: s.X, Y: s.Y, Wrap: s.Wrap}
	default:
		return
	}
	p.rewrite(s, func(w *writer) {
		w.add(same)
		w.add(&ir.Move{Dst: ir.Dst(s), Src: w.filter(opaque.SumOp, source, ir.Dst(s))})
	})
}

// setsElement reports whether a call puts its last argument in one of the library's containers.
func setsElement(s *ir.Call) bool {
	switch s.Func.Short {
	case "[]", "insert", "resize":
		return s.Func.Library && len(s.Args) == 3
	}
	return s.Func.Library && s.Func.Short == "append" && len(s.Args) == 2
}

// addElement makes sums of a container's first values too, or the states would tell which have been added to.
func (p *plan) addElement(f *ir.Func, s *ir.Call) {
	if f.Library || !setsElement(s) {
		return
	}
	if source := p.slots[s.Args[0].OperandType()]; source != nil && source.Level == opaque.Vague && kindOf(s.Args[len(s.Args)-1].OperandType()) != ir.Void {
		p.rewrite(s, func(w *writer) {
			call := unplaced(s)
			call.Args[len(s.Args)-1] = w.filter(opaque.SumOp, source, s.Args[len(s.Args)-1])
			w.add(call)
		})
	}
}

// findLocks makes a source of the locks around each struct that holds only numbers, some of them sums.
// They must be used in no other way than to reach its fields, and not by tasks, whose waits let others run.
func (p *plan) findLocks() {
	for at, sum := range p.fields {
		numbers := !slices.ContainsFunc(at.of.Fields, func(f ir.Field) bool { return kindOf(f.Type) == ir.Void })
		if sum != nil && numbers && at.of.Kind == ir.Object && !at.of.Counted && !at.of.Shared {
			p.locks[at.of] = nil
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
				switch {
				case s.Op == ir.FiberResume || s.Op == ir.FiberNew:
					clear(p.locks)
				case s.Op == ir.LockTry || s.Op == ir.LockSwap || s.Op == ir.ConditionNew || s.Op == ir.Contents:
					delete(p.locks, s.Args[0].OperandType().Elem)
				}
			}
		})
	}
	for _, t := range p.program.Types {
		if _, suits := p.locks[t.Elem]; suits && t.Kind == ir.Lock {
			p.locks[t.Elem] = p.source(opaque.Lock, t.Elem.Name, source.Span{})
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
			if sum := p.fields[field{t, i}]; sum != nil {
				x = w.filter(opaque.SumOp, sum, &ir.Const{Type: member.Type})
			} else {
				x = w.ask(member.Type, opaque.AnyOp, constant(lock.ID), kindArgument(member.Type))
			}
			w.add(&ir.Store{Place: ir.Place{Local: object, Path: []ir.Selector{{Field: i}}}, Src: x})
		}
	}
	p.rewrite(s, func(w *writer) {
		switch s.Op {
		case ir.LockNew: // an alias of the first value must not show what was in it, and null is not the same
			value := w.temporary(t)
			w.add(&ir.Move{Dst: value, Src: s.Args[0]})
			blur(w, value)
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

// fewestAdditions is the least that a proof may assume a run not to exceed, for a sum of 64 bits.
const fewestAdditions = 1_000_000_000

// checkSums refutes the sums that might leave their range, given that no run has more than so many steps
// that add to one; 0 if there is no such bound. It returns what it has to assume of the others.
func checkSums(table *opaque.Table, steps int64) (mostAdditions uint64, durations bool) {
	found := table.Findings()
	for _, s := range table.Sources() {
		ledger := table.Ledger(s)
		if ledger.Room == 0 || s.Level == opaque.Exact || s.Level == opaque.Named {
			continue
		}
		durations = durations || ledger.Durations
		switch allowed := ledger.Allows(); {
		case allowed == math.MaxUint64:
		case steps > 0 && !found.Repeats && uint64(steps) < allowed/uint64(max(1, found.Additions)):
		case ledger.Wide && allowed >= fewestAdditions:
			mostAdditions = min(mostAdditions-1, allowed-1) + 1
		default:
			table.RefuteSource(s)
		}
	}
	return mostAdditions, durations
}
