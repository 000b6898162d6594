package bytecode

import (
	"sync/atomic"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/rt/given"
	"pepcheck/sched/vm/mem"
	"pepcheck/sched/vm/opaque"
)

// compiler translates IR to register code. It inlines the library's smaller
// functions, since most of a step's instructions are theirs.
type compiler struct {
	*Program
	layoutByType map[*ir.Type]*Layout
	byFunc       map[*ir.Func]*Function
	facts        map[*ir.Func]*funcFacts
	statics      map[static]word
	builtinIndex map[Builtin]int32
	optimiser    optimiser

	current *Function
	scope   *scope
	top     int32 // the first free register
	site    site
	pending int // how many of Program.uses belong to earlier instructions
}

type static struct {
	typ  *ir.Type
	bits uint64
}

// A scope is one function's body, inlined or not.
type scope struct {
	source   *ir.Func
	facts    *funcFacts
	outer    *scope
	depth    int
	bindings []binding // by local
	blocks   map[*ir.Block]*blockLabels
	result   int32   // where an inlined body leaves its result
	returns  []int32 // the jumps out of an inlined body
}

type binding struct {
	storage
	constant *ir.Const // set for an inlined parameter that always has this value
}

type blockLabels struct {
	start  int32
	breaks []int32
}

type funcFacts struct {
	size     int
	steps    bool   // it has a kernel operation of its own
	assigned []bool // by local
	reads    []int  // by local
}

// Inlining stops at these sizes, in statements, levels and instructions.
const (
	inlineSize     = 24
	inlineStepSize = 96
	inlineDepth    = 5
	inlineBudget   = 20000
)

// A Variant changes what a program is compiled to.
type Variant struct {
	Loops    []Loop // the host is told of their passes
	Rewrites map[ir.Stmt]Rewrite
	Opaque   *opaque.Table // if set, the machine watches for its values
	Coverage *Coverage
	Loose    *Loose

	// Rehearsal reports what channels do to the machine's observer. Variables then keep their
	// objects until their scopes end, as they do when every object is counted.
	Rehearsal bool

	Unoptimised bool // for tests to compare with
}

// Compile translates a program. The only error is a *Limit.
func Compile(program *ir.Program, variant Variant) (p *Program, err error) {
	defer CatchLimit(&err)
	c := &compiler{
		Program: &Program{
			Source: program, Variant: variant, Disk: &given.Disk{}, Labels: []Label{{}},
			flattened: map[*ir.Type][]bool{}, intrinsics: map[ir.Intrinsic]bool{},
		},
		layoutByType: map[*ir.Type]*Layout{},
		byFunc:       map[*ir.Func]*Function{},
		facts:        map[*ir.Func]*funcFacts{},
		statics:      map[static]word{},
		builtinIndex: map[Builtin]int32{},
	}
	c.optimiser.Program = c.Program
	c.Names.Add(nil) // so that no Name is 0
	c.makeOwnLayouts()
	c.compileStubs()
	for i := 0; i < len(c.Functions); i++ {
		if f := c.Functions[i]; f.Source != nil {
			c.compileFunction(f)
		}
	}
	c.frames, c.Blind = make([]atomic.Pointer[FrameMap], len(c.Code)), make([]bool, len(c.Code))
	c.TimedWaits, c.ReadsClock = c.Uses(ir.WaitUntil), c.Uses(ir.Now)
	if c.ReadsClock {
		c.markShifts()
		c.TimeUse = surveyTimeUse(program)
	}
	return c.Program, nil
}

// CatchLimit turns a panic with a *Limit into an error.
func CatchLimit(err *error) {
	if r := recover(); r != nil {
		limit, ok := r.(*Limit)
		if !ok {
			panic(r)
		}
		*err = limit
	}
}

// function returns the compiled form of source, which it queues if it is new.
func (c *compiler) function(source *ir.Func) *Function {
	f := c.byFunc[source]
	if f == nil || source == nil {
		f = &Function{Index: int32(len(c.Functions)), Source: source}
		c.Functions = append(c.Functions, f)
		c.byFunc[source] = f
	}
	return f
}

