//go:build linux && (amd64 || arm64)

package ebpf

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"pepcheck/compiler/native"
	"pepcheck/ebpf/procfs"
	"pepcheck/ebpf/tracetest"
	"pepcheck/reports/result"
)

func TestMain(m *testing.M) {
	cache, err := os.MkdirTemp("", "pepcheck-test-")
	if err = errors.Join(err, os.Setenv(native.CacheVariable, cache)); err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(cache) }()
	m.Run()
}

const pthreadsFile = "testdata/pthreads.c"

func pthreads(t *testing.T, flags ...string) string {
	return tracetest.Compile(t, "gcc", pthreadsFile, append([]string{"-O2", "-g", "-pthread"}, flags...)...)
}

// traceUntil traces until the target exits or a report is enough, which may be nil.
func traceUntil(t *testing.T, options Options, enough func(*result.Contention) bool, ways ...hooks) *result.Contention {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), tracetest.Patience)
	defer cancel()
	if options.Interval == 0 {
		options.Interval = 20 * time.Millisecond
	}
	options.Observe = func(c *result.Contention) {
		if enough != nil && enough(c) {
			cancel()
		}
	}
	if ways == nil {
		ways = everyWay
	}
	c, err := trace(ctx, options, ways...)
	if err != nil || errors.Is(ctx.Err(), context.DeadlineExceeded) {
		t.Fatalf("%v, %v; the report is %+v", err, ctx.Err(), c)
	}
	return c
}

// traceCommand is traceUntil for a command, and also returns what that printed. Its
// input ends once a report has a lock, by when the tracer has seen its libraries.
func traceCommand(t *testing.T, enough func(*result.Contention) bool, argv []string, ways ...hooks) (*result.Contention, string) {
	t.Helper()
	output, err := os.Create(filepath.Join(t.TempDir(), "output")) // a pipe is read for only so long after the end
	if err != nil {
		t.Fatal(err)
	}
	command := exec.Command(argv[0], argv[1:]...)
	command.Stdout = output
	command.Env = append(command.Environ(), "GODEBUG=asyncpreemptoff=1") // a signal would make two waits of one
	input, err := command.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	c := traceUntil(t, Options{Command: command}, func(c *result.Contention) bool {
		if len(c.Locks) > 0 {
			_ = input.Close()
		}
		return enough != nil && enough(c)
	}, ways...)
	printed, err := os.ReadFile(output.Name())
	if err = errors.Join(err, output.Close()); err != nil {
		t.Fatal(err)
	}
	return c, string(printed)
}

// killWhen is never enough, but kills the target once a report is.
func killWhen(enough func(*result.Contention) bool) func(*result.Contention) bool {
	return func(c *result.Contention) bool {
		if enough(c) {
			_ = unix.Kill(c.PID, unix.SIGKILL)
		}
		return false
	}
}

func hasDeadlocks(n int) func(*result.Contention) bool {
	return func(c *result.Contention) bool { return len(c.Deadlocks) >= n }
}

func lockOf(t *testing.T, c *result.Contention, name, kind string) *result.Lock {
	t.Helper()
	i := slices.IndexFunc(c.Locks, func(l result.Lock) bool { return l.Name == name && l.Kind == kind })
	if i < 0 {
		t.Fatalf("no %s is called %s: %+v", kind, name, c.Locks)
	}
	return &c.Locks[i]
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// agrees holds a lock to the count of waits that the target printed, and to its bounds
// on their time. Those are a few percent apart, and more on a busy machine, but always hold.
func agrees(t *testing.T, lock *result.Lock, output string) {
	t.Helper()
	var waits uint64
	var least, most time.Duration
	if _, err := fmt.Sscan(output, &waits, &least, &most); err != nil {
		t.Fatalf("%v in %q", err, output)
	}
	t.Logf("%d waits took %v, and the target counted %d in %v to %v", lock.Waits, lock.Total, waits, least, most)
	if lock.Waits != waits || least == 0 || lock.Total < least || lock.Total > most {
		t.Error("the tracer and the target disagree")
	}
	var sum result.Share
	for _, stack := range lock.Stacks {
		sum = plus(sum, stack.Share)
	}
	equal(t, "the sum of the stacks", sum, result.Share{Waits: lock.Waits, Total: lock.Total})
}

// passesThrough expects frames to have these calls in a row, each written as the
// function and the mark of its line in a file.
func passesThrough(t *testing.T, frames []result.Frame, file string, calls ...string) {
	t.Helper()
	var want []result.Frame
	for _, call := range calls {
		function, mark, _ := strings.Cut(call, " at ")
		want = append(want, result.Frame{Function: function, Location: result.Location{File: file, Line: tracetest.Line(t, file, mark)}})
	}
	if start := slices.Index(frames, want[0]); start < 0 || !slices.Equal(frames[start:min(start+len(want), len(frames))], want) {
		t.Errorf("the stack %v lacks %v", frames, want)
	}
}

// cycles describes each wait of each deadlock.
func cycles(c *result.Contention) (all []string) {
	for _, d := range c.Deadlocks {
		for i, w := range d.Waits {
			all = append(all, fmt.Sprintf("%s waits for %s of %s", w.Thread, d.Locks[i], d.Waits[(i+1)%len(d.Waits)].Thread))
		}
	}
	slices.Sort(all)
	return all
}

// awaitSleepers returns once n threads of a process are in futex calls.
func awaitSleepers(t *testing.T, pid, n int) {
	process, err := procfs.Open(pid)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = process.Close() }()
	tracetest.Await(t, "the threads to block", func() bool {
		return n == len(slices.DeleteFunc(process.Threads(), func(thread procfs.Thread) bool {
			call, asleep := thread.Call()
			return !asleep || call.Number != unix.SYS_FUTEX
		}))
	})
}

