package bytecode

import (
	"math"

	"pepcheck/internal/ir"
	"pepcheck/sched/vm/mem"
)

// A storage is where a value lives while its function runs.
type storage struct {
	kind   storageKind
	base   int32 // a register
	offset int32 // or, for atElement, the register of the index
	shared bool  // inObject: the object is Shared
}

type storageKind uint8

const (
	inRegisters storageKind = iota // from base on
	inObject                       // in the object that base refers to
	inGlobals
	atPointer
	atElement // all of a one-word element of the buffer that base refers to
)

var pointerWords = []bool{true, false}

func (c *compiler) register(local *ir.Local) int32 { return c.scope.bindings[local.ID].base }

// constant returns the operand's value if it is known.
func (c *compiler) constant(o ir.Operand) *ir.Const {
	if local, ok := o.(*ir.Local); ok {
		return c.scope.bindings[local.ID].constant
	}
	return o.(*ir.Const)
}

func (c *compiler) constantWord(k *ir.Const) word {
	switch c.refuseStray(k.Bits); {
	case k.Type.Kind == ir.Text:
		return c.Texts.Intern([]byte(k.Text))
	case k.Static == nil:
		return k.Bits
	}
	key := static{k.Static, k.Bits}
	if c.statics[key] == 0 {
		l := c.layoutOf(k.Static)
		words := make([]word, l.Size)
		words[0] = Header(l, l.Size)
		if len(l.fields) > 0 {
			words[l.fields[0]] = k.Bits
		}
		c.statics[key] = mem.TagName | word(c.Names.Add(&OuterObject{Layout: l, Words: words, Slot: NoSlot, Immortal: true}))
	}
	return c.statics[key]
}

func (c *compiler) immediate(to int32, value word) {
	if n := int64(value); math.MinInt32 <= n && n <= math.MaxInt32 {
		c.emit(Instr{Op: OpImmediate, A: to, C: int32(n)}, 1)
		return
	}
	c.Constants = append(c.Constants, value)
	c.emit(Instr{Op: OpConstant, A: to, C: int32(len(c.Constants) - 1)}, 1)
}

func (c *compiler) operandTo(to int32, o ir.Operand) {
	words := c.words(o.OperandType())
	switch k := c.constant(o); {
	case k == nil:
		c.move(to, c.register(o.(*ir.Local)), words)
	case k.Type.Kind == ir.Record:
		for i := range int32(len(words)) {
			c.immediate(to+i, 0)
		}
	default:
		c.immediate(to, c.constantWord(k))
	}
}

// operand returns the first register of o, loading it if it is a constant.
func (c *compiler) operand(o ir.Operand) int32 {
	if c.constant(o) == nil {
		return c.register(o.(*ir.Local))
	}
	return c.arguments([]ir.Operand{o})
}

// read is operand for the last operand that the next instruction needs.
func (c *compiler) read(o ir.Operand) int32 {
	r := c.operand(o)
	c.use(r, c.words(o.OperandType()))
	return r
}

func (c *compiler) readBoth(x, y ir.Operand) (int32, int32) {
	first, second := c.operand(x), c.read(y)
	c.use(first, c.words(x.OperandType()))
	return first, second
}

func (c *compiler) place(p ir.Place) (at storage) {
	var t *ir.Type
	switch {
	case p.Local != nil:
		t, at = p.Local.Type, c.scope.bindings[p.Local.ID].storage
		if !p.Local.ByRef {
			at.base = c.operand(p.Local)
		}
	case p.Global.ThreadLocal:
		t, at = p.Global.Type, storage{kind: inObject, base: c.allocate(1), offset: c.globalOffsets[p.Global.ID]}
		c.emit(Instr{Op: OpThread, A: at.base}, 1)
	default:
		t, at = p.Global.Type, storage{kind: inGlobals, offset: c.globalOffsets[p.Global.ID]}
	}
	for _, s := range p.Path {
		at = c.selectFrom(at, t, s)
		t = t.Select(s)
	}
	return at
}

