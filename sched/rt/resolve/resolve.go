// Package resolve looks up host names for built programs. It is apart from
// package socket because Go's net is slow to link.
package resolve

import (
	"net"
	"slices"
)

// Host returns the addresses of a name, each followed by a space.
func Host(name []byte) (text []byte) {
	addresses, _ := net.LookupHost(string(name)) // to Pepper, any failure is "not found"
	for _, address := range addresses {
		text = append(append(text, address...), ' ')
	}
	return slices.Clip(text)
}
