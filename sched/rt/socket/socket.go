//go:build linux || darwin || freebsd

package socket

import (
	"encoding/binary"
	"slices"
	"syscall"
	"time"

	"pepcheck/sched/rt/errno"
	"pepcheck/sched/rt/system"
)

// backlog is cut to the system's limit.
const backlog = 1<<16 - 1

// longestWait fits every system's call. Callers look at the clock again.
const longestWait = 24 * time.Hour

// Listen returns a socket that listens at an address.
func Listen(address []byte) int64 {
	return open(address, syscall.SOCK_STREAM, func(fd int, local syscall.Sockaddr) error {
		// A server can then start again while its old connections linger.
		err := syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1)
		if err == nil {
			err = syscall.Bind(fd, local)
		}
		if err == nil {
			err = syscall.Listen(fd, backlog)
		}
		return err
	})
}

// Connect returns a socket whose connection to an address is under way.
func Connect(address []byte) int64 {
	return open(address, syscall.SOCK_STREAM, func(fd int, peer syscall.Sockaddr) error {
		if err := syscall.Connect(fd, peer); err != syscall.EINPROGRESS && err != syscall.EINTR {
			return err
		}
		return nil
	})
}

func open(address []byte, kind int, start func(int, syscall.Sockaddr) error) int64 {
	family, sockaddr := unpack(address)
	fd, err := syscall.Socket(family, kind, 0)
	if err != nil {
		return errno.Of(err)
	}
	return adopt(fd, func() error { return start(fd, sockaddr) }, address)
}

// adopt makes a new descriptor a socket of ours, or closes it.
func adopt(fd int, start func() error, peer []byte) int64 {
	syscall.CloseOnExec(fd)
	err := syscall.SetNonblock(fd, true)
	if err == nil {
		err = start()
	}
	if err != nil {
		_ = syscall.Close(fd)
		return errno.Of(err)
	}
	peers.put(fd, peer)
	return int64(fd)
}

// Accept returns the socket of a connection that has come in.
func Accept(handle int64) int64 {
	for {
		fd, peer, err := syscall.Accept(int(handle))
		switch err {
		case nil:
			return adopt(fd, func() error { return nil }, pack(peer))
		case syscall.EINTR, syscall.ECONNABORTED:
		default:
			return errno.Of(err)
		}
	}
}

// Connected returns how a Connect turned out.
func Connected(handle int64) int64 {
	failure, err := syscall.GetsockoptInt(int(handle), syscall.SOL_SOCKET, syscall.SO_ERROR)
	if err == nil && failure != 0 {
		err = syscall.Errno(failure)
	}
	if err != nil {
		return errno.Of(err)
	}
	// An error that comes after the look above makes the socket ready again.
	if _, err := syscall.Getpeername(int(handle)); err != nil {
		return errno.WouldBlock
	}
	return 0
}

// Read appends at most limit bytes to the buffer, and returns how many.
func Read(handle int64, buffer *[]byte, limit uint64) int64 {
	return system.Append(buffer, limit, func(room []byte) (int, error) { return receive(int(handle), room) })
}

// Write returns how many bytes it has sent. Go ignores the SIGPIPE of a socket.
func Write(handle int64, text []byte) int64 { return errno.Count(send(int(handle), text)) }

// Shutdown tells the peer that no more will be sent.
func Shutdown(handle int64) int64 { return errno.Of(syscall.Shutdown(int(handle), syscall.SHUT_WR)) }

// NoDelay says whether small writes go out at once.
func NoDelay(handle int64, enabled bool) int64 {
	value := 0
	if enabled {
		value = 1
	}
	return errno.Of(syscall.SetsockoptInt(int(handle), syscall.IPPROTO_TCP, syscall.TCP_NODELAY, value))
}

// Address returns the socket's own address, or its peer's.
func Address(handle int64, peer bool) []byte {
	if !peer {
		local, _ := syscall.Getsockname(int(handle))
		return pack(local)
	}
	if connected, err := syscall.Getpeername(int(handle)); err == nil {
		return pack(connected)
	}
	return peers.get(int(handle))
}

// Close closes a socket.
func Close(handle int64) int64 { return errno.Of(syscall.Close(int(handle))) }

// Wait blocks the thread until the socket may be ready. It reports false if the
// milliseconds, unless 0, have passed first.
func Wait(handle int64, writing bool, milliseconds uint64) bool {
	const in, out = 1, 4 // POLLIN, POLLOUT
	request := pollRequest{fd: int32(handle), events: in}
	if writing {
		request.events = out
	}
	deadline := time.Now().Add(time.Duration(milliseconds) * time.Millisecond)
	for {
		limit := longestWait
		if milliseconds != 0 {
			if limit = min(time.Until(deadline), longestWait); limit <= 0 {
				return false
			}
		}
		if poll(&request, limit); request.ready != 0 {
			return true
		}
	}
}

// A pollRequest is C's struct pollfd.
type pollRequest struct {
	fd            int32
	events, ready int16
}

func unpack(address []byte) (family int, sockaddr syscall.Sockaddr) {
	if len(address) > 18 {
		return syscall.AF_UNIX, &syscall.SockaddrUnix{Name: string(address[:len(address)-18])}
	}
	ip, port := address[:len(address)-2], int(binary.BigEndian.Uint16(address[len(address)-2:]))
	if len(ip) == 4 {
		return syscall.AF_INET, &syscall.SockaddrInet4{Addr: [4]byte(ip), Port: port}
	}
	return syscall.AF_INET6, &syscall.SockaddrInet6{Addr: [16]byte(ip), Port: port}
}

func pack(sockaddr syscall.Sockaddr) []byte {
	ip, port := make([]byte, 4), 0
	switch a := sockaddr.(type) {
	case *syscall.SockaddrInet4:
		ip, port = a.Addr[:], a.Port
	case *syscall.SockaddrInet6:
		ip, port = a.Addr[:], a.Port
	}
	return slices.Clip(binary.BigEndian.AppendUint16(slices.Clip(ip), uint16(port)))
}
