package opaque

import (
	"time"

	"pepcheck/internal/ir"
	"pepcheck/sched/vm/mem"
)

// Time says what a variant knows of the time.
type Time uint8

// The kinds of time.
const (
	Endless  Time = iota // a reading is any time in the run
	Horizon              // likewise, and the run ends by Clock.Horizon; the clock is sched.AnyClock
	Punctual             // under sched.IdleClock, a Timed reading has the time but for its nanoseconds
	Mixed                // as Endless, but Exact readings are steps
)

// A Clock is a guess about time.
type Clock struct {
	Time           Time
	Horizon, Stall word // milliseconds
}

// LongestRun is the nanoseconds that a run is taken not to outlast where nothing else bounds it: 73 years.
const LongestRun word = 1 << 61

const millisecond = word(time.Millisecond)

// Read returns the word for a reading of a clock that starts at origin. Now counts only if the source is Timed.
func (t *Table) Read(s *Source, origin, now word) word {
	return t.valueOnce(operation{function: doesRead, x: s.ID, y: origin + now}, func() value {
		t.note(func(f *Findings) bool { return f.Reads }, func(f *Findings) { f.Reads = true })
		s.Pays.Store(true)
		from, to := word(0), LongestRun
		switch {
		case t.Time == Horizon:
			to = (t.Horizon+1)*millisecond - 1
		case t.Time == Punctual && s.Level == Timed:
			from, to = now, now+millisecond-1
		}
		return value{source: s, role: reading, interval: interval{number(origin + from), number(origin + to)}}
	})
}

// Since returns the time from an Instant to a reading that was taken after the Instant was made.
// It refutes if that might be negative.
func (t *Table) Since(later, earlier word) (word, bool) {
	return t.once(operation{function: doesSince, x: later, y: earlier}, func() (word, bool) {
		a, b := t.as(ir.U64, later), t.as(ir.U64, earlier)
		if a.role != reading || b.role != reading {
			return t.Arithmetic(ir.Sub, ir.U64, false, later, earlier)
		}
		v := value{source: vaguer(b, a), interval: interval{greatest(one, minus(a.lo, b.hi)), minus(a.hi, b.lo)}}
		if t.Time == Punctual && a.source.Level == Timed && b.source.Level == Timed {
			v.lo = plus(minus(a.lo, b.lo), one) // the later has more nanoseconds
		} else if t.Time != Horizon {
			v.role = duration
		}
		return t.intern(v), true
	})
}

// Timer says, under Horizon, whether a timer of some milliseconds can fire, and by how many
// it can then make the run longer.
func (t *Table) Timer(length word) (fires bool, longer word) {
	lo, hi := length, length
	if Is(length) {
		v := t.as(ir.U64, length)
		lo, hi = v.lo.Uint64(), v.hi.Uint64()
	}
	switch {
	case lo > t.Horizon:
		t.note(func(f *Findings) bool { return f.ShortestLong-1 < lo }, func(f *Findings) { f.ShortestLong = lo })
		return false, 0
	case hi == 0:
		return true, 0
	}
	t.note(func(f *Findings) bool { return f.Starts }, func(f *Findings) { f.Starts = true })
	return true, min(hi, LongestRun/millisecond) + t.Stall
}

// Lasts reports whether the horizon is beyond a run that timers have made so many milliseconds longer.
func (t *Table) Lasts(longer word) bool {
	t.note(func(f *Findings) bool { return f.Tallied }, func(f *Findings) { f.Tallied = true })
	within := t.Stall+longer <= t.Horizon
	if !within {
		t.outrun(t.Stall + longer)
	}
	return within
}

// mostTimes is how many different times a Punctual variant may come to. It does not take two states
// that differ by a shift in time for one, so beside a ticker it would never end.
const mostTimes = 1 << 9

// Tick records, under Punctual, that time has moved to now; spinning says that it did while threads spun.
func (t *Table) Tick(now word, spinning bool) {
	t.mu.Lock()
	t.times[now] = true
	many := len(t.times) > mostTimes
	t.mu.Unlock()
	if spinning || many {
		t.outrun(0)
	}
}

func (t *Table) outrun(needed word) {
	t.note(func(f *Findings) bool { return f.Outrun && f.Needed >= needed }, func(f *Findings) { f.Outrun, f.Needed = true, needed })
	t.stop()
}

// NeverFires is the mem.TimerLeft of a timer that is longer than the horizon.
const NeverFires mem.Word = 2
