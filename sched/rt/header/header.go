// Package header fixes the layout of the memory around the words that built
// programs sleep on, so that a tracer can name what a thread is waiting for.
//
// On Linux the runtime blocks only in FUTEX_WAIT_PRIVATE, and wakes only with
// FUTEX_WAKE_PRIVATE. The address in either call is that of a Header, which is
// Size bytes in the machine's byte order and never moves. Go's own scheduler
// uses futexes too: an address is ours if Magic is at MagicOffset from it.
//
// Names and sites are not in the header, which would make every lock large.
// Label and HolderSite point to records in the program's data that are written
// before the pointer is, and then never change; a tracer reads each once, with
// process_vm_readv. The addresses of headers are reused once their objects are
// garbage, so key statistics by Label.
//
// This package is linked into built programs, and imports only Go's library.
package header

import "sync/atomic"

// Magic tells a header from other futex words. Its last byte is the version of
// this layout.
const Magic uint32 = 0x50455001

// The layout of a Header, on the 64-bit machines that can be traced.
const (
	WordOffset       = 0
	MagicOffset      = 4
	KindOffset       = 8
	HolderOffset     = 12
	LabelOffset      = 16
	HolderSiteOffset = 24
	Size             = 32
)

// A Header starts with a futex word and says what the word is for.
type Header struct {
	// Word is the futex word. For Mutex and Guard it is 2 while there may be sleepers,
	// and does not say whether the lock is held; for the others, and for the gate that
	// a Mutex has in a program with tasks, it is a counter.
	Word  atomic.Uint32
	Magic uint32
	Kind  Kind

	// Holder is a kernel thread id in the program's PID namespace, a task (see
	// TaskBit), or 0: for Mutex, RwLock and Once one that the sleepers wait for,
	// and for Join the thread being joined. The holder writes it just after taking
	// the lock, so a tracer's read is a sample that may be 0; it never names one
	// that has let go.
	Holder uint32

	// Label gives the object's name and creation site; nil if it has none. The
	// words of one object, such as a channel's Guard and its two queues, share it.
	Label *Label

	// HolderSite is where the latest Holder took the lock; nil if unknown.
	HolderSite *Site
}

// Kind says what a thread that sleeps on a word is waiting for.
type Kind uint32

// The kinds.
const (
	Mutex     Kind = 1 + iota // a Mutex to be unlocked
	Condition                 // a notification
	Channel                   // a value in a Channel; in the first release, also room for one
	Join                      // a thread to end
	Sleep                     // time to pass
	RwLock                    // its turn to read or write
	Semaphore                 // a permit
	Barrier                   // the other parties
	Latch                     // the count to reach zero
	Once                      // the first caller's body, also of a Lazy
	Select                    // any of several channels; the word belongs to the thread
	Guard                     // the short inner lock of a Channel, RwLock and the like
	Queue                     // a change in some other object of the library

	Room   // room in a Channel, as against a value in it
	Socket // a socket to become ready; this and the next two are only for tasks
	Task   // another task to end
	Pool   // a call of run_blocking to return
)

var kindNames = [...]string{
	"unknown", "mutex", "condition", "channel", "join", "sleep", "rwlock",
	"semaphore", "barrier", "latch", "once", "select", "guard", "queue", "channel", "socket", "join", "join",
}

func (k Kind) String() string {
	if k >= Kind(len(kindNames)) {
		k = 0
	}
	return kindNames[k]
}

// The layouts of a Site and a Label. A string is an 8-byte address followed by
// an 8-byte length.
const (
	SiteFileOffset   = 0
	SiteLineOffset   = 16
	SiteColumnOffset = 20
	SiteSize         = 24

	LabelNameOffset = 0
	LabelSiteOffset = 16
	LabelSize       = 40
)

// A Site is a place in the user's source.
type Site struct {
	File         string // as it was given to the compiler
	Line, Column int32
}

// A Label names an object after the variable or field that it was made for, or
// a thread after its name.
type Label struct {
	Name string
	Site Site
}
