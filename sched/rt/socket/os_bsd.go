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

// A queue is a kqueue descriptor, with a user event in it that interrupts a wait.
type queue struct {
	fd     int
	events [256]syscall.Kevent_t
}

func (q *queue) open() (err error) {
	if q.fd, err = syscall.Kqueue(); err != nil {
		return err
	}
	if err = q.change(syscall.Kevent_t{Filter: syscall.EVFILT_USER, Flags: syscall.EV_ADD | syscall.EV_CLEAR}); err != nil {
		q.close()
	}
	return err
}

func (q *queue) close() { _ = syscall.Close(q.fd) }

func (q *queue) change(changes ...syscall.Kevent_t) error {
	_, err := syscall.Kevent(q.fd, changes, nil, nil)
	return err
}

func (q *queue) changeSocket(fd, flags int) error {
	var reading, writing syscall.Kevent_t
	syscall.SetKevent(&reading, fd, syscall.EVFILT_READ, flags)
	syscall.SetKevent(&writing, fd, syscall.EVFILT_WRITE, flags)
	return q.change(reading, writing)
}

func (q *queue) add(fd int) error { return q.changeSocket(fd, syscall.EV_ADD|syscall.EV_CLEAR) }

func (q *queue) remove(fd int) { _ = q.changeSocket(fd, syscall.EV_DELETE) }

func (q *queue) interrupt() {
	_ = q.change(syscall.Kevent_t{Filter: syscall.EVFILT_USER, Fflags: syscall.NOTE_TRIGGER})
}

// wait reports whether any socket became ready within the limit.
func (q *queue) wait(limit time.Duration, ready func(fd int, readable, writable bool)) (found bool) {
	timeout := syscall.NsecToTimespec(int64(limit))
	n, _ := syscall.Kevent(q.fd, nil, q.events[:], &timeout)
	for _, event := range q.events[:max(n, 0)] { // only a signal makes it fail
		if event.Filter != syscall.EVFILT_USER {
			ready(int(event.Ident), event.Filter == syscall.EVFILT_READ, event.Filter == syscall.EVFILT_WRITE)
			found = true
		}
	}
	return found
}
