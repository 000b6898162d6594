package lower

import (
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
)

// A builder appends statements to a function, and drops those that no path
// reaches.
type builder struct {
	fn   *ir.Func
	out  []ir.Stmt   // the innermost list
	dead bool        // nothing reaches the end of out
	at   source.Span // for the next statement

	seals bool // fn is a constructor whose object needs a Seal

	// cleanups emit what must happen when a scope ends, innermost last.
	cleanups []cleanup

	// These let jumps share cleanups; see exit.go.
	pads     []*pad      // innermost last
	copies   int         // cleanups that jumps have run for themselves
	returned *ir.Local   // the result, on its way through pads
	blockEnd source.Span // the closing brace of the innermost block
}

type cleanup struct {
	owner *ir.Local // the local that run releases, if that is all it does
	run   func()

	// operand marks the release of an argument, which does not wait for the end
	// of the statement.
	operand bool
}

// A label is a block that can be jumped out of.
type label struct {
	block *ir.Block
	depth int // of the cleanups outside it
	jumps int
}

func (b *builder) here() ir.At { return ir.At{Span: b.at} }

// locate makes span the source of the next statements, and returns the old one.
func (b *builder) locate(span source.Span) source.Span {
	old := b.at
	if span.IsValid() {
		b.at = span
	}
	return old
}

func (b *builder) emit(s ir.Stmt) {
	if b.dead {
		return
	}
	b.out = append(b.out, s)
	switch s.(type) {
	case *ir.Break, *ir.Continue, *ir.Return, *ir.Fail:
		b.dead = true
	}
}

// temp returns a new temporary, or nil if t is.
func (b *builder) temp(t *ir.Type) *ir.Local {
	if t == nil {
		return nil
	}
	local := &ir.Local{ID: len(b.fn.Locals), Type: t}
	b.fn.Locals = append(b.fn.Locals, local)
	return local
}

// define emits s with a new temporary as its destination, and returns that. It
// returns a nil operand if t is nil.
func (b *builder) define(t *ir.Type, s ir.Stmt) ir.Operand {
	dst := b.temp(t)
	*ir.DstSlot(s) = dst
	b.emit(s)
	if dst == nil {
		return nil
	}
	return dst
}

// move does nothing for a void value.
func (b *builder) move(dst *ir.Local, src ir.Operand) {
	if dst != nil {
		b.emit(&ir.Move{At: b.here(), Dst: dst, Src: src})
	}
}

// snapshot copies x to a new temporary.
func (b *builder) snapshot(x ir.Operand) *ir.Local {
	local := b.temp(x.OperandType())
	b.move(local, x)
	return local
}

// root returns a place that holds x.
func (b *builder) root(x ir.Operand) ir.Place {
	local, ok := x.(*ir.Local)
	if !ok {
		local = b.snapshot(x)
	}
	return ir.Place{Local: local}
}

func isVariable(p ir.Place) bool { return len(p.Path) == 0 && p.Local != nil && !p.Local.ByRef }

func extend(p ir.Place, path ...ir.Selector) ir.Place {
	p.Path = slices.Concat(p.Path, path)
	return p
}

func field(p ir.Place, slot int) ir.Place { return extend(p, ir.Selector{Field: slot}) }

// load returns what p holds. That is the variable itself if p is one.
func (b *builder) load(p ir.Place) ir.Operand {
	if isVariable(p) {
		return p.Local
	}
	return b.define(p.Type(), &ir.Load{At: b.here(), Place: p})
}

func (b *builder) store(p ir.Place, x ir.Operand) {
	if isVariable(p) {
		b.move(p.Local, x)
	} else {
		b.emit(&ir.Store{At: b.here(), Place: p, Src: x})
	}
}

// exchange stores x in p, and returns what was there.
func (b *builder) exchange(p ir.Place, x ir.Operand) ir.Operand {
	old := b.load(p)
	if isVariable(p) {
		old = b.snapshot(old)
	}
	b.store(p, x)
	return old
}

// take empties p, and returns what was there.
func (b *builder) take(p ir.Place) ir.Operand { return b.exchange(p, zero(p.Type())) }

func (b *builder) compare(op ir.Operator, x, y ir.Operand) ir.Operand {
	return b.define(ir.Basic(ir.Bool), &ir.Binary{At: b.here(), Op: op, X: x, Y: y})
}

func (b *builder) isNull(x ir.Operand) ir.Operand  { return b.compare(ir.Eq, x, zero(x.OperandType())) }
func (b *builder) notNull(x ir.Operand) ir.Operand { return b.compare(ir.Ne, x, zero(x.OperandType())) }

// hasCase tests the tag of the enum in p.
func (b *builder) hasCase(p ir.Place, value int64) ir.Operand {
	return b.compare(ir.Eq, b.load(field(p, tagSlot)), integer(ir.I32, value))
}

func (b *builder) is(x ir.Operand, t *ir.Type) ir.Operand {
	return b.define(ir.Basic(ir.Bool), &ir.Is{At: b.here(), X: x, Type: t})
}

