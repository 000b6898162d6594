//go:build !linux

package rt

import (
	"runtime"
	"time"

	"pepcheck/sched/rt/header"
	"pepcheck/sched/rt/parking"
)

func futexWait(h *header.Header, expected uint32, limit time.Duration) {
	parking.Wait(&h.Word, expected, limit)
}

func futexWake(h *header.Header, n int32) { parking.Wake(&h.Word, int(n)) }

func finalSum(*header.Sum) {}

func catchExhaustion() {}

func threadID() uint32 { return 0 }

func nameThread(string) {}

func processorTime() time.Duration { return time.Duration(realNow()) }

func physicalCPUs() int { return runtime.NumCPU() }

func memorySize() uint64 { return addressSpace }
