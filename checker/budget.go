package checker

import (
	"runtime/debug"
	"runtime/metrics"

	"pepcheck/explore/states"
)

// A budget is a limit on the memory of the whole process.
type budget struct{ limit uint64 }

func newBudget(limit uint64) budget { return budget{limit} }

// room reports whether this many more bytes fit. Garbage is given back first, if
// that is what it takes.
func (b budget) room(bytes uint64) bool {
	if b.limit == 0 || inUse()+bytes <= b.limit/10*9 {
		return true
	}
	debug.FreeOSMemory()
	return inUse()+bytes <= b.limit/10*8
}

func inUse() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64() + states.Mapped()
}
