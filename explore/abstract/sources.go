package abstract

import (
	"slices"
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/opaque"
)

// A plan is the statements that take a program's values from the sources that are not exact.
// Which statements those are is a matter of speed alone, but for the conditions that are marked.
type plan struct {
	program  *ir.Program
	table    *opaque.Table
	rewrites map[ir.Stmt]bytecode.Rewrite
	ignores  map[ir.Stmt]bool // the statements whose operands no longer matter

	fields map[field]*opaque.Source    // that are added to
	slots  map[*ir.Type]*opaque.Source // the containers whose elements are
	locks  map[*ir.Type]*opaque.Source // by the type of their value
	logs   bool                        // some source is opaque.Logged
}

func newPlan(program *ir.Program, table *opaque.Table) *plan {
	p := &plan{
		program: program, table: table, rewrites: map[ir.Stmt]bytecode.Rewrite{}, ignores: map[ir.Stmt]bool{},
		fields: map[field]*opaque.Source{}, slots: map[*ir.Type]*opaque.Source{}, locks: map[*ir.Type]*opaque.Source{},
	}
	for _, f := range program.Funcs {
		if !f.Library {
			p.findSums(f)
			p.findCounters(f)
			p.findLogged(f)
		}
	}
	p.findLocks()
	for _, f := range program.Funcs {
		eachList(f.Body, func(list []ir.Stmt) {
			for i, s := range list {
				if call, calls := s.(*ir.Call); calls && call.Func.Name == "Instant.now" && call.Func.Library {
					p.findDifferences(call, list[i+1:])
				}
				p.add(f, s)
			}
		})
	}
	table.Ordered = orderedKeys(program)
	return p
}

// source returns the source of a kind at a place, or nil if that is exact.
func (p *plan) source(kind opaque.Kind, name string, at source.Span) *opaque.Source {
	return unlessExact(p.table.Source(opaque.Key{Kind: kind, Name: name, Places: [3]opaque.Place{opaque.PlaceOf(at)}}, at))
}

func unlessExact(s *opaque.Source) *opaque.Source {
	if s.Level == opaque.Exact {
		return nil
	}
	return s
}

// A writer makes the statements of a bytecode.Rewrite.
type writer struct {
	temporary func(*ir.Type) *ir.Local
	list      []ir.Stmt
}

// rewrite has write stand for a statement, unless something does already.
func (p *plan) rewrite(s ir.Stmt, write func(w *writer)) {
	if p.rewrites[s] == nil {
		p.rewrites[s] = func(temporary func(*ir.Type) *ir.Local) []ir.Stmt {
			w := &writer{temporary: temporary}
			write(w)
			return w.list
		}
	}
}

func (w *writer) add(s ...ir.Stmt) { w.list = append(w.list, s...) }

// ask adds a call of an intrinsic, and returns its result.
func (w *writer) ask(result *ir.Type, op ir.Intrinsic, args ...ir.Operand) *ir.Local {
	dst := w.temporary(result)
	w.add(&ir.Builtin{Dst: dst, Op: op, Args: args})
	return dst
}

// try gives dst the result of an intrinsic, unless that is 0: then it runs a statement, if there is one.
func (w *writer) try(dst *ir.Local, otherwise ir.Stmt, op ir.Intrinsic, args ...ir.Operand) {
	if otherwise == nil {
		w.add(&ir.Builtin{Dst: dst, Op: op, Args: args})
		return
	}
	result := w.ask(ir.Basic(ir.Text), op, args...) // as a reference, so that testing it is no use of a number
	w.add(&ir.If{Cond: result, Then: []ir.Stmt{&ir.Move{Dst: dst, Src: result}}, Else: []ir.Stmt{otherwise}})
}

func constant(n uint64) *ir.Const { return &ir.Const{Type: ir.Basic(ir.U64), Bits: n} }

// kindOf returns the kind of number that a type is, or is a wrapper of; ir.Void if none.
func kindOf(t *ir.Type) ir.Kind {
	switch {
	case t.Library && (t.Name == "Duration" || t.Name == "Instant"):
		return ir.U64
	case t.Cases == nil && opaque.CanBe(t.Kind):
		return t.Kind
	}
	return ir.Void
}

