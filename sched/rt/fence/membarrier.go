//go:build linux && amd64 && !race

package fence

import (
	"os"
	"syscall"
)

const (
	sysMembarrier            = 324
	privateExpedited         = 1 << 3
	registerPrivateExpedited = 1 << 4
)

// Store writes a word after all earlier reads and writes: neither the processor nor
// Go's compiler moves those past a store. Later reads may overtake it.
func Store(word *uint32, value uint32) { *word = value }

// Prepare reports whether Others may be called from now on.
func Prepare() bool { return membarrier(registerPrivateExpedited) == nil && Others() == nil }

// Others returns once every other thread of the process has passed a fence.
func Others() error { return membarrier(privateExpedited) }

func membarrier(command uintptr) error {
	if _, _, errno := syscall.Syscall(sysMembarrier, command, 0, 0); errno != 0 {
		return os.NewSyscallError("membarrier", errno)
	}
	return nil
}
