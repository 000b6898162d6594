package bytecode

import "slices"

// A fact is something that is known of a register.
type fact struct {
	register int32
	value    int32 // the number, or the other register
	kind     factKind
	ref      bool // a copy is of a reference
}

type factKind uint8

const (
	isNumber factKind = iota
	isCopy
	wasRead // it refers to an object that is not Shared, of which a field has been read
)

// facts are the latest few that hold at some instruction, by every way to it.
type facts struct {
	items   [10]fact
	count   int8
	reached bool
}

func (k *facts) all() []fact { return k.items[:k.count] }

func (k *facts) find(register int32, kind factKind) (fact, bool) {
	for _, f := range k.all() {
		if f.register == register && f.kind == kind {
			return f, true
		}
	}
	return fact{}, false
}

func (k *facts) add(f fact) {
	if int(k.count) == len(k.items) {
		k.count = int8(copy(k.items[:], k.items[1:]))
	}
	k.items[k.count] = f
	k.count++
}

// forget drops what is known of a register that is assigned.
func (k *facts) forget(register int32) {
	kept := int8(0)
	for _, f := range k.all() {
		if f.register != register && (f.kind != isCopy || f.value != register) {
			k.items[kept] = f
			kept++
		}
	}
	k.count = kept
}

// meet keeps what also holds by another way.
func (k *facts) meet(other *facts) {
	if !k.reached {
		*k = *other
	} else if other.reached {
		k.count = int8(len(slices.DeleteFunc(k.all(), func(f fact) bool { return !slices.Contains(other.all(), f) })))
	}
}

func (k *facts) isZero(register int32) bool {
	number, known := k.find(register, isNumber)
	return known && number.value == 0
}

// propagate goes forwards. It has instructions read the originals of copies, decides
// the branches that it can, and removes what cannot be reached.
func (o *optimiser) propagate() {
	f := o.f
	o.markTargets()
	o.arriving = slices.Grow(o.arriving[:0], int(f.End-f.Entry))[:f.End-f.Entry]
	for pc := f.Entry; pc < f.End; pc++ {
		if o.is(pc, target) {
			o.arriving[pc-f.Entry].reached = false
		}
	}
	known := facts{reached: true}
	for pc := f.Entry; pc < f.End; pc++ {
		if o.is(pc, target) {
			known.meet(&o.arriving[pc-f.Entry])
		}
		if o.is(pc, loopHead) {
			known.count = 0
		}
		if !known.reached {
			o.mark(pc, removed)
			continue
		}
		o.readOriginals(pc, &known)
		if o.Code[pc].branches() {
			o.simplifyBranch(pc, &known)
		}
		o.learn(pc, &known)
		next := o.successors(pc)
		if in := &o.Code[pc]; in.jumps() && in.Op != OpLoop {
			o.arriving[in.A-f.Entry].meet(&known)
		}
		known.reached = next[0] == pc+1 || next[1] == pc+1
	}
}

// readOriginals has an instruction read the registers that its operands are copies of.
func (o *optimiser) readOriginals(pc int32, known *facts) {
	in, reads := &o.Code[pc], o.Reads[o.Flows[pc].From:o.Flows[pc].To]
	var operands [3]*int32
	switch {
	case in.Op == OpStoreField:
		operands = [3]*int32{&in.A, &in.B}
	case in.Op == OpStoreElement:
		operands = [3]*int32{&in.A, &in.B, &in.C}
	case in.Op == OpMove, in.Op == OpAddIntImm, in.Op == OpNot, in.Op == OpConvert, in.tests(), in.Op == OpLoadField,
		in.Op == OpFieldAddress, in.Op == OpIs, in.Op == OpRetain, (in.Op == OpReturn || in.Op == OpBuiltin) && len(reads) == 1:
		operands = [3]*int32{&in.B}
	case OpAddInt <= in.Op && in.Op <= OpJumpLeU, in.Op == OpElement, in.Op == OpLoadElement:
		operands = [3]*int32{&in.B, &in.C}
	default:
		return
	}
	for i, read := range reads {
		if original, ok := known.find(read.Register, isCopy); ok {
			reads[i] = Use{original.value, original.ref}
			for _, operand := range operands {
				if operand != nil && *operand == read.Register {
					*operand = original.value
				}
			}
		}
	}
	if number, ok := known.find(in.B, isNumber); ok && in.Op == OpMove {
		o.replace(pc, Instr{Op: OpImmediate, A: in.A, C: number.value}, 1)
	}
}

// simplifyBranch makes a test of a comparison with zero, and decides one of the library's if it can.
func (o *optimiser) simplifyBranch(pc int32, known *facts) {
	in, reads := &o.Code[pc], o.Reads[o.Flows[pc].From:o.Flows[pc].To]
	test := func(op opcode, register int32) {
		reads[0] = reads[slices.IndexFunc(reads, func(u Use) bool { return u.Register == register })]
		*in, o.Flows[pc].To = Instr{Op: op, A: in.A, B: register}, o.Flows[pc].From+1
	}
	switch {
	case (in.Op == OpJumpEq || in.Op == OpJumpLeU) && known.isZero(in.C):
		test(OpJumpUnless, in.B)
	case in.Op == OpJumpEq && known.isZero(in.B):
		test(OpJumpUnless, in.C)
	case (in.Op == OpJumpNe || in.Op == OpJumpLtU) && known.isZero(in.B):
		test(OpJumpIf, in.C)
	case in.Op == OpJumpNe && known.isZero(in.C):
		test(OpJumpIf, in.B)
	}
	if !in.tests() || o.isUsers(pc) {
		return
	}
	number, isKnown := known.find(in.B, isNumber)
	if _, read := known.find(in.B, wasRead); read || isKnown {
		to := pc + 1
		if (read || number.value != 0) == (in.Op == OpJumpIf) {
			to = in.A
		}
		o.replace(pc, Instr{Op: OpJump, A: to}, 0)
	}
}

// learn turns what is known before an instruction into what is known after it.
func (o *optimiser) learn(pc int32, known *facts) {
	in, assigns := &o.Code[pc], o.Flows[pc].Assigns
	switch in.Op {
	case OpRelease, OpUpgrade, OpCall, OpInvoke, OpDrop, OpAwait, OpAwaitUntil, OpLeave, OpResume, OpSuspend, OpKernel:
		known.count = 0
		return
	case OpBuiltin:
		assigns = max(assigns, 1) // even a result that is not wanted is written
	case OpLoadField:
		if _, read := known.find(in.B, wasRead); read && !o.isUsers(pc) {
			o.mark(pc, harmless)
		} else if !read && in.K == 0 {
			known.add(fact{register: in.B, kind: wasRead})
		}
	}
	for r := in.A; r < in.A+assigns; r++ {
		known.forget(r)
	}
	if in.Op == OpImmediate {
		known.add(fact{register: in.A, value: in.C, kind: isNumber})
	} else if in.Op == OpMove && in.A != in.B {
		known.add(fact{register: in.A, value: in.B, kind: isCopy, ref: o.Reads[o.Flows[pc].From].ref})
	}
}
