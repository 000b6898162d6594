package lower

import (
	"slices"

	"pepcheck/internal/ir"
)

// tidy removes the temporaries of fn that only carry a value from one statement
// to another, so that lowering can give every result a new one. Variables stay,
// for the debugger.
func tidy(fn *ir.Func) {
	t := &tidier{usage: make([]usage, len(fn.Locals))}
	for _, param := range fn.Params {
		t.of(param).writes++
	}
	ir.Walk(fn.Body, t.count)
	fn.Body = t.fuse(t.prune(t.propagate(fn.Body)))

	needed := make([]bool, len(fn.Locals))
	ir.Walk(fn.Body, func(s ir.Stmt) {
		if dst := ir.Dst(s); dst != nil {
			needed[dst.ID] = true
		}
	})
	fn.Locals = slices.DeleteFunc(fn.Locals, func(l *ir.Local) bool { return l.ID >= len(fn.Params) && !needed[l.ID] })
	for i, local := range fn.Locals {
		local.ID = i
	}
}

type usage struct {
	reads  int
	writes int        // whole or in part
	isRoot bool       // of some place
	alias  ir.Operand // what replaces it
}

type tidier struct{ usage []usage }

func (t *tidier) of(l *ir.Local) *usage { return &t.usage[l.ID] }

func (t *tidier) count(s ir.Stmt) {
	ir.Uses(s, func(l *ir.Local) { t.of(l).reads++ })
	if dst := ir.Dst(s); dst != nil {
		t.of(dst).writes++
	}
	if p := ir.PlaceOf(s); p != nil && p.Local != nil {
		t.of(p.Local).isRoot = true
		if _, load := s.(*ir.Load); !load && p.Local.Type.Kind == ir.Record {
			t.of(p.Local).writes++
		}
	}
}

// rewrite applies pass to the statement lists inside s.
func rewrite(s ir.Stmt, pass func([]ir.Stmt) []ir.Stmt) {
	switch s := s.(type) {
	case *ir.If:
		s.Then, s.Else = pass(s.Then), pass(s.Else)
	case *ir.Block:
		s.Body = pass(s.Body)
	}
}

// propagate replaces each temporary that is only ever a copy of a constant, or
// of a local that is written once. Every read comes after a write on all paths,
// so even in a loop the copy cannot be older than its source.
func (t *tidier) propagate(body []ir.Stmt) []ir.Stmt {
	for _, s := range body {
		ir.Operands(s, func(x *ir.Operand) { *x = t.resolve(*x) })
		if p := ir.PlaceOf(s); p != nil && p.Local != nil {
			p.Local = t.resolve(p.Local).(*ir.Local)
		}
		rewrite(s, t.propagate)
		if move, ok := s.(*ir.Move); ok && move.Dst.Name == "" && t.of(move.Dst).writes == 1 {
			if src, local := move.Src.(*ir.Local); local && t.of(src).writes == 1 || !local && !t.of(move.Dst).isRoot {
				t.of(move.Dst).alias = move.Src
			}
		}
	}
	return body
}

func (t *tidier) resolve(x ir.Operand) ir.Operand {
	local, ok := x.(*ir.Local)
	if !ok || t.of(local).alias == nil {
		return x
	}
	t.of(local).reads--
	alias := t.of(local).alias
	if src, ok := alias.(*ir.Local); ok {
		t.of(src).reads++
	}
	return alias
}

// prune removes what has no effect. It goes backwards, so that the operands of a
// removed statement can go too.
func (t *tidier) prune(body []ir.Stmt) []ir.Stmt {
	kept := len(body)
	for _, s := range slices.Backward(body) {
		rewrite(s, t.prune)
		if t.isUseless(s) {
			ir.Uses(s, func(l *ir.Local) { t.of(l).reads-- })
		} else {
			kept--
			body[kept] = s
		}
	}
	return body[kept:]
}

