package bounded_test

import (
	"testing"

	"pepcheck/explore/bounded"
	"pepcheck/explore/gen"
	"pepcheck/explore/search"
	"pepcheck/sched"
)

func longProgram(t *testing.T, source string) func() *search.Task {
	return newTask(t, gen.Program{Name: "long.pep", Source: source, Config: sched.Config{Memory: sched.ReleaseAcquire, Clock: sched.IdleClock, NoSpurious: true}})
}

// TestLongRuns holds the work for one brief deviation to about the length of the run, where it could be its square.
func TestLongRuns(t *testing.T) {
	for name, c := range map[string]struct {
		source   string
		eager    bool
		mostWork int64
	}{
		"a history that grows while main waits": {`import async;
			const count = async.Atomic<int>(0);
			add() { for (var i in 0..2000) { count.fetch_add(1); } }
			main() {
				var (a, b) = (async.Thread.spawn(add), async.Thread.spawn(add));
				a.join();
				b.join();
				expect_equal(count.load(), 4000);
			}`, false, 150_000_000},
		"a select whose arms pile up": {`import async;
			const ITEMS = 150;
			main() {
				var (inputs, results) = (async.Channel<int>(), async.Channel<int>(1));
				async.Thread.spawn(() => { for (var i in 0..ITEMS) { inputs.send(i); } });
				async.Thread.spawn(() => { for (var n in results) {} });
				var select = async.Select<int>();
				select.receive(inputs, (n: int) => n);
				var sent = 0;
				while (sent < ITEMS) {
					var n = select.wait().value();
					if (n < 0) { sent++; } else { select.send(results, n, () => -1); }
				}
			}`, true, 300_000_000},
	} {
		t.Run(name, func(t *testing.T) {
			task := longProgram(t, c.source)()
			p, err := cover(t, task, bounded.Options{Bound: 1, Schedule: bounded.Schedule{Brief: true}})
			if err != nil || len(task.Keys()) > 0 || p.Schedule.Eager != c.eager || p.Work > c.mostWork {
				t.Errorf("%+v, with %v: %v", p, task.Keys(), err)
			}
		})
	}
}

func TestShardsGetEvenWork(t *testing.T) {
	fresh := longProgram(t, `import async;
		struct Total { var sum: int = 0; }
		const total = async.Mutex<Total>(Total());
		const jobs = async.Channel<int>(2);
		main() {
			var workers = Array<async.Thread>();
			for (var i in 0..3) { workers.append(async.Thread.spawn(() => { for (var n in jobs) { with (var t = total.lock()) { t.sum += n; } } })); }
			for (var n in 0..16) { jobs.send(n); }
			jobs.close();
			for (var worker in workers) { worker.join(); }
		}`)
	for _, count := range []int{2, 4, 8} {
		var sum, most int64
		for i := range count {
			p, err := cover(t, fresh(), bounded.Options{Bound: 2, Shard: search.Shard{Index: i, Count: count}})
			if err != nil {
				t.Fatal(err)
			}
			sum, most = sum+p.Work, max(most, p.Work)
		}
		if float64(most) > 1.25*float64(sum)/float64(count) {
			t.Errorf("one of %d shards does %d of the %d in all", count, most, sum)
		}
	}
}

func TestWorkOfSpinningIsTheSameOnAnyCores(t *testing.T) {
	for _, seed := range []uint64{1606, 2497, 9902} { // each has a thread that can spin in its own code
		compare(t, newTask(t, gen.New(seed)), 2, bounded.Schedule{})
	}
}
