package bytecode

import (
	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm/mem"
)

type kernelOp struct {
	op      sched.Op
	variant uint8
}

// kernelOps lists the intrinsics that are steps.
var kernelOps = map[ir.Intrinsic]kernelOp{
	ir.AtomicLoad: {op: sched.Load}, ir.AtomicStore: {op: sched.Store}, ir.CompareExchange: {op: sched.CompareExchange},
	ir.AtomicExchange: {sched.Update, UpdateExchange}, ir.AtomicReplace: {sched.Update, UpdateReplace},
	ir.FetchAdd: {sched.Update, UpdateAdd}, ir.FetchSub: {sched.Update, UpdateSub},
	ir.FetchAnd: {sched.Update, updateAnd}, ir.FetchOr: {sched.Update, updateOr}, ir.FetchXor: {sched.Update, updateXor},
	ir.LockAcquire: {op: sched.Lock}, ir.LockTry: {op: sched.TryLock}, ir.LockRelease: {op: sched.Unlock},
	ir.Wait: {op: sched.Wait}, ir.WaitUntil: {op: sched.Wait},
	ir.NotifyOne: {op: sched.NotifyOne}, ir.NotifyAll: {op: sched.NotifyAll},
	ir.Enter: {op: sched.Action}, ir.Watch: {sched.Action, ActionWatch},
	ir.Spawn: {op: sched.Spawn}, ir.SpawnBeside: {sched.Spawn, SpawnBeside}, ir.Pause: {sched.Choose, ChoosePause},
	ir.Join: {op: sched.Join}, ir.Exit: {op: sched.Exit}, ir.Print: {op: sched.Print},
	ir.Choose: {op: sched.Choose}, ir.ChooseFault: {sched.Choose, ChooseFault}, ir.Sleep: {op: sched.Sleep}, ir.Now: {op: sched.Now},
}

// destination returns the registers for a builtin's result, which may be unwanted.
func (c *compiler) destination(dst *ir.Local, size int) (first int32, assigns int) {
	if dst == nil {
		return c.allocate(size), 0
	}
	return c.register(dst), len(c.words(dst.Type))
}

func (c *compiler) builtin(s *ir.Builtin) {
	c.intrinsics[s.Op] = true
	if op, ok := kernelOps[s.Op]; ok {
		c.step(s, op)
		return
	}
	args := s.Args
	switch s.Op {
	case ir.Hazard, ir.Observe:
		c.hazard(s)
	case ir.Signal:
		if c.Variant.Rehearsal { // otherwise only OS threads need it
			c.callBuiltin(Builtin{Op: s.Op}, nil, args)
		}
	case ir.Unpeek, ir.RecordCall, ir.RecordReturn, ir.Trace: // only OS threads need these
	case ir.BufferSize:
		c.field(s.Dst, args[0], mem.BufferLength)
	case ir.AtomicNew:
		c.newKernelObject(s.Dst, []int32{mem.AtomicValue}, args)
	case ir.ConditionNew:
		c.newKernelObject(s.Dst, nil, nil)
	case ir.LockNew, ir.CellNew:
		c.newKernelObject(s.Dst, []int32{mem.OwnedValue}, []ir.Operand{c.box(args[0])})
	case ir.LockValue, ir.LockSwap, ir.Contents:
		c.ownedValue(s)
	case ir.Upgrade:
		to, _ := c.destination(s.Dst, 1)
		c.emit(Instr{Op: OpUpgrade, A: to, B: c.read(args[0])}, 1)
	case ir.Await, ir.AwaitUntil:
		in := Instr{Op: OpAwait}
		if s.Op == ir.AwaitUntil {
			in.Op = OpAwaitUntil
		}
		in.A, _ = c.destination(s.Dst, 1)
		in.B, in.C = c.readBoth(args[0], args[2])
		c.emit(in, 1)
	case ir.Leave:
		cell, order := c.readBoth(args[0], args[1])
		c.emit(Instr{Op: OpLeave, B: cell, C: order}, 0)
	case ir.FiberResume:
		to, _ := c.destination(s.Dst, 1)
		c.emit(Instr{Op: OpResume, A: to, B: c.read(args[0])}, 1)
	case ir.FiberSuspend:
		c.emit(Instr{Op: OpSuspend}, 0)
	case ir.Math:
		c.callBuiltin(Builtin{Op: s.Op, Name: c.constant(args[0]).Text}, s.Dst, args[1:])
	case ir.Note:
		if len(args) > 0 {
			c.Noted = append(c.Noted, args[0].OperandType())
			c.callBuiltin(Builtin{Op: s.Op, Detail: len(c.Noted) - 1}, nil, args)
		}
	default:
		c.callBuiltin(Builtin{Op: s.Op}, s.Dst, args)
	}
}