// compileStubs makes the bottom frames of main, of threads and of fibers.
func (c *compiler) compileStubs() {
	stub := func(body func()) *Function {
		f := c.function(nil)
		c.begin(f)
		c.allocate(1)
		body()
		if f.End = c.pc(); c.Variant.Opaque != nil {
			c.guard(f)
		}
		return f
	}
	invoke := func() {
		c.allocate(2)
		c.move(2, 0, oneRef)
		c.use(2, oneRef)
		c.emit(Instr{Op: OpInvoke, A: 2}, 0)
	}
	c.StartMain = stub(func() {
		c.allocate(2)
		c.emit(Instr{Op: OpCall, A: 2, C: c.function(c.Source.Init).Index}, 0)
		c.emit(Instr{Op: OpGlobals}, 1)
		c.use(0, oneRef)
		c.emit(Instr{Op: OpSeal}, 0)
		c.emit(Instr{Op: OpCall, A: 2, C: c.function(c.Source.Main).Index}, 1)
		c.use(2, oneScalar)
		c.emit(Instr{Op: OpKernel, K: uint8(sched.Exit), B: 2}, 0)
	})
	c.ExitWell = stub(func() {
		c.emit(Instr{Op: OpImmediate}, 1)
		c.use(0, oneScalar)
		c.emit(Instr{Op: OpKernel, K: uint8(sched.Exit)}, 0)
	})
	c.StartThread = stub(func() {
		invoke()
		c.emit(Instr{Op: OpKernel, K: uint8(sched.Finish)}, 0)
	})
	c.StartFiber = stub(func() {
		invoke()
		c.emit(Instr{Op: OpSuspend, K: 1}, 0)
	})
}

func (c *compiler) begin(f *Function) {
	c.current, c.top, c.site = f, 0, site{Function: f}
	f.Entry = c.pc()
}

func (c *compiler) compileFunction(f *Function) {
	c.begin(f)
	c.scope = c.newScope(f.Source, nil)
	if f.Source.Library {
		c.site.Call = f.Source
	}
	for _, local := range f.Source.Locals {
		c.bind(local)
		f.Registers = append(f.Registers, c.scope.bindings[local.ID].base)
	}
	c.allocate(len(c.words(f.Source.Result))) // the result must fit in the frame
	c.coverEntry()
	c.clearKept()
	c.body(f.Source.Body)
	c.emit(Instr{Op: OpReturn}, 0) // a target for jumps past the last statement
	f.End = c.pc()
	if !c.Variant.Unoptimised {
		c.optimiser.optimise(f)
	}
	if c.Variant.Opaque != nil {
		c.guard(f)
	}
}

func (c *compiler) newScope(source *ir.Func, outer *scope) *scope {
	s := &scope{source: source, facts: c.factsOf(source), outer: outer, bindings: make([]binding, len(source.Locals))}
	if outer != nil {
		s.depth = outer.depth + 1
	}
	return s
}

// bind gives a local registers of its own.
func (c *compiler) bind(local *ir.Local) {
	if local.ByRef {
		c.scope.bindings[local.ID].storage = storage{kind: atPointer, base: c.allocate(2)}
		return
	}
	c.scope.bindings[local.ID].storage = storage{base: c.allocate(len(c.words(local.Type)))}
}

func (c *compiler) factsOf(f *ir.Func) *funcFacts {
	facts := c.facts[f]
	if facts != nil {
		return facts
	}
	facts = &funcFacts{assigned: make([]bool, len(f.Locals)), reads: make([]int, len(f.Locals))}
	c.facts[f] = facts
	ir.Walk(f.Body, func(s ir.Stmt) {
		facts.size++
		ir.Uses(s, func(l *ir.Local) { facts.reads[l.ID]++ })
		if dst := ir.Dst(s); dst != nil {
			facts.assigned[dst.ID] = true
		}
		_, isLoad := s.(*ir.Load)
		if p := ir.PlaceOf(s); p != nil && !isLoad && p.Local != nil && (len(p.Path) == 0 || p.Local.Type.Kind == ir.Record) {
			facts.assigned[p.Local.ID] = true
		}
		if b, ok := s.(*ir.Builtin); ok {
			_, step := kernelOps[b.Op]
			facts.steps = facts.steps || step
		}
	})
	return facts
}

func (c *compiler) pc() int32 { return int32(len(c.Code)) }

func (c *compiler) allocate(n int) int32 {
	first := c.top
	c.top += int32(n)
	c.current.Size = max(c.current.Size, c.top)
	return first
}

// use says that the next instruction reads the registers from first on.
func (c *compiler) use(first int32, words []bool) {
	for i, ref := range words {
		c.Reads = append(c.Reads, Use{first + int32(i), ref})
	}
}

// emit adds an instruction that assigns this many registers from in.a on.
func (c *compiler) emit(in Instr, assigns int) int32 {
	c.Code = append(c.Code, in)
	c.Sites = append(c.Sites, c.site)
	c.Flows = append(c.Flows, flow{From: int32(c.pending), To: int32(len(c.Reads)), Assigns: int32(assigns)})
	c.pending = len(c.Reads)
	return c.pc() - 1
}

