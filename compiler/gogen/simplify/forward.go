package simplify

import (
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/sched/prim"
)

// A pass goes through a function once, in order. Where paths join, it keeps what
// held before they parted, less what they may have changed.
type pass struct {
	*Simplifier
	*facts
	fn    *ir.Func
	out   []ir.Stmt          // the list that is being written
	ended bool               // it ends in a jump, so the rest of it never runs
	left  map[*ir.Block]bool // by a Break that has been written
}

func forward(s *Simplifier, fn *ir.Func) {
	p := &pass{Simplifier: s, facts: newFacts(), fn: fn, left: map[*ir.Block]bool{}}
	fn.Body, _ = p.nested(fn.Body)
}

func (p *pass) list(body []ir.Stmt) {
	for _, s := range body {
		if !p.ended {
			p.statement(s)
		}
	}
}

// nested simplifies a list of its own, and reports whether it ends in a jump.
func (p *pass) nested(body []ir.Stmt) (out []ir.Stmt, ended bool) {
	outer := p.out
	p.out = nil
	p.list(body)
	out, ended, p.out, p.ended = p.out, p.ended, outer, false
	return out, ended
}

func (p *pass) statement(s ir.Stmt) {
	ir.Operands(s, func(operand *ir.Operand) { *operand = p.best(*operand) })
	if place := ir.PlaceOf(s); place != nil {
		if p.reach(place, ir.At{Span: s.Pos()}); p.ended {
			return
		}
	}
	switch s := s.(type) {
	case *ir.If:
		p.branch(s)
	case *ir.Block:
		p.block(s)
	case *ir.Break:
		p.out, p.ended, p.left[s.Target] = append(p.out, s), true, true
	case *ir.Continue, *ir.Return, *ir.Fail:
		p.out, p.ended = append(p.out, s), true
	case *ir.Store:
		p.store(s)
	case *ir.Label:
		if c, ok := s.X.(*ir.Const); !ok || c.Static != nil {
			p.out = append(p.out, s)
		}
	case *ir.Builtin:
		if s.Op != ir.Note && s.Op != ir.Hazard && s.Op != ir.Observe { // only the checker needs these
			p.compute(s)
		}
	default:
		p.compute(s)
	}
}

// best returns what to read for an operand. A variable keeps its name.
func (p *pass) best(operand ir.Operand) ir.Operand {
	local, ok := operand.(*ir.Local)
	if !ok {
		return operand
	}
	same := p.operand(p.of(local), local.Type)
	if _, constant := same.(*ir.Const); constant || same != nil && local.Name == "" {
		return same
	}
	return local
}

// forget notes what the statements may change.
func (p *pass) forget(body ...ir.Stmt) {
	ir.Walk(body, func(s ir.Stmt) {
		for _, local := range [...]*ir.Local{ir.Dst(s), ir.ChangedRoot(s)} {
			if local != nil {
				set(p.facts, p.locals, local, 0)
			}
		}
		if t := p.changes(s); t != nil {
			p.change(t)
		}
	})
}

func (p *pass) branch(s *ir.If) {
	test := p.of(s.Cond)
	if c := p.known[test]; c != nil && c.Bits != 0 {
		p.list(s.Then)
		return
	} else if c != nil {
		p.list(s.Else)
		return
	}
	p.out = append(p.out, s)
	before := len(p.undo)
	p.learn(test, true)
	then, thenEnded := p.nested(s.Then)
	p.rewind(before)
	p.learn(test, false)
	otherwise := s.Else
	if s.Then, s.Else = then, nil; thenEnded {
		p.list(otherwise)
		return
	}
	otherwise, elseEnded := p.nested(otherwise)
	p.rewind(before)
	if s.Else = otherwise; elseEnded {
		p.learn(test, true)
	}
	p.forget(s)
}

