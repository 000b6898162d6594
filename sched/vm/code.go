package vm

import (
	"sync"
	"sync/atomic"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/rt/given"
)

// A Program is compiled code. Any number of Worlds and Steppers may share one.
type Program struct {
	Source  *ir.Program
	Variant Variant
	Disk    given.Disk // the real files, as all of its runs see them
	Hazards Hazards    // that any of its runs has reached

	code      []instr
	sites     []site      // by pc
	flows     []flow      // by pc
	uses      []use       // what flows slice
	frames    []*frameMap // by pc, once the function is analysed
	blind     []bool      // likewise: a fetch_add or fetch_sub whose result is not used
	constants []word
	layouts   []*layout
	own       ownLayouts
	labels    []label    // 0 is no label
	noted     []*ir.Type // the types of Note's operands
	builtins  []builtin

	flattened      map[*ir.Type][]bool
	globalOffsets  []int32
	threadTemplate []word

	startMain, startThread, startFiber *function
	exitWell                           *function
	functions                          []*function

	timedWaits, readsClock bool
	intrinsics             map[ir.Intrinsic]bool

	spawning func() spawning

	smallestStack atomic.Uint64

	naming sync.Mutex
	names  table[*nameEntry]
	texts  textTable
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

type label struct {
	name string
	span source.Span
}

type function struct {
	index      int32
	source     *ir.Func
	entry, end int32
	size       int32   // registers
	registers  []int32 // where each of source's locals starts
	analysed   sync.Once
}

// A site is where an instruction came from.
type site struct {
	function *function
	span     source.Span // in the user's code; zero within the library
	call     *ir.Func    // the outermost library function that it is part of, or calls
	within   *ir.Func    // the function whose statement it is, even if that was inlined
}

// An instr works on registers, which count from the frame pointer. Below the
// frame pointer is the caller's next pc.
type instr struct {
	op      opcode
	k, l, m uint8
	a, b, c int32
}

type opcode uint8

// A pointer is two registers: an object, or null for the stack, and an offset.
const (
	opImmediate    opcode = iota // a = the number c
	opConstant                   // a = constants[c]
	opMove                       // a = b
	opAddInt                     // a = b + c, checked; k is the ir.Operator and l the ir.Kind
	opAddIntImm                  // a = b + the number c
	opSubInt                     //
	opAddLong                    //
	opSubLong                    //
	opAddUlong                   //
	opSubUlong                   //
	opArithmetic                 // a = b k c in kind l, wrapping if m
	opAnd                        //
	opOr                         //
	opXor                        //
	opNot                        // a = !b
	opConvert                    // a = b, from kind k to kind l
	opEq                         // a = b == c
	opNe                         //
	opLt                         //
	opLe                         //
	opLtUnsigned                 //
	opLeUnsigned                 //
	opJumpEq                     // if b == c, go to a
	opJumpNe                     //
	opJumpLt                     //
	opJumpLe                     //
	opJumpLtU                    //
	opJumpLeU                    //
	opJumpUnless                 // unless b, go to a
	opJump                       //
	opLoop                       // go back to a
	opLoadField                  // a = b[c]; k is set if b is Shared
	opStoreField                 // b[c] = a; likewise
	opLoadGlobal                 // a = globals[c]
	opGlobals                    // a = globals
	opThread                     // a = the running thread
	opLoadAt                     // a = the word c after pointer b
	opStoreAt                    //
	opStackAddress               // a = a pointer to register b
	opFieldAddress               // a = a pointer to b[c]
	opAddAddress                 // a = pointer b + c
	opElement                    // a = a pointer to element c of buffer b
	opLoadElement                // a = the one-word element c of buffer b
	opStoreElement               //
	opNew                        // a = a new object of layout c, open if k
	opSeal                       // b
	opIs                         // a = b has layout c
	opRetain                     // b
	opRelease                    // a = b if it must now be dropped, else null
	opUpgrade                    // a = b, retained, or null
	opCall                       // function c, with its frame at a
	opInvoke                     // the function object in a, with its frame at a
	opDrop                       // the Drop of the object in a, with its frame at a
	opReturn                     // the c registers from b, to the start of the frame
	opFail                       // with text b and status k
	opBuiltin                    // a = builtins[c](registers from b)
	opAwait                      // on the marks c of cell b
	opAwaitUntil                 // a = false, or awaits timer c
	opLeave                      // cell b with order c
	opResume                     // a = fiber b has returned
	opSuspend                    // for good, if k
	opTrap                       // see core.go
	opKernel                     // sched.Op k, variant l; see machine.perform
)

// kernelOp returns the operation at which a thread has paused.
func (in *instr) kernelOp() sched.Op {
	switch in.op {
	case opRelease:
		return sched.Release
	case opUpgrade:
		return sched.Upgrade
	}
	return sched.Op(in.k)
}

// The variants of sched.Update.
const (
	updateExchange uint8 = iota
	updateReplace
	updateAdd
	updateSub
	updateAnd
	updateOr
	updateXor
)

// The variants of sched.Action.
const (
	actionPlain    uint8 = iota
	actionWatch          // it has no cell of its own
	actionWithRole       // its second operand is an ir.Role
)
