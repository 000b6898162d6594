package explore_test

import (
	"fmt"
	"testing"

	"pepcheck/explore/gen"
	"pepcheck/explore/internal/tuning"
	"pepcheck/explore/search"
	"pepcheck/sched"
)

// TestCircles holds what a proof says of cycles to programs in which a cycle, or the lack
// of one, shows only in one kind of piece of a move.
func TestCircles(t *testing.T) {
	const frame = effortFrame + `
		const stop = async.Atomic<bool>(false);
		struct Stock { var n: int; }
		const stock = async.Mutex<Stock>(Stock());
		const changed = stock.condition();
		until_stopped(pass: async.ThreadBody) { all([() => { while (!stop.load()) { pass(); } }, () => { stop.store(true); }]); }`
	for name, c := range map[string]struct {
		main             string
		circles, changes bool
	}{
		"a spin":                    {`until_stopped(() => {});`, true, false},
		"counts that cancel":        {`until_stopped(() => { a.fetch_add(1); pace.load(); a.fetch_sub(1); });`, true, true},
		"an object that is dropped": {`until_stopped(() => { var m = async.Mutex<Stock>(Stock()); with (var s = m.lock()) { pace.exchange(0); pace.load(); } });`, true, true},
		"a counter that wraps":      {`all([() => { var i = 0; while (!stop.exchange(false)) { i = (i + 1) % 3; } }, () => { stop.store(true); }]);`, true, false},
		"a waiter that is woken in vain": {`all([
			() => { with (var s = stock.lock()) { while (s.n == 0) { changed.wait(); } } },
			() => { while (!stop.load()) { changed.notify_one(); } with (var s = stock.lock()) { s.n = 1; changed.notify_one(); } },
			() => { stop.store(true); }]);`, true, true},
		"a stock that only a counted loop fills": {`all([
			() => { for (var i in 0..20) { with (var s = stock.lock()) { s.n++; changed.notify_one(); } } stop.store(true); },
			() => { while (pace.load() < 20) { with (var s = stock.lock()) { while (s.n == 0) { changed.wait(); } s.n--; } pace.fetch_add(1); } }]);`, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := compile(t, gen.Program{Name: "circles.pep", Source: fmt.Sprintf(frame, "main() { "+c.main+" }")})
			for _, eager := range [][]string{nil, {"projection"}} {
				found := &search.Warnings{WantsCircles: true}
				err := tuned(tuning.Tuning{Eager: eager})(t.Context(), &search.Task{Program: s.program, Config: sched.Config{Memory: sched.Sequential}, Warnings: found})
				// A change may be seen where there is none, as pieces of different moves can form a cycle.
				if circles, changes := found.MayCircle.Load(), found.MayStarve.Load(); err != nil || circles != c.circles || c.changes && !changes || changes && !circles {
					t.Errorf("with %v: circles %v, changes %v, %v", eager, circles, changes, err)
				}
			}
		})
	}
}
