package rt

import (
	"runtime"
	"sync/atomic"
)

// How often, at most, a thread looks at a word before it sleeps. A sleep and its
// wake cost microseconds, and what it waits for is often nanoseconds away. The
// spin outlasts a wake, so two threads that fell asleep get back in step.
const mostSpins = 1 << 16

var cpus = runtime.NumCPU()

// A Spinner learns whether the waits in one place are short enough to spin through.
type Spinner struct {
	misses atomic.Uint32 // waits in a row that no spin ended
}

// SeesChange spins, if that has paid, until word is not value. It reports false if
// the caller, one of so many waiters, had better sleep.
func (s *Spinner) SeesChange(word *atomic.Uint32, value uint32, waiters int) bool {
	misses := s.misses.Load()
	// More waiters than CPUs would keep them from the threads that they wait for.
	if waiters <= cpus && cpus > 1 && worthSpinning(misses) {
		for range mostSpins {
			if word.Load() != value {
				if misses != 0 {
					s.misses.Store(0)
				}
				return true
			}
		}
	}
	s.misses.Add(1)
	return false
}

// worthSpinning reports whether to spin after so many misses. One or two may only
// have met a stall; after that, spins get rare.
func worthSpinning(misses uint32) bool {
	return misses <= 1 || misses == 8 || misses == 64 || misses%512 == 0
}
