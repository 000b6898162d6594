package bytecode

import "slices"

// Inlining leaves many moves, constants and jumps to jumps: about half of the instructions that a
// service runs. An optimiser takes most of them out of the function that has just been compiled,
// by sweeps in both directions. Three things stay as they were, since the searches rely on them:
//
//   - Nothing is carried across an instruction at which a thread can pause. So no register is
//     live there that was not before, states do not grow, and variables keep their registers.
//   - Each comparison in the user's code is still made, for a lookahead to see.
//   - Only OpLoop jumps back.
type optimiser struct {
	*Program
	f *Function

	// These are by pc, counted from the function's entry.
	marks    []mark
	live     []uint64 // before each instruction, as analyse has it
	arriving []facts  // by the jumps seen so far
}

type mark uint8

const (
	removed  mark = 1 << iota
	target        // of some jump
	loopHead      // the target of an OpLoop
	harmless      // a load that cannot fail, from an object that has been read already
)

// mostLiveWords bounds the memory for a function's live sets. A larger one is left as it is.
const mostLiveWords = 1 << 20

func (o *optimiser) optimise(f *Function) {
	size := int(f.End - f.Entry)
	if size*f.liveWords() > mostLiveWords {
		return
	}
	o.f, o.marks = f, zeroed(o.marks, size)
	for round := range 3 {
		if round > 0 {
			o.propagate()
		}
		o.prune()
		o.compact()
	}
}

func zeroed[T any](s []T, size int) []T { return append(s[:0], make([]T, size)...) }

func (o *optimiser) is(pc int32, m mark) bool { return o.marks[pc-o.f.Entry]&m != 0 }
func (o *optimiser) mark(pc int32, m mark)    { o.marks[pc-o.f.Entry] |= m }

func (in *Instr) jumps() bool    { return OpJumpEq <= in.Op && in.Op <= OpLoop }
func (in *Instr) branches() bool { return OpJumpEq <= in.Op && in.Op <= OpJumpUnless }
func (in *Instr) compares() bool { return OpEq <= in.Op && in.Op <= OpLeUnsigned }
func (in *Instr) tests() bool    { return in.Op == OpJumpIf || in.Op == OpJumpUnless }

// isPlainJump is false for the jump that keeps variables alive; see keepAcross.
func (o *optimiser) isPlainJump(pc int32) bool {
	return o.Code[pc].Op == OpJump && o.Flows[pc].From == o.Flows[pc].To
}

func (o *optimiser) isUsers(pc int32) bool { return IsUsers(o.Sites[pc].Within) }

// replace puts an instruction that reads nothing at pc.
func (o *optimiser) replace(pc int32, in Instr, assigns int32) {
	o.Code[pc], o.Flows[pc] = in, flow{Assigns: assigns}
}

// markTargets notes where jumps land, and reports whether the function has a loop.
func (o *optimiser) markTargets() (loops bool) {
	for pc := o.f.Entry; pc < o.f.End; pc++ {
		if in := &o.Code[pc]; in.jumps() && !o.is(pc, removed) {
			if o.mark(in.A, target); in.Op == OpLoop {
				o.mark(in.A, loopHead)
				loops = true
			}
		}
	}
	return loops
}

// compact closes the gaps. The last instruction stays, so that every other has one after it.
func (o *optimiser) compact() {
	f, end := o.f, o.f.Entry
	o.marks[f.End-1-f.Entry] &^= removed
	moved := make([]int32, f.End-f.Entry)
	for pc := f.Entry; pc < f.End; pc++ {
		if moved[pc-f.Entry] = end; !o.is(pc, removed) {
			o.Code[end], o.Sites[end], o.Flows[end] = o.Code[pc], o.Sites[pc], o.Flows[pc]
			end++
		}
	}
	o.Code, o.Sites, o.Flows, f.End = o.Code[:end], o.Sites[:end], o.Flows[:end], end
	for pc := f.Entry; pc < end; pc++ {
		if in := &o.Code[pc]; in.jumps() {
			in.A = moved[in.A-f.Entry]
		}
	}
	clear(o.marks)
}

func (o *optimiser) liveAt(pc int32) []uint64 {
	words := o.f.liveWords()
	return o.live[int(pc-o.f.Entry)*words:][:words]
}

func holds(live []uint64, r int32) bool { return live[r/32]>>(2*r%64)&3 != 0 }

// prune goes backwards. It removes what is not needed, and joins neighbouring instructions.
func (o *optimiser) prune() {
	f := o.f
	o.live = zeroed(o.live, int(f.End-f.Entry)*f.liveWords())
	before := make([]uint64, f.liveWords())
	for changed := o.markTargets(); changed; {
		changed = false
		for pc := f.End - 1; pc >= f.Entry; pc-- {
			head := o.is(pc, loopHead)
			if head {
				copy(before, o.liveAt(pc))
			}
			o.findLive(pc)
			changed = changed || head && !slices.Equal(before, o.liveAt(pc))
		}
	}
	for pc, next := f.End-1, f.End; pc >= f.Entry; pc-- {
		if !o.is(pc, removed) && next < f.End {
			o.join(pc, next)
		}
		if !o.findLive(pc) {
			o.mark(pc, removed)
		}
		if !o.is(pc, removed) {
			next = pc
		} else if next = o.kept(next); o.is(pc, target) && next < f.End {
			o.mark(next, target)
		}
	}
}