func kindArgument(t *ir.Type) *ir.Const { return constant(uint64(kindOf(t))) }

// filter returns what an intrinsic of a source makes of a number.
func (w *writer) filter(op ir.Intrinsic, s *opaque.Source, x ir.Operand) ir.Operand {
	return w.ask(x.OperandType(), op, constant(s.ID), kindArgument(x.OperandType()), x)
}

// unplaced returns a copy of a call that a Rewrite may use.
func unplaced(call *ir.Call) *ir.Call {
	return &ir.Call{Dst: call.Dst, Func: call.Func, This: call.This, Args: slices.Clone(call.Args)}
}

// add takes in a statement of f.
func (p *plan) add(f *ir.Func, s ir.Stmt) {
	switch s := s.(type) {
	case *ir.New:
		p.addNew(f, s)
	case *ir.Store:
		if sum := p.fields[fieldOf(s.Place)]; sum != nil {
			p.rewrite(s, func(w *writer) { w.add(&ir.Store{Place: s.Place, Src: w.filter(opaque.SumOp, sum, s.Src)}) })
		}
	case *ir.Builtin:
		p.addBuiltin(f, s)
	case *ir.Call:
		if !bytecode.IsUsers(s.Func) {
			p.addTime(f, s)
			p.addText(f, s)
			p.addElement(f, s)
			p.addExtreme(s)
		}
	}
}

func (p *plan) addNew(f *ir.Func, s *ir.New) {
	t := s.Dst.Type
	sources := make([]*opaque.Source, len(t.Fields))
	for i, member := range t.Fields {
		sources[i] = p.fields[field{t, i}]
		if kind := kindOf(member.Type); t.Invoke != nil && !f.Library && s.Fields != nil && kind == member.Type.Kind && kind.IsInteger() && kind.Bits() >= 32 {
			sources[i] = p.source(opaque.Captured, member.Name, s.Span)
		}
	}
	if !slices.ContainsFunc(sources, func(s *opaque.Source) bool { return s != nil }) {
		return
	}
	p.rewrite(s, func(w *writer) {
		made, zeroes := &ir.New{Dst: s.Dst, Fields: slices.Clone(s.Fields)}, []ir.Stmt(nil)
		for i, source := range sources {
			switch {
			case source == nil:
			case s.Fields == nil:
				zero := w.filter(opaque.SumOp, source, &ir.Const{Type: t.Fields[i].Type})
				zeroes = append(zeroes, &ir.Store{Place: ir.Place{Local: s.Dst, Path: []ir.Selector{{Field: i}}}, Src: zero})
			case source.Kind == opaque.Sum:
				made.Fields[i] = w.filter(opaque.SumOp, source, s.Fields[i])
			default:
				made.Fields[i] = w.filter(opaque.CaptureOp, source, s.Fields[i])
			}
		}
		w.add(made)
		w.add(zeroes...)
	})
}

func (p *plan) addBuiltin(f *ir.Func, s *ir.Builtin) {
	same := &ir.Builtin{Dst: s.Dst, Op: s.Op, Args: s.Args}
	switch s.Op {
	case ir.Print:
		if stream, _ := s.Args[0].(*ir.Const); stream != nil && (stream.Bits == 1 || stream.Bits == 2) {
			p.rewrite(s, func(*writer) {})
		}
	case ir.AtomicNew:
		if s.Dst == nil {
			break
		} else if t := s.Dst.Type.Elem; isAtomicInteger(f, t) {
			p.rewrite(s, func(w *writer) { w.try(s.Dst, same, opaque.AtomicOp, kindArgument(t), s.Args[0]) })
		} else if !t.Kind.IsReference() { // its value will be compared with no guard
			p.rewrite(s, func(w *writer) { w.add(&ir.Builtin{Op: opaque.PlainOp, Args: s.Args}, same) })
		}
	case ir.AtomicLoad:
		p.addLoad(f, s, same)
	case ir.WaitUntil:
		if p.table.Time == opaque.Horizon && s.Dst != nil { // a plain wait has a step fewer
			p.rewrite(s, func(w *writer) {
				plain := []ir.Stmt{&ir.Builtin{Op: ir.Wait, Args: s.Args[:2]}, &ir.Move{Dst: s.Dst, Src: &ir.Const{Type: s.Dst.Type, Bits: 1}}}
				w.add(&ir.If{Cond: w.ask(s.Args[2].OperandType(), opaque.FiringOp, s.Args[2]), Then: []ir.Stmt{same}, Else: plain})
			})
		}
	case ir.Now:
		if f.Name == "SystemTime.now" {
			p.addReading(s, s.Dst, same, f.Name, 0)
		}
	case ir.LockNew, ir.LockAcquire, ir.LockRelease, ir.LockHeld, ir.LockValue:
		p.addLock(s)
	}
}