func (b *builder) convert(x ir.Operand, t *ir.Type) ir.Operand {
	if x.OperandType() == t {
		return x
	}
	if c, ok := x.(*ir.Const); ok {
		from, to := c.Type.Kind, t.Kind
		switch {
		case to.IsReference():
			return &ir.Const{Type: t, Bits: c.Bits, Static: c.Static}
		case to.IsInteger() && !from.IsFloat():
			return &ir.Const{Type: t, Bits: to.Extend(c.Bits)}
		}
	}
	return b.define(t, &ir.Convert{At: b.here(), X: x})
}

func (b *builder) construct(t *ir.Type, fields ...ir.Operand) ir.Operand {
	return b.define(t, &ir.New{At: b.here(), Fields: fields})
}

func (b *builder) call(fn *ir.Func, this *ir.Place, args ...ir.Operand) ir.Operand {
	return b.define(fn.Result, &ir.Call{At: b.here(), Func: fn, This: this, Args: args})
}

func (b *builder) builtin(op ir.Intrinsic, result *ir.Type, args ...ir.Operand) ir.Operand {
	return b.define(result, &ir.Builtin{At: b.here(), Op: op, Args: args})
}

func (b *builder) ret(x ir.Operand) {
	if b.seals {
		b.emit(&ir.Seal{At: b.here(), X: x})
	}
	b.emit(&ir.Return{At: b.here(), Value: x})
}

// nest returns the statements that body emits, and whether they end dead.
func (b *builder) nest(body func()) (inner []ir.Stmt, dead bool) {
	outer, wasDead := b.out, b.dead
	b.out = nil
	if body != nil {
		body()
	}
	inner, dead = b.out, b.dead
	b.out, b.dead = outer, wasDead
	return inner, dead
}

// ifElse emits only one branch if cond is constant. Either may be nil.
func (b *builder) ifElse(cond ir.Operand, then, otherwise func()) {
	if c, ok := cond.(*ir.Const); ok {
		if c.Bits == 0 {
			then = otherwise
		}
		if then != nil {
			then()
		}
		return
	}
	s := &ir.If{At: b.here(), Cond: cond}
	var thenDead, elseDead bool
	s.Then, thenDead = b.nest(then)
	s.Else, elseDead = b.nest(otherwise)
	b.emit(s)
	b.dead = thenDead && elseDead
}

func (b *builder) when(cond ir.Operand, then func()) { b.ifElse(cond, then, nil) }

// block emits body, which may jump to its end. The cleanups that body adds run
// there.
func (b *builder) block(body func(end *label)) { b.enclose(false, body) }

// loop repeats body until it jumps out.
func (b *builder) loop(body func(loop *label)) { b.enclose(true, body) }

func (b *builder) enclose(loop bool, body func(*label)) {
	l := &label{block: &ir.Block{At: b.here(), Loop: loop}, depth: b.open()}
	inner, dead := b.nest(func() {
		body(l)
		b.close(l.depth)
	})
	if n := len(inner); n > 0 && !loop {
		if last, ok := inner[n-1].(*ir.Break); ok && last.Target == l.block {
			inner, dead = inner[:n-1], false
			l.jumps--
		}
	}
	if loop || l.jumps > 0 {
		l.block.Body = inner
		b.emit(l.block)
	} else {
		b.out = append(b.out, inner...)
	}
	b.dead = (dead || loop) && l.jumps == 0
}

// jump leaves the block l.
func (b *builder) jump(l *label) { b.depart(exit{label: l}, nil) }

// jumpIf leaves the block l if cond equals when.
func (b *builder) jumpIf(cond ir.Operand, when bool, l *label) {
	if jump := func() { b.jump(l) }; when {
		b.ifElse(cond, jump, nil)
	} else {
		b.ifElse(cond, nil, jump)
	}
}

// eachElement runs body on each element of a buffer, from the first.
func (b *builder) eachElement(buffer ir.Operand, body func(index ir.Selector)) {
	size, index := b.builtin(ir.BufferSize, ir.Basic(ir.U64), buffer), b.snapshot(integer(ir.U64, 0))
	b.loop(func(loop *label) {
		b.jumpIf(b.compare(ir.Lt, index, size), false, loop)
		body(ir.Selector{Index: index})
		b.emit(&ir.Binary{At: b.here(), Dst: index, Op: ir.Add, X: index, Y: integer(ir.U64, 1), Wrap: true})
	})
}

// open begins a scope.
func (b *builder) open() (depth int) { return len(b.cleanups) }

// close ends the scope that began at depth.
func (b *builder) close(depth int) {
	b.unwind(depth, nil)
	b.cleanups = b.cleanups[:depth]
}

// unwind emits the cleanups above depth for one path out of their scopes, except
// the release of kept.
func (b *builder) unwind(depth int, kept *ir.Local) {
	for i := len(b.cleanups) - 1; i >= depth && !b.dead; i-- {
		if c := b.cleanups[i]; kept == nil || c.owner != kept {
			c.run()
		}
	}
}

func zero(t *ir.Type) *ir.Const { return &ir.Const{Type: t} }

func isZero(c *ir.Const) bool { return *c == ir.Const{Type: c.Type} }

func integer(kind ir.Kind, value int64) *ir.Const {
	return &ir.Const{Type: ir.Basic(kind), Bits: uint64(value)}
}

func boolean(value bool) *ir.Const {
	if value {
		return integer(ir.Bool, 1)
	}
	return integer(ir.Bool, 0)
}

func text(s string) *ir.Const { return &ir.Const{Type: ir.Basic(ir.Text), Text: s} }
