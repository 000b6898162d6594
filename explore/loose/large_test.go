package loose

import (
	"testing"

	"pepcheck/sched"
)

// Each of these has more orders of its values than any search could take.
func TestLargeFoldsAreProved(t *testing.T) {
	const start = `import async;
main() {
    var (jobs, results) = (async.Channel<int>(4), async.Channel<int>());
    var workers = Array<async.Thread>();
    for (var w in 0..3) { workers.append(async.Thread.spawn(() => { for (var job in jobs) { results.send(2 * job); } })); }
    for (var job in 1..41) { jobs.send(job); }
    jobs.close();
    var (total, best, least) = (0, 0, 99);
`
	const pass = "total += v; best = best.max(v); if (v < least) { least = v; } }\n"
	const join, end = "for (var w in workers) { w.join(); }\n", `assert(total == 1640 && best == 80 && least == 2, "all"); }`
	for name, middle := range map[string]string{
		"closed":  join + "results.close(); for (var v in results) { " + pass,
		"counted": "for (var i in 0..40) { var v = results.receive().value(); " + pass + join,
	} {
		if !proves(t, compile(t, name, start+middle+end), sched.Config{Memory: sched.ReleaseAcquire, Clock: sched.AnyClock, CPUs: 2}) {
			t.Errorf("%s has no proof", name)
		}
	}
}
