package debug_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pepcheck/compiler/native"
	"pepcheck/reports"
	"pepcheck/sched"
	"pepcheck/sched/schedule"
	"pepcheck/trace"
	"pepcheck/trace/debug"
	"pepcheck/trace/debug/target"
	"pepcheck/trace/internal/tracetest"
)

var wholeCorpus = flag.Bool("corpus", os.Getenv("CI") == "true", "debug every bug of the corpus, each of which takes a build")

// These have each kind of bug between them.
var someOfCorpus = []string{"connection_pool_if_wait", "cpu_assignment_reread", "disk_attach_rollback_relock", "spin_lock_early_return"}

func must[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func selectedLine(t testing.TB, s *debug.Session) int {
	t.Helper()
	_, frame, err := s.Selected()
	if frame != nil {
		return frame.Line
	}
	t.Fatalf("no frame is selected: %v", err)
	return 0
}

func TestContinueStopsAtTheFailure(t *testing.T) {
	tracetest.Each(t, "../testdata/corpus/*.pep", func(t *testing.T, path string) {
		if !*wholeCorpus && !slices.Contains(someOfCorpus, strings.TrimSuffix(filepath.Base(path), ".pep")) {
			t.Skip("needs -corpus")
		}
		p := tracetest.Compile(t, path, tracetest.Read(t, path))
		run := p.Witness(t)
		want := must(trace.Explain(p.Program, p.Options(), run))(t)
		s, _ := p.Debug(t, run)
		stop := must(s.Continue(t.Context()))(t)
		if stop.Reason != debug.Failed || stop.Remark != reports.Headline(&want) {
			t.Fatalf("got %+v", stop)
		}
		lines := []int{want.Line}
		for _, step := range want.Steps[len(want.Steps)-want.Cycle:] {
			lines = append(lines, step.Line)
		}
		if line := selectedLine(t, s); !slices.Contains(lines, line) {
			t.Errorf("the built program is at line %d, and the finding at %v", line, lines)
		}
	})
}

const counting = `import async;
const count = async.Atomic<int>(0);
main(): int {
    var rounds = 0;
    while (true) {
        count.fetch_add(1);
        rounds++;
    }
    return 0;
}`

func TestSavedRunsReplay(t *testing.T) {
	path := "../testdata/corpus/cpu_assignment_reread.pep"
	p := tracetest.Compile(t, path, tracetest.Read(t, path))
	s, _ := p.Debug(t, sched.Run{})
	if stop := must(s.Continue(t.Context()))(t); stop.Exit == nil {
		t.Fatalf("taking turns gave %+v", stop)
	}
	// The reclaimer goes in between the reconciler's two reads.
	must(s.Goto(t.Context(), 4))(t)
	must(s.Switch(t.Context(), 3))(t)
	saved := filepath.Join(t.TempDir(), "by hand.schedule")
	if err := s.Save(t.Context(), saved); err != nil {
		t.Fatal(err)
	}
	file := must(schedule.ReadFile(saved))(t)
	if r := must(trace.Replay(t.Context(), p.Program, file))(t); r.Run.Kind != sched.Deadlock || file.Kind != sched.Deadlock {
		t.Errorf("the replay gives %+v", r.Report)
	}
	if _, err := os.Stat(schedule.Resolve(saved, file.Program)); err != nil {
		t.Error(err)
	}
}

func TestInterruptAndGoOnPastThePlan(t *testing.T) {
	s, _ := tracetest.Compile(t, "counting.pep", counting).Debug(t, sched.Run{})
	must(s.Break(s.Files()[0], 7, "rounds < 0"))(t) // slow enough to be interrupted
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if stop := must(s.Continue(ctx))(t); stop.Reason != debug.Paused {
		t.Fatalf("got %+v", stop)
	}
	s.Clear(func(*debug.Breakpoint) bool { return true })
	for _, want := range []string{"100000", "200000"} {
		if stop := must(s.Continue(t.Context()))(t); stop.Reason != debug.Ended {
			t.Fatalf("got %+v", stop)
		}
		if got := must(s.Evaluate("rounds"))(t).String(); got != want {
			t.Errorf("rounds is %s, want %s", got, want)
		}
	}
	must(s.Back(t.Context()))(t)
	if got := must(s.Evaluate("count"))(t).String(); got != "Atomic(199999)" {
		t.Errorf("count is %s", got)
	}
}

// A request to stop may cross with a stop that the program comes to by itself.
func TestStepsAfterInterrupts(t *testing.T) {
	s, _ := tracetest.Compile(t, "counting.pep", counting).Debug(t, sched.Run{})
	must(s.Goto(t.Context(), 2))(t)
	must(s.Break(s.Files()[0], 7, "rounds < 0"))(t)
	for i := range time.Duration(200) {
		ctx, cancel := context.WithTimeout(t.Context(), i*10*time.Microsecond)
		paused := must(s.Continue(ctx))(t)
		cancel()
		from := selectedLine(t, s)
		must(s.Next(t.Context()))(t)
		if to := selectedLine(t, s); paused.Reason != debug.Paused || to == from {
			t.Fatalf("after %+v, next goes from line %d to %d", paused, from, to)
		}
	}
}

const deadlocked = `import async;
struct Box { var n: int; }
const left = async.Mutex<Box>(Box());
const table = async.RwLock<int>(0);
const jobs = async.Channel<int>(1);
const both = async.Barrier(2);
forth() { with (left.lock()) { both.wait();
    with (table.write()) {} } }
back() { with (table.read()) { both.wait();
    with (left.lock()) {} } }
main(): int {
    var a = async.Thread.spawn(forth, "ann");
    async.Thread.spawn(back);
    async.Thread.spawn(() => { while (true) { jobs.send(1); } });
    print("started");
    a.join();
    return 0;
}`

// start runs a command until the test ends, and returns once it has printed something.
func start(t *testing.T, cmd *exec.Cmd) int {
	stdout := must(cmd.StdoutPipe())(t)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	must(stdout.Read(make([]byte, 1)))(t)
	return cmd.Process.Pid
}

// awaitSleep returns once each thread of a process has been seen asleep, and so
// neither running nor stopped, and without a tracer.
func awaitSleep(t *testing.T, pid int) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		threads := must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", pid)))(t)
		i := slices.IndexFunc(threads, func(path string) bool {
			status := tracetest.Read(t, path)
			return !strings.Contains(status, "State:\tS") || !strings.Contains(status, "TracerPid:\t0\n")
		})
		if i < 0 && len(threads) > 0 {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("thread %d of %v does not sleep", i, threads)
		}
	}
}

