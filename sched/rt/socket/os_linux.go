package socket

import (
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

// A queue is an epoll descriptor.
type queue int

func newQueue() (queue, error) {
	fd, err := syscall.EpollCreate1(syscall.EPOLL_CLOEXEC)
	return queue(fd), err
}

const (
	edgeTriggered = 1 << 31
	readable      = syscall.EPOLLIN | syscall.EPOLLRDHUP | syscall.EPOLLHUP | syscall.EPOLLERR
	writable      = syscall.EPOLLOUT | syscall.EPOLLHUP | syscall.EPOLLERR
)

func (q queue) add(fd int) error {
	return syscall.EpollCtl(int(q), syscall.EPOLL_CTL_ADD, fd, &syscall.EpollEvent{Events: readable | writable | edgeTriggered, Fd: int32(fd)})
}

func (q queue) serve(ready func(fd int, readable, writable bool)) {
	var events [256]syscall.EpollEvent
	for {
		n, _ := syscall.EpollWait(int(q), events[:], -1) // only a signal makes it fail
		for _, event := range events[:max(n, 0)] {
			ready(int(event.Fd), event.Events&readable != 0, event.Events&writable != 0)
		}
	}
}
