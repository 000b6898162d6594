package ir

// An Intrinsic is an operation that each back end provides. The library calls
// it by its value with two underscores in front, as in `__text_size(t)`.
//
// Intrinsics borrow their operands and return uncounted copies, unless their
// comment says "takes" (the reference passes in) or "gives" (one passes out).
// "Step" marks a kernel operation, before which another thread may run; package
// sched says when each is enabled and what it does.
type Intrinsic string

// Text and numbers. Sizes and offsets are U64, and the library has checked them.
const (
	TextSize      Intrinsic = "text_size"       // (t) U64
	TextByte      Intrinsic = "text_byte"       // (t, i) U8
	TextSlice     Intrinsic = "text_slice"      // (t, start, end) Text, with no spare room
	TextConcat    Intrinsic = "text_concat"     // (a, b) Text
	TextAppend    Intrinsic = "text_append"     // (a, b) Text; may use a's spare room, so only slices of a may be elsewhere
	TextEqual     Intrinsic = "text_equal"      // (a, b) Bool
	TextCompare   Intrinsic = "text_compare"    // (a, b) I32: -1, 0 or 1
	TextFind      Intrinsic = "text_find"       // (t, needle, from) I64, or -1
	TextFindLast  Intrinsic = "text_find_last"  // (t, needle) I64, or -1
	TextHash      Intrinsic = "text_hash"       // (t) U64
	TextLength    Intrinsic = "text_length"     // (t) U64 code points
	TextIsUTF8    Intrinsic = "text_is_utf8"    // (t) Bool
	TextOfBytes   Intrinsic = "text_of_bytes"   // (Buffer of U8, start, end) Text
	TextOfLong    Intrinsic = "text_of_long"    // (I64) Text
	TextOfUlong   Intrinsic = "text_of_ulong"   // (U64, base I32) Text, in lower case
	TextOfFloat   Intrinsic = "text_of_float"   // (F64, bits I32, precision I32) Text; precision -1 is Pepper's shortest form
	ParseFloat    Intrinsic = "parse_float"     // (t, bits I32) F64; the library has checked the syntax
	FloatBits     Intrinsic = "float_bits"      // (F64) U64
	FloatOfBits   Intrinsic = "float_of_bits"   // (U64) F64
	Math          Intrinsic = "math"            // (constant Text, x, y, z F64) F64: the function of that name in Go's package math
	LeadingZeros  Intrinsic = "leading_zeros"   // (U64) I32
	CountOnes     Intrinsic = "count_ones"      // (U64) I32
	IdentityHash  Intrinsic = "identity_hash"   // (reference) U64; may be the same for all
	BufferSize    Intrinsic = "buffer_size"     // (b) U64
	BufferResize  Intrinsic = "buffer_resize"   // (b, size): cuts, or adds zeros in amortised constant time each
	BufferPush    Intrinsic = "buffer_push"     // (b, element); takes the element
	BufferCopy    Intrinsic = "buffer_copy"     // (to, at, from, start, count); the runs may overlap
	BufferAddText Intrinsic = "buffer_add_text" // (Buffer of U8, t)
)

// Counting and copying.
const (
	RefCount   Intrinsic = "refcount"    // (counted reference) U32
	Upgrade    Intrinsic = "upgrade"     // (x) gives x if it is sealed and its count is not zero, else null. Step if x is Shared
	Contents   Intrinsic = "contents"    // (Atomic, Lock or Cell) gives its value; only for the owner's Drop
	CopyBegin  Intrinsic = "copy_begin"  // (): starts this thread's deep copy, or joins the running one
	CopyEnd    Intrinsic = "copy_end"    // (): the outermost forgets what was recorded
	CopyFind   Intrinsic = "copy_find"   // (reference) its recorded copy, or null
	CopyRecord Intrinsic = "copy_record" // (original, copy); nothing outside a copy
)

