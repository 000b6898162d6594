package main

import (
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/pbnjay/memory"
)

const (
	minMemory     = 16 << 20
	assumedMemory = 4 << 30 // of a machine that does not tell
)

// memoryBudget returns what was asked for, or for 0 half of the memory that this process
// could get. It stays under any limit at which the process would be killed or refused.
func memoryBudget(asked uint64) uint64 {
	ceiling := uint64(math.MaxUint64)
	if limit, err := memlimit.FromCgroup(); err == nil {
		ceiling = limit
	}
	if limit, ok := procValue("self/limits", "Max data size"); ok {
		ceiling = min(ceiling, mappable(limit, "VmData:"))
	}
	if limit, ok := procValue("self/limits", "Max address space"); ok {
		ceiling = min(ceiling, mappable(limit, "VmSize:"))
	}
	if asked == 0 {
		asked = min(availableMemory(), ceiling) / 2
	}
	return max(min(asked, ceiling/10*8), minMemory)
}

// mappable returns how much can be in use under a limit on what is mapped, which counts
// the pages that Go has given back, and the old table of states beside the new.
func mappable(limit uint64, mappedNow string) uint64 {
	kib, _ := procValue("self/status", mappedNow)
	return (limit - min(limit, kib<<10)) / 2
}

func availableMemory() uint64 {
	if kib, ok := procValue("meminfo", "MemAvailable:"); ok {
		return kib << 10
	} else if total := memory.TotalMemory(); total > 0 {
		return total
	}
	return assumedMemory
}

// procValue returns the number after a label in one of Linux's files under /proc.
func procValue(file, label string) (value uint64, ok bool) {
	text, _ := os.ReadFile("/proc/" + file) // no text has no value
	_, rest, _ := strings.Cut(string(text), label)
	_, err := fmt.Sscan(rest, &value)
	return value, err == nil
}