func TestCountsEqualTheTargets(t *testing.T) {
	path := pthreads(t)
	tracetest.Start(t, exec.Command(path, "endless")) // is not the target, and must not show
	for name, argv := range map[string][]string{"directly": {path, "count"}, "after an exec": {"env", path, "count"}} {
		t.Run(name, func(t *testing.T) {
			c, output := traceCommand(t, nil, argv)
			lock := lockOf(t, c, "counted", "unknown")
			agrees(t, lock, output)
			equal(t, "timeouts and returns at once", []string{fmt.Sprint(lock.Timeouts), fmt.Sprint(lock.Immediate)}, strings.Fields(output)[3:])
			equal(t, "exited", c.Exited, true)
			if slices.ContainsFunc(c.Locks, func(l result.Lock) bool { return l.Name == "plain" }) {
				t.Errorf("another process's waits were counted: %+v", c.Locks)
			}
		})
	}
}

func TestEitherHooksAlone(t *testing.T) {
	path := pthreads(t)
	for _, way := range []hooks{futexHooks, generalHooks} {
		c, output := traceCommand(t, nil, []string{path, "count-briefly"}, way)
		lock := lockOf(t, c, "counted", "unknown")
		agrees(t, lock, output)
		if !slices.ContainsFunc(lock.Wakers, func(s result.Stack) bool { return s.Frames[1].Function == "take_counted" }) {
			t.Errorf("%v: the wakers are %+v", way, lock.Wakers)
		}
	}
}

func TestPthreads(t *testing.T) {
	t.Parallel()
	c, _ := traceCommand(t, nil, []string{pthreads(t, "-fomit-frame-pointer"), "kinds"})
	for name, kind := range map[string]string{"plain": "mutex", "inheriting": "mutex", "table": "rwlock"} {
		equal(t, name+" is idle", lockOf(t, c, name, kind).Idle, false)
	}
	for name, kind := range map[string]string{"changed": "condition", "permits": "semaphore", "pthread_join": "join"} {
		equal(t, name+" is idle", lockOf(t, c, name, kind).Idle, true)
	}
	if !slices.IsSortedFunc(c.Locks[:3], func(a, b result.Lock) int { return int(b.Total - a.Total) }) || !c.Locks[3].Idle {
		t.Errorf("want the contended locks first, the most waited-for at the top: %+v", c.Locks)
	}
	lock := lockOf(t, c, "plain", "mutex")
	if len(lock.Stacks) != 1 || len(lock.Wakers) != 1 || lock.Stacks[0].Truncated {
		t.Fatalf("want one whole stack each, however it was unwound: %+v", lock)
	}
	passesThrough(t, lock.Stacks[0].Frames, pthreadsFile, "enter at lock", "contend at enter", "kinds at contend")
	passesThrough(t, lock.Wakers[0].Frames, pthreadsFile, "hold at unlock")
	equal(t, "notes", c.Notes, []string{})
}

