//go:build linux && (amd64 || arm64)

package ebpf

import (
	"bufio"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"pepcheck/ebpf/procfs"
	"pepcheck/ebpf/tracetest"
	"pepcheck/reports/result"
)

// blockedOn describes each wait under way.
func blockedOn(c *result.Contention) (all []string) {
	for _, w := range c.Blocked {
		all = append(all, w.Kind+" "+w.Lock)
	}
	slices.Sort(all)
	return all
}

func hasWaitsFor(names ...string) func(*result.Contention) bool {
	return func(c *result.Contention) bool {
		return !slices.ContainsFunc(names, func(name string) bool {
			return !slices.ContainsFunc(c.Locks, func(l result.Lock) bool { return l.Name == name && l.Waits > 0 })
		})
	}
}

func TestDeadlocksOfGlibc(t *testing.T) {
	t.Parallel()
	path := pthreads(t)
	throughTable := []string{"left waits for plain of target", "target waits for table of left"}
	for mode, want := range map[string][]string{
		"rwlock-write": throughTable, "rwlock-read": throughTable, "refused": crossed,
		"join": {"left waits for plain of target", "target waits for pthread_join of left"},
	} {
		c, _ := traceCommand(t, hasDeadlocks(1), []string{path, mode})
		equal(t, mode, cycles(c), want)
	}
}

func TestLockRefusedBeforeTheTrace(t *testing.T) {
	t.Parallel()
	pid := tracetest.Start(t, exec.Command(pthreads(t), "refused")).Process.Pid
	awaitSleepers(t, pid, 3)
	d := traceUntil(t, Options{PID: pid}, hasDeadlocks(1)).Deadlocks[0]
	equal(t, "waits", len(d.Waits), 2)
	for _, w := range d.Waits {
		equal(t, "kind", w.Kind, "mutex")
		passesThrough(t, w.Frames, pthreadsFile, "cross at cross")
	}
}

func TestJoinsValueIsNoHolder(t *testing.T) {
	t.Parallel()
	c, _ := traceCommand(t, func(c *result.Contention) bool { return len(c.Blocked) > 0 }, []string{pthreads(t), "new-join"})
	equal(t, "blocked", blockedOn(c), []string{"join pthread_join"})
	equal(t, "holder", c.Blocked[0].Holder, "")
	equal(t, "cycles", cycles(c), nil)
}

func TestTimedWaitAfterAStop(t *testing.T) {
	t.Parallel()
	pid := tracetest.Start(t, exec.Command(pthreads(t), "timed")).Process.Pid
	awaitSleepers(t, pid, 2)
	process, err := procfs.Open(pid)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = process.Close() }()
	tracetest.Await(t, "the calls to restart", func() bool {
		_ = unix.Kill(pid, unix.SIGSTOP)
		_, _ = unix.Wait4(pid, nil, unix.WUNTRACED, nil)
		_ = unix.Kill(pid, unix.SIGCONT)
		time.Sleep(20 * time.Millisecond)
		return len(slices.DeleteFunc(process.Threads(), func(thread procfs.Thread) bool {
			call, _ := thread.Call()
			return call.Number != unix.SYS_RESTART_SYSCALL
		})) == 2
	})
	c := traceUntil(t, Options{PID: pid}, func(c *result.Contention) bool { return len(c.Blocked) >= 2 })
	if len(c.Blocked) != 2 || c.Blocked[0].Lock != "plain" || c.Blocked[0].HolderTID != pid || c.Blocked[1].Kind != "semaphore" {
		t.Errorf("want the mutex and the semaphore, and not main's sleep: %+v", c.Blocked)
	}
}

