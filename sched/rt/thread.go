package rt

import (
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"pepcheck/sched"
	"pepcheck/sched/rt/header"
	"pepcheck/sched/rt/history"
)

// A Thread is what Pepper code runs on: a thread, or a fiber on one.
type Thread struct {
	// Locals points to the thread-local variables, which fibers share.
	Locals unsafe.Pointer

	token uint32 // stands for this thread or fiber as the holder of a lock; never 0
	tid   uint32 // stands for it as a header's Holder; 0 for a thread that the kernel does not run
	actor *actor // nil on OS threads
	*carrier

	fiber  *Fiber // nil if this is the thread itself
	copies copies
	call   history.Call
	party  party
}

// A carrier is the part of a thread that its fibers share.
type carrier struct {
	label  Label
	marks  []mark
	writer history.Writer

	// These serve OS threads only.
	host     *party        // of the thread itself
	ledger   *ledger       // nil until a tracer has watched one of its tasks
	ended    header.Header // its Word turns 1
	asleep   header.Header // its Word never changes
	selects  queue
	watching bool    // from Watch to Leave
	watched  []*Cell // the cells that have this thread among their watchers
	turn     uint32  // of selects, from before the latest look at the cells
}

var tokens atomic.Uint32

func newToken() uint32 {
	for {
		if token := tokens.Add(1); token != 0 {
			return token
		}
	}
}

func newThread(name string, at *Site) *Thread {
	t := &Thread{token: newToken(), carrier: &carrier{label: Label{Name: name}}}
	t.host = &t.party
	if at != nil {
		t.label.Site = *at
	}
	if program.NewLocals != nil {
		t.Locals = program.NewLocals()
	}
	describe(&t.ended, header.Join, &t.label)
	describe(&t.asleep, header.Sleep, &t.label)
	describe(&t.selects.Header, header.Select, &t.label)
	return t
}

// run is the root frame of every thread and fiber.
//
//go:noinline
func (t *Thread) run(body func(*Thread)) {
	defer t.catch()
	body(t)
	t.debugEnd() // which also keeps t where a debugger finds it in an optimised build
}

// A Body is a Pepper function value without parameters or a result.
type Body interface {
	Invoke(t *Thread, at *Site, depth int32)
}

// Spawn starts a thread that invokes function.
func (t *Thread) Spawn(at *Site, name []byte, function Body) *Thread {
	child := newThread(string(name), at)
	body := func(t *Thread) { function.Invoke(t, at, 1) }
	if a := t.actor; a != nil {
		a.begin(operation{Op: sched.Spawn, At: at, Object: &child.label})
		a.start(child, func(t *Thread) {
			body(t)
			t.actor.finish()
		})
		a.memory.Pass(a.view, child.actor.view)
		child.actor.uniques = sched.Uniques(a.uniques.Next())
		a.end()
		return child
	}
	processors.add()
	child.party.enrol()
	go func() {
		runtime.LockOSThread() // never unlocked, so the OS thread ends with the goroutine
		child.tid = threadID()
		child.ended.Holder, child.party.ID = child.tid, child.tid
		nameThread(child.label.Name)
		child.run(body)
		processors.remove()
		child.ended.Word.Store(1)
		futexWake(&child.ended, everyone)
		child.closeLedger()
		child.party.leave() // last, or a tracer could find every other thread asleep for good
	}()
	return child
}

// Join waits until target has ended.
//
//go:noinline
func (t *Thread) Join(at *Site, target *Thread) {
	if a := t.actor; a != nil {
		a.begin(operation{Op: sched.Join, At: at, Object: &target.label, target: target.actor})
		a.memory.Pass(target.actor.view, a.view)
		a.end()
		return
	}
	for target.ended.Word.Load() == 0 {
		futexWait(&target.ended, 0, forever)
	}
}

// Is reports whether t is other, or one of its fibers.
func (t *Thread) Is(other *Thread) bool { return t.carrier == other.carrier }

// Label gives a thread without a name that of its variable.
func (t *Thread) Label(label *Label) {
	// An OS thread is running by now, and reads its own label.
	if t.actor != nil && t.label.Name == "" {
		t.label = *label
	}
}

// processors keeps GOMAXPROCS above the number of threads. A goroutine in a
// futex wait keeps its processor until Go's monitor notices, so with too few, a
// woken thread waits tens of microseconds for one. With one each, only the
// kernel schedules.
var processors processorCount

type processorCount struct {
	sync.Mutex
	spawned, limit int
}

// Every processor costs memory and collector work, which outweigh the gain here.
const maxProcessors = 256

func (p *processorCount) add() {
	p.Lock()
	defer p.Unlock()
	p.spawned++
	if p.limit == 0 {
		p.limit = runtime.GOMAXPROCS(0)
	}
	// One is for main, and one stays idle: the monitor then leaves sleepers theirs.
	if p.spawned+2 > p.limit && p.limit < maxProcessors {
		p.limit = min(max(2*p.limit, p.spawned+2), maxProcessors)
		runtime.GOMAXPROCS(p.limit)
	}
}

func (p *processorCount) remove() {
	p.Lock()
	defer p.Unlock()
	p.spawned--
}