func TestCodeThatCannotBeUnwound(t *testing.T) {
	t.Parallel()
	const noTables = "-fno-asynchronous-unwind-tables"
	c, _ := traceCommand(t, nil, []string{pthreads(t, noTables, "-fomit-frame-pointer"), "kinds"})
	equal(t, "truncated", lockOf(t, c, "plain", "mutex").Stacks[0].Truncated, true)
	equal(t, "notes", c.Notes, []string{brokenNote})

	c, _ = traceCommand(t, nil, []string{pthreads(t, noTables, "-fno-omit-frame-pointer"), "kinds"})
	passesThrough(t, lockOf(t, c, "plain", "mutex").Stacks[0].Frames, pthreadsFile, "contend at enter", "kinds at contend")
	equal(t, "notes after following the advice", c.Notes, []string{})
}

func TestRust(t *testing.T) {
	t.Parallel()
	const file = "testdata/ledger.rs"
	c, _ := traceCommand(t, nil, []string{tracetest.Compile(t, "rustc", file, "-O", "-g")})
	passesThrough(t, lockOf(t, c, "ledger::LEDGER", "mutex").Stacks[0].Frames, file, "ledger::audit at lock")
	for _, lock := range c.Locks[1:] {
		equal(t, lock.Name+" is idle", lock.Idle, true)
	}
}

var crossed = []string{"left waits for inheriting of right", "right waits for plain of left"}

func TestDeadlockFromBeforeTheTrace(t *testing.T) {
	t.Parallel()
	path := pthreads(t)
	pid := tracetest.Start(t, exec.Command(path, "deadlock")).Process.Pid
	awaitSleepers(t, pid, 3)
	if err := os.Remove(path); err != nil { // as an upgrade does
		t.Fatal(err)
	}
	c := traceUntil(t, Options{PID: pid}, hasDeadlocks(1))
	equal(t, "cycles", cycles(c), crossed)
	passesThrough(t, c.Deadlocks[0].Waits[0].Frames, pthreadsFile, "cross at cross")
	if len(c.Blocked) != 3 || !c.Blocked[2].Longer || c.Blocked[2].Kind != "join" {
		t.Errorf("want the two, and then main in a join from before: %+v", c.Blocked)
	}
	equal(t, "exited", c.Exited, false)
}

func TestDeadlockOutlivesItsProcess(t *testing.T) {
	t.Parallel()
	c, _ := traceCommand(t, killWhen(hasDeadlocks(1)), []string{pthreads(t), "deadlock"})
	equal(t, "cycles", cycles(c), crossed)
	equal(t, "notes", c.Notes, []string{"The command ended with signal: killed."})
}

// inNamespaces starts an executable as process 1 of a PID namespace, at a path that
// exists only in its mount namespace. It returns the id that it has in ours.
func inNamespaces(t *testing.T, path, argument string) (pid int) {
	const script = `mount -t tmpfs none "$1" && cp "$2" "$1/inside" && exec "$1/inside" "$3"`
	outer := tracetest.Start(t, tracetest.Tool(t, "unshare", "--pid", "--mount", "--kill-child", "sh", "-c", script, "sh", t.TempDir(), path, argument)).Process.Pid
	tracetest.Await(t, "the target to start", func() bool {
		children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", outer))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(children)))
		name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid))
		return string(name) == "inside\n"
	})
	return pid
}

func TestNamespaces(t *testing.T) {
	t.Parallel()
	path := pthreads(t)
	stuck, busy := inNamespaces(t, path, "deadlock"), inNamespaces(t, path, "endless")
	c := traceUntil(t, Options{PID: busy}, func(c *result.Contention) bool { return len(c.Locks) > 0 && c.Locks[0].Waits > 2 })
	passesThrough(t, lockOf(t, c, "plain", "mutex").Stacks[0].Frames, pthreadsFile, "enter at lock", "contend at enter")

	// The other is process 1 too, and goes on waiting for plain.
	traceUntil(t, Options{PID: stuck}, hasDeadlocks(1))
	c = traceUntil(t, Options{PID: stuck, Duration: 200 * time.Millisecond}, nil)
	equal(t, "cycles", cycles(c), crossed)
	equal(t, "locks", c.Locks, []result.Lock{})
}

func TestFullTableIsCounted(t *testing.T) {
	t.Parallel()
	c, _ := traceCommand(t, nil, []string{pthreads(t), "churn"})
	if len(c.Losses) == 0 || c.Losses[0].Cause != "the table of locks was full" {
		t.Fatalf("the losses are %+v", c.Losses)
	}
	equal(t, "words shown and lost", uint64(len(c.Locks))+c.Losses[0].Events, 5000)
}