// isUseless reports whether s can go. If only its result is unused, it drops that.
func (t *tidier) isUseless(s ir.Stmt) bool {
	if branch, ok := s.(*ir.If); ok {
		return len(branch.Then)+len(branch.Else) == 0
	}
	if dst := ir.Dst(s); dst == nil || dst.Name != "" || t.of(dst).reads > 0 {
		return false
	}
	switch s := s.(type) {
	case *ir.Call, *ir.Invoke, *ir.Builtin:
		*ir.DstSlot(s) = nil
		return false
	case *ir.Load:
		return !canFail(s.Place)
	case *ir.Binary:
		return ir.Eq <= s.Op && s.Op <= ir.Ge
	case *ir.Unary:
		return s.Op != ir.Neg
	}
	return true
}

func canFail(p ir.Place) bool {
	t := ir.Place{Local: p.Local, Global: p.Global}.Type()
	for _, s := range p.Path {
		if t.Kind != ir.Record {
			return true
		}
		t = t.Select(s)
	}
	return false
}

// fuse joins neighbouring statements that meet in a temporary.
func (t *tidier) fuse(body []ir.Stmt) []ir.Stmt {
	out := body[:0]
	for _, s := range body {
		rewrite(s, t.fuse)
		if n := len(out); n > 0 {
			if move, ok := s.(*ir.Move); ok && t.retarget(out[n-1], move) {
				continue
			}
			if branch, ok := s.(*ir.If); ok {
				t.invert(out[n-1], branch)
			}
			if load, ok := out[n-1].(*ir.Load); ok && t.lengthen(load, s) {
				out = out[:n-1]
			}
		}
		out = append(out, s)
	}
	return out
}

func (t *tidier) isCarrier(l *ir.Local) bool { return l.Name == "" && t.of(l).reads == 1 }

// retarget makes prev write straight to the destination of move.
func (t *tidier) retarget(prev ir.Stmt, move *ir.Move) bool {
	src, ok := move.Src.(*ir.Local)
	if !ok || !t.isCarrier(src) {
		return false
	}
	slots := lastWrites(prev, src)
	if len(slots) != t.of(src).writes {
		return false
	}
	for _, slot := range slots {
		*slot = move.Dst
	}
	t.of(move.Dst).writes += len(slots) - 1
	return true
}

// lastWrites returns the destinations with which paths through s end, if they are l.
func lastWrites(s ir.Stmt, l *ir.Local) (slots []**ir.Local) {
	if ir.Dst(s) == l {
		return []**ir.Local{ir.DstSlot(s)}
	}
	if branch, ok := s.(*ir.If); ok {
		for _, body := range [][]ir.Stmt{branch.Then, branch.Else} {
			if len(body) > 0 {
				slots = append(slots, lastWrites(body[len(body)-1], l)...)
			}
		}
	}
	return slots
}

// invert saves a jump over an empty Then, by testing for the opposite in prev.
func (t *tidier) invert(prev ir.Stmt, branch *ir.If) {
	test, ok := prev.(*ir.Binary)
	if !ok || len(branch.Then) > 0 || branch.Cond != test.Dst || !t.isCarrier(test.Dst) || test.X.OperandType().Kind.IsFloat() {
		return
	}
	for _, pair := range [...][2]ir.Operator{{ir.Eq, ir.Ne}, {ir.Lt, ir.Ge}, {ir.Gt, ir.Le}} {
		if i := slices.Index(pair[:], test.Op); i >= 0 {
			test.Op, branch.Then, branch.Else = pair[1-i], branch.Else, nil
			return
		}
	}
}

// lengthen makes the place in s start where load reads its root from.
func (t *tidier) lengthen(load *ir.Load, s ir.Stmt) bool {
	p := ir.PlaceOf(s)
	if _, call := s.(*ir.Call); call || p == nil || p.Local != load.Dst || !t.isCarrier(load.Dst) || t.of(load.Dst).writes != 1 {
		return false
	}
	*p = extend(load.Place, p.Path...)
	return true
}
