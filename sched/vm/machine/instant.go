package machine

import (
	"math"
	"math/bits"
	"slices"
	"sort"
	"time"

	"pepcheck/internal/ir"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
)

// This file finds out which times a program can tell apart. Package explore/internal/timing
// says what a search makes of that.

// Origin is the Instant at which the clock starts; see the library's os/time.pep. It is far
// from every round number and power of two, so Instants can be found in a state by their value.
const Origin word = 837_461_000_000_000_000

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

// Two results of Leap are no stalls, but say that the reading is kept for later; see keptStalls.
const (
	keepsLength  = longestStall + 1 + iota // a length of time that depends on it is
	keepsInstant                           // only an Instant is, or a sum in a counter
)

// keptLeap is the long stall that is tried before a reading that is kept: an hour and a
// millisecond, which no deadline is likely to equal.
const keptLeap = word(time.Hour)/Millisecond + 1

// keptStalls tells add the stalls to try before a reading that is kept, of which a run takes one.
func (m *Machine) keptStalls(leap word, add func(span word)) {
	add(keptLeap)
	if leap == keepsLength || m.TimeUse.ComparesInstants {
		for _, span := range m.TimeUse.Spans {
			add(min(span, longestStall))
		}
	}
}

// isKeptStall reports whether keptStalls can have offered a stall.
func (m *Machine) isKeptStall(span word) bool {
	return span == keptLeap || span == longestStall || slices.Contains(m.TimeUse.Spans, span)
}

// Leap returns the least stall, in milliseconds, that changes what the running thread does
// after its pending Now, or the longest stall if it takes several. Otherwise it says whether
// the reading is kept, and is 0 if not.
func (m *Machine) Leap() word {
	if m.Options.Config.FixedDraws {
		return 0
	}
	l, clock := m.ahead(), m.Clock()
	stall := func(span word) func(*Machine) {
		return func(m *Machine) {
			at := m.Address(clock)
			m.Heap[at+mem.ClockNow] += span * Millisecond
		}
	}
	after := func(span word) sight { return l.see(true, stall(span)) }
	now, far := after(0), after(longestStall)
	if m.Needs != nil && m.Uses(ir.WallClock) && (far.untimed() != now.untimed() || after(-(m.Now()/Millisecond)).untimed() != now.untimed()) {
		m.Needs(Need{Difference: Forever}) // the system time is a plain number
	}
	diverts := func(span word) bool { return l.path(stall(span)) != now.path }
	switch spans := m.TimeUse.Spans; {
	case diverts(1): // a remainder may be the same again far away
		return 1
	case far.path != now.path:
		return least(diverts)
	case len(spans) > 0 && spans[len(spans)-1] > longestStall && diverts(spans[len(spans)-1]):
		return longestStall
	case m.Object(clock)[mem.ClockLeapt] != 0:
	case far.untimed() != now.untimed():
		return keepsLength
	case far.instants != now.instants, far.counted != now.counted && m.TimeUse.ReadsCounters:
		return keepsInstant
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
	Offset     word // this much is added to Instants, or taken from them, in one step
}

// Forever is the Difference of one that is never treated alike.
const Forever word = math.MaxUint32

// century is a difference in milliseconds beyond all that a program tells apart.
const century = word(100*365*24*time.Hour) / Millisecond

// watchShift tells the host what an OpShift needs, which has just put its result of x and y in place.
func (m *Machine) watchShift(in *bytecode.Instr, x, y word) {
	subtracts, result := ir.Operator(in.K) == ir.Sub, m.Stack[m.FP+in.A]
	if !IsInstant(x) {
		return
	}
	l := m.ahead()
	with := func(value word) sight {
		return l.see(false, func(m *Machine) { m.Stack[m.FP+in.A], m.PC = value, m.PC+1 }).untimed()
	}
	switch {
	case subtracts && y == m.Latest:
		// It is between now and a time to come.
	case subtracts && IsInstant(y):
		given := func(span word) sight { return with(span*Millisecond + result%Millisecond) }
		switch far := given(longestStall); {
		case given(longestStall-1) != far || given(longestStall/2) != far || given(century) != far:
			m.Needs(Need{Difference: Forever})
		case given(0) != far || given(1) != far:
			m.Needs(Need{Difference: least(func(span word) bool { return given(span) == far })})
		}
	case subtracts && y == 0: // an Instant that was never set, which gives away the time itself
		if here := with(result); with(Origin) != here || with(result+longestStall*Millisecond) != here {
			m.Needs(Need{Difference: Forever})
		}
	case !IsInstant(result): // it will be hashed as a plain number
		m.Needs(Need{Difference: Forever})
	case !subtracts && x == m.Latest: // a time to come
	default:
		m.Moved = min(m.Moved+y/Millisecond+1, Forever)
		m.Needs(Need{Offset: m.Moved})
		// One that stays in the past and is kept could be moved again by any number of steps, so its
		// age must be exact. That is rounded up, as each new need starts the search again.
		if x == m.Latest {
			break
		} else if now := m.lastSeen(); result < now && x < now && with(result).data != with(result-Millisecond).data {
			m.Needs(Need{Difference: min(2<<bits.Len64((now-x)/Millisecond), Forever)})
		}
	}
}

// lastSeen returns the time as an Instant. The step depends on the clock, though it does not touch it.
func (m *Machine) lastSeen() word {
	if m.Latest != 0 {
		return m.Latest
	}
	var now word
	m.ahead().see(false, func(m *Machine) { now = Origin + m.Now() })
	return now
}
