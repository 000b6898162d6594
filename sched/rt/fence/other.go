//go:build !linux || !amd64 || race

package fence

import "sync/atomic"

// Store writes a word in the one order of Go's atomics.
func Store(word *uint32, value uint32) { atomic.StoreUint32(word, value) }

// Prepare reports whether Others may be called from now on.
func Prepare() bool { return true }

// Others does nothing.
func Others() error { return nil }
