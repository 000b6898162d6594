//go:build linux || darwin || freebsd

package socket

import "sync"

// peers holds the address of each open socket's peer, which the system forgets at a reset.
var peers addresses

type addresses struct {
	sync.Mutex
	byDescriptor [][]byte
}

func (a *addresses) get(fd int) []byte {
	a.Lock()
	defer a.Unlock()
	return a.byDescriptor[fd]
}

func (a *addresses) put(fd int, address []byte) {
	a.Lock()
	defer a.Unlock()
	a.byDescriptor = grown(a.byDescriptor, fd)
	a.byDescriptor[fd] = address
}

// grown returns the table with room for this descriptor.
func grown[T any](table []T, fd int) []T {
	return append(table, make([]T, max(0, fd+1-len(table)))...)
}
