package explore_test

import (
	"fmt"
	"testing"

	"pepcheck/explore/gen"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/sched"
)

const effortFrame = `import async;
const a = async.Atomic<int>(0);
const b = async.Atomic<int>(0);
const c = async.Atomic<int>(0);
const pace = async.Atomic<int>(0);
const first = async.Channel<int>(16);
const second = async.Channel<int>();
all(bodies: Array<async.ThreadBody>) {
    var threads = Array<async.Thread>();
    for (var body in bodies) { threads.append(async.Thread.spawn(body)); }
    for (var thread in threads) { thread.join(); }
}
%s`

// TestEffort holds the state search to counts that a poor potential, or a reduction
// that does not apply, would exceed many times over.
func TestEffort(t *testing.T) {
	for name, c := range map[string]struct {
		source     string
		mostStates int64
	}{
		"counters that rise while their threads go in circles": {`
			fill(n: async.Atomic<int>) { while (n.fetch_add(1) < 20) { pace.exchange(0); } }
			main() { all([() => { fill(a); }, () => { fill(b); }, () => { fill(c); }]); }`, 100_000},
		"counters that run down": {`
			drain(n: async.Atomic<int>) { while (n.fetch_sub(1) > 1) { pace.exchange(0); } }
			main() {
				all([() => { for (var i in 1..20) { a.exchange(i); b.exchange(i); c.exchange(i); } }]);
				all([() => { drain(a); }, () => { drain(b); }, () => { drain(c); }]);
			}`, 100_000},
		"a pipeline": {`
			main() {
				all([() => { for (var i in 0..1000) { first.send(i); } first.close(); },
					() => { for (var n in first) { second.send(n + 1); } second.close(); },
					() => { for (var n in second) { a.fetch_add(n); } }]);
			}`, 10_000},
		"atomics that any reader may be the first to share": {`
			[Shared] struct Pair {
				const x: async.Atomic<int>;
				construct() { x = async.Atomic<int>(0); }
			}
			const pair = async.RwLock<Pair>(Pair());
			use(id: int) { for (var i in 0..4) { with (var p = pair.write()) { p.x.store(p.x.load() + id); } } }
			main() { all([() => { use(1); }, () => { use(2); }, () => { use(3); }, () => { use(4); }]); }`, 1500},
		"a list that moves on": {`
			struct Link { var to: Node; }
			[Shared] struct Node {
				const next: async.Mutex<Link>;
				construct() { next = async.Mutex<Link>(Link()); }
			}
			const head = async.Atomic<Node>(Node());
			walk() {
				var at = head.exchange(Node());
				while (a.load() == 0) {
					with (var link = at.next.lock()) { link.to = Node(); }
					pace.exchange(0);
					var next: Node;
					with (var link = at.next.lock()) { next = link.to; }
					pace.exchange(0);
					at = next;
				}
			}
			main() { all([walk, () => { a.store(1); }]); }`, 1000},
		"many senders to main": {`
			main() {
				for (var id in 0..3) { async.Thread.spawn(() => { for (var i in 0..12) { second.send(100 * id + i); } }); }
				var sum = 0;
				for (var i in 0..36) { sum += second.receive().value(); }
				print(sum);
			}`, 30_000},
	} {
		t.Run(name, func(t *testing.T) {
			s := compile(t, gen.Program{Name: "effort.pep", Source: fmt.Sprintf(effortFrame, c.source)})
			task := &search.Task{Program: s.program, Config: sched.Config{Memory: sched.Sequential}}
			asked := 0 // about once for each thousand states that a look for livelock passes
			room := func(uint64) bool {
				asked++
				return asked < 200 && task.States.Load() <= c.mostStates
			}
			if err := states.Search(search.Options{Room: room})(t.Context(), task); err != nil || task.States.Load() > c.mostStates {
				t.Errorf("%d states and %d looks at the budget: %v", task.States.Load(), asked, err)
			}
		})
	}
}
