package bytecode

import (
	"slices"
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/sched/vm/opaque"
)

// A Rewrite returns the statements to compile in place of one. Those that it makes
// have no spans, and may use temporaries.
type Rewrite func(temporary func(*ir.Type) *ir.Local) []ir.Stmt

// rewritten compiles a statement that the variant rewrites, and reports whether it was one.
func (c *compiler) rewritten(s ir.Stmt) bool {
	rewrite := c.Variant.Rewrites[s]
	if rewrite == nil {
		return false
	}
	c.body(rewrite(func(t *ir.Type) *ir.Local {
		local := c.temporary(c.allocate(len(c.words(t))))
		local.Type = t
		return local
	}))
	return true
}

// An opaqueLayout is the words that a variant adds to each thread; 0 for those that it lacks.
type opaqueLayout struct {
	Epoch  word // a timer that has run since the start, under opaque.Punctual
	Inside word // 1 + the source of the lock that it would hold
	Serial word // the last that it has drawn; or, if it has no seed, the source of its Spawn
}

func (c *compiler) makeOpaqueLayout() {
	t := c.Variant.Opaque
	if t == nil {
		return
	}
	has := func(kind opaque.Kind, level opaque.Level) bool {
		return slices.ContainsFunc(t.Sources(), func(s *opaque.Source) bool { return s.Kind == kind && s.Level == level })
	}
	if t.Time == opaque.Punctual {
		c.Own.Words.Epoch, c.intrinsics[ir.TimerNew] = word(c.Own.Thread.grow(oneRef)), true
	}
	if has(opaque.Lock, opaque.Vague) {
		c.Own.Words.Inside = word(c.Own.Thread.grow(oneScalar))
	}
	if t.Rehearses || has(opaque.Atomic, opaque.Named) {
		c.Own.Words.Serial = word(c.Own.Thread.grow(oneScalar))
	}
}

// watched returns the registers that an instruction must not take an opaque word from.
// That is all that it reads, unless it is known only to move them.
func (p *Program) watched(pc int32) (registers []int32) {
	in, numbersOnly := &p.Code[pc], false
	switch in.Op {
	case OpMove, OpLoadField, OpStoreField, OpLoadAt, OpStoreAt, OpStackAddress, OpFieldAddress, OpAddAddress,
		OpCall, OpInvoke, OpDrop, OpReturn, OpJump, OpSeal, OpIs, OpRetain, OpRelease:
		return nil
	case OpElement, OpLoadElement, OpStoreElement:
		return []int32{in.C}
	case OpEq, OpNe, OpJumpEq, OpJumpNe, OpJumpIf, OpJumpUnless: // an opaque reference is not null, and is compared with nothing else
		numbersOnly = true
	case OpBuiltin:
		if op := p.Builtins[in.C].Op; op == ir.BufferPush || op == ir.Note || strings.HasPrefix(string(op), "opaque_") {
			return nil
		}
	}
	for _, u := range p.Reads[p.Flows[pc].From:p.Flows[pc].To] {
		if !numbersOnly || !u.ref {
			registers = append(registers, u.Register)
		}
	}
	return registers
}

// guard puts OpGuards before the instructions of the function that has just been compiled. Each has the flow
// of its instruction, which it may execute, so the same registers are live and projection traps both or neither.
func (c *compiler) guard(f *Function) {
	var code []Instr
	var sites []site
	var flows []flow
	moved := make([]int32, f.End-f.Entry)
	for pc := f.Entry; pc < f.End; pc++ {
		moved[pc-f.Entry] = f.Entry + int32(len(code))
		for pair := range slices.Chunk(c.watched(pc), 2) {
			code = append(code, Instr{Op: OpGuard, A: c.Code[pc].A, B: pair[0], C: pair[len(pair)-1]})
		}
		for code = append(code, c.Code[pc]); len(sites) < len(code); {
			sites, flows = append(sites, c.Sites[pc]), append(flows, c.Flows[pc])
		}
	}
	for i := range code {
		if in := &code[i]; in.jumps() {
			in.A = moved[in.A-f.Entry]
		}
	}
	c.Code, c.Sites, c.Flows = append(c.Code[:f.Entry], code...), append(c.Sites[:f.Entry], sites...), append(c.Flows[:f.Entry], flows...)
	f.End = c.pc()
}

// refuseStray refuses a constant that a variant would take for opaque.
func (c *compiler) refuseStray(bits word) {
	if c.Variant.Opaque != nil && opaque.Is(bits) {
		panic(&Limit{Reason: "a constant looks like an opaque value"})
	}
}
