package vm

import (
	"bytes"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// pollInterval is how many loop passes and calls go by between polls.
const pollInterval = 1 << 12

// longStretch is how many polls make local code worth naming when a budget runs out.
const longStretch = 1 << 8

// longStep is how many operations do the same for a fused step.
const longStep = 1 << 12

// overdueStretch is how many polls make it likely enough that the code never ends.
const overdueStretch = 1 << 12

// A watchdog notices when a thread's own state repeats, by comparing it with a
// checkpoint that moves ever more rarely (Brent 1980).
type watchdog struct {
	looks     int
	registers xxh3.Uint128 // of the checkpoint's stack, without its references
	whole     xxh3.Uint128
}

func bytesOf(words []word) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
}

func hashWords(words []word) xxh3.Uint128 { return xxh3.Hash128(bytesOf(words)) }

// equalWords is slices.Equal with vector instructions.
func equalWords(a, b []word) bool { return bytes.Equal(bytesOf(a), bytesOf(b)) }

// repeats reports whether the running thread, which has just been paused, is as
// it was at an earlier call.
func (w *watchdog) repeats(m *machine) bool {
	saved := m.heap[m.heap[m.thread+threadStack]:]
	registers := hashWords(saved[stackStart+saved[stackRefs] : sizeOf(saved[0])])
	w.looks++
	checkpoint := w.looks&(w.looks-1) == 0
	if !checkpoint && registers != w.registers {
		return false
	}
	m.copier.begin(toCompare)
	m.copier.take(m.thread)
	m.copier.scan()
	whole := hashWords(m.copier.out)
	if whole == w.whole {
		return true
	}
	if checkpoint {
		w.registers, w.whole = registers, whole
	}
	return false
}

// poll does the housekeeping of a long stretch of local code.
func (m *machine) poll() {
	if m.trial {
		m.end(statusSpinning, 0)
		return
	}
	m.refuel(pollInterval)
	m.checkInterrupt()
	if m.inAction {
		return // it may yet have to start again from registers that are not live
	}
	m.pause()
	if m.watchdog.repeats(m) || m.watchdog.looks == m.options.Config.Patience {
		m.end(statusSpinning, 0)
		return
	}
	if m.watchdog.looks == overdueStretch && m.options.Overdue != nil {
		m.options.Overdue()
	}
	m.refuel(pollInterval + len(m.copier.out) + 4*int(m.depth)) // so that polls take a fixed share of the time
	if m.crowded() {
		m.host.collect()
		m.enter(m.thread)
	}
}

// refuel sets the passes until the next poll, and keeps the count of those made.
func (m *machine) refuel(fuel int) { m.fuel, m.burnt = fuel, m.burnt+fuel-m.fuel }

// charge counts work on this many bytes as the loop passes that would take as long.
func (m *machine) charge(bytes int) { m.fuel -= bytes >> 8 }

// passes returns how many loop passes and calls local code has made.
func (m *machine) passes() int { return m.burnt + pollInterval - m.fuel }

func (m *machine) checkInterrupt() {
	if m.options.Interrupt == nil || m.probe != 0 {
		return
	}
	if err := m.options.Interrupt(); err != nil {
		panic(&Limit{Reason: "a thread was still running here without meeting another", Span: m.userSpan(), Long: m.watchdog.looks > longStretch, Err: err})
	}
}
