// Package socket gives built programs TCP, on the system's own calls. Each
// function is one of the intrinsics for sockets and pollers in package ir, and a
// socket's handle is its descriptor. Only programs that use sockets import it.
//
// No socket blocks. A thread that has to wait does so in poll. A worker waits for
// the sockets of all its tasks in an epoll or kqueue of its own, so no event passes
// from one thread to another.
package socket

import "pepcheck/sched/rt"

// A Watcher is a Pepper function that is told when a socket becomes ready.
type Watcher interface {
	Invoke(t *rt.Thread, at *rt.Site, depth int32, readable, writable bool)
}
