//go:build linux || darwin || freebsd

package socket

import (
	"syscall"

	"pepcheck/sched/rt/errno"
	"pepcheck/sched/rt/system"
)

// pathPadding follows a path, to make it longer than any IP address.
const pathPadding = 18

// DatagramBind returns a socket with an address, or else a Unix socket with none.
func DatagramBind(address []byte) int64 {
	if len(address) == 0 {
		return open(make([]byte, pathPadding+1), syscall.SOCK_DGRAM, func(int, syscall.Sockaddr) error { return nil })
	}
	return open(address, syscall.SOCK_DGRAM, syscall.Bind)
}

// DatagramPair returns two Unix sockets that are each other's peers.
func DatagramPair() int64 {
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_DGRAM, 0)
	if err != nil {
		return errno.Of(err)
	}
	started := func() error { return nil }
	one, other := adopt(fds[0], started, nil), adopt(fds[1], started, nil)
	if failure := min(one, other); failure < 0 {
		if kept := max(one, other); kept >= 0 {
			Close(kept)
		}
		return failure
	}
	return one | other<<32
}

// DatagramConnect has a socket take only the datagrams from an address.
func DatagramConnect(handle int64, address []byte) int64 {
	_, peer := unpack(address)
	return errno.Of(syscall.Connect(int(handle), peer))
}

// DatagramSend returns how many bytes it has sent, which is all of them.
func DatagramSend(handle int64, text, address []byte) int64 {
	var peer syscall.Sockaddr
	if len(address) > 0 {
		_, peer = unpack(address)
	}
	err := syscall.Sendto(int(handle), text, 0, peer)
	if err == syscall.EISCONN { // BSD takes no address from a socket that has a peer
		_, err = syscall.Write(int(handle), text)
	}
	return errno.Count(len(text), err)
}

// DatagramReceive appends a datagram and then its sender's address, and returns the size of the first.
func DatagramReceive(handle int64, buffer *[]byte, limit uint64) int64 {
	var sender syscall.Sockaddr
	size := system.Append(buffer, limit, func(room []byte) (n int, err error) {
		n, sender, err = syscall.Recvfrom(int(handle), room, 0)
		return n, err
	})
	if unix, ok := sender.(*syscall.SockaddrUnix); ok && size >= 0 {
		*buffer = append(append(*buffer, unix.Name...), make([]byte, pathPadding)...)
	} else if size >= 0 {
		*buffer = append(*buffer, pack(sender)...)
	}
	return size
}