func (c *compiler) selectFrom(at storage, t *ir.Type, s ir.Selector) storage {
	if t.Kind == ir.Record {
		if at.kind == inRegisters {
			at.base += c.offset(t, s.Field)
		} else {
			at.offset += c.offset(t, s.Field)
		}
		return at
	}
	object := at.base
	if at.kind != inRegisters {
		object = c.allocate(1)
		c.load(object, at, oneRef)
	}
	if s.Index == nil {
		return storage{kind: inObject, base: object, offset: c.layoutOf(t).fields[s.Field], shared: t.Shared}
	}
	at = storage{kind: atElement, base: object, offset: c.operand(s.Index)}
	if t.Elem.Kind == ir.Record {
		pointer := c.allocate(2)
		c.address(pointer, at)
		return storage{kind: atPointer, base: pointer}
	}
	return at
}

// reach says that the next instruction reads the registers that lead to at.
func (c *compiler) reach(at storage) {
	switch at.kind {
	case inObject:
		c.use(at.base, oneRef)
	case atPointer:
		c.use(at.base, pointerWords)
	case atElement:
		c.use(at.base, oneRef)
		c.use(at.offset, oneScalar)
	}
}

// writable is at, in a form that has a register for the module variables.
func (c *compiler) writable(at storage) storage {
	if at.kind == inGlobals {
		at = storage{kind: inObject, base: c.allocate(1), offset: at.offset, shared: true}
		c.emit(Instr{Op: OpGlobals, A: at.base}, 1)
	}
	return at
}

var (
	loadOps    = [...]opcode{inObject: OpLoadField, inGlobals: OpLoadGlobal, atPointer: OpLoadAt, atElement: OpLoadElement}
	storeOps   = [...]opcode{inObject: OpStoreField, atPointer: OpStoreAt, atElement: OpStoreElement}
	addressOps = [...]opcode{inRegisters: OpStackAddress, inObject: OpFieldAddress, atPointer: OpAddAddress, atElement: OpElement}
)

func (c *compiler) address(to int32, at storage) {
	at = c.writable(at)
	c.reach(at)
	c.emit(Instr{Op: addressOps[at.kind], A: to, B: at.base, C: at.offset}, 2)
}

func (c *compiler) load(to int32, at storage, words []bool) {
	n := int32(len(words))
	switch {
	case at.kind == inRegisters:
		c.move(to, at.base, words)
		return
	case at.kind == inObject && n > 1 && to <= at.base && at.base < to+n:
		// The value would overwrite the reference that it is read through.
		object := c.allocate(1)
		c.move(object, at.base, oneRef)
		at.base = object
	}
	for i := range n {
		c.reach(at)
		c.emit(Instr{Op: loadOps[at.kind], K: uint8(mem.Truth(at.shared)), A: to + i, B: at.base, C: at.offset + i}, 1)
	}
}

func (c *compiler) store(at storage, value ir.Operand) {
	if at.kind == inRegisters {
		c.operandTo(at.base, value)
		return
	}
	at = c.writable(at)
	from, words := c.operand(value), c.words(value.OperandType())
	for i := range int32(len(words)) {
		c.reach(at)
		c.use(from+i, words[i:i+1])
		c.emit(Instr{Op: storeOps[at.kind], K: uint8(mem.Truth(at.shared)), A: from + i, B: at.base, C: at.offset + i}, 0)
	}
}

func (c *compiler) construct(s *ir.New) {
	t, to := s.Dst.Type, c.register(s.Dst)
	if t.Kind == ir.Record {
		if s.Fields == nil {
			c.operandTo(to, &ir.Const{Type: t})
		}
		for _, field := range s.Fields {
			c.operandTo(to, field)
			to += int32(len(c.words(field.OperandType())))
		}
		return
	}
	l := c.layoutOf(t)
	if s.Fields == nil {
		open := t.Kind == ir.Object && (t.Shared || t.Counted)
		c.emit(Instr{Op: OpNew, K: uint8(mem.Truth(open)), A: to, C: l.ID}, 1)
		return
	}
	c.move(to, c.newObject(l, l.fields, s.Fields), oneRef)
}

