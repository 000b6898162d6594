package header

// A task that waits for a Mutex or a RwLock is parked, and makes no futex wait.
// So that a tracer sees it all the same, it is on the Roll while it waits, and
// afterwards makes the call
//
//	futex(header, TaskWaited, nanoseconds, HolderSite when it began)
//
// which is no operation of the kernel's, and fails at once.
const TaskWaited = 0x50

// TaskBit is set in a Holder that is the number of a task, not a thread's id.
const TaskBit uint32 = 1 << 31

// RollMagic starts the program's one Roll, which a tracer finds by looking for it
// in the executable's writable data.
const RollMagic uint64 = 0x9e6c_f1d7<<32 | uint64(Magic)

// The layouts of a Roll and a Parked.
const (
	RollFirstOffset = 8
	RollSize        = 16

	ParkedHeaderOffset = 0
	ParkedSiteOffset   = 8
	ParkedSinceOffset  = 16
	ParkedTaskOffset   = 24
	ParkedNextOffset   = 32
	ParkedSize         = 48
)

// A Roll lists the tasks that wait for a lock. It changes while a tracer reads it.
type Roll struct {
	Magic uint64
	First *Parked
}

// A Parked is a task's place on the Roll.
type Parked struct {
	Header *Header // what it waits for; nil when it does not
	Site   *Site
	Since  int64  // in nanoseconds of Unix time
	Task   uint32 // as a Holder names it

	Next, Previous *Parked
}

// Add puts p on the roll.
func (r *Roll) Add(p *Parked) {
	if p.Next = r.First; p.Next != nil {
		p.Next.Previous = p
	}
	r.First = p
}

// Remove takes p off the roll, and clears it.
func (r *Roll) Remove(p *Parked) {
	if p.Next != nil {
		p.Next.Previous = p.Previous
	}
	if p.Previous != nil {
		p.Previous.Next = p.Next
	} else {
		r.First = p.Next
	}
	*p = Parked{}
}