// findLive works out what is live before pc, and reports whether its instruction is needed.
func (o *optimiser) findLive(pc int32) (needed bool) {
	live := o.liveAt(pc)
	if o.is(pc, removed) {
		if pc+1 < o.f.End {
			copy(live, o.liveAt(pc+1))
		}
		return false
	}
	switch next := o.successors(pc); {
	case next[0] < 0:
		clear(live)
	case next[1] < 0:
		copy(live, o.liveAt(next[0]))
	default:
		for i, w := range o.liveAt(next[0]) {
			live[i] = w | o.liveAt(next[1])[i]
		}
	}
	in := &o.Code[pc]
	pure := in.Op <= OpMove || in.Op == OpNot || in.compares() && !o.isUsers(pc) || o.is(pc, harmless)
	if needed = !pure || holds(live, in.A); needed {
		o.transfer(pc, live)
	}
	return needed
}

// kept returns the first instruction from pc on that has not been removed.
func (o *optimiser) kept(pc int32) int32 {
	for pc < o.f.End-1 && o.is(pc, removed) {
		pc++
	}
	return pc
}

// landing returns the first instruction from pc on that does more than jump. It stops
// at the head of a loop, which stays the only way into that.
func (o *optimiser) landing(pc int32) int32 {
	for !o.is(pc, loopHead) {
		switch {
		case o.is(pc, removed) && pc < o.f.End-1:
			pc++
		case o.isPlainJump(pc):
			pc = o.Code[pc].A
		default:
			return pc
		}
	}
	return pc
}

// join simplifies the instruction at pc together with what follows, which starts at next.
func (o *optimiser) join(pc, next int32) {
	in, then := &o.Code[pc], &o.Code[next]
	alone := !o.is(next, target)
	switch {
	case in.Op == OpImmediate && o.decides(pc, o.landing(pc+1)):
	case in.Op == OpJump || in.branches():
		if in.A = o.landing(in.A); o.isPlainJump(pc) && in.A == o.landing(pc+1) {
			o.mark(pc, removed)
		} else if in.branches() && alone && o.isPlainJump(next) && in.A == o.landing(next+1) {
			*in = opposite(*in, then.A)
			o.remove(next)
		}
	case !alone || o.Flows[pc].Assigns != 1 || then.B != in.A:
	case then.Op == OpMove && in.canAssignAny() && !holds(o.liveAt(next+1), in.A):
		in.A = then.A
		o.remove(next)
	case then.tests() && (in.compares() || in.Op == OpNot) && o.inOneCall(pc, next) && !holds(o.liveAt(next+1), in.A) && !holds(o.liveAt(then.A), in.A):
		jump := Instr{Op: OpJumpUnless, A: then.A, B: in.B}
		if in.compares() {
			jump.Op, jump.C = in.Op-OpEq+OpJumpEq, in.C
		}
		if then.Op == OpJumpUnless {
			jump = opposite(jump, then.A)
		}
		*in, o.Flows[pc].Assigns = jump, 0
		o.remove(next)
	}
}

// remove takes out an instruction that prune has passed, and that no jump leads to.
func (o *optimiser) remove(pc int32) {
	o.mark(pc, removed)
	for o.findLive(pc); o.is(pc-1, removed); pc-- {
		o.findLive(pc - 1)
	}
}

// decides replaces the OpImmediate at pc by a jump, if its value serves only the library's test at another.
func (o *optimiser) decides(pc, test int32) bool {
	in, then := o.Code[pc], o.Code[test]
	if !then.tests() || then.B != in.A || o.isUsers(test) || o.is(test, loopHead) {
		return false
	}
	to := test + 1
	if (in.C != 0) == (then.Op == OpJumpIf) {
		to = then.A
	}
	if holds(o.liveAt(to), in.A) {
		return false
	}
	o.replace(pc, Instr{Op: OpJump, A: o.landing(to)}, 0)
	return true
}

// inOneCall reports whether two instructions are the library's, for one call by the user's code.
func (o *optimiser) inOneCall(a, b int32) bool {
	return !o.isUsers(a) && !o.isUsers(b) && o.Sites[a].Span == o.Sites[b].Span && o.Sites[a].Call == o.Sites[b].Call
}

// canAssignAny reports whether an instruction's result may go to any register, even one that it reads.
func (in *Instr) canAssignAny() bool {
	switch in.Op {
	case OpLoadField, OpLoadGlobal, OpThread, OpLoadAt, OpLoadElement, OpNew, OpIs, OpBuiltin:
		return true
	}
	return in.Op <= OpLeUnsigned
}

// opposite returns the branch that jumps to a pc whenever in would not jump.
func opposite(in Instr, to int32) Instr {
	if OpJumpLt <= in.Op && in.Op <= OpJumpLeU { // the opposite of x < y is y <= x
		in.B, in.C = in.C, in.B
	}
	in.Op = [...]opcode{OpJumpNe, OpJumpEq, OpJumpLe, OpJumpLt, OpJumpLeU, OpJumpLtU, OpJumpUnless, OpJumpIf}[in.Op-OpJumpEq]
	in.A = to
	return in
}