func (p *pass) block(s *ir.Block) {
	if s.Loop {
		p.forget(s)
	}
	before := len(p.undo)
	body, ended := p.nested(s.Body)
	if !s.Loop && !p.left[s] {
		p.out, p.ended = append(p.out, body...), ended
		return
	}
	s.Body, p.out, p.ended = body, append(p.out, s), !p.left[s]
	p.rewind(before)
	p.forget(s)
}

// reach writes the loads and the tests for null on the way to a place, and leaves
// the last stretch of it.
func (p *pass) reach(place *ir.Place, at ir.At) {
	t, start := rootType(*place), 0
	path, root := place.Path, *place
	for i, selector := range path {
		if t.Kind != ir.Record && !p.ended {
			if i > 0 || root.Local == nil || root.Local.ByRef {
				root.Path = slices.Clone(path[start:i])
				load := &ir.Load{At: at, Dst: p.fn.Temporary(t), Place: root}
				p.settle(&load.Place, true)
				p.compute(load)
				root, start = ir.Place{Local: load.Dst}, i
			}
			if t.Kind == ir.Object {
				p.requireObject(root.Local, at)
			}
		}
		t = t.Select(selector)
	}
	root.Path = path[start:]
	*place = root
	p.settle(place, false)
}

// settle roots a place at the best local, unless that may be what is changed.
func (p *pass) settle(place *ir.Place, onlyRead bool) {
	if root := place.Local; root != nil && !root.ByRef && root.Name == "" && (onlyRead || !place.WithinRoot()) {
		if holder := p.holder(p.of(root)); holder != nil && holder.Type == root.Type {
			place.Local = holder
		}
	}
}

func (p *pass) requireObject(x *ir.Local, at ir.At) {
	null := &ir.Binary{At: at, Dst: p.fn.Temporary(ir.Basic(ir.Bool)), Op: ir.Eq, X: x, Y: &ir.Const{Type: x.Type}}
	fail := &ir.Fail{At: at, Message: &ir.Const{Type: ir.Basic(ir.Text), Text: prim.NullAccess}}
	p.list([]ir.Stmt{null, &ir.If{At: at, Cond: null.Dst, Then: []ir.Stmt{fail}}})
}

// isUnset reports whether a place is a field that is zero in every object.
func (p *pass) isUnset(place ir.Place) bool {
	t := rootType(place)
	return t.Kind == ir.Object && len(place.Path) == 1 && !p.set[field{t, place.Path[0].Field}]
}

func (p *pass) store(s *ir.Store) {
	switch stored := p.of(s.Src); {
	case isOwn(s.Place) && len(s.Place.Path) == 0:
		p.compute(&ir.Move{At: s.At, Dst: s.Place.Local, Src: s.Src})
	case p.isUnset(s.Place):
	default:
		p.out = append(p.out, s)
		p.forget(s)
		// The back end may store a copy of a new Buffer, in place of a reference to it.
		if !isOwn(s.Place) && s.Place.Type().Kind != ir.Buffer {
			p.numbers[p.inMemory(s.Place)] = stored
		}
	}
}

func (p *pass) inMemory(place ir.Place) term {
	var at value
	if place.Global != nil {
		at = p.number(term{kind: address, n: place.Global.ID})
	} else {
		at = p.of(place.Local)
	}
	for _, selector := range place.Path {
		next := term{kind: address, x: at, n: selector.Field}
		if selector.Index != nil {
			next.y = p.of(selector.Index)
		}
		at = p.number(next)
	}
	return term{kind: content, x: at, y: p.epoch(place.Type())}
}

// compute writes a statement without a jump, or a Move if its result is at hand.
func (p *pass) compute(s ir.Stmt) {
	dst := ir.Dst(s)
	var v value
	if dst != nil {
		v = p.evaluate(s)
	}
	if v == 0 {
		p.out = append(p.out, s)
		if p.forget(s); dst != nil {
			p.noteMade(s, p.of(dst))
		}
		return
	}
	if same := p.operand(v, dst.Type); same != nil {
		if _, move := s.(*ir.Move); !move {
			s = &ir.Move{At: ir.At{Span: s.Pos()}, Dst: dst, Src: same}
		}
	}
	p.out = append(p.out, s)
	p.assign(dst, v)
}

