package machine

import (
	"math"
	"slices"
	"time"

	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
)

// A timer keeps only what the program can observe, so that states repeat: under
// AnyClock whether it has fired, under the others the time left, and its deadline
// only if the program reads the clock. The clock is an object only if the program
// reads it, or has timers and stalls that must be added up.

// Millisecond is the unit in which time passes, in nanoseconds.
const Millisecond = word(time.Millisecond)

const (
	longestTimer = math.MaxInt64 / 2 / Millisecond
	longestStall = word(sched.LongestStall) / Millisecond
)

// IdleClock reports whether timers wait for Tick steps, as they do under all clocks but AnyClock.
func (m *Machine) IdleClock() bool { return m.Options.Config.Clock != sched.AnyClock }

// CountsStalls reports whether the clock is a duration that the program can notice.
func (m *Machine) CountsStalls() bool { return m.stall > 0 }

// HasClock reports whether the clock is an object.
func (m *Machine) HasClock() bool { return m.ReadsClock || m.CountsStalls() }

// Ticks reports whether the program can ever take a Tick step.
func (m *Machine) Ticks() bool { return m.ReadsClock || m.IdleClock() && m.Uses(ir.TimerNew) }

// allowedStall returns the milliseconds for Machine.stall.
func allowedStall(p *bytecode.Program, clock sched.Clock) word {
	if clock == sched.AnyClock || !p.ReadsClock && !p.Uses(ir.TimerNew) {
		return 0
	}
	return word(clock.Stall().Milliseconds())
}

// Clock returns the clock's object.
func (m *Machine) Clock() word {
	m.MetClock = true
	return m.Object(m.Globals)[bytecode.GlobalsClock]
}

// TimeOn returns the time on a clock as timers see it, without what readings have added.
func TimeOn(clock []word) word { return clock[mem.ClockNow] - clock[mem.ClockReadings] }

// Reading returns the next reading of a clock.
func Reading(clock []word) word { return clock[mem.ClockNow] }

// Now returns the time as timers see it; 0 unless the program reads the clock.
func (m *Machine) Now() word {
	if !m.ReadsClock {
		return 0
	}
	return TimeOn(m.Object(m.Clock()))
}

// read takes a reading. In a schedule of format 1, timers see the nanosecond that it adds.
func (m *Machine) read() word {
	at := m.Address(m.Clock())
	clock := m.Heap[at:]
	reading := clock[mem.ClockNow]
	clock[mem.ClockNow]++
	clock[mem.ClockReadings] += mem.Truth(!m.Options.Config.FixedDraws)
	clock[mem.ClockLeapt], m.Latest = 0, Origin+reading
	return reading
}

func (m *Machine) newTimer(milliseconds word) word {
	if m.hasHorizon() {
		return m.timerWithinHorizon(milliseconds)
	}
	m.meetTimer()
	span := min(milliseconds, longestTimer) * Millisecond
	left, deadline := word(1), word(0)
	if m.IdleClock() {
		left = span
	}
	if m.CountsStalls() {
		m.Started = Sooner(m.Started, span/Millisecond)
	}
	if m.ReadsClock {
		deadline = m.Now() + span
	}
	timer := m.Allocate(m.Own.Timer)
	m.Heap[timer+mem.TimerLeft], m.Heap[timer+mem.TimerDeadline] = left, deadline
	return timer
}

// meetTimer notes that a timer is started or looked at, which does not commute with a stall.
func (m *Machine) meetTimer() {
	m.MetTimer = m.MetTimer || m.IdleClock() || m.ReadsClock
	m.MetClock = m.MetClock || m.CountsStalls()
}

// timer returns the words of a timer, to be read.
func (m *Machine) timer(ref word) []word {
	m.meetTimer()
	return m.Object(ref)
}

func (m *Machine) canFire(timer word) bool {
	if !m.IdleClock() {
		return !m.neverFires(timer)
	}
	return m.timer(timer)[mem.TimerLeft] == 0
}

func (m *Machine) fire(ref word) {
	timer := m.Address(ref)
	m.Heap[timer+mem.TimerLeft] = 0
	if m.ReadsClock {
		at := m.Address(m.Clock())
		clock := m.Heap[at:]
		clock[mem.ClockNow] = max(clock[mem.ClockNow], m.Heap[timer+mem.TimerDeadline]+clock[mem.ClockReadings])
	}
}

// dueAt orders the timers that wait for Tick steps.
func (m *Machine) dueAt(timer word) word {
	if m.ReadsClock {
		return m.timer(timer)[mem.TimerDeadline]
	}
	return m.timer(timer)[mem.TimerLeft]
}