func (c *compiler) land(jumps ...int32) {
	for _, pc := range jumps {
		c.Code[pc].A = c.pc()
	}
}

func (c *compiler) move(to, from int32, words []bool) {
	if to == from {
		return
	}
	for i := range int32(len(words)) {
		c.use(from+i, words[i:i+1])
		c.emit(Instr{Op: OpMove, A: to + i, B: from + i}, 1)
	}
}

func (c *compiler) at(span source.Span) {
	c.site.Within = c.scope.source
	if IsUsers(c.scope.source) {
		c.site.Modelled = nil
	}
	if !c.scope.source.Library && span.IsValid() && !span.File.Library {
		c.site.Span, c.site.Call = span, nil
	}
}

func (c *compiler) body(body []ir.Stmt) {
	for i, covered := 0, 0; i < len(body); i++ {
		top := c.top
		c.at(body[i].Pos())
		if i >= covered {
			covered = i + c.coverStretch(body[i:])
		}
		switch {
		case c.uncounted(body[i]), c.rewritten(body[i]):
		case i+1 < len(body) && c.comparisonAndBranch(body[i], body[i+1]):
			i++
		default:
			c.statement(body[i])
		}
		c.top = top
	}
}

func (c *compiler) statement(s ir.Stmt) {
	switch s := s.(type) {
	case *ir.Move:
		c.operandTo(c.register(s.Dst), s.Src)
	case *ir.Load:
		c.load(c.register(s.Dst), c.place(s.Place), c.words(s.Dst.Type))
	case *ir.Store:
		c.store(c.place(s.Place), s.Src)
	case *ir.Binary:
		c.binary(s)
	case *ir.Unary:
		c.unary(s)
	case *ir.Convert:
		c.convert(s)
	case *ir.Is:
		c.emit(Instr{Op: OpIs, A: c.register(s.Dst), B: c.read(s.X), C: c.layoutOf(s.Type).ID}, 1)
	case *ir.New:
		c.construct(s)
	case *ir.Seal:
		c.emit(Instr{Op: OpSeal, B: c.read(s.X)}, 0)
	case *ir.Retain:
		c.emit(Instr{Op: OpRetain, B: c.read(s.X)}, 0)
	case *ir.Release:
		frame := c.allocate(2) + 1
		c.emit(Instr{Op: OpRelease, A: frame, B: c.read(s.X)}, 1)
		c.use(frame, oneRef)
		skip := c.emit(Instr{Op: OpJumpUnless, B: frame}, 0)
		c.use(frame, oneRef)
		c.emit(Instr{Op: OpDrop, A: frame}, 0)
		c.land(skip)
	case *ir.Call:
		c.call(s)
		c.keepAcross(s.Pos())
	case *ir.Invoke:
		frame := c.allocate(1) + 1
		c.finishCall(Instr{Op: OpInvoke, A: frame}, nil, append([]ir.Operand{s.F}, s.Args...), s.Dst, s.F.OperandType().Result)
		c.keepAcross(s.Pos())
	case *ir.Builtin:
		c.builtin(s)
	case *ir.Label:
		c.Labels = append(c.Labels, Label{s.Name, s.Span})
		if s.X.OperandType().Kind != ir.Timer {
			c.callBuiltin(Builtin{Op: LabelIntrinsic, Detail: len(c.Labels) - 1}, nil, []ir.Operand{s.X})
		}
	case *ir.If:
		c.branch(s, Instr{Op: OpJumpUnless, B: c.read(s.Cond)})
	case *ir.Block:
		c.block(s)
	case *ir.Break:
		labels := c.scope.blocks[s.Target]
		labels.breaks = append(labels.breaks, c.emit(Instr{Op: OpJump}, 0))
	case *ir.Continue:
		c.emit(Instr{Op: OpLoop, A: c.scope.blocks[s.Target].start}, 0)
	case *ir.Return:
		c.leave(s)
	case *ir.Fail:
		status := mem.StatusPanicked
		if s.Assertion {
			status = mem.StatusAsserted
		}
		c.emit(Instr{Op: OpFail, K: uint8(status), B: c.read(s.Message)}, 0)
	}
}

// branch compiles an If, given the jump to take when its condition is false.
func (c *compiler) branch(s *ir.If, unless Instr) {
	skip := c.emit(unless, 0)
	c.body(s.Then)
	if len(s.Else) > 0 {
		otherwise := skip
		skip = c.emit(Instr{Op: OpJump}, 0)
		c.land(otherwise)
		c.body(s.Else)
	}
	c.land(skip)
}