// Atomics. Each but AtomicNew is a step. Their values are numbers, Bool,
// references or Records of those, and compare bit by bit.
const (
	AtomicNew       Intrinsic = "atomic_new"       // (v) Atomic; takes v
	AtomicLoad      Intrinsic = "atomic_load"      // (a) gives the value
	AtomicStore     Intrinsic = "atomic_store"     // (a, v), for a v that holds no reference
	AtomicReplace   Intrinsic = "atomic_replace"   // (a, v) takes v, gives the old value; releases but does not acquire
	AtomicExchange  Intrinsic = "atomic_exchange"  // (a, v) takes v, gives the old value
	CompareExchange Intrinsic = "compare_exchange" // (a, expected, v) Bool; if true, takes v and leaves the old value's reference to the caller
	FetchAdd        Intrinsic = "fetch_add"        // (a, v) the old value; wraps
	FetchSub        Intrinsic = "fetch_sub"
	FetchAnd        Intrinsic = "fetch_and"
	FetchOr         Intrinsic = "fetch_or"
	FetchXor        Intrinsic = "fetch_xor"
)

// Locks and conditions. A lock's holder is the running fiber, or else the thread.
const (
	LockNew      Intrinsic = "lock_new"      // (v) Lock; takes v
	LockAcquire  Intrinsic = "lock"          // (l). Step. The library has checked that the caller does not hold l
	LockTry      Intrinsic = "try_lock"      // (l) Bool. Step
	LockRelease  Intrinsic = "unlock"        // (l). Step
	LockHeld     Intrinsic = "lock_held"     // (l) Bool: the caller holds l
	LockValue    Intrinsic = "lock_value"    // (l) the value, for the holder
	LockSwap     Intrinsic = "lock_swap"     // (l, v) takes v, gives the old value; for the holder
	ConditionNew Intrinsic = "condition_new" // (l) Condition
	Wait         Intrinsic = "wait"          // (c, l), for l's holder. Steps: Wait, Wake
	WaitUntil    Intrinsic = "wait_until"    // (c, l, timer) Bool: false if the timer fired. Steps: Wait, Rouse, Lock
	NotifyOne    Intrinsic = "notify_one"    // (c, l). Step
	NotifyAll    Intrinsic = "notify_all"    // (c, l). Step
)

// Guarded actions. All from Enter or Watch to Leave is one step:
//
//	var state = __enter(cell);
//	while (!ready(state)) { __await(cell, queue, holders); }
//	...
//	__leave(cell, order);
//
// Await is called by the same function as Enter, with nothing changed in between
// and no variable assigned that was live before, so a back end may either sleep
// there or treat the attempt as never made. An action holds no other step, and
// so releases no counted reference for the last time and none that is Shared.
//
// A cell that is taken and given back, as a lock is, may give a Role at every Enter. One
// that is a queue may give one at any.
//
// Select waits on several cells with Watch in place of Enter. It reads each
// between Peek and Unpeek, changes nothing, and passes a null cell to Await and
// Leave.
const (
	CellNew    Intrinsic = "cell_new"    // (v) Cell; takes v
	Enter      Intrinsic = "enter"       // (cell, optionally a Role I32) its value
	Await      Intrinsic = "await"       // (cell, queue I32, holders I32): cannot go on while anyone has a mark in holders
	AwaitUntil Intrinsic = "await_until" // (cell, queue I32, timer) Bool: false if the timer fired, and the action goes on
	Signal     Intrinsic = "signal"      // (cell, queue I32, all Bool): on OS threads, wakes who awaits that queue, and every watcher
	Leave      Intrinsic = "leave"       // (cell, order I32): 1 acquires, 2 releases, 3 does both
	Watch      Intrinsic = "watch"       // ()
	Peek       Intrinsic = "peek"        // (cell) its value
	Unpeek     Intrinsic = "unpeek"      // (cell)
	Mark       Intrinsic = "mark"        // (cell, mark I32): the caller holds the cell in the way that this one bit stands for; marks stack
	Unmark     Intrinsic = "unmark"      // (cell, mark I32); nothing if the caller has no such mark
	Marked     Intrinsic = "marked"      // (cell, marks I32) Bool: the caller has one of them
	Note       Intrinsic = "note"        // (v): reports show v as the value of the step under way
)

