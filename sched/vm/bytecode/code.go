package bytecode

import (
	"sync"
	"sync/atomic"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/rt/given"
)

// A Program is compiled code. Any number of machines may share one.
type Program struct {
	Source  *ir.Program
	Variant Variant
	Disk    *given.Disk // the real files, as all of its runs see them
	Hazards Hazards     // that any of its runs has reached

	Code      []Instr
	Sites     []site                     // by pc
	Flows     []flow                     // by pc
	Reads     []Use                      // what flows slice
	frames    []atomic.Pointer[FrameMap] // by pc, once FrameAt has been asked
	Blind     []bool                     // by pc, after FrameAt: a fetch_add or fetch_sub whose result is not used
	Constants []word
	Layouts   []*Layout
	Own       ownLayouts
	Labels    []Label    // 0 is no label
	Noted     []*ir.Type // the types of Note's operands
	Builtins  []Builtin
	Stretches []*Stretch // what each OpCover records

	flattened      map[*ir.Type][]bool
	globalOffsets  []int32
	ThreadTemplate []word

	StartMain, StartThread, StartFiber *Function
	ExitWell                           *Function
	Functions                          []*Function

	TimedWaits, ReadsClock bool
	TimeUse                TimeUse // if it ReadsClock
	intrinsics             map[ir.Intrinsic]bool

	test testBody

	LeastStack atomic.Uint64

	Naming sync.Mutex
	Names  Table[*OuterObject]
	Texts  textTable
}

// Uses reports whether the program contains the intrinsic.
func (p *Program) Uses(op ir.Intrinsic) bool { return p.intrinsics[op] }

// A Limit says why the machine could not go on. It is never a bug in the program.
type Limit struct {
	Reason string
	Span   source.Span // the user's code that was running, if known
	Long   bool        // one stretch of local code had run for a long time
	Err    error       // what Options.Interrupt returned, if that was the cause
}

func (l *Limit) Error() string {
	if !l.Span.IsValid() {
		return l.Reason
	}
	return l.Span.Position().String() + ": " + l.Reason
}

func (l *Limit) Unwrap() error { return l.Err }

type Label struct {
	Name string
	Span source.Span
}

type Function struct {
	Index      int32
	Source     *ir.Func
	Entry, End int32
	Size       int32   // registers
	Registers  []int32 // where each of source's locals starts
	analysed   sync.Once
	delegates  sync.Once
	delegate   *ir.Func          // see StandsFor
	live       map[int32]liveSet // see analyse
}

// A site is where an instruction came from.
type site struct {
	Function *Function
	Span     source.Span // in the user's code; zero within the library
	Call     *ir.Func    // the outermost library function that it is part of, or calls
	Modelled *ir.Func    // the same among pepcheck's own functions, if an installed one makes the call
	Within   *ir.Func    // the function whose statement it is, even if that was inlined
}

// An Instr works on registers, which count from the frame pointer. Below the
// frame pointer is the caller's next pc.
type Instr struct {
	Op      opcode
	K, L, M uint8
	A, B, C int32
}

type opcode uint8

// A pointer is two registers: an object, or null for the stack, and an offset.
const (
	OpImmediate    opcode = iota // a = the number c
	OpConstant                   // a = constants[c]
	OpMove                       // a = b
	OpAddInt                     // a = b + c, checked; k is the ir.Operator and l the ir.Kind
	OpAddIntImm                  // a = b + the number c
	OpSubInt                     //
	OpAddLong                    //
	OpSubLong                    //
	OpAddUlong                   //
	OpSubUlong                   //
	OpArithmetic                 // a = b k c in kind l, wrapping if m
	OpAnd                        //
	OpOr                         //
	OpXor                        //
	OpNot                        // a = !b
	OpConvert                    // a = b, from kind k to kind l
	OpEq                         // a = b == c
	OpNe                         //
	OpLt                         //
	OpLe                         //
	OpLtUnsigned                 //
	OpLeUnsigned                 //
	OpJumpEq                     // if b == c, go to a
	OpJumpNe                     //
	OpJumpLt                     //
	OpJumpLe                     //
	OpJumpLtU                    //
	OpJumpLeU                    //
	OpJumpIf                     // if b is not 0, go to a
	OpJumpUnless                 // unless b, go to a
	OpJump                       //
	OpLoop                       // go back to a
	OpLoadField                  // a = b[c]; k is set if b is Shared
	OpStoreField                 // b[c] = a; likewise
	OpLoadGlobal                 // a = globals[c]
	OpGlobals                    // a = globals
	OpThread                     // a = the running thread
	OpLoadAt                     // a = the word c after pointer b
	OpStoreAt                    //
	OpStackAddress               // a = a pointer to register b
	OpFieldAddress               // a = a pointer to b[c]
	OpAddAddress                 // a = pointer b + c
	OpElement                    // a = a pointer to element c of buffer b
	OpLoadElement                // a = the one-word element c of buffer b
	OpStoreElement               //
	OpNew                        // a = a new object of layout c, open if k
	OpSeal                       // b
	OpIs                         // a = b has layout c
	OpRetain                     // b
	OpRelease                    // a = b if it must now be dropped, else null
	OpUpgrade                    // a = b, retained, or null
	OpCall                       // function c, with its frame at a
	OpInvoke                     // the function object in a, with its frame at a
	OpDrop                       // the Drop of the object in a, with its frame at a
	OpReturn                     // the c registers from b, to the start of the frame
	OpFail                       // with text b and status k
	OpBuiltin                    // a = builtins[c](registers from b)
	OpCover                      // stretches[c] has run
	OpAwait                      // on the marks c of cell b
	OpAwaitUntil                 // a = false, or awaits timer c
	OpLeave                      // cell b with order c
	OpResume                     // a = fiber b has returned
	OpSuspend                    // for good, if k
	OpTrap                       // stops the machine; only in a copy of the code that a host has made
	OpShift                      // an OpAddUlong or OpSubUlong that may be on an Instant
	OpGuard                      // if b or c is opaque, the next other instruction is done in another way
	OpKernel                     // sched.Op k, variant l; see machine.perform
)

// KernelOp returns the operation at which a thread has paused.
func (in *Instr) KernelOp() sched.Op {
	switch in.Op {
	case OpRelease:
		return sched.Release
	case OpUpgrade:
		return sched.Upgrade
	}
	return sched.Op(in.K)
}

// The variants of sched.Update.
const (
	UpdateExchange uint8 = iota
	UpdateReplace
	UpdateAdd
	UpdateSub
	updateAnd
	updateOr
	updateXor
)

// The variants of sched.Action.
const (
	actionPlain    uint8 = iota
	ActionWatch          // it has no cell of its own
	ActionWithRole       // its second operand is an ir.Role
)

// A Builtin says what an OpBuiltin does.
type Builtin struct {
	Op     ir.Intrinsic
	Name   string // of the Math function, the hazard's shape or the observed event
	Detail int    // index of the label, or of Note's type
}

// LabelIntrinsic does what an ir.Label says.
const LabelIntrinsic ir.Intrinsic = "label"

// SmallestStack returns the fewest bytes of stack that any run has asked for, or 0.
func (p *Program) SmallestStack() uint64 { return p.LeastStack.Load() }
