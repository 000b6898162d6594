package abstract

import (
	"math"

	"pepcheck/explore/search"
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

// The least that a proof may assume a run not to exceed.
const (
	fewestAdditions = 1_000_000_000 // to a sum of 64 bits
	fewestWakeups   = 1000          // that are spurious
)

// checkSums returns the sums that might leave their range, after a search that has met no bug. It
// records in the proof what must be assumed of the others.
func (g *guess) checkSums(summary *search.Summary, proof *Proof) (doubtful []*opaque.Source) {
	found := g.Findings()
	lower := func(limit *uint64, to uint64) { *limit = min(*limit-1, to-1) + 1 } // 0 is none
	for _, s := range g.Sources() {
		ledger := g.Ledger(s)
		if ledger.Room == 0 || s.Level == opaque.Exact || s.Level == opaque.Named {
			continue
		}
		proof.Durations = proof.Durations || ledger.Durations
		allowed, stretches := ledger.Allows(), uint64(0) // of a run, in which no state comes twice after an addition
		if summary.SumSteps > 0 && !found.Repeats {
			stretches = allowed / uint64(max(1, found.Additions)) / uint64(1+summary.SumSteps)
			stretches -= min(stretches, found.Entries*(1+found.Passes)) // each pass of a loop starts another
		}
		switch {
		case allowed == math.MaxUint64:
		case found.Counted > 0 && found.Counted <= allowed && !found.Repeats:
		case stretches > 0 && !summary.SumsWake:
		case ledger.Wide && allowed >= fewestAdditions:
			lower(&proof.Additions, allowed)
		case stretches >= fewestWakeups:
			lower(&proof.Wakeups, stretches)
		default:
			doubtful = append(doubtful, s)
		}
	}
	return doubtful
}
