package vm

// A word is a register or a cell of the heap. Integers are extended to 64 bits
// by their sign, and floats are float64 bits. A reference or text is 0, a heap
// offset, or an index with one of the tags below.
type word = uint64

const (
	tagName      word = 1 << 61 // a Name: an object that lives outside the heap
	tagLocalText word = 2 << 61 // machine.texts
	tagText      word = 3 << 61 // Program.texts, where equal texts are one
	tagPin       word = 4 << 61 // see pins.go
	tagMask      word = 7 << 61
)

func inHeap(ref word) bool { return ref-1 < tagName-1 }

// An object starts with a header: its layout, flags and size in words.
const (
	layoutMask word = 1<<24 - 1

	flagOpen       word = 1 << 24 // its constructor is running
	flagNamed      word = 1 << 25 // published in this step; see Stepper.named
	flagEscaped    word = 1 << 26 // another thread may reach it since this step
	flagVisiting   word = 1 << 27
	flagLeaked     word = 1 << 28 // it escaped while it was open; see leaks.go
	flagPaged      word = 1 << 29 // a buffer; see buffer.go
	flagHanded     word = 1 << 30 // it was handed to other threads in this step; see handover.go
	transientFlags      = flagNamed | flagEscaped | flagVisiting | flagHanded
)

func header(l *layout, size int) word { return word(l.id) | word(size)<<32 }
func sizeOf(header word) int          { return int(header >> 32) }

// Word 1 of a counted object, kernel object or thread holds its count or label.
// A World keeps the object's number in the memory model in the upper half.
const (
	identity      = 1
	lowHalf  word = 1<<32 - 1
)

// The other words of the machine's own objects.
const (
	bufferLength = 2
	bufferData   = 3 // see buffer.go

	arrayCapacity = 1 // in words, like the size in its header
	arrayStart    = 2

	stackRefs  = 1 // how many references follow; then come the other words
	stackStart = 2

	atomicValue = 2

	ownedValue = 2 // Lock and Cell; null while a lock is held
	lockHeld   = 3
	lockPins   = 4

	timerLeft     = 1 // nanoseconds under the idle clock, else 1; 0 once fired
	timerDeadline = 2 // only if the program reads the clock

	clockNow = 1

	fiberStack  = 1 // null while it runs and when it is done
	fiberName   = 2
	fiberAwaits = 3 // the cell, fiber or timer that it is parked on, or null
	fiberMarks  = 4 // 0 unless it is parked

	// A thread's locks and marks, and the records of pins and copies, are lists.
	linkNext   = 1
	linkObject = 2
	linkValue  = 3 // a held lock's value, or a copy
	linkFiber  = 4
	linkPins   = 5 // a held lock's pins
	linkMark   = 6 // markLock, or the mark on a Cell, or a count

	threadStack     = 2 // null while it runs
	threadStatus    = 3
	threadSite      = 4 // where it failed or spins
	threadMessage   = 5
	threadHolds     = 6
	threadAsleep    = 7 // the condition, until it is notified
	threadWaitsOn   = 8 // the lock that it gave up to wait
	threadPins      = 9
	threadFiber     = 10 // the running fiber
	threadParked    = 11 // its own stack, while a fiber runs
	threadBuilding  = 12 // how many Shared objects it is constructing
	threadEarly     = 13 // it started while one was under construction
	threadCopyDepth = 14
	threadCopies    = 15
	threadUniques   = 16 // a sched.Uniques, if the program draws on it
	threadLocals    = 17
)

// markLock stands for holding a Lock, among the marks on a Cell.
const markLock = 1 << 31

// A thread's status.
const (
	statusRunning word = iota
	statusAsserted
	statusPanicked
	statusSpinning
	statusFinished
)

func truth(b bool) word {
	if b {
		return 1
	}
	return 0
}
