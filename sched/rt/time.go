package rt

import (
	"math"
	"math/bits"
	"time"

	"pepcheck/sched"
)

// A Timer is a limit on waiting. It belongs to the thread that made it.
type Timer struct {
	deadline uint64 // on the clock that Now reads
	fired    bool

	// due is the deadline in the time that Tick steps have passed, which leaves out
	// the nanoseconds of Now.
	due uint64
}

var started = time.Now()

func realNow() uint64 { return uint64(time.Since(started)) }

// after returns now plus some milliseconds, or the end of time.
func after(now, milliseconds uint64) uint64 {
	high, nanoseconds := bits.Mul64(milliseconds, uint64(time.Millisecond))
	sum, carry := bits.Add64(now, nanoseconds, 0)
	if high != 0 || carry != 0 {
		return math.MaxUint64
	}
	return sum
}

// NewTimer returns a timer that is due some milliseconds from now.
func (t *Thread) NewTimer(milliseconds uint64) *Timer {
	if a := t.actor; a != nil {
		return &Timer{deadline: after(a.now, milliseconds), due: after(a.ticked, milliseconds)}
	}
	return &Timer{deadline: after(realNow(), milliseconds)}
}

// Fired reports whether the timer has fired.
func (timer *Timer) Fired(t *Thread) bool {
	if t.actor != nil {
		return timer.fired
	}
	return timer.remaining() == 0
}

// remaining returns the real time until the deadline. A nil timer has none.
func (timer *Timer) remaining() time.Duration {
	if timer == nil {
		return forever
	}
	return time.Duration(min(timer.deadline-min(timer.deadline, realNow()), uint64(forever)))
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
	for left := timer.remaining(); left > 0; left = timer.remaining() {
		futexWait(&t.nap, 0, left)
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
	a.now = max(now, now+1)
	a.end()
	return now
}

func (s *scheduler) canFire(timer *Timer) bool {
	return s.config.Clock == sched.AnyClock || timer.due <= s.ticked
}

func (s *scheduler) fire(timer *Timer) {
	timer.fired = true
	s.now = max(s.now, timer.deadline)
}

// firstTimer returns the awaited timer that is due first, or nil. It is right
// only when no thread can step, because an action shows its timer when refused.
func (s *scheduler) firstTimer() (first *Timer) {
	for _, a := range s.live {
		if timer := a.Pending.timer; timer != nil && (first == nil || timer.due < first.due) {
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
	s.ticked = first.due
	s.log(sched.Step{Thread: sched.NoThread, Op: sched.Tick}, &operation{})
	return true
}
