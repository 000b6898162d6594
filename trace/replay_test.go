package trace_test

import (
	"regexp"
	"strings"
	"testing"

	"pepcheck/reports"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/schedule"
	"pepcheck/trace"
	"pepcheck/trace/internal/tracetest"
)

const crossed = `import async;
struct Box { var n: int; }
const left = async.Mutex<Box>(Box());
const right = async.Mutex<Box>(Box());
const done = async.Atomic<int>(0);
forth() { print("forth"); with (left.lock()) { with (right.lock()) { done.store(1); } } }
back() { with (right.lock()) { with (left.lock()) { done.store(2); } } }
main(): int {
    var a = async.Thread.spawn(forth);
    var b = async.Thread.spawn(back);
    a.join();
    b.join();
    return 0;
}`

const spinning = `import async;
const flag = async.Atomic<int>(0);
const asked = async.Atomic<int>(0);
helper() { while (asked.load() == 0) {} }
main(): int {
    async.Thread.spawn(helper);
    while (flag.load() == 0) {}
    return 0;
}`

const starved = `# --endless
import async;
const jobs = async.Channel<int>(1);
const beat = async.Atomic<int>(0);
const go = async.Atomic<int>(0);
feeder() { while (true) { if (go.load() == 1) { jobs.send(1); } } }
main(): int {
    async.Thread.spawn(() => { jobs.receive(); });
    async.Thread.spawn(feeder);
    while (true) { beat.load(); }
    return 0;
}`

const failing = `import async;
const x = async.Atomic<int>(0);
main(): int {
    var t = async.Thread.spawn(() => { x.store(1); });
    assert(x.load() == 0, "still zero");
    return 0;
}`

func replay(t *testing.T, text string, s *schedule.Schedule) (*trace.Replayed, string) {
	t.Helper()
	p := tracetest.Compile(t, "a.pep", text)
	r, err := trace.Replay(t.Context(), p.Program, s)
	if err != nil {
		t.Fatal(err)
	}
	if r.Report.Verdict != result.Bug {
		return r, string(r.Report.Verdict) + ": " + r.Report.Reason
	}
	if _, err := trace.Explain(p.Program, p.Options(), r.Run); err != nil {
		t.Errorf("the steps that were taken are no witness: %v", err)
	}
	return r, reports.Headline(&r.Report.Findings[0]) + "\n" + r.Report.Findings[0].Output
}

