package rt

import (
	"time"

	"pepcheck/sched"
)

// A Timer is a limit on waiting. It belongs to the thread that made it.
type Timer struct {
	deadline uint64 // on the clock that Now reads, without what readings have added to a virtual one
	instant  bool   // it was made for 0 milliseconds
	fired    bool   // in a step
}

var started = time.Now()

func realNow() uint64 { return uint64(time.Since(started)) }

// longestTimer is 146 years in milliseconds, which keeps deadlines from wrapping.
const longestTimer = uint64(forever / 2 / time.Millisecond)

// NewTimer returns a timer that is due some milliseconds from now.
func (t *Thread) NewTimer(milliseconds uint64) *Timer {
	timer := &Timer{deadline: min(milliseconds, longestTimer) * uint64(time.Millisecond), instant: milliseconds == 0}
	if t.actor != nil {
		timer.deadline += t.actor.now - t.actor.readings
		t.actor.usesTime = true
	} else {
		timer.deadline += realNow()
	}
	return timer
}

// Fired reports whether the timer has fired.
func (timer *Timer) Fired(t *Thread) bool {
	if a := t.actor; a != nil {
		return timer.fired || a.config.Clock != sched.AnyClock && a.canFire(timer)
	}
	return timer.Remaining() == 0
}

// Before reports whether timer is due before other.
func (timer *Timer) Before(other *Timer) bool { return timer.deadline < other.deadline }

// AnyClock reports whether timers can fire whenever they are awaited.
func (t *Thread) AnyClock() bool { return t.actor != nil && t.actor.config.Clock == sched.AnyClock }

// Remaining returns the real time until the deadline. A nil timer has none.
func (timer *Timer) Remaining() time.Duration {
	if timer == nil {
		return forever
	}
	return time.Duration(timer.deadline - min(timer.deadline, realNow()))
}

// Sleep waits until the timer fires.
//
//go:noinline
func (t *Thread) Sleep(at *Site, timer *Timer) {
	if a := t.actor; a != nil {
		a.begin(operation{Op: sched.Sleep, At: at, timer: timer})
		a.fire(timer)
		a.end()
		return
	}
	for left := timer.Remaining(); left > 0; left = timer.Remaining() {
		futexWait(&t.asleep, 0, left)
	}
}

// Now returns the nanoseconds on a monotonic clock.
func (t *Thread) Now(at *Site) uint64 {
	a := t.actor
	if a == nil {
		return realNow()
	}
	a.begin(operation{Op: sched.Now, At: at})
	now := a.now
	a.usesTime = true
	if a.now++; !a.config.FixedDraws {
		a.readings++
	}
	a.end()
	return now
}

func (s *scheduler) canFire(timer *Timer) bool {
	return s.config.Clock == sched.AnyClock || timer.instant || timer.deadline <= s.ticked
}

func (s *scheduler) fire(timer *Timer) {
	timer.fired = true
	s.now = max(s.now, timer.deadline+s.readings)
}

// firstTimer returns the awaited timer that is due first, or nil. It is right
// only when no thread can step, because an action shows its timer when refused.
func (s *scheduler) firstTimer() (first *Timer) {
	for _, a := range s.live {
		if timer := a.Pending.timer; timer != nil && (first == nil || timer.deadline < first.deadline) {
			first = timer
		}
	}
	return first
}

// tick takes a Tick step if a timer is awaited. No thread may be able to step.
func (s *scheduler) tick() bool {
	first := s.firstTimer()
	if first == nil {
		return false
	}
	now := s.now - s.readings
	s.pass(0, max(first.deadline, now+1)-now)
	return true
}

// pass takes a Tick step with this choice, which moves time on by some nanoseconds.
func (s *scheduler) pass(choice int32, span uint64) {
	s.now += span
	if s.ticked, s.stalled = s.now-s.readings, s.stalled+time.Duration(span); choice <= 0 {
		s.stalled = 0
	}
	s.log(sched.Step{Thread: sched.NoThread, Op: sched.Tick, Choice: choice}, &operation{})
}
