// Package awake has a timer for waiting on work that should be quick. It counts short
// sleeps, so a stall of the whole process or machine, in which that work had no
// chance, uses up only one of them.
package awake

import (
	"context"
	"time"

	"pepcheck/internal/crash"
)

const tick = 10 * time.Millisecond

// AfterFunc calls f in its own goroutine once the process has been awake for d, unless
// stop comes first.
func AfterFunc(d time.Duration, f func()) (stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer crash.Guard()
		for ; d > 0; d -= tick {
			select {
			case <-time.After(tick):
			case <-ctx.Done():
				return
			}
		}
		f()
	}()
	return stop
}
