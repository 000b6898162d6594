package history

import "time"

// A clock gives times that all threads agree on, counted from its start.
//
// A call's interval must cover its effect, which lies between taking a channel's
// guard and giving it up. Taking it waits for all earlier stores, that of the call's
// time included, so that time may be read without a fence. The return's may not.
type clock struct {
	began time.Time
	first uint64 // the processor's counter then; 0 if it is not used
}

func newClock() clock { return clock{time.Now(), trustedCounter()} }

// before returns a time for the start of a call. It must be stored before the call.
func (c *clock) before() uint64 {
	if c.first == 0 {
		return uint64(time.Since(c.began))
	}
	return counter() - c.first
}

// after returns a time no sooner than all that the thread has done.
func (c *clock) after() uint64 {
	if c.first == 0 {
		return uint64(time.Since(c.began))
	}
	return orderedCounter() - c.first
}
