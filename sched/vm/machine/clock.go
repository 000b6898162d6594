package machine

import (
	"math"

	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
)

// A timer keeps only what the program can observe, so that states repeat: under
// AnyClock whether it has fired, under IdleClock the time left, and its deadline
// only if the program reads the clock.

const (
	nanosecondsPerMillisecond = 1_000_000
	longestTimer              = math.MaxInt64 / 2 / nanosecondsPerMillisecond
)

func (m *Machine) IdleClock() bool { return m.Options.Config.Clock == sched.IdleClock }

func (m *Machine) Clock() word {
	m.MetClock = true
	return m.Object(m.Globals)[bytecode.GlobalsClock]
}

func (m *Machine) Now() word { return m.Object(m.Clock())[mem.ClockNow] }

func (m *Machine) newTimer(milliseconds word) word {
	m.MetTimer = m.MetTimer || m.IdleClock() || m.ReadsClock
	span := min(milliseconds, longestTimer) * nanosecondsPerMillisecond
	left, deadline := word(1), word(0)
	if m.IdleClock() {
		left = span
	}
	if m.ReadsClock {
		deadline = m.Now() + span
	}
	timer := m.Allocate(m.Own.Timer)
	m.Heap[timer+mem.TimerLeft], m.Heap[timer+mem.TimerDeadline] = left, deadline
	return timer
}

// timer returns the words of a timer, to be read.
func (m *Machine) timer(ref word) []word {
	m.MetTimer = m.MetTimer || m.IdleClock() || m.ReadsClock
	return m.Object(ref)
}

func (m *Machine) canFire(timer word) bool {
	return !m.IdleClock() || m.timer(timer)[mem.TimerLeft] == 0
}

func (m *Machine) fire(ref word) {
	timer := m.Address(ref)
	m.Heap[timer+mem.TimerLeft] = 0
	if m.ReadsClock {
		clock := m.Address(m.Clock())
		m.Heap[clock+mem.ClockNow] = max(m.Heap[clock+mem.ClockNow], m.Heap[timer+mem.TimerDeadline])
	}
}

// dueAt orders the timers of the idle clock.
func (m *Machine) dueAt(timer word) word {
	if m.ReadsClock {
		return m.timer(timer)[mem.TimerDeadline]
	}
	return m.timer(timer)[mem.TimerLeft]
}

// TimeLeft returns the nanoseconds until a timer that cannot fire yet can; at least 1.
func (m *Machine) TimeLeft(timer word) word {
	if m.ReadsClock {
		now := m.Now()
		return max(m.Object(timer)[mem.TimerDeadline], now+1) - now
	}
	return m.timer(timer)[mem.TimerLeft]
}

// AwaitedTimer returns the timer of a pending operation that is not enabled, or null.
func (m *Machine) AwaitedTimer() word {
	switch first, second := m.Operands(); m.Pending() {
	case sched.Sleep:
		return first
	case sched.Rouse:
		return second
	case sched.Action:
		return m.awaited.timer
	}
	return 0
}

// PassTime moves every timer and clock in a heap or image on from now.
func (m *Machine) PassTime(heap []word, now, span word) {
	m.EachObject(heap, func(at int, l *bytecode.Layout) {
		switch object := heap[at:]; {
		case l.Shape == bytecode.ShapeClock:
			object[mem.ClockNow] += span
		case l.Shape != bytecode.ShapeTimer:
		case !m.ReadsClock:
			object[mem.TimerLeft] -= min(object[mem.TimerLeft], span)
		case object[mem.TimerDeadline] <= now+span:
			object[mem.TimerLeft] = 0
		}
	})
}