// findCounters makes a source of the variable of each loop over a range.
func (p *plan) findCounters(f *ir.Func) {
	reads := readsOf(f)
	ir.Walk(f.Body, func(s ir.Stmt) {
		block, _ := s.(*ir.Block)
		if block == nil || !block.Loop || len(block.Body) < 3 {
			return
		}
		// The test shows that the counter is not the greatest of its kind.
		loop, counts := exitTest(block, reads)
		move, _ := block.Body[2].(*ir.Move)
		if !counts || loop.Test.Op != ir.Ge || move == nil || move.Src != ir.Operand(loop.counter) || reads[move.Dst.ID] == 0 {
			return
		}
		if source := p.source(opaque.Counter, move.Dst.Name, block.Span); source != nil && p.rewrites[move] == nil {
			p.ignores[move] = true
			p.rewrite(move, func(w *writer) {
				w.try(move.Dst, &ir.Move{Dst: move.Dst, Src: move.Src}, opaque.CountOp, constant(source.ID), constant(uint64(loop.counter.Type.Kind)))
			})
		}
	})
}

// formatters are the library's functions that make a new String of their first argument, and
// do nothing else, whatever it is. They would branch on it.
var formatters = []string{"_integer_text", "__format_integer", "__format_float", "__pad", "__pad_zeros"}

func (p *plan) addText(f *ir.Func, s *ir.Call) {
	if s.Dst == nil || s.This != nil || len(s.Args) == 0 || !isString(s.Dst.Type) {
		return
	}
	first := s.Args[0]
	number := kindOf(first.OperandType()) != ir.Void && first.OperandType().Name != "Instant"
	if !slices.Contains(formatters, s.Func.Short) && (s.Func.Short != "to_string" || !number || len(s.Args) > 1) {
		return
	}
	text, isLocal := first.(*ir.Local)
	if !isLocal {
		return
	}
	id := opaque.None
	if number && !f.Library {
		if source := p.source(opaque.Text, "", s.Span); source != nil {
			id, p.ignores[s] = source.ID, len(s.Args) == 1 || !slices.Contains(s.Args[1:], first)
		}
	}
	p.rewrite(s, func(w *writer) {
		x := text
		if !number {
			x = w.temporary(ir.Basic(ir.Text))
			w.add(&ir.Load{Dst: x, Place: ir.Place{Local: text, Path: []ir.Selector{{}}}})
		}
		result := w.ask(ir.Basic(ir.Text), opaque.FormatOp, constant(id), x)
		w.add(&ir.If{Cond: result, Then: []ir.Stmt{&ir.New{Dst: s.Dst, Fields: []ir.Operand{result}}}, Else: []ir.Stmt{unplaced(s)}})
	})
}

func isString(t *ir.Type) bool {
	return t.Library && t.Name == "String" && len(t.Fields) == 1 && !t.Counted
}

// addExtreme takes in the greater or lesser of two integers or times.
func (p *plan) addExtreme(s *ir.Call) {
	if s.Dst == nil || len(s.Args) != 2 || !kindOf(s.Dst.Type).IsInteger() {
		return
	}
	if name := s.Dst.Type.Name; s.Func.Name == name+".max" || s.Func.Name == name+".min" {
		p.rewrite(s, func(w *writer) {
			w.try(s.Dst, unplaced(s), opaque.EitherOp, kindArgument(s.Dst.Type), s.Args[0], s.Args[1])
		})
	}
}