func TestAttach(t *testing.T) {
	pid := start(t, exec.Command(tracetest.Compile(t, "a.pep", deadlocked).Build(t, native.Release).Path))
	awaitSleep(t, pid)
	want := []string{
		"main waits in ann.join() at 16 [] false", "ann waits in table.write() for back at 8 [left 7] true",
		"back waits in left.lock() for ann at 10 [table 9] true", "thread waits in jobs.send() at 14 [] false",
	}
	var got []string
	for deadline := time.Now().Add(2 * time.Minute); !slices.Equal(got, want) && time.Now().Before(deadline); {
		s, _, err := debug.Attach(pid)
		if err != nil {
			tracetest.Own(t, s, err)
		}
		got = nil
		for _, status := range must(s.Statuses(t.Context()))(t) {
			w, holds := status.Wait, []string{}
			for _, hold := range w.Holds {
				holds = append(holds, fmt.Sprint(hold.Object, " ", hold.Line))
			}
			w.Line = 0
			got = append(got, fmt.Sprint(status.Name, " ", reports.WaitText(&w), " at ", status.Wait.Line, " ", holds, " ", w.InCycle))
		}
		if _, err := s.Back(t.Context()); !errors.Is(err, debug.ErrAttached) {
			t.Errorf("back: %v", err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		if stop := must(s.Continue(ctx))(t); stop.Reason != debug.Paused {
			t.Errorf("continue: %+v", stop)
		}
		cancel()
		if err := s.Close(); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	awaitSleep(t, pid)
}

func TestAttachRefusesOtherPrograms(t *testing.T) {
	stripped := tracetest.Compile(t, "a.pep", deadlocked).Build(t, native.Quick).Path
	if _, _, err := debug.Attach(start(t, exec.Command("sh", "-c", "echo; exec sleep 100"))); !errors.Is(err, target.ErrForeign) {
		t.Errorf("a shell: %v", err)
	}
	if _, _, err := debug.Attach(start(t, exec.Command(stripped))); !errors.Is(err, target.ErrForeign) {
		t.Errorf("a program without debug information: %v", err)
	}
}

// BenchmarkFirstPrompt has a warm cache: it compiles, finds the executable and launches it.
func BenchmarkFirstPrompt(b *testing.B) {
	const path = "../testdata/corpus/mailbox_notify_one.pep"
	text := tracetest.Read(b, path)
	p := tracetest.Compile(b, path, text)
	file := p.Schedule(b, p.Witness(b))
	p.Build(b, native.Debug)
	for b.Loop() {
		p := tracetest.Compile(b, path, text)
		s, _, err := debug.Open(b.Context(), debug.Subject{Program: p.Program, Binary: p.Build(b, native.Debug), Schedule: file})
		if err != nil || s.Close() != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkBackAtStep100000(b *testing.B) {
	s, _ := tracetest.Compile(b, "counting.pep", counting).Debug(b, sched.Run{})
	for b.Loop() {
		b.StopTimer()
		must(s.Goto(b.Context(), 100_000))(b)
		b.StartTimer()
		if stop := must(s.Back(b.Context()))(b); stop.Step != 99_999 {
			b.Fatalf("got %+v", stop)
		}
	}
}
