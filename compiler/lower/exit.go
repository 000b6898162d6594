package lower

import (
	"slices"

	"pepcheck/internal/ir"
)

// Each jump out of a scope runs its cleanups, so n variables with a return after each
// would take n² statements. Once a function's jumps have copied maxCopies cleanups, they
// share them instead, through landing pads as C++ compilers do for exceptions. A pad
// stands at every padSpacing cleanups. A jump runs only those above the nearest pad and
// breaks to it; the pad, in code of its own for each destination, goes on in the same way:
//
//	done: {
//		pad: { the statements after the pad, where a jump is `break pad`; break done }
//		the cleanups down to the pad before; break to that one
//	}
//
// A cleanup that is copied has the position of its jump, which reports show. One that
// is shared has that of the end of its block.
const (
	maxCopies  = 256
	padSpacing = 8
)

// An exit is where a jump goes.
type exit struct {
	label *label // nil to return
	again bool   // to the start of that loop, not its end
}

func (e exit) depth() int {
	if e.label == nil {
		return 0
	}
	return e.label.depth
}

// A pad is where jumps can land that have run the cleanups above depth.
type pad struct {
	depth    int
	landings []landing
}

// A landing is the block that the jumps for one exit break out of.
type landing struct {
	exit
	block *ir.Block
}

// needsPad reports whether the statements that follow are far enough from the last pad.
func (b *builder) needsPad() bool {
	if n := len(b.pads); n > 0 {
		return len(b.cleanups) >= b.pads[n-1].depth+padSpacing
	}
	return len(b.cleanups) >= padSpacing
}

// padFor returns the pad that a jump to e lands on, or nil if it goes straight there.
func (b *builder) padFor(e exit) *pad {
	if n := len(b.pads); n > 0 && b.copies > maxCopies && b.pads[n-1].depth > e.depth() {
		return b.pads[n-1]
	}
	return nil
}

// padded emits rest, whose cleanups stay, after a pad. It adds no code unless a jump lands there.
func (b *builder) padded(rest func()) {
	p := &pad{depth: b.open()}
	b.pads = append(b.pads, p)
	start := len(b.out)
	rest()
	b.pads = b.pads[:len(b.pads)-1]
	if p.landings == nil {
		return
	}
	at, inner, endsDead := b.locate(b.blockEnd), b.cleanups, b.dead
	done := &ir.Block{At: b.here()}
	b.emit(&ir.Break{At: b.here(), Target: done})
	enclose := func(block *ir.Block) {
		block.Body = slices.Clone(b.out[start:])
		b.out, b.dead = append(b.out[:start], block), false
	}
	b.cleanups = inner[:p.depth:p.depth]
	for _, l := range p.landings {
		enclose(l.block)
		if l.label == nil && b.returned != nil {
			b.depart(l.exit, b.returned)
		} else {
			b.depart(l.exit, nil)
		}
	}
	if !endsDead {
		enclose(done)
	}
	b.at, b.cleanups = at, inner
}

// depart runs the cleanups on the way to e, and jumps there. A return has a result, unless it is void.
func (b *builder) depart(e exit, result ir.Operand) {
	if b.dead {
		return
	}
	if p := b.padFor(e); p != nil {
		b.land(p, e, result)
		return
	}
	b.copies += b.open() - e.depth()
	switch b.unwind(e.depth(), nil); {
	case b.dead:
	case e.label == nil:
		b.ret(result)
	case e.again:
		b.emit(&ir.Continue{At: b.here(), Target: e.label.block})
	default:
		e.label.jumps++
		b.emit(&ir.Break{At: b.here(), Target: e.label.block})
	}
}

func (b *builder) land(p *pad, e exit, result ir.Operand) {
	if result != nil && b.returned == nil {
		b.returned = b.temp(result.OperandType())
	}
	if result != nil && result != ir.Operand(b.returned) {
		b.move(b.returned, result)
	}
	if b.unwind(p.depth, nil); b.dead {
		return
	}
	i := slices.IndexFunc(p.landings, func(l landing) bool { return l.exit == e })
	if i < 0 {
		i, p.landings = len(p.landings), append(p.landings, landing{e, &ir.Block{At: ir.At{Span: b.blockEnd}}})
	}
	b.emit(&ir.Break{At: b.here(), Target: p.landings[i].block})
}
