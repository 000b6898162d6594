package header

import (
	"math/bits"
	"sync/atomic"
)

// A parked task makes no futex call, and a busy server parks some hundred thousand a
// second, too many to stop at a probe for each. So the program keeps, for a tracer to
// read, a Party for each thread and task, and while it is watched, Sums of their waits.
// Both are found through the Registry, and change while they are read.

// TaskBit is set in a Holder that is the number of a task, not a thread's id.
const TaskBit uint32 = 1 << 31

// Anyone is the Holder of a channel's Room once it has had a receiver that no Party lists.
const Anyone = ^uint32(0)

// RegistryMagic starts the program's one Registry, which a tracer finds by looking for
// it in the executable's writable data. Its last byte is the version of this file's layouts.
const RegistryMagic uint64 = 0x9e6c_f1d7_5045_5002

// The layout of a Registry. A slice is an 8-byte address followed by an 8-byte length.
const (
	RegistryWatchOffset   = 8
	RegistryLostOffset    = 16
	RegistryPartiesOffset = 24
	RegistrySumsOffset    = 48
	RegistrySize          = 72
)

// A Registry is where a tracer starts.
type Registry struct {
	Magic uint64

	// Watch is the only word that a tracer writes. While it is not 0, waits are summed.
	// Its upper half stays the same through a trace. The lower must change within each
	// Lease, or the program takes the tracer for dead and clears the word.
	Watch atomic.Uint64

	Lost    atomic.Uint64 // waits that found no room among the Sums
	Parties []*Party      // each keeps its place for life; nil where there is none
	Sums    []*Sum        // only ever added to
}

// Lease is in nanoseconds; see Registry.Watch.
const Lease = 10e9

// The layout of a Party.
const (
	PartyIDOffset        = 0
	PartyTurnsOffset     = 4
	PartyRunningOffset   = 8
	PartyThreadOffset    = 12
	PartyGoroutineOffset = 16
	PartyJobOffset       = 24
	PartyReceivesOffset  = 32
	PartyKindOffset      = 64
	PartyTimedOffset     = 68
	PartyObjectOffset    = 72
	PartySiteOffset      = 80
	PartyJoinsOffset     = 88
	PartySinceOffset     = 96
	PartySize            = 104
)

// A Party is a thread or a task on OS threads.
type Party struct {
	ID      uint32 // as a Holder names it; 0 for a thread that has yet to start
	Turns   uint32 // how often it has been resumed, or a thread has resumed its tasks
	Running uint32 // the ID of a thread's task whose turn it is, or 0
	Thread  uint32 // the ID of a task's thread

	Goroutine uintptr // the address of a task's runtime.g, whose stack a tracer can unwind
	Job       uintptr // stands for the call of spawn or run_blocking that it is carrying out, if any

	// Receives has the Rooms of the channels that it has tried to receive from, latest first.
	Receives [4]*Header

	// The rest tells of a task's wait, while Kind is not 0.
	Kind   Kind
	Timed  bool
	Object *Header // nil for a join, a sleep or a select
	Site   *Site
	Joins  uintptr // the address of a Party, or a Job
	Since  int64   // in nanoseconds of Unix time; 0 if nobody watched then
}

// The layout of a Sum.
const (
	SumLabelOffset      = 0
	SumHolderSiteOffset = 8
	SumKindOffset       = 16
	SumDepthOffset      = 20
	SumFramesOffset     = 24
	SumTotalOffset      = 536
	SumMaxOffset        = 544
	SumTimeoutsOffset   = 552
	SumBucketsOffset    = 560
	SumSize             = 2608
)

// MostSums is how many a program keeps.
const MostSums = 4096

// A Sum is the finished waits of one worker's tasks with one label, holder and stack,
// in all traces so far.
type Sum struct {
	Label      *Label
	HolderSite *Site
	Kind       Kind
	Depth      uint32
	Frames     [64]uintptr // return addresses, innermost first

	Total, Max uint64 // in nanoseconds
	Timeouts   uint64
	Buckets    [256]uint64
}

// Bucket returns the bucket of a wait. From 1,024 ns up, each power of two has eight.
func Bucket(nanoseconds uint64) int {
	units := nanoseconds >> 7
	shift := max(bits.Len64(units)-4, 0)
	return min(shift*8+int(units>>shift), len(Sum{}.Buckets)-1)
}

// FinalSum is the operation of a futex call that a watched program makes on each Sum as
// it ends, for the tracer's probe to copy. The kernel has no such operation.
const FinalSum = 0x51
