package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/pbnjay/memory"
)

const (
	minMemory     = 16 << 20
	assumedMemory = 4 << 30 // of a machine that does not tell
)

// defaultMaxMemory returns half of the memory that this process could get.
func defaultMaxMemory() uint64 {
	available := memory.TotalMemory()
	if available == 0 {
		available = assumedMemory
	}
	if info, err := os.ReadFile("/proc/meminfo"); err == nil {
		var kib uint64
		_, rest, _ := strings.Cut(string(info), "MemAvailable:")
		if _, err := fmt.Sscan(rest, &kib); err == nil {
			available = kib << 10
		}
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		available = min(available, limit)
	}
	return max(available/2, minMemory)
}
