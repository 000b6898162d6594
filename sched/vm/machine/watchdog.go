package machine

import (
	"bytes"
	"unsafe"

	"github.com/zeebo/xxh3"

	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
)

// PollInterval is how many loop passes and calls go by between polls.
const PollInterval = 1 << 12

// longStretch is how many polls make local code worth naming when a budget runs out.
const longStretch = 1 << 8

// LongStep is how many operations do the same for a fused step.
const LongStep = 1 << 12

// overdueStretch is how many polls make it likely enough that the code never ends.
const overdueStretch = 1 << 12

// A Watchdog notices when a thread's own state repeats, by comparing it with a
// checkpoint that moves ever more rarely (Brent 1980).
type Watchdog struct {
	looks     int
	registers xxh3.Uint128 // of the checkpoint's stack, without its references
	whole     xxh3.Uint128
}

func BytesOf(words []word) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
}

func HashWords(words []word) xxh3.Uint128 { return xxh3.Hash128(BytesOf(words)) }

// EqualWords is slices.Equal with vector instructions.
func EqualWords(a, b []word) bool { return bytes.Equal(BytesOf(a), BytesOf(b)) }

// Repeats reports whether the running thread, which has just been paused, is as
// it was at an earlier call.
func (w *Watchdog) Repeats(m *Machine) bool {
	saved := m.Heap[m.Heap[m.Thread+mem.ThreadStack]:]
	registers := HashWords(saved[mem.StackStart+saved[mem.StackRefs] : mem.SizeOf(saved[0])])
	w.looks++
	checkpoint := w.looks&(w.looks-1) == 0
	if !checkpoint && registers != w.registers {
		return false
	}
	m.Copier.Begin(ToCompare)
	m.Copier.Take(m.Thread)
	m.Copier.Scan()
	whole := HashWords(m.Copier.Out)
	if whole == w.whole {
		return true
	}
	if checkpoint {
		w.registers, w.whole = registers, whole
	}
	return false
}

// poll does the housekeeping of a long stretch of local code.
func (m *Machine) poll() {
	if m.Trial {
		m.end(mem.StatusSpinning, 0)
		return
	}
	m.refuel(PollInterval)
	m.CheckInterrupt()
	if m.InAction {
		return // it may yet have to start again from registers that are not live
	}
	m.Pause()
	if m.watchdog.Repeats(m) || m.watchdog.looks == m.Options.Config.Patience {
		if m.Additions > 0 {
			m.Variant.Opaque.Stepped(0, true)
		}
		m.end(mem.StatusSpinning, 0)
		return
	}
	if m.watchdog.looks == overdueStretch && m.Options.Overdue != nil {
		m.Options.Overdue()
	}
	m.refuel(PollInterval + len(m.Copier.Out) + 4*int(m.Depth)) // so that polls take a fixed share of the time
	if m.Crowded() {
		m.Host.Collect()
		m.Enter(m.Thread)
	}
}

// refuel sets the passes until the next poll, and keeps the count of those made.
func (m *Machine) refuel(fuel int) { m.Fuel, m.Burnt = fuel, m.Burnt+fuel-m.Fuel }

// ResetPolls makes the next poll come as it would in a new machine.
func (m *Machine) ResetPolls() { m.refuel(PollInterval) }

// charge counts work on this many bytes as the loop passes that would take as long.
func (m *Machine) charge(bytes int) { m.Fuel -= bytes >> 8 }

// Passes returns how many loop passes and calls local code has made.
func (m *Machine) Passes() int { return m.Burnt + PollInterval - m.Fuel }

func (m *Machine) CheckInterrupt() {
	if m.Options.Interrupt == nil || m.Probe != 0 {
		return
	}
	if err := m.Options.Interrupt(); err != nil {
		panic(&bytecode.Limit{Reason: "a thread was still running here without meeting another", Span: m.UserSpan(), Long: m.watchdog.looks > longStretch, Err: err})
	}
}