func (p *plan) addTime(f *ir.Func, s *ir.Call) {
	switch {
	case s.Func.Name == "Instant.now" && f.Name != "Instant.elapsed":
		p.addReading(s, s.Dst, unplaced(s), f.Name, machine.Origin)
	case s.Func.Name == "Instant.elapsed" && s.Dst != nil:
		source := p.table.Source(opaque.Key{Kind: opaque.Reading, Places: [3]opaque.Place{opaque.PlaceOf(s.Span)}}, s.Span)
		p.rewrite(s, func(w *writer) {
			w.try(s.Dst, p.ifMixed(unplaced(s)), opaque.ElapsedOp, constant(source.ID), s.Args[0])
		})
	case s.Func.Name == "_Patience" && p.table.Time == opaque.Horizon && len(s.Args) > 0 && s.Args[0].OperandType().Kind == ir.Timer:
		// A task would otherwise choose that its limit has passed, and then wait for ever for that.
		p.rewrite(s, func(w *writer) {
			call := unplaced(s)
			call.Args[0] = w.ask(s.Args[0].OperandType(), opaque.FiringOp, s.Args[0])
			w.add(call)
		})
	}
}

func (p *plan) addReading(s ir.Stmt, dst *ir.Local, exact ir.Stmt, within string, origin uint64) {
	if source := p.source(opaque.Reading, within, s.Pos()); source != nil && dst != nil {
		p.rewrite(s, func(w *writer) { w.try(dst, p.ifMixed(exact), opaque.ReadOp, constant(source.ID), constant(origin)) })
	} else if source != nil {
		p.rewrite(s, func(*writer) {})
	}
}

// ifMixed returns a statement that reads the clock, if the variant may do that.
func (p *plan) ifMixed(s ir.Stmt) ir.Stmt {
	if p.table.Time != opaque.Mixed {
		return nil
	}
	return s
}

// findDifferences takes in the subtractions, among the statements that follow a reading, of an Instant
// that was there before it. Those cannot be negative.
func (p *plan) findDifferences(reading *ir.Call, after []ir.Stmt) {
	changed, stepped := map[*ir.Local]bool{}, false
	for _, s := range after {
		if _, loads := s.(*ir.Load); loads && !stepped && ir.Dst(s) != reading.Dst {
			continue // no other thread has run since the reading
		}
		stepped = true
		ir.Walk([]ir.Stmt{s}, func(s ir.Stmt) { changed[ir.Dst(s)], changed[ir.ChangedRoot(s)] = true, true })
		if changed[reading.Dst] {
			return
		}
		ir.Walk([]ir.Stmt{s}, func(s ir.Stmt) {
			call, _ := s.(*ir.Call)
			if call == nil || call.Func.Name != "Instant.-" || call.Dst == nil || call.Dst.Type.Name != "Duration" || call.Args[0] != ir.Operand(reading.Dst) {
				return
			}
			if earlier, _ := call.Args[1].(*ir.Local); earlier != nil && earlier != reading.Dst && !changed[earlier] {
				p.rewrite(call, func(w *writer) { w.try(call.Dst, unplaced(call), opaque.SinceOp, call.Args...) })
			}
		})
	}
}

// orderedKeys returns the types of key of the sorted maps and sets whose order the program can see.
func orderedKeys(program *ir.Program) map[string]bool {
	blind := []string{"Map", "Set", "count", "is_empty", "contains", "try_get", "get", "[]", "insert", "remove", "clear", "_seek", "_end", "_holds"}
	ordered := map[string]bool{}
	for _, f := range program.Funcs {
		if key, sorted := opaque.SortedBy(f.Name); sorted && f.Library && strings.Contains(f.Name, ">.") && !slices.Contains(blind, f.Short) {
			ordered[key] = true
		}
	}
	for _, t := range program.Types {
		if key, sorted := opaque.SortedBy(t.Name); sorted && t.Counted { // its values' destructors run in order
			ordered[key] = true
		}
	}
	return ordered
}
