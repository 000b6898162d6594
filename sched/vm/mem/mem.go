// Package mem is the format of the machine's memory.
//
// All of a program's data, threads and their paused stacks included, is objects in one slice
// of words. Each starts with a header. This package has the tags of references, the flags in
// headers, and the words of the objects that no Pepper type describes.
package mem

// A Word is a register or a cell of the heap. Integers are extended to 64 bits
// by their sign, and floats are float64 bits. A reference or text is 0, a heap
// offset, or an index with one of the tags below.
type Word = uint64

type word = Word

const (
	TagName      word = 1 << 61 // a Name: an object that lives outside the heap
	TagLocalText word = 2 << 61 // machine.texts
	TagText      word = 3 << 61 // Program.texts, where equal texts are one
	TagPin       word = 4 << 61 // a host's token; see Machine.CheckNotPinned
	TagMask      word = 7 << 61
)

func InHeap(ref word) bool { return ref-1 < TagName-1 }

// An object starts with a header: its layout, flags and size in words.
const (
	LayoutMask word = 1<<24 - 1

	FlagOpen       word = 1 << 24 // its constructor is running
	FlagNamed      word = 1 << 25 // published in this step
	FlagEscaped    word = 1 << 26 // another thread may reach it since this step
	FlagVisiting   word = 1 << 27
	FlagLeaked     word = 1 << 28 // it escaped while it was open
	FlagPaged      word = 1 << 29 // a buffer whose data is a directory of pages
	FlagHanded     word = 1 << 30 // it was handed to other threads in this step
	TransientFlags      = FlagNamed | FlagEscaped | FlagVisiting | FlagHanded
)

func SizeOf(header word) int { return int(header >> 32) }

// Word 1 of a counted object, kernel object or thread holds its count or label.
// A World keeps the object's number in the memory model in the upper half.
const (
	Identity      = 1
	LowHalf  word = 1<<32 - 1
)

// The other words of the machine's own objects.
const (
	BufferLength = 2
	BufferData   = 3 // null, an array, or a directory of arrays

	ArrayCapacity = 1 // in words, like the size in its header
	ArrayStart    = 2

	StackRefs  = 1 // how many references follow; then come the other words
	StackStart = 2

	AtomicValue = 2

	OwnedValue = 2 // Lock and Cell; null while a lock is held
	LockHeld   = 3
	LockPins   = 4

	TimerLeft     = 1 // nanoseconds where timers wait for ticks, else 1; 0 once fired
	TimerDeadline = 2 // only if the program reads the clock

	ClockNow      = 1 // the next reading; it moves only if the program reads the clock
	ClockReadings = 2 // the nanoseconds of that which readings have added
	ClockLeapt    = 3 // since the last reading, there has been the stall for a time that is kept
	ClockStalled  = 4 // milliseconds, since no thread could run

	FiberStack  = 1 // null while it runs and when it is done
	FiberName   = 2
	FiberAwaits = 3 // the cell, fiber or timer that it is parked on, or null
	FiberMarks  = 4 // 0 unless it is parked
	FiberBody   = 5 // in a World, the index of the function that it is named after; else 0

	// A thread's locks and marks, and the records of pins and copies, are lists.
	LinkNext   = 1
	LinkObject = 2
	LinkValue  = 3 // a held lock's value, or a copy
	LinkFiber  = 4
	LinkPins   = 5 // a held lock's pins
	LinkMark   = 6 // MarkLock, or the mark on a Cell, or a count

	ThreadStack     = 2 // null while it runs
	ThreadStatus    = 3
	ThreadSite      = 4 // where it failed or spins
	ThreadMessage   = 5
	ThreadHolds     = 6
	ThreadAsleep    = 7 // the condition, until it is notified
	ThreadWaitsOn   = 8 // the lock that it gave up to wait
	ThreadPins      = 9
	ThreadFiber     = 10 // the running fiber
	ThreadParked    = 11 // its own stack, while a fiber runs
	ThreadBuilding  = 12 // how many Shared objects it is constructing
	ThreadEarly     = 13 // it started while one was under construction
	ThreadCopyDepth = 14
	ThreadCopies    = 15
	ThreadUniques   = 16 // a sched.Uniques, if the program draws on it
	ThreadLocals    = 17
)

// MarkLock stands for holding a Lock, among the marks on a Cell.
const MarkLock = 1 << 31

// A thread's status.
const (
	StatusRunning word = iota
	StatusAsserted
	StatusPanicked
	StatusSpinning
	StatusFinished
)

func Truth(b bool) word {
	if b {
		return 1
	}
	return 0
}
