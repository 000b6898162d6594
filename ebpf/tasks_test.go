//go:build linux && (amd64 || arm64)

package ebpf

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pepcheck/ebpf/procfs"
	"pepcheck/ebpf/tracetest"
	"pepcheck/reports/result"
	"pepcheck/sched/rt/header"
)

func TestTasks(t *testing.T) {
	eachWay(t, func(t *testing.T, way hooks) {
		const file = "testdata/tasks.pep"
		c, output := traceCommand(t, hasDeadlocks(1), []string{tracetest.Pepper(t, file)}, way)
		lock := lockOf(t, c, "ledger", "mutex")
		agrees(t, lock, output)
		passesThrough(t, lock.Stacks[0].Frames, file, "audit at lock")
		equal(t, "holder", lock.Holders[0].Line, tracetest.Line(t, file, "hold"))
		d := c.Deadlocks[0]
		equal(t, "locks", slices.Sorted(slices.Values(d.Locks)), []string{"left", "right"})
		equal(t, "holder", d.Waits[0].Holder, d.Waits[1].Thread)
		passesThrough(t, d.Waits[0].Frames, file, "cross at second")
		equal(t, "notes", c.Notes, []string{})
	})
}

// The archive is the Go module that the first release made of testdata/tasks.pep: its
// main.go, and the runtime that it imports.
func TestProgramOfTheFirstRelease(t *testing.T) {
	tracetest.Root(t)
	t.Parallel()
	dir := t.TempDir()
	archive, err := zip.OpenReader("testdata/released.zip")
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(os.CopyFS(dir, archive), archive.Close()); err != nil {
		t.Fatal(err)
	}
	build := exec.Command("go", "-C", dir, "build", "-ldflags=-s -w", "-o", "tasks", "main.go")
	build.Env = append(build.Environ(), "CGO_ENABLED=0")
	tracetest.Output(t, build)
	eachWay(t, func(t *testing.T, way hooks) {
		c, output := traceCommand(t, hasDeadlocks(1), []string{filepath.Join(dir, "tasks")}, way)
		lock := lockOf(t, c, "ledger", "mutex")
		agrees(t, lock, output)
		equal(t, "waiter", lock.Stacks[0].Frames[0], result.Frame{Function: "audit", Location: result.Location{File: "/released/tasks.pep", Line: 23}})
		equal(t, "holder", lock.Holders[0].Line, 14)
		equal(t, "cycles", cycles(c), []string{"task 13 waits for right of task 14", "task 14 waits for left of task 13"})
		equal(t, "line", c.Deadlocks[0].Waits[0].Frames[0].Line, 29)
		equal(t, "notes", c.Notes, []string{releasedTasksNote})
	})
}

func TestTasksOnEveryPrimitive(t *testing.T) {
	t.Parallel()
	const file = "testdata/primitives.pep"
	kinds := map[string]string{
		"ledger": "mutex", "rates": "rwlock", "changed": "condition", "empty": "channel", "full": "channel", "Select": "select",
		"permits": "semaphore", "meeting": "barrier", "opened": "latch", "Task.join": "join",
	}
	path := tracetest.Pepper(t, file)
	for _, way := range everyWay[:2] { // the last waits reach the tracer through either
		c, output := traceCommand(t, nil, []string{path}, way)
		equal(t, "lines printed", strings.Count(output, "\n"), len(kinds))
		for line := range strings.Lines(output) {
			name, bounds, _ := strings.Cut(line, " ")
			lock := lockOf(t, c, name, kinds[name])
			agrees(t, lock, bounds)
			passesThrough(t, lock.Stacks[0].Frames, file, "closure at "+name, "measure at wait")
			if equal(t, name+"'s timeouts", lock.Timeouts, 0); !lock.Idle {
				equal(t, name+"'s holder", lock.Holders[0].Line, tracetest.Line(t, file, "hold "+name))
			}
		}
		equal(t, "timeouts", lockOf(t, c, "silent", "channel").Timeouts, 1)
	}
}

const hangsFile = "testdata/hangs.pep"

