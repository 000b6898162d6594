//go:build linux || darwin || freebsd

package socket

import (
	"sync"

	"pepcheck/sched/rt"
	"pepcheck/sched/rt/errno"
)

type socket struct {
	peer    []byte
	watcher Watcher // may be nil
}

// sockets holds the open ones by descriptor.
var sockets table

type table struct {
	sync.Mutex
	open []socket
}

func (t *table) get(fd int) socket {
	t.Lock()
	defer t.Unlock()
	return t.open[fd]
}

func (t *table) put(fd int, s socket) {
	t.Lock()
	defer t.Unlock()
	t.open = append(t.open, make([]socket, max(0, fd+1-len(t.open)))...)
	t.open[fd] = s
}

// watched is the queue of every socket that has a watcher.
var watched struct {
	sync.Mutex
	started bool
	queue
}

// Watch has the watcher told each time that the socket becomes ready, and once
// if it is ready now.
func Watch(t *rt.Thread, handle int64, watcher Watcher) int64 {
	watched.Lock()
	defer watched.Unlock()
	if !watched.started {
		q, err := newQueue()
		if err != nil {
			return errno.Of(err)
		}
		watched.queue, watched.started = q, true
		t.Spawn(nil, []byte("async sockets"), q)
	}
	s := sockets.get(int(handle))
	s.watcher = watcher
	sockets.put(int(handle), s)
	return errno.Of(watched.add(int(handle)))
}

// Invoke is the body of the thread that waits for sockets. An event may be for a
// descriptor that has been closed since, or even opened again: a task that wakes
// for nothing only tries its call once more.
func (q queue) Invoke(t *rt.Thread, at *rt.Site, depth int32) {
	q.serve(func(fd int, readable, writable bool) {
		if watcher := sockets.get(fd).watcher; watcher != nil {
			watcher.Invoke(t, at, depth, readable, writable)
		}
	})
}
