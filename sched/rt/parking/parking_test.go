package parking

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestWakesOldestFirstAndTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var word atomic.Uint32
		start := time.Now()
		Wait(&word, 1, time.Hour)

		slept := make([]time.Duration, 3)
		for i := range slept {
			go func() {
				Wait(&word, 0, time.Minute)
				slept[i] = time.Since(start)
			}()
			synctest.Wait()
		}
		Wake(&word, 2)
		time.Sleep(time.Minute)
		synctest.Wait()
		if slept[0] != 0 || slept[1] != 0 || slept[2] != time.Minute || len(sleepers) != 0 {
			t.Errorf("the waits took %v, and left %d words behind", slept, len(sleepers))
		}
	})
}
