package socket

import (
	"encoding/binary"
	"syscall"
	"time"
	"unsafe"
)

// poll returns when the request is ready, after the limit, or for no reason.
func poll(request *pollRequest, limit time.Duration) {
	timeout := syscall.NsecToTimespec(int64(limit))
	_, _, _ = syscall.Syscall6(syscall.SYS_PPOLL, uintptr(unsafe.Pointer(request)), 1, uintptr(unsafe.Pointer(&timeout)), 0, 0, 0)
}

func receive(fd int, room []byte) (int, error) { return transfer(syscall.SYS_READ, fd, room) }
func send(fd int, bytes []byte) (int, error)   { return transfer(syscall.SYS_WRITE, fd, bytes) }

// transfer never blocks, so Go's scheduler need not hear of it.
func transfer(call uintptr, fd int, bytes []byte) (int, error) {
	n, _, failure := syscall.RawSyscall(call, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(bytes))), uintptr(len(bytes)))
	if failure != 0 {
		return 0, failure
	}
	return int(n), nil
}

// A queue is an epoll descriptor, with an eventfd in it that interrupts a wait.
type queue struct {
	fd, bell int
	events   [256]syscall.EpollEvent
}

func (q *queue) open() (err error) {
	bell, _, failure := syscall.RawSyscall(syscall.SYS_EVENTFD2, 0, syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0)
	if failure != 0 {
		return failure
	}
	q.bell = int(bell)
	if q.fd, err = syscall.EpollCreate1(syscall.EPOLL_CLOEXEC); err == nil {
		err = q.watch(q.bell, readable)
	}
	if err != nil {
		q.close()
	}
	return err
}

func (q *queue) close() {
	_ = syscall.Close(q.bell)
	_ = syscall.Close(q.fd)
}

const (
	edgeTriggered = 1 << 31
	readable      = syscall.EPOLLIN | syscall.EPOLLRDHUP | syscall.EPOLLHUP | syscall.EPOLLERR
	writable      = syscall.EPOLLOUT | syscall.EPOLLHUP | syscall.EPOLLERR
)

func (q *queue) watch(fd int, events uint32) error {
	return syscall.EpollCtl(q.fd, syscall.EPOLL_CTL_ADD, fd, &syscall.EpollEvent{Events: events | edgeTriggered, Fd: int32(fd)})
}

func (q *queue) add(fd int) error { return q.watch(fd, readable|writable) }

func (q *queue) remove(fd int) { _ = syscall.EpollCtl(q.fd, syscall.EPOLL_CTL_DEL, fd, nil) }

// interrupt adds 1 to the bell. Each write is an edge, so nobody needs to read it.
func (q *queue) interrupt() { _, _ = send(q.bell, binary.NativeEndian.AppendUint64(nil, 1)) }

// wait reports whether any socket became ready within the limit.
func (q *queue) wait(limit time.Duration, ready func(fd int, readable, writable bool)) (found bool) {
	var n int
	if limit > 0 {
		n, _ = syscall.EpollWait(q.fd, q.events[:], int((limit+time.Millisecond-1)/time.Millisecond))
	} else {
		count, _, _ := syscall.RawSyscall6(syscall.SYS_EPOLL_PWAIT, uintptr(q.fd), uintptr(unsafe.Pointer(&q.events)), uintptr(len(q.events)), 0, 0, 0)
		n = int(count)
	}
	for _, event := range q.events[:max(n, 0)] { // only a signal makes it fail
		if int(event.Fd) != q.bell {
			ready(int(event.Fd), event.Events&readable != 0, event.Events&writable != 0)
			found = true
		}
	}
	return found
}