// A Role says how an action commutes with the others on its cell, so that a search
// need not try every order of them.
type Role uint64

// The roles.
const (
	Tries    Role = iota // it can tell whether the cell is taken, so the next two do not hold
	Takes                // it waits its turn, and could as well come after any later action
	Gives                // it never waits, and could as well come before any earlier one
	Puts                 // it acts on the back of a queue, and only waits for what Gets does
	Gets                 // it acts on the front, and only waits for what Puts does
	Looks                // it can tell how long a queue is, as any action without a role can
	Spends               // it takes one from the run's allowance of faults, or else acts as if no fault had been chosen
	Branches             // it may Pick
)

// The history of a built program's channels, with the numbers of package
// sched/rt/history. The checker ignores these.
const (
	RecordCall   Intrinsic = "record_call"   // (cell, capacity U64, op I32, v): the caller starts a call, which may send v
	RecordReturn Intrinsic = "record_return" // (ending I32, v): and ends it, perhaps having received v
)

// Threads, time and the world outside.
const (
	Spawn        Intrinsic = "spawn"         // (Function, name Text) Thread. Step. The thread invokes the function once, and nobody releases it
	Join         Intrinsic = "join"          // (thread). Step. At most once for a thread
	IsCaller     Intrinsic = "is_caller"     // (thread) Bool: it is the running one. A search may also say so of one that has been joined
	Exit         Intrinsic = "exit"          // (status I32). Step
	Print        Intrinsic = "print"         // (stream I32, t): 1 is standard output, 2 standard error; see also sched.Stream. Step
	Choose       Intrinsic = "choose"        // (n I32) I32: any of 0 to n-1; 0 on OS threads. Step
	TimerNew     Intrinsic = "timer_new"     // (milliseconds U64) Timer
	TimerFired   Intrinsic = "timer_fired"   // (timer) Bool; stays true
	TimerBefore  Intrinsic = "timer_before"  // (a, b) Bool: a is due before b. Not under AnyClock, nor if both have fired
	AnyClock     Intrinsic = "any_clock"     // () Bool: the clock is sched.AnyClock
	Sleep        Intrinsic = "sleep"         // (timer): until it fires. Step
	Now          Intrinsic = "now"           // () U64 nanoseconds on a monotonic clock. Step
	CPUs         Intrinsic = "cpus"          // (physical Bool) U64
	Entropy      Intrinsic = "entropy"       // () U64; under a deterministic scheduler, 0
	ArgumentSize Intrinsic = "argument_size" // () U64, the program's name included
	Argument     Intrinsic = "argument"      // (i U64) Text
	StackSize    Intrinsic = "stack_size"    // (bytes U64): the size of the running thread's or fiber's stack, for the calls that follow; 0 is the default
	FiberNew     Intrinsic = "fiber_new"     // (Function, name Text) Fiber: a coroutine that has not started
	FiberResume  Intrinsic = "fiber_resume"  // (fiber) Bool: runs it until it suspends (false) or returns (true); not from a fiber
	FiberSuspend Intrinsic = "fiber_suspend" // ()
	FiberAwaits  Intrinsic = "fiber_awaits"  // (fiber, reference, marks I32): tells reports what it is parked on; with marks 0, that it is not
)

// The marks. The first two mean more to the checker, which relies on them to fuse
// steps. Nobody has either on a cell while another has MarkExclusive, and the actions
// that make and remove them acquire and release.
const (
	MarkShared        = 1 // of an RwLock's reader, and of whoever runs a Once
	MarkExclusive     = 2 // of an RwLock's writer
	MarkWaitingWriter = 4 // of a writer that does not hold the RwLock yet
	MarkPassed        = 8 // on a Mutex's gate, which its holder has beside the lock

	// FiberAwaits adds these to the marks that a task waits for.
	MarkParked  = 32 // always
	MarkJoining = 64 // if it waits for another task, or for a call on the blocking pool
)