func (c *compiler) block(s *ir.Block) {
	labels := &blockLabels{start: c.pc()}
	if c.scope.blocks == nil {
		c.scope.blocks = map[*ir.Block]*blockLabels{}
	}
	c.scope.blocks[s] = labels
	c.body(s.Body)
	if s.Loop {
		c.at(s.Span)
		c.emit(Instr{Op: OpLoop, A: labels.start}, 0)
	}
	c.land(labels.breaks...)
}

func (c *compiler) leave(s *ir.Return) {
	scope := c.scope
	switch {
	case scope.outer != nil:
		if s.Value != nil && scope.result >= 0 {
			c.operandTo(scope.result, s.Value)
		}
		if body := scope.source.Body; body[len(body)-1] != ir.Stmt(s) {
			scope.returns = append(scope.returns, c.emit(Instr{Op: OpJump}, 0))
		}
	case s.Value != nil:
		c.emit(Instr{Op: OpReturn, B: c.read(s.Value), C: int32(len(c.words(s.Value.OperandType())))}, 0)
	default:
		c.emit(Instr{Op: OpReturn}, 0)
	}
}

func (c *compiler) call(s *ir.Call) {
	if c.site.Call == nil && s.Func.Library {
		c.site.Call = s.Func
	}
	if caller := c.scope.source; caller.Library && IsUsers(caller) && !IsUsers(s.Func) {
		c.site.Modelled = s.Func
	}
	var this storage
	if s.This != nil {
		this = c.place(*s.This)
	}
	if c.inlinable(s.Func) {
		c.inline(s, this)
		return
	}
	frame := c.allocate(1) + 1
	var receiver func()
	if s.This != nil {
		c.address(c.allocate(2), this)
		receiver = func() {
			c.use(frame, pointerWords)
			if this.kind == inRegisters {
				c.use(this.base, c.words(s.This.Type()))
			}
		}
	}
	c.finishCall(Instr{Op: OpCall, A: frame, C: c.function(s.Func).Index}, receiver, s.Args, s.Dst, s.Func.Result)
}

// finishCall puts the arguments at the top of the frame, calls, and fetches the result.
func (c *compiler) finishCall(call Instr, useReceiver func(), args []ir.Operand, dst *ir.Local, result *ir.Type) {
	first := c.arguments(args)
	if useReceiver != nil {
		useReceiver()
	}
	c.useAll(first, args)
	words := c.words(result)
	c.allocate(len(words))
	c.emit(call, len(words))
	if dst != nil {
		c.move(c.register(dst), call.A, words)
	}
}

// arguments copies operands to consecutive new registers.
func (c *compiler) arguments(args []ir.Operand) int32 {
	first := c.top
	for _, arg := range args {
		c.operandTo(c.allocate(len(c.words(arg.OperandType()))), arg)
	}
	return first
}

func (c *compiler) useAll(first int32, args []ir.Operand) {
	for _, arg := range args {
		words := c.words(arg.OperandType())
		c.use(first, words)
		first += int32(len(words))
	}
}

func (c *compiler) inlinable(f *ir.Func) bool {
	if !f.Library || c.scope.depth >= inlineDepth || c.pc()-c.current.Entry > inlineBudget {
		return false
	}
	for s := c.scope; s != nil; s = s.outer {
		if s.source == f {
			return false
		}
	}
	facts := c.factsOf(f)
	return facts.size <= inlineSize || facts.steps && facts.size <= inlineStepSize
}

func (c *compiler) inline(s *ir.Call, this storage) {
	inner := c.newScope(s.Func, c.scope)
	inner.result = -1
	if s.Dst != nil {
		inner.result = c.register(s.Dst)
	}
	params := s.Func.Params
	if s.This != nil {
		inner.bindings[0].storage = this
		params = params[1:]
	}
	for i, param := range params {
		arg, b := s.Args[i], &inner.bindings[param.ID]
		local, _ := arg.(*ir.Local)
		switch constant := c.constant(arg); {
		case inner.facts.assigned[param.ID] || s.This != nil && param.Type.Kind == ir.Record:
			b.base = c.arguments(s.Args[i : i+1])
		case constant != nil:
			b.constant = constant
		default:
			b.base = c.register(local)
		}
	}
	c.scope = inner
	for _, local := range s.Func.Locals[len(s.Func.Params):] {
		c.bind(local)
	}
	c.body(s.Func.Body)
	c.land(inner.returns...)
	c.scope = inner.outer
}

func IsClosure(f *ir.Func) bool { return len(f.Params) > 0 && f.Params[0].Type.Invoke == f }
