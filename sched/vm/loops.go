package vm

import (
	"math"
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
)

// A Tally sums Passes up. Its first word counts the times that any loop was left. Then
// each loop has two: the passes that the threads in it have yet to begin, and those
// that they were to make in all. No run takes the first below 0 or above the second.
type Tally []uint64

// NewTally returns the tally of no passes.
func NewTally(loops []Loop) Tally { return make(Tally, 1+2*len(loops)) }

// Allows reports whether a run can make a pass of a pooled loop.
func (t Tally) Allows(p Pass) bool {
	left, all := t[1+2*p.Loop], t[2+2*p.Loop]
	return p.Kind == Enter || p.Kind == Stay && left > 0 || p.Kind == Leave && left+p.Count <= all
}

// Add counts a pass of a pooled loop if it is allowed, and reports whether it is.
func (t Tally) Add(p Pass) bool {
	switch left, all := &t[1+2*p.Loop], &t[2+2*p.Loop]; {
	case !t.Allows(p):
		return false
	case p.Kind == Enter:
		*left, *all = *left+p.Count, *all+p.Count
	case p.Kind == Stay:
		*left--
	default:
		*all -= p.Count
	}
	return true
}

// Tallied returns the part for OutputSlot after some passes, or nil if no run makes them.
func (s *Stepper) Tallied(before *Part, passes []Pass) *Part {
	image := append(s.kept[:0], make([]word, 2+2*len(s.Variant.Loops))...)
	copy(image, before.image)
	image[0], s.kept = word(OutputSlot), image
	tally := Tally(image[1:])
	for _, p := range passes {
		if tally[0] += truth(p.Kind == Leave); s.Variant.Loops[p.Loop].Pooled && !tally.Add(p) {
			return nil
		}
	}
	return s.intern(image, nil)
}

func (s *Stepper) passed(p Pass) {
	if pooled := s.Variant.Loops[p.Loop].Pooled; pooled || p.Kind == Leave {
		if s.outcome.Passes = append(s.outcome.Passes, p); pooled {
			s.touch(OutputSlot)
		}
	}
}

func (w *World) passed(p Pass) { w.passLog = append(w.passLog, p) }

// TakePasses returns those made since it was last called.
func (w *World) TakePasses() (passes []Pass) {
	passes, w.passLog = w.passLog, nil
	return passes
}

// Staying returns the pass that t is about to make, if it is at the test of a Loop and
// stays; and the numbers on its stack.
func (w *World) Staying(t sched.ThreadID) (pass Pass, numbers []uint64, ok bool) {
	if !w.focus(t) || w.pending() != sched.Choose || w.code[w.pc].l != chooseLoop {
		return Pass{}, nil, false
	}
	for pc, fp := range w.frames {
		for _, r := range w.liveIn(pc, fp).scalars {
			numbers = append(numbers, w.stack[fp+r])
		}
	}
	choice := w.stack[w.fp+w.code[w.pc].a:]
	return Pass{int(choice[passLoop]), Stay, w.passCount(choice)}, numbers, true
}

// passIntrinsic reports a Pass, from registers in this order.
const passIntrinsic ir.Intrinsic = "pass"

const (
	passKind = iota
	passLoop
	passCounter
	passBound
	passWords
)

// chooseLoop is the variant of sched.Choose that is the test of a Loop. Its result is
// the first of passIntrinsic's registers.
const chooseLoop = 1

func (m *machine) reportPass(a []word) word {
	if a[passCounter] >= math.MaxInt32 || a[passBound] >= math.MaxInt32 {
		m.limit("a loop's counter may overflow")
	}
	m.host.passed(Pass{int(a[passLoop]), PassKind(a[passKind]), m.passCount(a)})
	return 0
}

func (m *machine) passCount(a []word) word {
	end := a[passBound] + truth(m.Variant.Loops[a[passLoop]].Test.Op == ir.Gt)
	return max(end, a[passCounter]) - a[passCounter]
}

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
	first := c.allocate(passCounter)
	c.immediate(first+passLoop, word(index))
	c.arguments([]ir.Operand{loop.Test.X, loop.Test.Y})
	if s == loop.Block {
		c.immediate(first, word(Enter))
	} else {
		c.immediate(first, 2)
		c.use(first, oneScalar)
		c.emit(instr{op: opKernel, k: uint8(sched.Choose), l: chooseLoop, a: first, b: first}, 1)
		c.move(c.register(loop.Test.Dst), first, oneScalar)
	}
	c.use(first, make([]bool, passWords))
	c.emit(instr{op: opBuiltin, a: first, b: first, c: c.builtinFor(builtinKey{op: passIntrinsic})}, 0)
	return s == loop.Test
}
