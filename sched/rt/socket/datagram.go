//go:build linux || darwin || freebsd

package socket

import (
	"syscall"

	"pepcheck/sched/rt/errno"
	"pepcheck/sched/rt/system"
)

// DatagramBind returns a UDP socket with an address.
func DatagramBind(address []byte) int64 { return open(address, syscall.SOCK_DGRAM, syscall.Bind) }

// DatagramConnect has a socket take only the datagrams from an address.
func DatagramConnect(handle int64, address []byte) int64 {
	_, peer := unpack(address)
	return errno.Of(syscall.Connect(int(handle), peer))
}

// DatagramSend returns how many bytes it has sent, which is all of them.
func DatagramSend(handle int64, text, address []byte) int64 {
	_, peer := unpack(address)
	err := syscall.Sendto(int(handle), text, 0, peer)
	if err == syscall.EISCONN { // BSD takes no address from a socket that has a peer
		_, err = syscall.Write(int(handle), text)
	}
	return errno.Count(len(text), err)
}

// DatagramReceive appends a datagram and then its sender's address, and returns the size of the first.
func DatagramReceive(handle int64, buffer *[]byte) int64 {
	var sender syscall.Sockaddr
	size := system.Append(buffer, 1<<16, func(room []byte) (n int, err error) {
		n, sender, err = syscall.Recvfrom(int(handle), room, 0)
		return n, err
	})
	if size >= 0 {
		*buffer = append(*buffer, pack(sender)...)
	}
	return size
}
