// Package socket gives built programs TCP, on the system's own calls. Each
// function is the intrinsic Socket + its name in package ir, and a handle is a
// descriptor. Only programs that use sockets import it.
//
// No socket blocks. A thread that has to wait does so in poll. For tasks, one
// more thread waits for all sockets in epoll or kqueue, and runs the library's
// code that wakes them.
package socket

import "pepcheck/sched/rt"

// A Watcher is a Pepper function that is told when a socket becomes ready.
type Watcher interface {
	Invoke(t *rt.Thread, at *rt.Site, depth int32, readable, writable bool)
}
