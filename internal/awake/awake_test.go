package awake

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestFiresUnlessStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, fired := time.Now(), make(chan time.Duration)
		stop := AfterFunc(time.Second, func() { t.Error("a stopped timer has fired") })
		defer AfterFunc(2*time.Second, func() { fired <- time.Since(start) })()
		time.Sleep(time.Second / 2)
		stop()
		if after := <-fired; after != 2*time.Second {
			t.Errorf("it fired after %v", after)
		}
	})
}