// newObject makes an object with values at offsets, in a new register.
func (c *compiler) newObject(l *Layout, offsets []int32, values []ir.Operand) int32 {
	object := c.allocate(1)
	c.emit(Instr{Op: OpNew, A: object, C: l.ID}, 1)
	for i, value := range values {
		c.store(storage{kind: inObject, base: object, offset: offsets[i]}, value)
	}
	return object
}

// comparison returns the instruction for an integer or reference comparison,
// and whether it takes the operands in the other order.
func comparison(s *ir.Binary) (op opcode, swap, ok bool) {
	kind := s.X.OperandType().Kind
	if s.Op < ir.Eq || s.Op > ir.Ge || kind.IsFloat() {
		return 0, false, false
	}
	op = [...]opcode{OpEq, OpNe, OpLt, OpLe, OpLt, OpLe}[s.Op-ir.Eq]
	if op >= OpLt && !kind.IsSigned() {
		op += OpLtUnsigned - OpLt
	}
	return op, s.Op >= ir.Gt, true
}

// comparisonAndBranch compiles a comparison that only the next If reads into one jump.
func (c *compiler) comparisonAndBranch(first, second ir.Stmt) bool {
	s, isBinary := first.(*ir.Binary)
	branch, isIf := second.(*ir.If)
	if !isBinary || !isIf || branch.Cond != ir.Operand(s.Dst) || c.scope.facts.reads[s.Dst.ID] != 1 {
		return false
	}
	op, swap, ok := comparison(s)
	if !ok {
		return false
	}
	x, y := c.readBoth(s.X, s.Y)
	if !swap { // the opposite of x < y is y <= x
		x, y = y, x
	}
	opposite := [...]opcode{OpJumpNe, OpJumpEq, OpJumpLe, OpJumpLt, OpJumpLeU, OpJumpLtU}[op-OpEq]
	c.branch(branch, Instr{Op: opposite, B: x, C: y})
	return true
}

var checkedSums = map[ir.Kind][2]opcode{
	ir.I32: {OpAddInt, OpSubInt},
	ir.I64: {OpAddLong, OpSubLong},
	ir.U64: {OpAddUlong, OpSubUlong},
}

func (c *compiler) binary(s *ir.Binary) {
	kind := s.X.OperandType().Kind
	in := Instr{Op: OpArithmetic, K: uint8(s.Op), L: uint8(kind), M: uint8(mem.Truth(s.Wrap)), A: c.register(s.Dst)}
	sums, fast := checkedSums[kind]
	op, swap, compares := comparison(s)
	switch {
	case compares:
		in.Op = op
	case ir.And <= s.Op && s.Op <= ir.Xor:
		in.Op = OpAnd + opcode(s.Op-ir.And)
	case fast && (s.Op == ir.Add || s.Op == ir.Inc):
		in.Op = sums[0]
	case fast && (s.Op == ir.Sub || s.Op == ir.Dec):
		in.Op = sums[1]
	}
	if y := c.constant(s.Y); y != nil && in.Op == OpAddInt {
		in.Op, in.B, in.C = OpAddIntImm, c.read(s.X), int32(y.Bits)
	} else if in.B, in.C = c.readBoth(s.X, s.Y); swap {
		in.B, in.C = in.C, in.B
	}
	c.emit(in, 1)
}

func (c *compiler) unary(s *ir.Unary) {
	x := c.read(s.X)
	in := Instr{Op: OpArithmetic, K: uint8(s.Op), L: uint8(s.Dst.Type.Kind), M: uint8(mem.Truth(s.Wrap)), A: c.register(s.Dst), B: x, C: x}
	if s.Op == ir.Not {
		in.Op = OpNot
	}
	c.emit(in, 1)
}

func (c *compiler) convert(s *ir.Convert) {
	from, to := s.X.OperandType().Kind, s.Dst.Type.Kind
	widens := (from.IsInteger() || from == ir.Bool) && (to == ir.I64 || to == ir.U64)
	if from == to || widens || to.IsReference() {
		c.operandTo(c.register(s.Dst), s.X)
		return
	}
	c.emit(Instr{Op: OpConvert, K: uint8(from), L: uint8(to), A: c.register(s.Dst), B: c.read(s.X)}, 1)
}
