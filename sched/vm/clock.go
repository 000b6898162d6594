package vm

import (
	"math"

	"pepcheck/sched"
)

// A timer keeps only what the program can observe, so that states repeat: under
// AnyClock whether it has fired, under IdleClock the time left, and its deadline
// only if the program reads the clock.

const (
	nanosecondsPerMillisecond = 1_000_000
	longestTimer              = math.MaxInt64 / 2 / nanosecondsPerMillisecond
)

func (m *machine) idleClock() bool { return m.options.Config.Clock == sched.IdleClock }

func (m *machine) clock() word {
	m.metClock = true
	return m.object(m.globals)[globalsClock]
}

func (m *machine) now() word { return m.object(m.clock())[clockNow] }

func (m *machine) newTimer(milliseconds word) word {
	m.metTimer = m.metTimer || m.idleClock() || m.readsClock
	span := min(milliseconds, longestTimer) * nanosecondsPerMillisecond
	left, deadline := word(1), word(0)
	if m.idleClock() {
		left = span
	}
	if m.readsClock {
		deadline = m.now() + span
	}
	timer := m.allocate(m.own.timer)
	m.heap[timer+timerLeft], m.heap[timer+timerDeadline] = left, deadline
	return timer
}

// timer returns the words of a timer, to be read.
func (m *machine) timer(ref word) []word {
	m.metTimer = m.metTimer || m.idleClock() || m.readsClock
	return m.object(ref)
}

func (m *machine) canFire(timer word) bool { return !m.idleClock() || m.timer(timer)[timerLeft] == 0 }

func (m *machine) fire(ref word) {
	timer := m.address(ref)
	m.heap[timer+timerLeft] = 0
	if m.readsClock {
		clock := m.address(m.clock())
		m.heap[clock+clockNow] = max(m.heap[clock+clockNow], m.heap[timer+timerDeadline])
	}
}

// dueAt orders the timers of the idle clock.
func (m *machine) dueAt(timer word) word {
	if m.readsClock {
		return m.timer(timer)[timerDeadline]
	}
	return m.timer(timer)[timerLeft]
}

// timeLeft returns the nanoseconds until a timer that cannot fire yet can; at least 1.
func (m *machine) timeLeft(timer word) word {
	if m.readsClock {
		now := m.now()
		return max(m.object(timer)[timerDeadline], now+1) - now
	}
	return m.timer(timer)[timerLeft]
}

// awaitedTimer returns the timer of a pending operation that is not enabled, or null.
func (m *machine) awaitedTimer() word {
	switch first, second := m.operands(); m.pending() {
	case sched.Sleep:
		return first
	case sched.Rouse:
		return second
	case sched.Action:
		return m.awaited.timer
	}
	return 0
}

// passTime moves every timer and clock in a heap or image on from now.
func (p *Program) passTime(heap []word, now, span word) {
	p.eachObject(heap, func(at int, l *layout) {
		switch object := heap[at:]; {
		case l.shape == shapeClock:
			object[clockNow] += span
		case l.shape != shapeTimer:
		case !p.readsClock:
			object[timerLeft] -= min(object[timerLeft], span)
		case object[timerDeadline] <= now+span:
			object[timerLeft] = 0
		}
	})
}
