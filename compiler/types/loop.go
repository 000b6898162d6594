package types

import (
	"math"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/ir"
)

// A loop is one that `break` and `continue` can name.
type loop struct {
	label    string
	stmt     *While // nil if it is being unrolled
	emitting int    // then, staticBlock.emitting at its start
}

// loopBody checks the body of a loop.
func (b *body) loopBody(w *While, label syntax.Ident, s *syntax.Block) *Block {
	for _, outer := range b.loops {
		if label.Text != "" && outer.label == label.Text {
			b.errorf(label.At, "label '%s' already names an enclosing loop", label.Text)
		}
	}
	b.loops = append(b.loops, loop{label: label.Text, stmt: w})
	block := b.block(s)
	b.loops = b.loops[:len(b.loops)-1]
	return block
}

func (b *body) branch(s *syntax.Branch) {
	for i := len(b.loops) - 1; i >= 0; i-- {
		switch l := b.loops[i]; {
		case s.Label.Text != "" && s.Label.Text != l.label:
			continue
		case l.stmt == nil:
			b.leaveUnrolled(s, i)
		case s.Continue:
			b.add(&Continue{At{s.At}, l.stmt})
		default:
			b.add(&Break{At{s.At}, l.stmt})
		}
		return
	}
	switch {
	case s.Label.Text != "":
		b.errorf(s.Label.At, "no enclosing loop is labelled '%s'", s.Label.Text)
	case s.Continue:
		b.errorf(s.At, "'continue' is not inside a loop")
	default:
		b.errorf(s.At, "'break' is not inside a loop")
	}
}

func (b *body) while(s *syntax.While) {
	at := At{s.At}
	w := &While{At: at}
	saved := b.code
	b.code = nil
	mark := b.open(s.Body.At)
	w.Cond = b.condition(s.Cond)
	w.Body = b.loopBody(w, s.Label, s.Body)
	b.close(mark)
	if b.code != nil {
		// What `?` hoisted from the condition runs on every pass.
		b.add(&If{at, w.Cond, w.Body, &Block{at, []Stmt{&Break{at, w}}}})
		w.Cond, w.Body = boolean(true, s.Cond.Span()), &Block{at, b.code}
	}
	b.code = append(saved, w)
}

func (b *body) forStmt(s *syntax.For) {
	w := &While{At: At{s.At}}
	var item Expr
	var advance []Stmt
	if r, ok := unparen(s.X).(*syntax.Range); ok {
		w.Cond, item, advance = b.counting(r)
	} else {
		w.Cond, item = b.iterating(b.value(s.X))
	}
	saved := b.code
	b.code = nil
	mark := b.open(s.Body.At)
	b.bind(s.Binder, item, false)
	head := append(b.code, advance...)
	w.Body = b.loopBody(w, s.Label, s.Body)
	w.Body.Stmts = append(head, w.Body.Stmts...)
	b.close(mark)
	b.code = append(saved, w)
}

// counting sets up a loop over a written range, which needs no Range. The counter
// moves on at the start of a pass, so that `continue` has nothing to do.
func (b *body) counting(r *syntax.Range) (cond, item Expr, advance []Stmt) {
	at := r.At
	low, high := b.bounds(r)
	t := low.Type()
	wide := promoted(t)
	counter := hold(&b.code, b.convert(low, wide))
	high = b.convert(high, wide)
	limit := func() Expr { return high }
	end, constant := high.(*Const)
	if !constant {
		held := hold(&b.code, high)
		limit = func() Expr { return ref(held, at) }
	}
	cond = compare(ir.Lt, ref(counter, at), limit(), at)
	if r.Closed && constant && end.Bits < math.MaxInt32 {
		cond = compare(ir.Le, ref(counter, at), limit(), at)
	} else if r.Closed {
		// The range may end at the type's maximum, where the counter wraps.
		more := hold(&b.code, compare(ir.Le, ref(counter, at), limit(), at))
		advance = append(advance, b.eval(assign(ref(more, at), cond, at)))
		cond = ref(more, at)
	}
	next := &Binary{Typed{at, wide}, ir.Add, at, ref(counter, at), b.convert(integer(1, I32, at), wide), true}
	return cond, b.convert(ref(counter, at), t), append(advance, b.eval(assign(ref(counter, at), next, at)))
}

// iterating sets up a loop that follows the iterator protocol.
func (b *body) iterating(source Expr) (cond, item Expr) {
	at := source.Pos()
	variable, stored := source.(*LocalRef)
	stored = stored && variable.Local.source == nil // then it is advanced in place
	if b.methods(source.Type(), "iterate") != nil {
		source, stored = b.callMethod(source, "iterate", at), false
	}
	t := source.Type()
	if b.methods(t, "next") == nil || b.methods(t, "current") == nil {
		b.operandError(at, t, "type '%s' is not iterable: implement Iterable<T> (iterate()) or Iterator<T> (next() and current())", t)
		return bad(at), bad(at)
	}
	if !stored || !t.Value {
		source = ref(hold(&b.code, source), at)
	}
	iterator := b.stable(source, &b.code)
	cond = b.callMethod(iterator(), "next", at)
	if cond.Type().Kind != Bool {
		b.errorf(at, "'next()' must return 'bool', not '%s'", cond.Type())
	}
	return cond, b.callMethod(iterator(), "current", at)
}
