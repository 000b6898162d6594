package reports

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	pprof "github.com/google/pprof/profile"

	"pepcheck/reports/result"
)

// bankContention returns a trace in which the first lock and its waiter have these names.
func bankContention(lock, function string) *result.Contention {
	at := func(line int) result.Location { return result.Location{File: "bank.pep", Line: line} }
	stack := func(waits uint64, total time.Duration, frames ...result.Frame) result.Stack {
		return result.Stack{Share: result.Share{Waits: waits, Total: total}, Frames: frames}
	}
	audit, pay, root := result.Frame{Function: function, Location: at(31)}, result.Frame{Function: "pay", Location: at(12)}, result.Frame{Function: "main", Location: at(40)}
	cut := stack(200, time.Second, pay)
	cut.Truncated = true
	stuck := []result.Blocked{
		{Thread: function, TID: 8, Lock: lock, Kind: "mutex", For: 3 * time.Second, Longer: true, Holder: "task 4", HeldAt: new(at(11)), Frames: []result.Frame{audit, root}},
		{Thread: "task 4", Lock: "rates", Kind: "rwlock", For: time.Second, Holder: function, HolderTID: 8, Frames: []result.Frame{pay}},
	}
	return &result.Contention{
		PID: 7, Command: "bank", Seconds: 10,
		Locks: []result.Lock{{
			Name: lock, Kind: "mutex", Location: new(at(4)), Waits: 1200, Immediate: 33,
			Total: 4 * time.Second, Max: 7 * time.Millisecond, P50: 3 * time.Millisecond, P99: 6500 * time.Microsecond,
			Histogram: []result.Bucket{{Below: 1 << 20, Waits: 100}, {Below: 1 << 21}, {Below: 1 << 22, Waits: 1000}, {Below: 1 << 23, Waits: 100}},
			Stacks:    []result.Stack{stack(1000, 3*time.Second, audit, root), cut},
			Wakers:    []result.Stack{stack(1200, 4*time.Second, pay, root)},
			Holders:   []result.Holder{{Share: result.Share{Waits: 1200, Total: 4 * time.Second}, Location: at(11)}},
		}, {
			Name: "0x10", Kind: "channel", Idle: true, Waits: 2, Timeouts: 1, Total: 9 * time.Second, Stacks: []result.Stack{stack(2, 9*time.Second, root)},
		}, {
			Name: "0x20", Kind: "channel", Idle: true, Waits: 1,
		}},
		Blocked:   stuck,
		Deadlocks: []result.Deadlock{{Locks: []string{lock, "rates"}, Waits: stuck}},
		Lost:      5, Losses: []result.Loss{{Cause: "the table of locks was full", Events: 5}},
		Notes: []string{"The command ended with exit status 3."},
	}
}

func view(t *testing.T, write func(io.Writer, *result.Contention) error, c *result.Contention) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out, c); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func contentionAs(format Format) func(io.Writer, *result.Contention) error {
	return func(w io.Writer, c *result.Contention) error { return WriteContention(w, format, c, Options{}) }
}

func TestContentionViews(t *testing.T) {
	c := bankContention("accounts", "audit")
	golden(t, "contention", view(t, contentionAs(Text), c))
	golden(t, "folded", view(t, WriteFolded, c))
	golden(t, "metrics", view(t, WriteMetrics, c))

	var back result.Contention
	if err := json.Unmarshal([]byte(view(t, contentionAs(JSON), c)), &back); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(c, &back); diff != "" {
		t.Errorf("JSON (-want +got):\n%s", diff)
	}
}

// hungServer returns a trace with a deadlock through a full channel, and a stalled worker.
func hungServer() *result.Contention {
	in := func(function string, line int) []result.Frame {
		return []result.Frame{{Function: function, Location: result.Location{File: "jobs.pep", Line: line}}}
	}
	waits := []result.Blocked{{Thread: "task 9", Lock: "ready", Kind: "channel", Idle: true, Full: true, For: time.Second, Frames: in("submit", 7)}}
	for _, task := range []string{"task 3", "task 4"} {
		waits = append(waits, result.Blocked{Thread: task, Lock: "table", Kind: "mutex", For: time.Second, Holder: "task 9", Frames: in("work", 20)})
	}
	join := result.Blocked{Thread: "task 2", Lock: "Task.join", Kind: "join", Idle: true, Holder: "task 9", StalledBy: "task 5", Frames: in("main", 30)}
	return &result.Contention{
		PID: 7, Command: "jobs", Seconds: 2, Blocked: waits,
		Deadlocks: []result.Deadlock{
			{Locks: []string{"ready", "table", "table"}, Waits: waits},
			{Locks: []string{"Task.join"}, Waits: []result.Blocked{join}, Total: true},
		},
		Stalls: []result.Stall{{Worker: "async worker", TID: 8, Task: "task 5", Call: "write", For: time.Second, Stalled: 2, Frames: in("log", 40)}},
	}
}

