package sched

import (
	"errors"
	"math"
	"time"
)

// Clock says how far time may run ahead of a thread that could run, in total between two
// moments at which none can. That is a stall. It is AnyClock, IdleClock or a duration.
//
// Virtual time starts at 0 and moves in whole milliseconds, by Tick steps. Each reading also
// adds a nanosecond, which orders the readings and brings no timer nearer. A Tick's choice is
//
//	0    no thread can run, and time moves to the first timer that one awaits
//	n    a stall of n milliseconds
//	-n   n milliseconds pass while the only threads that can run spin, which is no stall
type Clock string

// The clocks that are no durations.
const (
	AnyClock  Clock = "any"  // a timer can fire whenever it is awaited, and moves time up to its deadline
	IdleClock Clock = "idle" // there are no stalls
)

// TestClock is the clock under which a test's own expectations are judged; see Config.LongStalls.
const TestClock Clock = "500ms"

// LongestStall is the most that one Tick stalls.
const LongestStall = 14 * 24 * time.Hour

var errClock = errors.New("expected any, idle, or whole milliseconds up to 336h, such as 500ms or 2s")

// ParseClock returns the clock that text names.
func ParseClock(text string) (Clock, error) {
	if clock := Clock(text); clock == AnyClock || clock == IdleClock {
		return clock, nil
	}
	stall, err := time.ParseDuration(text)
	if err != nil || stall < 0 || stall > LongestStall || stall%time.Millisecond != 0 {
		return "", errClock
	}
	return ClockOf(stall), nil
}

// ClockOf returns the clock that allows stalls of up to some whole milliseconds.
func ClockOf(stall time.Duration) Clock {
	if stall == 0 {
		return IdleClock
	}
	return Clock(stall.String())
}

// Stall returns the longest stall that c allows.
func (c Clock) Stall() time.Duration {
	if c == AnyClock {
		return math.MaxInt64
	}
	stall, _ := time.ParseDuration(string(c))
	return stall
}

// IsStall reports whether step moves time ahead of a thread that could run.
func (s Step) IsStall() bool { return s.Op == Tick && s.Choice > 0 }

// Span returns how far a Tick moves time, unless its choice is 0.
func (s Step) Span() time.Duration { return (time.Duration(s.Choice) * time.Millisecond).Abs() }
