package bytecode

import (
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/sched"
)

// A Loop is a counted loop that a Variant leaves uncounted. Its counter stands still,
// and its test is a Choose: Stay for another pass, or Leave. What the threads in it do
// is reported as Passes, by which a search can rule some of those choices out.
type Loop struct {
	Block     *ir.Block
	Test      *ir.Binary // its first statement: the counter >= or > a bound, which stands still too
	Increment *ir.Binary // each pass makes it once

	// Pooled says that the threads in the loop make exactly as many passes between
	// them as they were to. Otherwise each makes any number.
	Pooled bool

	Breaks bool // a pass can leave it, so it cannot be Pooled
}

// A Pass is something that a thread does at the head of a Loop.
type Pass struct {
	Loop  int // in Variant.Loops
	Kind  PassKind
	Count uint64 // how many passes the thread was to make
}

// PassKind is what a thread does at the head of a Loop.
type PassKind uint8

// The kinds. The first two are the choices at the test.
const (
	Stay PassKind = iota
	Leave
	Enter
	Wait // not of a loop: a timer starts, which can make the run Count milliseconds longer; see opaque.Horizon
	Add  // nor this: a sum is added to; see opaque.Table.MostCounted
)

// PassIntrinsic reports a Pass, from registers in this order.
const PassIntrinsic ir.Intrinsic = "pass"

const (
	AtPassKind = iota
	AtPassLoop
	AtPassCounter
	AtPassBound
	passWords
)

// ChooseLoop is the variant of sched.Choose that is the test of a Loop. Its result is
// the first of PassIntrinsic's registers.
const ChooseLoop = 1

// uncounted compiles a statement that is part of a Loop, and reports whether it was
// one. Of the loop's block it compiles only what comes before.
func (c *compiler) uncounted(s ir.Stmt) bool {
	index := slices.IndexFunc(c.Variant.Loops, func(l Loop) bool { return s == l.Block || s == l.Test || s == l.Increment })
	if index < 0 {
		return false
	}
	loop := c.Variant.Loops[index]
	if s == loop.Increment {
		return true
	}
	first := c.allocate(AtPassCounter)
	c.immediate(first+AtPassLoop, word(index))
	c.arguments([]ir.Operand{loop.Test.X, loop.Test.Y})
	if s == loop.Block {
		c.immediate(first, word(Enter))
	} else {
		c.immediate(first, 2)
		c.use(first, oneScalar)
		c.emit(Instr{Op: OpKernel, K: uint8(sched.Choose), L: ChooseLoop, A: first, B: first}, 1)
		c.move(c.register(loop.Test.Dst), first, oneScalar)
	}
	c.use(first, make([]bool, passWords))
	c.emit(Instr{Op: OpBuiltin, A: first, B: first, C: c.builtinFor(Builtin{Op: PassIntrinsic})}, 0)
	return s == loop.Test
}