func TestHangsComeFirst(t *testing.T) {
	golden(t, "hangs", view(t, contentionAs(Text), hungServer()))
	if start := strings.Fields(view(t, contentionAs(JSON), hungServer()))[:5]; start[3] != `"deadlocks":` {
		t.Errorf("the JSON begins %q", start)
	}
	b := browser{t, startBrowser(t)}
	b.serve(func(w io.Writer) error { return WriteContentionHTML(w, hungServer()) }, "light")
	b.is("document.querySelector('h1 + h2').textContent", "Deadlock: task 9, task 3 and task 4 wait for each other, on ready and table")
	b.shows("h2 + pre", "task 9 waits for room in ready")
	t.Run("on a phone", func(t *testing.T) {
		b := browser{t, b.ctx}
		b.serve(func(w io.Writer) error { return WriteContentionHTML(w, hungServer()) }, "light")
		b.fits("h2 + pre:not(.whole)")
	})
}

func TestHoldersStandInForWakers(t *testing.T) {
	lock := bankContention("accounts", "audit").Locks[0]
	for _, want := range []string{"pay bank.pep:12", "held since bank.pep:11"} {
		if got := frameText(keepers(&lock)[0].Frames[0]); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		lock.Wakers = nil
	}
}

const unrulyName = "a\x1b[2J\n;\"\\\xff</script><b>"

func TestTargetsNamesStayText(t *testing.T) {
	for name, write := range map[string]func(io.Writer, *result.Contention) error{"text": contentionAs(Text), "folded": WriteFolded, "metrics": WriteMetrics} {
		tame, wild := view(t, write, bankContention("a", "a")), view(t, write, bankContention(unrulyName, unrulyName))
		if strings.Contains(wild, "\x1b") || strings.Count(wild, "\n") != strings.Count(tame, "\n") ||
			name == "folded" && strings.Count(wild, ";") != strings.Count(tame, ";") ||
			name == "metrics" && !strings.Contains(wild, `lock="a\\x1b[2J\\n;\"\\\\xff</script><b>"`) {
			t.Errorf("%s:\n%s", name, wild)
		}
	}
}

func TestPprof(t *testing.T) {
	p, err := pprof.ParseData([]byte(view(t, WritePprof, bankContention("accounts", "audit"))))
	if err != nil {
		t.Fatal(err)
	}
	got := []string{fmt.Sprint(p.DefaultSampleType, " ", p.SampleType[1].Unit, " ", time.Duration(p.DurationNanos))}
	for _, s := range p.Sample {
		text := fmt.Sprint(s.Value, s.Label)
		for _, location := range s.Location {
			line := location.Line[0]
			text += fmt.Sprintf(" %s %s:%d", line.Function.Name, line.Function.Filename, line.Line)
		}
		got = append(got, text)
	}
	if diff := cmp.Diff([]string{
		"delay nanoseconds 10s",
		"[1000 3000000000 0 0] map[kind:[mutex] lock:[accounts]] audit bank.pep:31 main bank.pep:40",
		"[200 1000000000 0 0] map[kind:[mutex] lock:[accounts]] pay bank.pep:12",
		"[0 0 2 9000000000] map[kind:[channel] lock:[0x10]] main bank.pep:40",
	}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestLiveTableMakesWayForOutput(t *testing.T) {
	var screen bytes.Buffer
	live := NewLive(&screen)
	live.Update(bankContention("accounts", "audit"), 3, Options{Width: 80})
	_, _ = io.WriteString(live, "partial")
	live.Update(bankContention("accounts", "audit"), 2, Options{Width: 80})
	live.Clear()
	const title = "\x1b[?7lbank (pid 7), traced for 10.0s"
	want := title + "\nlost 5 events: the table of locks was full\x1b[?7h\n\r\x1b[2A\x1b[Jpartial\n" + title + "\x1b[?7h\n\r\x1b[1A\x1b[J"
	if screen.String() != want {
		t.Errorf("got  %q\nwant %q", &screen, want)
	}
}

func TestFlameGraph(t *testing.T) {
	b := browser{t, startBrowser(t)}
	b.serve(func(w io.Writer) error { return WriteContentionHTML(w, bankContention(unrulyName, "audit")) }, "light")
	const boxes = "document.querySelector('.flame').querySelectorAll('button')"
	const percent = "Math.round(100 * " + boxes + "[1].offsetWidth / " + boxes + "[0].offsetWidth)"
	b.is(boxes+"[1].title", "main bank.pep:40: 3s in 1,000 waits, 75.0%")
	b.is(percent, "75")
	b.shows(".lock", "</script><b>")
	b.photograph()
	b.value(boxes + "[2].click()")
	b.is(percent, "100")
	b.is("document.activeElement.textContent", "audit bank.pep:31")
	b.value(boxes + "[0].click()")
	b.is(percent, "75")
}