func TestLibraryInThePlaceOfAnother(t *testing.T) {
	t.Parallel()
	path, plugins := pthreads(t), map[string]string{}
	for _, name := range []string{"first", "other"} {
		plugins[name] = tracetest.Compile(t, "gcc", "testdata/plugin.c", "-shared", "-fPIC", "-DLOCK="+name+"_lock", "-DCALLER="+name+"_caller")
	}
	for _, way := range []hooks{futexHooks, generalHooks} {
		command := exec.Command(path, "plugins")
		input, _ := command.StdinPipe()
		output, _ := command.StdoutPipe()
		lines, order, addresses := bufio.NewReader(output), []string{"first", "other", "first"}, []string{}
		c := traceUntil(t, Options{Command: command}, func(c *result.Contention) bool {
			if len(addresses) == len(order) {
				return true
			}
			_, _ = fmt.Fprintln(input, plugins[order[len(addresses)]])
			address, _ := lines.ReadString('\n')
			addresses = append(addresses, address)
			return false
		}, way)
		equal(t, "places of the libraries", len(slices.Compact(addresses)), 1)
		for name, waits := range map[string]uint64{"first": 6, "other": 3} {
			lock := lockOf(t, c, name+"_lock", "mutex")
			equal(t, name+"'s waits", lock.Waits, waits)
			for _, stack := range lock.Stacks {
				equal(t, fmt.Sprint(name, " in ", stack.Frames), calls(stack.Frames, name+"_caller"), true)
			}
		}
	}
}

func TestPythonsNameIsNoPepperName(t *testing.T) {
	t.Parallel()
	c, _ := traceCommand(t, nil, []string{pthreads(t), "python"})
	equal(t, "waits", lockOf(t, c, "_PyRuntime", "mutex").Waits, 1)
}

const officialFile = "testdata/official.c"

func officialShape(t *testing.T, flags ...string) string {
	return tracetest.Compile(t, "gcc", officialFile, append(flags, "-pthread", "-fno-optimize-sibling-calls")...)
}

func TestInvisibleWaitsAreSaidToBe(t *testing.T) {
	t.Parallel()
	for note, argv := range map[string][]string{
		goNote:            {tracetest.Tool(t, "gofmt").Path},
		tokioNote:         {pthreads(t, "-DTOKIO"), "join"},
		officialTasksNote: {officialShape(t, "-DTASKS")},
	} {
		c, _ := traceCommand(t, func(*result.Contention) bool { return true }, argv)
		equal(t, "notes", c.Notes, []string{note})
	}
}

func TestOfficialCompiler(t *testing.T) {
	for _, flags := range []string{"-O0", "-O0 -fomit-frame-pointer", "-O2", "-O2 -g"} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			pid := tracetest.Start(t, exec.Command(officialShape(t, strings.Fields(flags)...))).Process.Pid
			c := traceUntil(t, Options{PID: pid}, func(c *result.Contention) bool { return hasDeadlocks(2)(c) && hasWaitsFor("config", "jobs")(c) })
			equal(t, "config is idle", lockOf(t, c, "config", "rwlock").Idle, false)
			equal(t, "jobs is idle", lockOf(t, c, "jobs", "channel").Idle, true)
			equal(t, "cycles", cycles(c), []string{
				"deposit waits for Mutex<Account> in transfer of withdraw", "loader waits for rates of updater",
				"updater waits for setup of loader", "withdraw waits for Mutex<Account> in transfer of deposit",
			})
			equal(t, "notes", c.Notes, []string{})
			for _, w := range c.Blocked {
				equal(t, "where "+w.Thread+" waits", w.Frames[0].Function == "transfer@main", w.Kind == "mutex")
			}
		})
	}
}

func TestOfficialLayoutThatIsNotKnown(t *testing.T) {
	t.Parallel()
	c, _ := traceCommand(t, func(c *result.Contention) bool {
		return hasWaitsFor("RwLock<Config> in run")(c) && strings.Count(fmt.Sprint(blockedOn(c)), "mutex Mutex<Account> in transfer") == 2
	}, []string{officialShape(t, "-DOTHER_LAYOUT")})
	equal(t, "cycles", cycles(c), nil)
}