// stuckAt describes each wait of the deadlocks by its function and what it is for.
func stuckAt(c *result.Contention) (all []string) {
	for _, d := range c.Deadlocks {
		for _, w := range d.Waits {
			all = append(all, w.Frames[0].Function+": "+w.Lock)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func TestTasksThatHang(t *testing.T) {
	t.Parallel()
	path := tracetest.Pepper(t, hangsFile)
	for mode, want := range map[string][]string{
		"standstill":    {"closure: full", "standstill: Task.join"},
		"join-local":    {"enter: ledger", "join_local: Task.join"},
		"join-spawned":  {"enter: ledger", "join_spawned: Task.join"},
		"blocking-call": {"blocking_call: run_blocking", "enter: ledger"},
		"full-channel":  {"enter: ledger", "full_channel: jobs"},
		"held-worker":   {"closure: Thread.sleep", "enter: ledger", "held_worker: Thread.join"},
	} {
		c, _ := traceCommand(t, hasDeadlocks(1), []string{path, mode})
		equal(t, mode, stuckAt(c), want)
		equal(t, mode+" is total", c.Deadlocks[0].Total, mode == "standstill")
	}
}

func TestTasksThatOnlyWait(t *testing.T) {
	t.Parallel()
	path := tracetest.Pepper(t, hangsFile)
	for mode, blocked := range map[string]string{
		"slow-consumer": "jobs", "permits": "taken", "passing-receivers": "mail", "time-limit": "ledger", "woken": "ledger",
	} {
		c, _ := traceCommand(t, func(c *result.Contention) bool {
			equal(t, mode, stuckAt(c), nil)
			return slices.ContainsFunc(c.Blocked, func(w result.Blocked) bool { return w.Lock == blocked && w.For > 100*time.Millisecond })
		}, []string{path, mode})
		equal(t, mode, stuckAt(c), nil)
	}
}

func TestBusyTasksAreInNoDeadlock(t *testing.T) {
	t.Parallel()
	looks := 0
	options := Options{Command: exec.Command(tracetest.Pepper(t, hangsFile), "relay"), Interval: time.Microsecond}
	traceUntil(t, options, func(c *result.Contention) bool {
		equal(t, "deadlocks", stuckAt(c), nil)
		looks++
		return looks >= 500 && hasWaitsFor("back")(c)
	})
}

func TestDeterministicSchedulerIsInvisible(t *testing.T) {
	t.Parallel()
	command := exec.Command(tracetest.Pepper(t, hangsFile), "spin")
	command.Env = append(command.Environ(), "PEP_SCHED=random:1")
	c := traceUntil(t, Options{Command: command}, func(*result.Contention) bool { return true })
	equal(t, "notes", slices.Contains(c.Notes, scheduledNote), true)
}

func TestStalledWorkers(t *testing.T) {
	t.Parallel()
	path := tracetest.Pepper(t, hangsFile)
	for mode, want := range map[string]struct{ call, frame string }{
		"held-worker": {"Thread.join", "held_worker at join helper"}, "blocked-print": {"write", "blocked_print at print"}, "spin": {},
	} {
		command := exec.Command(path, mode)
		_, _ = command.StdoutPipe()
		c := traceUntil(t, Options{Command: command}, func(c *result.Contention) bool {
			return len(c.Stalls) > 0 && c.Stalls[0].Call == want.call
		})
		if s := c.Stalls[0]; s.TID != c.PID || s.Task != "task 2" || s.Stalled == 0 {
			t.Errorf("%s: want the first task on the main thread, beside others: %+v", mode, s)
		} else if want.frame != "" {
			passesThrough(t, s.Frames, hangsFile, want.frame)
		}
	}
}

// serveJobs starts the job server with one text of its queue.pep replaced.
func serveJobs(t *testing.T, text, replacement string) (pid int, address, queueFile string) {
	dir := t.TempDir()
	queueFile = filepath.Join(dir, "jobq", "queue.pep")
	source, err := os.ReadFile("testdata/services/jobq/queue.pep")
	err = errors.Join(err, os.CopyFS(dir, os.DirFS("testdata/services")),
		os.WriteFile(queueFile, []byte(strings.Replace(string(source), text, replacement, 1)), 0o666))
	if err != nil {
		t.Fatal(err)
	}
	server := exec.Command(tracetest.Pepper(t, filepath.Join(dir, "jobq", "serve.pep")), "127.0.0.1:0")
	output, _ := server.StdoutPipe()
	pid = tracetest.Start(t, server).Process.Pid
	if address, err = tracetest.Address(output); err != nil {
		t.Fatal(err)
	}
	return pid, address, queueFile
}

// submitJobs has 32 clients do so until it is stopped, or the test ends.
func submitJobs(t *testing.T, address, payload string) (answered *atomic.Int64, stop func()) {
	ctx, cancel := context.WithTimeout(t.Context(), tracetest.Patience)
	answered, clients := new(atomic.Int64), new(sync.WaitGroup)
	clients.Go(func() {
		if err := tracetest.Load(ctx, address, 32, tracetest.Jobs(payload), answered); err != nil {
			t.Error(err)
		}
	})
	stop = func() { cancel(); clients.Wait() }
	t.Cleanup(stop)
	return answered, stop
}

func TestJobServerWithAPlantedHang(t *testing.T) {
	for name, test := range map[string]struct {
		text, replacement, function string
		want                        []string
	}{
		"send under the lock": {
			"t.unfinished += 1;\n        }\n        metrics.accepted.inc();\n        _ready.send(id);",
			"t.unfinished += 1;\n_ready.send(id); # at hang\n}", "Queue.submit", []string{"_ready", "_table"},
		},
		"workers feed themselves": {
			"async.Task<void>.spawn_local(() => {\n            async.sleep(delay);\n            _ready.send(id);\n        });",
			"_ready.send(id); # at hang", "Queue._retry_later", []string{"_ready"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pid, address, file := serveJobs(t, test.text, test.replacement)
			submitJobs(t, address, "flaky")
			traceUntil(t, Options{PID: pid}, hasDeadlocks(1))

			// This trace begins with all in place.
			d := traceUntil(t, Options{PID: pid}, hasDeadlocks(1)).Deadlocks[0]
			equal(t, "locks", slices.Compact(slices.Sorted(slices.Values(d.Locks))), test.want)
			passesThrough(t, d.Waits[slices.Index(d.Locks, "_ready")].Frames, file, test.function+" at hang")
		})
	}
}

func TestHealthyJobServer(t *testing.T) {
	pid, address, _ := serveJobs(t, "", "")
	healthy := func(c *result.Contention) { equal(t, "deadlocks", stuckAt(c), nil) }
	answered, stop := submitJobs(t, address, "plain")
	busy := traceUntil(t, Options{PID: pid}, func(c *result.Contention) bool {
		healthy(c)
		return answered.Load() > 20_000 && hasWaitsFor("_ready", "_changed")(c)
	})
	equal(t, "losses", busy.Losses, []result.Loss{})
	stop()

	const resting = "[channel _ready channel _ready channel _ready channel _ready channel stop socket TcpListener]"
	rests := func(c *result.Contention) bool {
		healthy(c)
		c.Blocked = slices.DeleteFunc(c.Blocked, func(w result.Blocked) bool { return w.Lock == libraryLock })
		return fmt.Sprint(blockedOn(c)) == resting
	}
	traceUntil(t, Options{PID: pid}, rests)
	idle := traceUntil(t, Options{PID: pid}, func(c *result.Contention) bool { return rests(c) && c.Seconds > 0.1 })
	equal(t, "waits of earlier traces are counted", hasWaitsFor("_ready")(idle), false)
	equal(t, "stalls", idle.Stalls, []result.Stall{})
	for _, w := range idle.Blocked {
		if w.Lock == "stop" && (!w.Longer || filepath.Base(w.Frames[0].File) != "serve.pep") {
			t.Errorf("want the first task, parked before the trace: %+v", w)
		}
	}

	process, err := procfs.Open(pid)
	if err != nil {
		t.Fatal(err)
	}
	m := new(tracer).image(0)
	defer func() { m.close(); _ = process.Close() }()
	m.look(process, process.Code())
	registry, alive := m.liveRegistry()
	equal(t, "the program is still watched", !alive || registry.uint64(header.RegistryWatchOffset) != 0, false)
}
