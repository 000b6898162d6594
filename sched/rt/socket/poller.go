//go:build linux || darwin || freebsd

package socket

import (
	"sync"
	"sync/atomic"
	"syscall"

	"pepcheck/sched/rt"
	"pepcheck/sched/rt/errno"
)

// A poller is where one worker waits for the sockets of its tasks, and for a ring.
type poller struct {
	queue    queue
	watchers []Watcher // by descriptor; only the worker uses them
	state    atomic.Uint32
	spinner  rt.Spinner

	lent   sync.RWMutex // held while another thread uses the queue
	closed bool
}

// The states of a poller.
const (
	awake = iota
	asleep
	rung // so the next wait ends at once
)

var (
	pollers    sync.Map // by handle, which is never used again
	lastPoller atomic.Int64
)

// pollerOf returns nil for a poller that has been closed.
func pollerOf(handle int64) *poller {
	found, _ := pollers.Load(handle)
	p, _ := found.(*poller)
	return p
}

// borrow lets any thread use the queue, if it is still open.
func (p *poller) borrow(use func(*queue)) {
	p.lent.RLock()
	defer p.lent.RUnlock()
	if !p.closed {
		use(&p.queue)
	}
}

// NewPoller returns a poller for the calling thread.
func NewPoller() int64 {
	p := &poller{}
	if err := p.queue.open(); err != nil {
		return errno.Of(err)
	}
	handle := lastPoller.Add(1)
	pollers.Store(handle, p)
	return handle
}

// ClosePoller closes the calling thread's poller.
func ClosePoller(handle int64) {
	p := pollerOf(handle)
	pollers.Delete(handle)
	p.lent.Lock()
	defer p.lent.Unlock()
	p.closed = true
	p.queue.close()
}

// Watch moves a socket from one poller, if any, to the calling thread's. That tells
// the watcher each time that the socket becomes ready, and once if it is ready now.
func Watch(handle, from, to int64, watcher Watcher) int64 {
	fd, p := int(handle), pollerOf(to)
	if old := pollerOf(from); old != nil {
		old.borrow(func(q *queue) { q.remove(fd) })
	}
	p.watchers = grown(p.watchers, fd)
	p.watchers[fd] = watcher
	if err := p.queue.add(fd); err != syscall.EEXIST { // each accept on a shared listener asks anew
		return errno.Of(err)
	}
	return 0
}

// Ring ends the poller's wait, or else its next one.
func Ring(handle int64) {
	if p := pollerOf(handle); p != nil && p.state.Swap(rung) == asleep {
		p.borrow((*queue).interrupt)
	}
}

// Poll tells the watchers of the sockets that have become ready. If it waits, it does
// so until one has, or a ring, or the timer, which may be nil; or it ends for no reason.
//
// An event may be for a descriptor that has been closed since, or even opened again:
// a task that wakes for nothing only tries its call once more.
func Poll(t *rt.Thread, at *rt.Site, handle int64, waits bool, timer *rt.Timer) {
	p := pollerOf(handle)
	tell := func(fd int, readable, writable bool) { p.watchers[fd].Invoke(t, at, 1, readable, writable) }
	if p.queue.wait(0, tell) || !waits {
		return
	}
	if !p.spinner.SeesChange(&p.state, awake, 1) && p.state.CompareAndSwap(awake, asleep) {
		p.queue.wait(min(timer.Remaining(), longestWait), tell)
	}
	p.state.Store(awake)
}
