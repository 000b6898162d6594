package search_test

import (
	"strings"
	"sync"
	"testing"

	"pepcheck/explore/search"
)

// On one core, turns alternate by weight and delay alone.
func TestTurnsOnOneCore(t *testing.T) {
	const unit = 1 << 20
	cores := search.NewCores()
	var order strings.Builder // unguarded: only the turn that has the core writes
	var running sync.WaitGroup
	for _, c := range []struct {
		name          string
		weight        float64
		delay, slices int
	}{{"a", 1, 0, 8}, {"b", 0.5, 3*unit + 1, 3}} {
		turn := cores.Queue(c.weight, c.delay)
		running.Go(func() {
			turn.Take()
			defer turn.Leave()
			for range c.slices {
				order.WriteString(c.name)
				turn.Spend(unit)
			}
		})
	}
	defer cores.Start(1, 0)()
	running.Wait()
	if got, want := order.String(), "aaaabaabaab"; got != want {
		t.Errorf("the turns went %s, want %s", got, want)
	}
}
