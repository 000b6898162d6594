package loose

import (
	"slices"
	"strings"

	"pepcheck/explore/abstract"
	"pepcheck/internal/ir"
	"pepcheck/sched/vm/bytecode"
)

// A fold is a loop over a channel that does the same whatever order the values come in:
//
//	loop {
//		if !iterator.next() { break }
//		... sum = sum + term ...
//	}
//
// A pass may look at its value and at numbers that the loop leaves alone, and may print or fail. All
// that it keeps is integer sums and extremes, which it does not otherwise read. No term may be negative, so a sum
// overflows in one order only if it does in all.
type fold struct {
	loop     *ir.Block
	receive  ir.Stmt
	iterator *ir.Local          // nil if the loop is counted
	test     *ir.Binary         // nil unless it is
	outside  map[*ir.Local]bool // the rest of the function mentions it
	sums     map[*ir.Local]bool // and the loop assigns it
	settled  map[ir.Stmt]bool   // it is known to be allowed
}

// markFolds makes each fold of a program set the library's _folding before it receives.
func markFolds(program *ir.Program) {
	own := map[string]ir.Place{}
	for _, g := range program.Globals {
		if g.ThreadLocal && isOwn(g) {
			own[g.Name] = ir.Place{Global: g}
		}
	}
	if own["_folding"].Global == nil || program.ExpectedPanic != nil { // then it matters which value fails first
		return
	}
	counted := map[ir.Stmt]bytecode.Loop{}
	for _, loop := range abstract.Countable(program) {
		counted[loop.Block] = loop
	}
	for _, f := range program.Funcs {
		if f.Library {
			continue
		}
		var folds []*fold
		ir.Walk(f.Body, func(s ir.Stmt) {
			found := foldAt(f, s)
			if loop, ok := counted[s]; ok {
				found = countedFold(f, loop)
			}
			if found != nil {
				folds = append(folds, found)
			}
		})
		for _, found := range folds {
			found.mark(f, own["_folding"], own["_wanted"])
		}
	}
}

func isIteratorCall(s ir.Stmt, method string) bool {
	call, ok := s.(*ir.Call)
	return ok && call.Func.Library && call.Func.Short == method && strings.HasPrefix(call.Func.Name, "ChannelIterator<")
}

func foldAt(f *ir.Func, s ir.Stmt) *fold {
	loop, ok := s.(*ir.Block)
	if !ok || !loop.Loop || len(loop.Body) < 2 || !isIteratorCall(loop.Body[0], "next") {
		return nil
	}
	next := loop.Body[0].(*ir.Call)
	test, ok := loop.Body[1].(*ir.If)
	if !ok || next.This == nil || next.This.Local == nil || len(next.This.Path) > 0 ||
		test.Cond != ir.Operand(next.Dst) || len(test.Then) != 0 || len(test.Else) != 1 {
		return nil
	} else if leave, ok := test.Else[0].(*ir.Break); !ok || leave.Target != loop {
		return nil
	}
	found := newFold(f, loop)
	found.receive, found.iterator = next, next.This.Local
	if found.iterator.Name != "" || !found.allows(loop.Body[2:], nil) { // a named one could tell which value came last
		return nil
	}
	return found
}

func newFold(f *ir.Func, loop *ir.Block) *fold {
	found := &fold{loop: loop, outside: mentionedOutside(f, loop), sums: map[*ir.Local]bool{}, settled: map[ir.Stmt]bool{}}
	ir.Walk(loop.Body[2:], func(s ir.Stmt) {
		if dst := ir.Dst(s); found.outside[dst] {
			found.sums[dst] = true
		}
	})
	found.settleExtremes()
	return found
}

func mentionedOutside(f *ir.Func, loop *ir.Block) map[*ir.Local]bool {
	inside, mentioned := map[ir.Stmt]bool{}, map[*ir.Local]bool{}
	ir.Walk(loop.Body, func(s ir.Stmt) { inside[s] = true })
	for _, param := range f.Params {
		mentioned[param] = true
	}
	ir.Walk(f.Body, func(s ir.Stmt) {
		if !inside[s] {
			ir.Uses(s, func(l *ir.Local) { mentioned[l] = true })
			mentioned[ir.Dst(s)], mentioned[ir.ChangedRoot(s)] = true, true
		}
	})
	delete(mentioned, nil)
	return mentioned
}

func isPlain(t *ir.Type) bool { return t.Kind <= ir.Text }

