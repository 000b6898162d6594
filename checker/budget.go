package checker

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"pepcheck/explore"
	"pepcheck/explore/states"
)

// A budget is a limit on the memory of the whole process; 0 is none.
type budget struct{ limit uint64 }

// codeBytes is about how much of the executable is resident.
const codeBytes = 14 << 20

func newBudget(limit uint64) budget { return budget{limit - min(codeBytes, limit/4)} }

func (b budget) percent(n uint64) uint64 { return b.limit / 100 * n }

// room reports whether this many more bytes fit. Garbage is given back first, if
// that is what it takes.
func (b budget) room(bytes uint64) bool { return b.fits(bytes, 90, 80) }

func (b budget) fits(bytes, withGarbage, without uint64) bool {
	if b.limit == 0 || inUse()+bytes <= b.percent(withGarbage) {
		return true
	}
	debug.FreeOSMemory()
	return inUse()+bytes <= b.percent(without)
}

// enforce watches over what does not ask for room: long steps, and sampling. Until the
// function that it returns is called, it has garbage collected before that takes the
// process past the limit, and calls exceeded if that is not enough.
func (b budget) enforce(task *explore.Task, exceeded context.CancelCauseFunc) (stop func()) {
	if b.limit == 0 {
		return func() {}
	}
	var spent atomic.Bool
	task.Claim = func(bytes uint64) {
		if !spent.Load() && !b.fits(bytes, 98, 92) {
			spent.Store(true)
			exceeded(states.ErrMemory)
		}
	}
	return every(5*time.Millisecond, func() {
		debug.SetMemoryLimit(int64(b.percent(95) - min(states.Mapped(), b.percent(85))))
		task.Claim(0)
	})
}

func inUse() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64() + states.Mapped()
}
