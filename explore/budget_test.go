package explore

import (
	"context"
	"runtime/debug"
	"sync"
	"testing"
	"time"

	"pepcheck/explore/search"
	"pepcheck/reports/result"
)

func TestPrepareLeavesWorkBehind(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	past := time.Now().Add(-time.Hour)
	for want, c := range map[string]struct {
		ctx     context.Context
		options Options
	}{
		"the time budget of 1m0s ran out while waiting":      {t.Context(), Options{Started: past, Time: time.Minute}},
		"the memory budget of 1.0 KiB ran out while waiting": {t.Context(), Options{Started: past, MaxMemory: 1 << 10}},
		"interrupted while waiting":                          {interrupted, Options{Started: past}},
	} {
		report := Prepare(c.ctx, c.options, "waiting", func() { <-t.Context().Done() })
		if report == nil || report.Verdict != result.Inconclusive || report.Reason != want {
			t.Errorf("got %+v, want %q", report, want)
		}
	}
	if report := Prepare(t.Context(), Options{Started: time.Now(), Time: time.Hour}, "nothing", func() {}); report != nil {
		t.Errorf("got %+v", report)
	}
}

func TestOnlyASearchWithABugIsAwaitedPastItsTime(t *testing.T) {
	late, task := Options{Started: time.Now().Add(-time.Hour), Time: time.Minute}, &search.Task{}
	var running sync.WaitGroup
	running.Add(1)
	if await(&running, task, late) {
		t.Error("a search that is stuck has ended")
	}
	task.Writing.Add(1)
	time.AfterFunc(10*watchPeriod, running.Done)
	if !await(&running, task, late) {
		t.Error("a search was left with its bug")
	}
}
