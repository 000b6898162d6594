// Package sched defines the kernel: the few operations in which threads meet,
// and the schedule that records one order of them. The checker's machine
// (sched/vm) and built programs (sched/rt) both follow these definitions, so one
// schedule gives the same steps and output in either.
//
// A step is one operation and the thread's local code after it, up to its next
// operation. A new thread's first local code belongs to the Spawn that made it.
//
// This package is linked into built programs, and imports only Go's library.
package sched

// ThreadID numbers the threads of one run in the order they start.
type ThreadID int32

// Main is the thread that initialises the module variables and runs main.
const Main ThreadID = 0

// NoThread takes the Tick steps.
const NoThread ThreadID = -1

// MaxDepth is the call depth that counts as a stack overflow: no more frames
// than this fit in the usual 8 MiB.
const MaxDepth = 1 << 18

// LeastFrame is the fewest bytes that a call takes on a real stack: a return address,
// and the padding or frame pointer that keeps the stack aligned.
const LeastFrame = 16

// LeastDepth is the depth of the smallest stack that a task or thread can ask for.
const LeastDepth = 16384 / LeastFrame

// DepthOf returns the call depth that cannot fit a stack of this many bytes, however
// small the frames are. It stands in for MaxDepth where a program gives the size.
func DepthOf(bytes uint64) int32 {
	const page, mostBytes = 4096, 1 << 34
	pages := (min(bytes, mostBytes) + page - 1) / page
	return max(LeastDepth, int32(pages*page/LeastFrame))
}

// Op is a kernel operation. It is always enabled and has only choice 0, unless
// its comment says otherwise.
type Op uint8

// The operations.
//
// Each atomic keeps its writes in modification order. The choice of an atomic
// operation counts the writes that come after the one it reads, or after the
// place where it writes, so 0 is what sequential consistency gives.
const (
	Load            Op = iota // acquires
	Store                     // releases
	Update                    // exchange, replace or fetch_*: writes directly after what it reads
	CompareExchange           // an Update if it reads the expected value, else a load that acquires nothing
	Lock                      // enabled while the lock is free
	TryLock                   // acquires only if it succeeds
	Unlock
	Wait      // unlocks and falls asleep on the condition
	Wake      // locks again; enabled while the lock is free. Choice: Notified, or Spurious if still asleep
	Rouse     // ends a timed sleep, without locking. Choice: Notified, or Spurious or TimedOut if still asleep
	NotifyOne // choice: 1 + the ThreadID of the sleeper that it wakes; 0 only if there is none
	NotifyAll
	Action  // a guarded action; enabled unless it would await. If it awaits a timer that can fire, that happens
	Spawn   // the new thread sees all that its parent saw
	Join    // enabled once the thread has taken its Finish
	Finish  // a spawned thread's body has returned
	Exit    // main has returned, or the program asked to exit; ends the run
	Fail    // an assertion or panic; ends the run
	Spin    // local code that provably never ends; changes nothing
	Print   // synchronises nothing
	Choose  // choice: the result
	Sleep   // enabled if its timer can fire, which it does
	Now     // reads the virtual clock, then moves it on by a nanosecond
	Release // drops a counted reference to a Shared object; releases, and the last one acquires
	Upgrade // synchronises nothing
	Tick    // moves time on; see Clock for its choices
)

var opNames = [...]string{
	"load", "store", "update", "compare_exchange", "lock", "try_lock", "unlock", "wait", "wake", "rouse",
	"notify_one", "notify_all", "action", "spawn", "join", "finish", "exit", "fail", "spin", "print",
	"choose", "sleep", "now", "release", "upgrade", "tick",
}

func (op Op) String() string { return opNames[op] }

// ParseOp returns the operation whose String is name.
func ParseOp(name string) (Op, bool) {
	for op, known := range opNames {
		if known == name {
			return Op(op), true
		}
	}
	return 0, false
}

// The choices of Wake and Rouse.
const (
	Notified = 0
	Spurious = 1
	TimedOut = 2
)

// A Step is one entry of a schedule.
type Step struct {
	Thread ThreadID
	Op     Op
	Choice int32
}

// Memory is the memory model of atomics.
type Memory string

// The memory models.
const (
	ReleaseAcquire Memory = "ra"
	Sequential     Memory = "sc"
)

// Config is all that a run depends on besides its program and its steps.
type Config struct {
	Memory  Memory            `json:"memory"`
	Clock   Clock             `json:"clock"`
	CPUs    int               `json:"cpus"`
	Endless bool              `json:"endless,omitempty"`
	Args    []string          `json:"args"` // the program's name first
	Env     map[string]string `json:"env,omitempty"`
	Stdin   []byte            `json:"stdin,omitempty"`

	// NoSpurious ends a wait on a condition only by a notification or a timeout.
	NoSpurious bool `json:"no_spurious,omitempty"`

	// Faults says what may fail, and MaxFaults how often in one run.
	Faults    Faults `json:"faults,omitempty"`
	MaxFaults int    `json:"max_faults,omitempty"`

	// LongStalls allows stalls beyond Clock, which is a duration. After one, a failure in test
	// code, or a hang in which only test code waits, just ends the run.
	LongStalls bool `json:"long_stalls,omitempty"`

	// These only leave runs out of a search, so a schedule has neither. With NoTimeouts, sleeps end
	// but no wait times out. With Linger, the state search stalls only once main is about to exit.
	NoTimeouts, Linger bool `json:"-"`

	// FixedDraws makes no choice of random numbers, identity hashes, the order of hash
	// collections or whether a panic hook runs, and has no stalls before readings. It is what a schedule of format 1 means.
	FixedDraws bool `json:"-"`

	// Patience, unless 0, is how long the checker follows a thread's local code, in
	// units of about 4,096 loop passes. It then goes on as if the thread were spinning.
	Patience int `json:"patience,omitempty"`
}

// Uniques is a thread's stream of numbers that no other draw is likely to equal, which
// do not depend on the schedule. Main's starts as 0, and a new thread's as its parent's Next.
type Uniques uint64

// Next steps the stream, which is SplitMix64 (Steele, Lea and Flood 2014).
func (u *Uniques) Next() uint64 {
	*u += 0x9e3779b97f4a7c15
	z := uint64(*u)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Kind is a kind of bug.
type Kind string

// The kinds of bug.
const (
	Deadlock        Kind = "deadlock"
	Livelock        Kind = "livelock"
	Assertion       Kind = "assertion"
	Panic           Kind = "panic"
	NotLinearizable Kind = "not-linearizable"
)

// A Run is a witness: steps from the start of the program that end in a bug.
type Run struct {
	Kind  Kind
	Steps []Step

	// Cycle counts the steps at the end that can repeat for ever: in a livelock,
	// or while a thread of an endless program is stuck.
	Cycle int
}

// A Stream is where a Print goes. Besides standard output and error there are
// three that nobody sees, on which a program logs the calls on a type that is
// checked for linearizability. Package compiler/watch gives their lines.
type Stream uint8

// The streams of the log.
const (
	MadeStream Stream = 4 + iota
	CallStream
	ReturnStream
)

// MaxMarks is how many of a run's returns Logged.Seen covers.
const MaxMarks = 64

// A Logged is one line of the log.
type Logged struct {
	Thread ThreadID
	Stream Stream
	Text   string

	// Weak says that the run has stale reads, or may, so that its calls are ordered
	// by happens-before. Bit i of a call's Seen then says that return i happens before
	// it, where the returns so far are numbered by thread, and then as they came.
	Weak bool
	Seen uint64
}

// A History numbers all that matters of the calls logged so far, for whoever judges them. It starts as 0.
type History int32
