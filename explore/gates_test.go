package explore_test

import (
	"fmt"
	"testing"

	"pepcheck/explore/gen"
	"pepcheck/explore/search"
	"pepcheck/sched"
)

// TestWaitIsNoTrace holds DPOR to one execution for each order of the steps that conflict. A step
// that went on to a lock or an action would end there only if it had to wait, and each such look
// would count as another order. No verdict shows that, only the time that one takes.
func TestWaitIsNoTrace(t *testing.T) {
	const frame = `import async;
		struct Box { var v: int; }
		const outer = async.Mutex<Box>(Box());
		const inner = async.Mutex<Box>(Box());
		const queue = async.Channel<int>();
		main() {
			var other = async.Thread.spawn(() => { with (var box = outer.lock()) { %s } });
			%s
			other.join();
		}`
	for name, c := range map[string]struct {
		other, main string
		traces      int
	}{
		"lock":   {"with (var second = inner.lock()) {}", "with (var box = inner.lock()) { queue.send(1); queue.send(2); }", 2},
		"action": {"queue.receive();", "queue.send(1);", 1},
	} {
		t.Run(name, func(t *testing.T) {
			config := sched.Config{Memory: sched.Sequential, Clock: sched.AnyClock}
			s := compile(t, gen.Program{Name: "waits.pep", Config: config, Source: fmt.Sprintf(frame, c.other, c.main)})
			if traces, _ := s.traces(t, search.Options{}); len(traces) != c.traces {
				t.Errorf("got %d traces, want %d", len(traces), c.traces)
			}
		})
	}
}

// A Select's watch can pass after the first send and after the second, but not between, so the race
// with the second cannot be reversed. DPOR must give up or find the earlier place some other way.
func TestWatchLosesNoTrace(t *testing.T) {
	s := compile(t, gen.Program{Name: "watch.pep", Config: sched.Config{Memory: sched.Sequential, Clock: sched.AnyClock}, Source: `import async;
		const box = async.Channel<int>(1);
		main() {
			var watcher = async.Thread.spawn(() => {
				var select = async.Select<int>();
				select.receive(box, (value: int) => value);
				select.wait();
			});
			box.send(1);
			box.try_receive();
			box.send(2);
			watcher.join();
		}`})
	// The first look comes after one, two or three of main's calls; or before them all, and then a
	// watch passes after the third, or after the first with a look in one of three places.
	const want = 3 + 1 + 3
	if traces, _ := s.traces(t, search.Options{}); traces != nil && len(traces) != want {
		t.Errorf("got %d traces, want %d", len(traces), want)
	}
}