// noteMade notes what is known of the fresh value v that s has made.
func (p *pass) noteMade(s ir.Stmt, v value) {
	if b, ok := s.(*ir.Builtin); ok && (b.Op == ir.LockNew || b.Op == ir.CellNew || b.Op == ir.AtomicNew) {
		p.learn(p.isNull(v, b.Dst.Type), false)
	}
	made, ok := s.(*ir.New)
	if !ok {
		return
	}
	t := made.Dst.Type
	if t.Kind != ir.Record {
		p.learn(p.isNull(v, t), false)
	}
	for i, declared := range t.Fields {
		initial := p.constant(ir.Const{Type: declared.Type})
		if made.Fields != nil && made.Fields[i] == ir.Operand(made.Dst) {
			continue // it has another value by now
		} else if made.Fields != nil {
			initial = p.of(made.Fields[i])
		}
		if t.Kind == ir.Record {
			p.numbers[term{kind: part, x: v, n: i}] = initial
		} else {
			p.numbers[p.inMemory(ir.Place{Local: made.Dst, Path: []ir.Selector{{Field: i}}})] = initial
		}
	}
}

// evaluate returns the result of a statement that has no effect, unless to fail,
// and gives the same each time. For any other it returns 0.
func (p *pass) evaluate(s ir.Stmt) value {
	switch s := s.(type) {
	case *ir.Move:
		return p.of(s.Src)
	case *ir.Load:
		return p.load(s)
	case *ir.Binary:
		return p.binary(s)
	case *ir.Unary:
		if s.Op == ir.Not {
			return p.not(p.of(s.X))
		}
	case *ir.Convert:
		return p.number(term{kind: converted, x: p.of(s.X), t: s.Dst.Type})
	case *ir.Is:
		return p.number(term{kind: instance, x: p.of(s.X), t: s.Type})
	case *ir.Call:
		if p.changes(s) == nil {
			return p.number(term{kind: called, n: s.Func.ID, x: p.ofAll(s.Args), y: p.epochs[nil]})
		}
	case *ir.Builtin:
		if result, ok := p.given[s.Op]; ok {
			return p.truth(result)
		} else if s.Op == ir.BufferSize {
			return p.number(term{kind: called, op: s.Op, x: p.of(s.Args[0]), y: p.epoch(s.Args[0].OperandType())})
		} else if isPure(s.Op) {
			return p.number(term{kind: called, op: s.Op, x: p.ofAll(s.Args)})
		}
	}
	return 0
}

func (p *pass) load(s *ir.Load) value {
	if p.isUnset(s.Place) {
		return p.constant(ir.Const{Type: s.Dst.Type})
	} else if !isOwn(s.Place) {
		return p.number(p.inMemory(s.Place))
	}
	p.settle(&s.Place, true)
	v := p.of(s.Place.Local)
	for _, selector := range s.Place.Path {
		if p.known[v] != nil { // a constant record is all zero
			return p.constant(ir.Const{Type: s.Dst.Type})
		}
		v = p.number(term{kind: part, x: v, n: selector.Field})
	}
	return v
}

func (p *pass) binary(s *ir.Binary) value {
	x, y, kind := p.of(s.X), p.of(s.Y), s.X.OperandType().Kind
	switch {
	case kind.IsFloat():
	case s.Op == ir.Eq:
		return p.equality(x, y)
	case s.Op == ir.Ne:
		return p.not(p.equality(x, y))
	case s.Wrap:
		// Unlike the checked form, this may have overflowed.
		y = p.number(term{kind: pair, y: y})
	}
	return p.number(term{kind: operation, n: int(s.Op), x: x, y: y, t: s.Dst.Type})
}