// TimeLeft returns the nanoseconds until a timer that cannot fire yet can; at least 1.
func (m *Machine) TimeLeft(timer word) word {
	now := m.Now()
	return max(m.dueAt(timer), now+1) - now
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

// Sooner returns the lesser of two times, where 0 is never.
func Sooner(a, b word) word { return min(a-1, b-1) + 1 }

// AppendDue appends when each timer in a heap or image that cannot fire yet can, counted from
// Now being 0, unless the clock is AnyClock. A thread need not be waiting for it.
func (m *Machine) AppendDue(due, heap []word) []word {
	if m.IdleClock() {
		m.EachObject(heap, func(at int, l *bytecode.Layout) {
			if l.Shape != bytecode.ShapeTimer || heap[at+mem.TimerLeft] == 0 {
				return
			} else if m.ReadsClock {
				due = append(due, heap[at+mem.TimerDeadline])
			} else {
				due = append(due, heap[at+mem.TimerLeft])
			}
		})
	}
	return due
}

// Overstalled reports whether a run has had a longer stall than its clock allows; see sched.Config.LongStalls.
func Overstalled(clock []word) bool { return clock[mem.ClockStalled] == overstalled }

const overstalled = math.MaxUint64

// AllowsStall reports whether a stall of some milliseconds can come next.
func (m *Machine) AllowsStall(clock []word, span word) bool {
	config := &m.Options.Config
	return span <= longestStall && !config.FixedDraws &&
		(!m.IdleClock() || m.CountsStalls() && (config.LongStalls || span <= m.stall-clock[mem.ClockStalled]))
}

// Prospects are the times that matter in a state.
type Prospects struct {
	Due      []word // see AppendDue
	Leap     word   // the least of any thread
	Starting []word // the milliseconds of the timers that threads' next steps start, if they are known
}

// Stalls appends the stalls that a search should try, as the choices of Tick steps, shortest
// first. One goes to the next deadline, leaps, uses up what the clock allows, or has a timer start
// so late that it is due with another. Longer ones are made of several, but a long stall to any
// deadline is one step.
func (m *Machine) Stalls(choices []int32, clock []word, p Prospects) []int32 {
	start := len(choices)
	add := func(span word) {
		if span > 0 && m.AllowsStall(clock, span) && !slices.Contains(choices[start:], int32(span)) {
			choices = append(choices, int32(span))
		}
	}
	var left, first word
	if m.CountsStalls() && !Overstalled(clock) {
		left = m.stall - clock[mem.ClockStalled]
	}
	for _, due := range p.Due {
		due = (due - TimeOn(clock)) / Millisecond
		if first = Sooner(first, due); due > left && !Overstalled(clock) {
			add(due)
		}
		for _, span := range p.Starting {
			if span < due && due-span <= left {
				add(due - span)
			}
		}
	}
	add(first)
	if p.Leap < keepsLength {
		add(p.Leap)
	} else {
		m.keptStalls(p.Leap, add)
	}
	if first > left || m.ReadsClock {
		add(left)
	}
	slices.Sort(choices[start:])
	return choices
}

// IsLong reports whether a stall goes beyond what the clock allows.
func (m *Machine) IsLong(clock []word, choice int32) bool {
	return m.CountsStalls() && (Overstalled(clock) || word(choice) > m.stall-clock[mem.ClockStalled])
}

// SpinChoice returns the choice of the Tick by which time passes from now while threads
// spin; 0 if there is nothing to wait for.
func (p Prospects) SpinChoice(now word) int32 {
	var span word
	if p.Leap < keepsLength {
		span = p.Leap
	}
	for _, due := range p.Due {
		span = Sooner(span, (due-now)/Millisecond)
	}
	if span == 0 && p.Leap != 0 { // nothing says when the reading that is kept will matter
		span = 1
	}
	return -int32(min(span, longestStall))
}

// PassTime moves every timer and clock in a heap or image on from now, by a Tick with
// this choice. Idle is the span of the choice 0.
func (m *Machine) PassTime(heap []word, now word, choice int32, idle word) {
	span := word(sched.Step{Choice: choice}.Span())
	if choice == 0 {
		span = idle
	}
	m.EachObject(heap, func(at int, l *bytecode.Layout) {
		switch object := heap[at:]; {
		case l.Shape == bytecode.ShapeClock:
			m.passOnClock(object, choice, span)
		case l.Shape != bytecode.ShapeTimer || !m.IdleClock():
		case !m.ReadsClock:
			object[mem.TimerLeft] -= min(object[mem.TimerLeft], span)
		case object[mem.TimerDeadline] <= now+span:
			object[mem.TimerLeft] = 0
		}
	})
	if m.Own.Words.Epoch != 0 {
		m.passEpoch(heap, choice)
	}
}

func (m *Machine) passOnClock(clock []word, choice int32, span word) {
	if m.ReadsClock {
		clock[mem.ClockNow] += span
		clock[mem.ClockLeapt] |= mem.Truth(m.isKeptStall(word(choice)))
	}
	switch stalled := &clock[mem.ClockStalled]; {
	case !m.CountsStalls() || Overstalled(clock):
	case choice <= 0:
		*stalled = 0
	case *stalled+word(choice) > m.stall:
		*stalled = overstalled
	default:
		*stalled += word(choice)
	}
}

// excusedByStall reports whether the running thread's failure is one of test code after a long stall.
func (m *Machine) excusedByStall() bool {
	if !m.Options.Config.LongStalls || !m.IsTestCode(m.UserSpan()) {
		return false
	}
	return m.CountsStalls() && Overstalled(m.Object(m.Clock()))
}