func TestReplayAfterAnEdit(t *testing.T) {
	for _, c := range []struct {
		name, program string
		edit          []string // pairs of old and new
		want          string
	}{
		{"none", crossed, nil, `^deadlock: a and b wait for each other\nforth\n$`},
		{"moved lines", crossed, []string{"struct", "\n# a comment\n\nstruct"}, `^deadlock`},
		{"renamed", crossed, []string{"left", "west", "right", "east"}, `^deadlock`},
		{"print removed", crossed, []string{`print("forth");`, ""}, `^deadlock.*\n$`},
		{"prints added", crossed, []string{"back() {", "back() { print(1); print(2);"}, `(?s)^deadlock.*1\n2\n`},
		{"print before blocking", crossed, []string{"{ with (left", "{ print(3); with (left"}, `(?s)^deadlock.*3\n`},
		{"order fixed", crossed, []string{"with (right.lock()) { with (left.lock())", "with (left.lock()) { with (right.lock())"},
			`^inconclusive: .* at step \d: b comes to left.lock\(\) at a.pep:7, where the schedule has 'lock' on right \(then at line 7\).*no proof`},
		{"step added", crossed, []string{"back() {", "back() { done.load();"},
			`^inconclusive: .* at step \d: b comes to done.load\(\) at a.pep:7, where the schedule has 'lock' on right`},
		{"thread removed", crossed, []string{"var b = async.Thread.spawn(back);", "", "b.join();", ""},
			`^inconclusive: .* at step \d: main comes to a.join\(\) at a.pep:11, where the schedule has 'spawn'`},
		{"inner lock removed", crossed, []string{"with (left.lock()) { done.store(2); }", "done.store(2);"},
			`^inconclusive: this schedule no longer fails; that is no proof`},

		{"assertion", failing, []string{"    assert", "    print(7);\n    assert"}, `^assertion failed: still zero\n7\n$`},
		{"assertion fixed", failing, []string{"== 0", "<= 1"}, `^inconclusive: .*main comes to its end, where the schedule has 'fail'.*no longer fails`},
		{"now a panic", failing, []string{`assert(x.load() == 0, "still zero");`, "var n = 1 / (1 - x.load());"}, `^panic: .*zero`},

		{"livelock", spinning, nil, `^livelock`},
		{"livelock with a comment", spinning, []string{"main", "# note\nmain"}, `^livelock`},
		{"livelock with a print", spinning, []string{"flag.load() == 0) {}", "flag.load() == 0) { print(0); }"}, `^livelock`},
		{"livelock with a way out", spinning, []string{"main()", "rescue() { flag.load(); flag.store(1); }\nmain()", "spawn(helper)", "spawn(rescue)"},
			`^inconclusive: .*no longer fails`},
		{"livelock with a counter", spinning, []string{"while (flag.load() == 0) {}", "var n = 0; while (flag.load() == 0 && n < 99) { n++; }"},
			`^inconclusive: this schedule no longer fails`},
		{"starved", starved, []string{"main", "# note\nmain"}, `^deadlock: .*jobs.receive\(\), while the program runs on`},
		{"starved no more", starved, []string{"go = async.Atomic<int>(0)", "go = async.Atomic<int>(1)"}, `^inconclusive: .*no longer fails`},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := tracetest.Compile(t, "a.pep", c.program)
			_, got := replay(t, strings.NewReplacer(c.edit...).Replace(c.program), p.Schedule(t, p.Witness(t)))
			if !regexp.MustCompile(c.want).MatchString(got) {
				t.Errorf("got %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestReplayFindsTheWayOutOfACycleThatStillRepeats(t *testing.T) {
	p := tracetest.Compile(t, "a.pep", spinning)
	s := p.Schedule(t, sched.Run{Kind: sched.Livelock, Steps: []sched.Step{{Op: sched.Spawn}, {Op: sched.Load}}, Cycle: 1})
	for edit, want := range map[string]string{
		"asked.load(); flag.store(1);":                         "there is now a way out",
		"asked.load(); flag.store(0);":                         "livelock: main loops",
		"var n: ulong = 0; while (asked.load() == 0) { n++; }": "only 'pepcheck explore' can tell",
	} {
		if _, got := replay(t, strings.Replace(spinning, "while (asked.load() == 0) {}", edit, 1), s); !strings.Contains(got, want) {
			t.Errorf("with %s: got %s, want %s", edit, got, want)
		}
	}
}

func TestReplayOfNoSteps(t *testing.T) {
	const stuck = "import async;\nmain(): int { async.Channel<int>().receive(); return 0; }"
	p := tracetest.Compile(t, "a.pep", stuck)
	if _, got := replay(t, stuck, p.Schedule(t, sched.Run{Kind: sched.Deadlock})); !strings.HasPrefix(got, "deadlock: main waits for ever") {
		t.Errorf("got %s", got)
	}
	if r, got := replay(t, crossed, p.Schedule(t, sched.Run{})); !strings.Contains(got, "shows no bug") || len(r.Report.Run.Steps) != 0 {
		t.Errorf("got %s", got)
	}
}

func TestReplayOfAMillionSteps(t *testing.T) {
	const long = `import async;
		const x = async.Atomic<int>(0);
		main(): int { for (var i in 0..1000000) { x.fetch_add(1); } assert(false, "late"); return 0; }`
	p := tracetest.Compile(t, "a.pep", long)
	run, err := trace.Extend(t.Context(), p.Program, p.Config, nil, sched.Main, 2_000_000)
	if err != nil {
		t.Fatal(err)
	}
	r, err := trace.Replay(t.Context(), p.Program, p.Schedule(t, run))
	if err != nil {
		t.Fatal(err)
	}
	if f := r.Report.Findings[0]; f.Omitted == 0 || f.Omitted+len(f.Steps) != 1_000_001 || f.Steps[999_999-f.Omitted].Result != "999999" {
		t.Errorf("got %d steps after %d", len(f.Steps), f.Omitted)
	}
}