// eachWay runs a test of a built program with each kind of hooks alone.
func eachWay(t *testing.T, test func(*testing.T, hooks)) {
	for _, way := range everyWay {
		t.Run(way[0], func(t *testing.T) {
			if slices.Equal(way, markHooks) {
				tracetest.Uprobes(t)
			}
			test(t, way)
		})
	}
}

func TestPepper(t *testing.T) { eachWay(t, tracePepper) }

func tracePepper(t *testing.T, way hooks) {
	const file = "testdata/turns.pep"
	c, output := traceCommand(t, killWhen(func(c *result.Contention) bool {
		return slices.ContainsFunc(c.Locks, func(l result.Lock) bool { return l.Name == "silent" && l.Timeouts > 0 })
	}), []string{tracetest.Pepper(t, file)}, way)
	lock := lockOf(t, c, "ledger", "mutex")
	agrees(t, lock, output)
	equal(t, "created", lock.Line, tracetest.Line(t, file, "ledger"))
	equal(t, "frames", len(lock.Stacks[0].Frames), 3)
	passesThrough(t, lock.Stacks[0].Frames, file, "audit at lock", "review at audit", "main at review")
	equal(t, "waker", lock.Wakers[0].Frames[0].Function, "post")
	equal(t, "holder", lock.Holders[0].Line, tracetest.Line(t, file, "hold"))
	passesThrough(t, lockOf(t, c, "locked", "channel").Stacks[0].Frames, file, "main at receive")
	equal(t, "timeouts", []bool{lock.Timeouts > 0, lockOf(t, c, "silent", "channel").Timeouts > 0}, []bool{false, true})
	for _, lock := range c.Locks {
		if lock.Kind == "unknown" || lock.Idle != (lock.Kind != "mutex" && lock.Kind != "guard") {
			t.Errorf("one of Go's own, or in the wrong class: %+v", lock)
		}
	}
}

func TestPepperDeadlocks(t *testing.T) {
	t.Parallel()
	const file = "testdata/deadlock.pep"
	pid := inNamespaces(t, tracetest.Pepper(t, file), "")
	c := traceUntil(t, Options{PID: pid}, hasDeadlocks(2))
	equal(t, "cycles", cycles(c), []string{
		"deposit waits for savings of withdraw", "inside waits for Thread.join of update",
		"update waits for rates of inside", "withdraw waits for checking of deposit",
	})
	equal(t, "blocked", len(c.Blocked), 4)
	for _, w := range c.Blocked {
		if w.Kind == "mutex" {
			passesThrough(t, w.Frames, file, "transfer at second")
			equal(t, "held since", w.HeldAt.Line, tracetest.Line(t, file, "first"))
		}
	}
}

func TestServerUnderLoad(t *testing.T) {
	if runtime.NumCPU() < 2 {
		t.Skip("with one CPU the server has one worker, and no contention")
	}
	server := exec.Command(tracetest.Pepper(t, "../"+tracetest.Server), "127.0.0.1:0")
	output, _ := server.StdoutPipe()
	tracetest.Start(t, server)
	address, err := tracetest.Address(output)
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop()
	clients.Go(func() {
		// One worker can take every connection, and then meets no other, so connect anew now and then.
		var answered atomic.Int64
		var err error
		for ctx.Err() == nil && err == nil {
			round, cancel := context.WithTimeout(ctx, 3*time.Second)
			err = tracetest.Load(round, address, 16, tracetest.Keys(64<<10), &answered)
			cancel()
		}
		if answered.Load() == 0 || err != nil {
			t.Errorf("%d answers, and %v", answered.Load(), err)
		}
	})

	inSwap := func(s result.Stack) bool { return len(s.Frames) > 2 && s.Frames[0].Function == "swap" }
	c := traceUntil(t, Options{PID: server.Process.Pid}, func(c *result.Contention) bool {
		equal(t, "cycles", cycles(c), nil)
		return c.Seconds > 1 && slices.ContainsFunc(c.Locks, func(l result.Lock) bool { return l.Name == "low" && slices.ContainsFunc(l.Stacks, inSwap) })
	})
	lock := lockOf(t, c, "low", "mutex")
	frames := lock.Stacks[slices.IndexFunc(lock.Stacks, inSwap)].Frames
	equal(t, "callers", []string{frames[1].Function, frames[2].Function}, []string{"answer", "converse"})
	equal(t, "file", filepath.Base(lock.Holders[0].File), filepath.Base(tracetest.Server))
	equal(t, "losses", c.Losses, []result.Loss{})
}