func isString(t *ir.Type) bool { return t.Library && t.Name == "String" }

// allows reports whether some statements may be part of a pass. They lie within these inner blocks.
func (f *fold) allows(body []ir.Stmt, within []*ir.Block) bool {
	for _, s := range body {
		if f.settled[s] {
			continue
		}
		ok := false
		switch s := s.(type) {
		case *ir.Move, *ir.Unary, *ir.Convert, *ir.Is, *ir.Fail:
			ok = true
		case *ir.Binary:
			if ok = true; f.sums[s.Dst] {
				term, _ := s.Y.(*ir.Local)
				if !s.Dst.Type.Kind.IsInteger() || s.Op != ir.Add && s.Op != ir.Inc || s.X != ir.Operand(s.Dst) || f.sums[term] {
					return false
				}
				continue
			}
		case *ir.Load:
			ok = s.Place.Global == nil || len(s.Place.Path) == 0 && isPlain(s.Dst.Type)
		case *ir.New:
			ok = isString(s.Dst.Type)
		case *ir.Builtin:
			ok = s.Op == ir.TextConcat
		case *ir.Call:
			if isIteratorCall(s, "current") && s.Args[0] == ir.Operand(f.iterator) && !f.sums[s.Dst] {
				continue
			}
			ok = onlyShows(s) || opensResult(s)
		case *ir.If:
			ok = f.allows(s.Then, within) && f.allows(s.Else, within)
		case *ir.Block:
			ok = f.allows(s.Body, append(within, s))
		case *ir.Break:
			ok = slices.Contains(within, s.Target)
		case *ir.Continue:
			ok = s.Target == f.loop || slices.Contains(within, s.Target)
		}
		ir.Uses(s, func(l *ir.Local) { ok = ok && !f.sums[l] && (!f.outside[l] || isPlain(l.Type) && !l.ByRef) })
		if !ok || f.sums[ir.Dst(s)] {
			return false
		}
	}
	return true
}

// onlyShows reports whether a call only formats, prints or checks numbers and strings.
func onlyShows(call *ir.Call) bool {
	name := call.Func.Short
	return call.Func.Library && call.This == nil && (name == "print" || name == "to_string" || strings.HasPrefix(name, "expect_")) &&
		!slices.ContainsFunc(call.Args, func(arg ir.Operand) bool {
			t := arg.OperandType()
			return !isString(t) && (!isPlain(t) || t.Cases != nil) // an enum may have a to_string of its own
		})
}

func (f *fold) mark(function *ir.Func, folding, wanted ir.Place) {
	set := &ir.Store{At: ir.At{Span: f.receive.Pos()}, Place: folding, Src: &ir.Const{Type: folding.Type(), Bits: 1}}
	body := f.guarded(function, folding, f.loop.Body)
	if f.loop.Body = slices.Insert(body, slices.Index(body, f.receive), ir.Stmt(set)); f.test != nil {
		f.loop.Body = slices.Insert(f.loop.Body, 2, f.countPasses(function, wanted)...)
	}
}

// guarded returns some statements with a check before each term that could be negative.
func (f *fold) guarded(function *ir.Func, folding ir.Place, body []ir.Stmt) (checked []ir.Stmt) {
	for _, s := range body {
		switch s := s.(type) {
		case *ir.If:
			s.Then, s.Else = f.guarded(function, folding, s.Then), f.guarded(function, folding, s.Else)
		case *ir.Block:
			s.Body = f.guarded(function, folding, s.Body)
		case *ir.Binary:
			if f.sums[s.Dst] && s.Dst.Type.Kind.IsSigned() && !s.Wrap {
				holds, reason := function.Temporary(ir.Basic(ir.Bool)), &ir.Const{Type: ir.Basic(ir.Text), Text: ir.OrderMatters}
				provided := func(then ...ir.Stmt) ir.Stmt { return &ir.If{At: s.At, Cond: holds, Then: then} }
				checked = append(checked, &ir.Load{At: s.At, Dst: holds, Place: folding}, provided(
					&ir.Binary{At: s.At, Dst: holds, Op: ir.Lt, X: s.Y, Y: &ir.Const{Type: s.Dst.Type}},
					provided(&ir.Builtin{At: s.At, Op: ir.Unmodelled, Args: []ir.Operand{reason}})))
			}
		}
		checked = append(checked, s)
	}
	return checked
}
