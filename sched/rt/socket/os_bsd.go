//go:build darwin || freebsd

package socket

import (
	"syscall"
	"time"
	"unsafe"
)

// poll returns when the request is ready, after the limit, or for no reason.
func poll(request *pollRequest, limit time.Duration) {
	_, _, _ = syscall.Syscall(syscall.SYS_POLL, uintptr(unsafe.Pointer(request)), 1, uintptr(limit.Milliseconds()+1))
}

func receive(fd int, room []byte) (int, error) { return syscall.Read(fd, room) }
func send(fd int, bytes []byte) (int, error)   { return syscall.Write(fd, bytes) }

// A queue is a kqueue descriptor.
type queue int

func newQueue() (queue, error) {
	fd, err := syscall.Kqueue()
	return queue(fd), err
}

func (q queue) add(fd int) error {
	var changes [2]syscall.Kevent_t
	syscall.SetKevent(&changes[0], fd, syscall.EVFILT_READ, syscall.EV_ADD|syscall.EV_CLEAR)
	syscall.SetKevent(&changes[1], fd, syscall.EVFILT_WRITE, syscall.EV_ADD|syscall.EV_CLEAR)
	_, err := syscall.Kevent(int(q), changes[:], nil, nil)
	return err
}

func (q queue) serve(ready func(fd int, readable, writable bool)) {
	var events [256]syscall.Kevent_t
	for {
		n, _ := syscall.Kevent(int(q), nil, events[:], nil) // only a signal makes it fail
		for _, event := range events[:max(n, 0)] {
			ready(int(event.Ident), event.Filter == syscall.EVFILT_READ, event.Filter == syscall.EVFILT_WRITE)
		}
	}
}