// step compiles a kernel operation: b is its first operand, and c the rest.
func (c *compiler) step(s *ir.Builtin, op kernelOp) {
	emit := func(op kernelOp, dst *ir.Local, args ...ir.Operand) {
		in := Instr{Op: OpKernel, K: uint8(op.op), L: op.variant}
		size, assigns := 1, 0
		if op.op <= sched.CompareExchange {
			size = max(1, len(c.words(args[0].OperandType().Elem)))
		}
		in.A, assigns = c.destination(dst, size)
		switch len(args) {
		case 0:
		case 1:
			in.B = c.read(args[0])
		case 2:
			in.B, in.C = c.readBoth(args[0], args[1])
		default:
			in.C = c.arguments(args[1:])
			in.B = c.read(args[0])
			c.useAll(in.C, args[1:])
		}
		c.emit(in, assigns)
	}
	if s.Op == ir.Enter && len(s.Args) > 1 {
		op.variant = ActionWithRole
	}
	switch s.Op {
	case ir.Wait:
		emit(op, nil, s.Args...)
		emit(kernelOp{op: sched.Wake}, nil, s.Args...)
	case ir.WaitUntil:
		emit(op, nil, s.Args[:2]...)
		emit(kernelOp{op: sched.Rouse}, s.Dst, s.Args[0], s.Args[2])
		emit(kernelOp{op: sched.Lock}, nil, s.Args[1])
	default:
		emit(op, s.Dst, s.Args...)
	}
}

func (c *compiler) field(dst *ir.Local, object ir.Operand, offset int32) {
	if dst != nil {
		c.load(c.register(dst), storage{kind: inObject, base: c.operand(object), offset: offset}, c.words(dst.Type))
	}
}

func (c *compiler) newKernelObject(dst *ir.Local, offsets []int32, values []ir.Operand) {
	if dst != nil {
		c.move(c.register(dst), c.newObject(c.layoutOf(dst.Type), offsets, values), oneRef)
	}
}

// boxType is the type of the reference that a lock keeps in place of any other value.
var boxType = &ir.Type{Kind: ir.Any}

// temporary returns a local for the register r, for the rest of this statement.
func (c *compiler) temporary(r int32) *ir.Local {
	c.scope.bindings = append(c.scope.bindings, binding{storage: storage{base: r}})
	return &ir.Local{ID: len(c.scope.bindings) - 1, Type: boxType}
}

func (c *compiler) box(value ir.Operand) ir.Operand {
	t := value.OperandType()
	if t.Kind.IsReference() {
		return value
	}
	l := c.newLayout(ShapeObject, 1)
	return c.temporary(c.newObject(l, []int32{l.grow(c.words(t))}, []ir.Operand{value}))
}

// ownedValue compiles the intrinsics that return what a kernel object holds.
func (c *compiler) ownedValue(s *ir.Builtin) {
	owner, args, dst := s.Args[0].OperandType(), s.Args, s.Dst
	if s.Op == ir.LockSwap {
		args = []ir.Operand{args[0], c.box(args[1])}
	}
	boxed := owner.Kind != ir.Atomic && !owner.Elem.Kind.IsReference()
	if boxed {
		dst = c.temporary(c.allocate(1))
	}
	if s.Op == ir.Contents {
		c.field(dst, args[0], mem.OwnedValue)
	} else {
		c.callBuiltin(Builtin{Op: s.Op}, dst, args)
	}
	if boxed {
		c.field(s.Dst, dst, 1)
	}
}

// builtinFor returns an index in Program.builtins.
func (c *compiler) builtinFor(key Builtin) int32 {
	index, ok := c.builtinIndex[key]
	if !ok {
		index = int32(len(c.Builtins))
		c.Builtins = append(c.Builtins, key)
		c.builtinIndex[key] = index
	}
	return index
}

func (c *compiler) callBuiltin(key Builtin, dst *ir.Local, args []ir.Operand) {
	to, assigns := c.destination(dst, 1)
	var first int32
	if len(args) == 1 {
		first = c.read(args[0])
	} else {
		first = c.arguments(args)
		c.useAll(first, args)
	}
	c.emit(Instr{Op: OpBuiltin, A: to, B: first, C: c.builtinFor(key)}, assigns)
}

// IsStep reports whether an intrinsic is a kernel operation.
func IsStep(op ir.Intrinsic) bool {
	_, step := kernelOps[op]
	return step
}
