package result

import "time"

// A Contention is the result of trace: what a live process waited for.
type Contention struct {
	// What most needs attention comes first, also in JSON.
	Deadlocks []Deadlock `json:"deadlocks"`
	Stalls    []Stall    `json:"stalls"`

	PID     int     `json:"pid"`
	Command string  `json:"command"`
	Seconds float64 `json:"seconds"`
	Exited  bool    `json:"exited"` // the process ended while it was traced

	// Locks has the contended locks and then the idle ones, each by total time.
	Locks   []Lock    `json:"locks"`
	Blocked []Blocked `json:"blocked"`

	Lost   uint64   `json:"lost"` // the sum of Losses
	Losses []Loss   `json:"losses"`
	Notes  []string `json:"notes"` // what limits this report, each with its remedy
}

// A Lock is anything that threads or tasks wait for. In a Pepper program it is all the
// objects made at one place, which is its Location.
type Lock struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	Idle bool   `json:"idle"` // its waiters wait for an event, not for their turn
	*Location

	Waits     uint64 `json:"waits"`
	Timeouts  uint64 `json:"timeouts"`  // among Waits
	Immediate uint64 `json:"immediate"` // returned without sleeping; not among Waits

	Total     time.Duration `json:"total_ns"`
	Max       time.Duration `json:"max_ns"`
	P50       time.Duration `json:"p50_ns"`
	P90       time.Duration `json:"p90_ns"`
	P99       time.Duration `json:"p99_ns"`
	Histogram []Bucket      `json:"histogram"` // from the first to the last that has waits

	// These divide the waits, longest total first.
	Stacks  []Stack  `json:"stacks"`  // by who waited
	Wakers  []Stack  `json:"wakers"`  // by who ended the wait, which for a mutex is a holder
	Holders []Holder `json:"holders"` // by where the holder had locked when the wait began
}

// A Bucket counts the waits shorter than Below and at least half as long. The
// bucket of ShortestBucket has all shorter ones too.
type Bucket struct {
	Below time.Duration `json:"below_ns"`
	Waits uint64        `json:"waits"`
}

// ShortestBucket is the least Below of a Bucket.
const ShortestBucket = 1024 * time.Nanosecond

// A Share is a part of a lock's waits.
type Share struct {
	Waits uint64        `json:"waits"`
	Total time.Duration `json:"total_ns"`
}

// A Stack is a chain of calls, and the waits that it had a part in.
type Stack struct {
	Share
	Frames    []Frame `json:"frames"`    // innermost first
	Truncated bool    `json:"truncated"` // the outer frames are missing
}

// A Frame is one call. Without a line, its file is the executable or library.
type Frame struct {
	Function string `json:"function"`
	Location
}

// A Holder is a place where a lock was taken, and the waits that it caused.
type Holder struct {
	Share
	Location
}

// Blocked is a thread or task that is waiting now.
type Blocked struct {
	Thread    string        `json:"thread"`
	TID       int           `json:"tid,omitempty"`    // a task has none
	Worker    string        `json:"worker,omitempty"` // the thread of a task
	WorkerTID int           `json:"worker_tid,omitempty"`
	StalledBy string        `json:"stalled_by,omitempty"` // the task whose blocking call keeps that worker
	Lock      string        `json:"lock"`
	Kind      string        `json:"kind"`
	Full      bool          `json:"full,omitempty"` // it waits to send on a channel
	Idle      bool          `json:"idle"`
	For       time.Duration `json:"for_ns"`
	Longer    bool          `json:"before_trace"` // it was waiting already, so For is a lower bound
	Holder    string        `json:"holder,omitempty"`
	HolderTID int           `json:"holder_tid,omitempty"`
	HeldAt    *Location     `json:"held_at,omitempty"`
	Frames    []Frame       `json:"frames"`
}

// A Deadlock is waits that keep each other from ending. In a simple cycle each is for
// the next, and the last for the first.
type Deadlock struct {
	Locks []string  `json:"locks"` // one for each wait
	Waits []Blocked `json:"waits"`
	Total bool      `json:"total"` // no cycle is known, but nothing in the program can run again
}

// A Stall is a worker that one task has kept for long, by a blocking call or by computing.
type Stall struct {
	Worker  string        `json:"worker"`
	TID     int           `json:"tid"`
	Task    string        `json:"task"`
	Call    string        `json:"call"`   // a lock's name or a system call; "" if it is running
	For     time.Duration `json:"for_ns"` // at least
	Stalled int           `json:"stalled_tasks"`
	Frames  []Frame       `json:"frames"`
}

// A Loss counts the events that a full table or buffer could not take.
type Loss struct {
	Cause  string `json:"cause"`
	Events uint64 `json:"events"`
}
