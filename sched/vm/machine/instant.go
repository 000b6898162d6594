package machine

import (
	"math"
	"sort"
	"time"

	"pepcheck/internal/ir"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
)

// This file finds out which times a program can tell apart. Package explore/internal/timing
// says what a search makes of that.

// Origin is the Instant at which the clock starts; see the library's os/time.pep. No other
// number is likely to be near it, so Instants can be found in a state by their value.
const Origin word = 94_608_000_000_000_000

// InstantRange is how far from Origin a word counts as an Instant.
const InstantRange = word(64 * 24 * time.Hour)

// IsInstant reports whether a word is in the range of Instants.
func IsInstant(w word) bool { return w-(Origin-InstantRange) < 2*InstantRange }

// MaskTimes makes all Instants, deadlines and times on the clock alike, in a heap or image.
func (m *Machine) MaskTimes(heap []word) {
	m.EachObject(heap, func(at int, l *bytecode.Layout) {
		switch l.Shape {
		case bytecode.ShapeClock:
			heap[at+mem.ClockNow], heap[at+mem.ClockReadings] = 0, 0
		case bytecode.ShapeTimer:
			heap[at+mem.TimerDeadline] = 0
		}
	})
	for i, w := range heap {
		if IsInstant(w) {
			heap[i] = Origin
		}
	}
}

// keptLeap is the stall that is tried before a reading whose length of time is kept for later:
// an hour and a millisecond, which no deadline is likely to equal.
const keptLeap = word(time.Hour)/Millisecond + 1

// Leap returns the least stall, in milliseconds, that changes what the running thread does
// after its pending Now; 0 if none does.
func (m *Machine) Leap() word {
	if m.Options.Config.FixedDraws {
		return 0
	}
	l, clock := m.ahead(), m.Clock()
	after := func(span word) sight {
		return l.see(true, func(m *Machine) {
			at := m.Address(clock)
			m.Heap[at+mem.ClockNow] += span * Millisecond
		})
	}
	now, far := after(0), after(longestStall)
	if m.Needs != nil && m.Uses(ir.WallClock) && (far != now || after(-(m.Now()/Millisecond)) != now) {
		m.Needs(Need{Difference: Forever}) // the system time is a plain number
	}
	switch {
	case after(1).path != now.path: // a remainder may be the same again far away
		return 1
	case far.path != now.path:
		return least(func(span word) bool { return after(span).path != now.path })
	case far.data != now.data && m.Object(clock)[mem.ClockLeapt] == 0:
		return keptLeap
	}
	return 0
}

// least returns the least span up to longestStall of which something holds that then goes on holding.
func least(holds func(span word) bool) word {
	from, to := word(0), word(1)
	for ; to < longestStall && !holds(to); to = min(16*to, longestStall) {
		from = to
	}
	return from + word(sort.Search(int(to-from), func(i int) bool { return holds(from + word(i)) }))
}

// A Need says how far apart, in milliseconds, two times can be with their exact distance still mattering.
type Need struct {
	Difference word // the difference of two Instants is treated alike from here on
	Offset     word // this much is added to an Instant, or taken from one
}

// Forever is the Difference of one that is never treated alike.
const Forever word = math.MaxUint32

// watchShift tells the host what an OpShift needs, which has just put its result of x and y in place.
func (m *Machine) watchShift(in *bytecode.Instr, x, y word) {
	subtracts, result := ir.Operator(in.K) == ir.Sub, m.Stack[m.FP+in.A]
	if !IsInstant(x) {
		return
	}
	l := m.ahead()
	with := func(value word) sight {
		return l.see(false, func(m *Machine) { m.Stack[m.FP+in.A], m.PC = value, m.PC+1 })
	}
	switch {
	case subtracts && y == m.Latest, !subtracts && x == m.Latest:
		// It is between now and a time to come.
	case subtracts && IsInstant(y):
		given := func(span word) sight { return with(span*Millisecond + result%Millisecond) }
		switch far := given(longestStall); {
		case given(longestStall-1) != far || given(longestStall/2) != far:
			m.Needs(Need{Difference: Forever})
		case given(0) != far || given(1) != far:
			m.Needs(Need{Difference: least(func(span word) bool { return given(span) == far })})
		}
	case subtracts && y == 0: // an Instant that was never set, which gives away the time itself
		if here := with(result); with(Origin) != here || with(result+longestStall*Millisecond) != here {
			m.Needs(Need{Difference: Forever})
		}
	default:
		m.Needs(Need{Offset: min(y/Millisecond+1, Forever)})
	}
}
