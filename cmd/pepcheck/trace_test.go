//go:build linux && (amd64 || arm64)

package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/cilium/ebpf"
	"github.com/creack/pty"

	"pepcheck/compiler/native"
	"pepcheck/ebpf/tracetest"
	"pepcheck/reports/result"
)

func pthreadsTarget(t *testing.T) string {
	t.Parallel()
	return tracetest.Compile(t, "gcc", "../../ebpf/testdata/pthreads.c", "-O2", "-g", "-pthread")
}

func matches(t *testing.T, text, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(text) {
		t.Errorf("no match for %s in:\n%s", pattern, text)
	}
}

// readThrough reads up to and including the first line that matches a pattern.
func readThrough(t *testing.T, r io.Reader, pattern string) (line string) {
	t.Helper()
	var seen []string
	for lines, wanted := bufio.NewScanner(r), regexp.MustCompile(pattern); lines.Scan(); seen = append(seen, lines.Text()) {
		if wanted.MatchString(lines.Text()) {
			return lines.Text()
		}
	}
	t.Fatalf("no match for %s in:\n%s", pattern, strings.Join(seen, "\n"))
	return ""
}

func TestTraceOutputs(t *testing.T) {
	target := pthreadsTarget(t)
	command := exec.Command("pepcheck", "trace", "--format", "json", "--pprof", "p", "--folded", "f", "--html", "h", "--", target, "count-briefly")
	var stdout strings.Builder
	command.Dir, command.Stdout = t.TempDir(), &stdout
	_, _ = command.StdinPipe() // the target lasts while this is open, so that the tracer cannot miss its libraries
	stderr, _ := command.StderrPipe()
	tracetest.Start(t, command)
	counts := readThrough(t, stderr, ".")
	var c result.Contention
	err := errors.Join(command.Process.Signal(os.Interrupt), command.Wait(), json.Unmarshal([]byte(stdout.String()), &c))
	if err != nil || strings.Contains(stdout.String(), "null") {
		t.Fatalf("%v\n%s%s", err, &stdout, counts)
	}
	matches(t, counts, fmt.Sprintf(`^%d \d+ \d+ 3 \d+$`, c.Locks[0].Waits))

	read := func(name string) string {
		text, _ := os.ReadFile(filepath.Join(command.Dir, name))
		return string(text)
	}
	matches(t, read("f"), `(?m)^contention;.*;take_counted \S+pthreads.c:\d+;.*;counted \(unknown\) \d+$`)
	matches(t, read("h"), `take_counted`)
	top := tracetest.Output(t, exec.Command("go", "tool", "pprof", "-top", "-sample_index=contentions", filepath.Join(command.Dir, "p")))
	matches(t, top, fmt.Sprintf(`(?m)%d +100%% +counted_wait$`, c.Locks[0].Waits))
}

func TestTraceOfADeadlockedCommand(t *testing.T) {
	command := exec.Command("pepcheck", "trace", pthreadsTarget(t), "deadlock")
	var stdout strings.Builder
	command.Stdout = &stdout
	stderr, _ := command.StderrPipe()
	tracetest.Start(t, command)
	readThrough(t, stderr, "wait for each other")
	_ = command.Process.Signal(os.Interrupt)
	if _ = command.Wait(); command.ProcessState.ExitCode() != statusBug {
		t.Errorf("%v, want status %d", command.ProcessState, statusBug)
	}
	matches(t, stdout.String(), `left \(\d+\) waits for inheriting, held by right`)
	var pid int
	if _, err := fmt.Sscanf(stdout.String(), "target (pid %d)", &pid); err != nil || syscall.Kill(pid, 0) == nil {
		t.Errorf("the command was left running (%v)", err)
	}
}

// There the tracer cannot tell the probe the id that the kernel knows the target by.
func TestTraceFromInsideAContainer(t *testing.T) {
	target := pthreadsTarget(t)
	command := tracetest.Tool(t, "unshare", "--pid", "--mount-proc", "--kill-child", "pepcheck", "trace", "--format", "json", "--", target, "count-briefly")
	var counts strings.Builder
	command.Stderr = &counts
	stdout, err := command.Output()
	var c result.Contention
	if err = errors.Join(err, json.Unmarshal(stdout, &c)); err != nil {
		t.Fatalf("%v\n%s%s", err, stdout, &counts)
	}
	i := slices.IndexFunc(c.Locks, func(l result.Lock) bool { return l.Name == "counted" })
	if i < 0 {
		t.Fatalf("the locks are %+v", c.Locks)
	}
	matches(t, counts.String(), fmt.Sprintf(`^%d `, c.Locks[i].Waits))
}

func TestTraceOnATerminal(t *testing.T) {
	command := exec.Command("pepcheck", "trace", "--duration", tracetest.Patience.String(), "--", pthreadsTarget(t), "endless")
	command.Env = append(command.Environ(), "TERM=xterm")
	screen, err := pty.Start(command)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = screen.Close(), command.Wait() }()
	readThrough(t, screen, `^plain +mutex +[1-9]\d* `)
	_, _ = io.WriteString(screen, "\x03")
	readThrough(t, screen, "waited in")
}

func metricsURL(t *testing.T, stderr io.Reader) string {
	t.Helper()
	return regexp.MustCompile(`http://127\.0\.0\.1:\d+/metrics`).FindString(readThrough(t, stderr, "metrics are at"))
}

// awaitMetric returns all the metrics, once they hold a text.
func awaitMetric(t *testing.T, url, text string) string {
	t.Helper()
	var metrics []byte
	tracetest.Await(t, text+" in the metrics", func() bool {
		response, err := http.Get(url)
		if err != nil {
			t.Fatal(err)
		}
		metrics, _ = io.ReadAll(response.Body)
		return response.Body.Close() == nil && strings.Contains(string(metrics), text)
	})
	return string(metrics)
}

func TestTraceMetricsAndKill(t *testing.T) {
	target := tracetest.Start(t, exec.Command(pthreadsTarget(t), "endless"))
	check := tracetest.Tool(t, "promtool", "check", "metrics")
	tracer := exec.Command("pepcheck", "trace", "--pid", strconv.Itoa(target.Process.Pid), "--metrics", "0", "--duration", tracetest.Patience.String())
	stderr, _ := tracer.StderrPipe()
	tracetest.Start(t, tracer)
	check.Stdin = strings.NewReader(awaitMetric(t, metricsURL(t, stderr), `pepcheck_lock_wait_seconds_count{lock="plain",kind="mutex"`))
	tracetest.Output(t, check)

	killTracer(t, tracer, 4)
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", target.Process.Pid))
	matches(t, string(status), `State:\s+[RSD]`)
}

// The tracer of a built program dies while the target runs into its two uprobes.
func TestBuiltProgramOutlivesItsTracers(t *testing.T) {
	tracetest.Uprobes(t)
	t.Setenv(native.CacheVariable, t.TempDir())
	target := exec.Command(tracetest.Pepper(t, "../../ebpf/testdata/handover.pep"))
	input, _ := target.StdinPipe()
	output, _ := target.StdoutPipe()
	tracetest.Start(t, target)
	_, _ = fmt.Fprintln(input, 2)
	readThrough(t, output, "2")
	for range 3 {
		tracer := exec.Command("pepcheck", "trace", "--pid", strconv.Itoa(target.Process.Pid), "--metrics", "0")
		stderr, _ := tracer.StderrPipe()
		tracetest.Start(t, tracer)
		awaitMetric(t, metricsURL(t, stderr), `pepcheck_blocked_threads{class="idle"} 1`)
		_, _ = fmt.Fprintln(input, 20_000)
		killTracer(t, tracer, 2)
		readThrough(t, output, "20000")
	}
	if err := errors.Join(input.Close(), target.Wait()); err != nil {
		t.Error(err)
	}
}

// killTracer expects that so many programs are loaded before, and none after.
func killTracer(t *testing.T, tracer *exec.Cmd, loaded int) {
	t.Helper()
	programs := programsOf(tracer.Process.Pid)
	if len(programs) != loaded {
		t.Fatalf("the tracer has loaded %v", programs)
	}
	_, _ = tracer.Process.Kill(), tracer.Wait()
	for id := range programs {
		tracetest.Await(t, "the probe to be unloaded", func() bool {
			program, err := ebpf.NewProgramFromID(id)
			_ = program.Close()
			return errors.Is(err, os.ErrNotExist)
		})
	}
}

// programsOf returns the eBPF programs that a process has open.
func programsOf(pid int) map[ebpf.ProgramID]bool {
	programs := map[ebpf.ProgramID]bool{}
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fdinfo/*", pid))
	for _, file := range files {
		info, _ := os.ReadFile(file)
		_, rest, _ := strings.Cut(string(info), "prog_id:")
		var id ebpf.ProgramID
		if _, err := fmt.Sscan(rest, &id); err == nil {
			programs[id] = true
		}
	}
	return programs
}

func TestTraceRefusals(t *testing.T) {
	tracetest.Root(t)
	stranger := exec.Command("sleep", "600")
	stranger.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	pid := strconv.Itoa(tracetest.Start(t, stranger).Process.Pid)
	for pattern, test := range map[string]struct {
		command *exec.Cmd
		status  int
	}{
		`not allowed to load eBPF programs; run as root.*`: {
			tracetest.Tool(t, "setpriv", "--bounding-set=-all", "--inh-caps=-all", "pepcheck", "trace", "--", "echo", "ran"), statusFailure,
		},
		// It could count waits, but would miss every deadlock.
		`not allowed to read process \d+; run as root.*`: {
			tracetest.Tool(t, "setpriv", "--bounding-set=-all,+bpf,+perfmon,+sys_ptrace", "--inh-caps=-all", "pepcheck", "trace", "--duration", "1s", "--pid", pid), statusFailure,
		},
		`.*no such file or directory`: {exec.Command("pepcheck", "trace", "--", "./absent"), statusBadInput},
	} {
		output, _ := test.command.CombinedOutput()
		if matches(t, string(output), `^pepcheck: `+pattern+`\n$`); test.command.ProcessState.ExitCode() != test.status {
			t.Errorf("%s: %v, want status %d", test.command, test.command.ProcessState, test.status)
		}
	}
}

func TestTraceSparesItsCommand(t *testing.T) {
	const script = "#!/bin/sh\ntouch ran\n"
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "p"), []byte(script), 0o777); err != nil {
		t.Fatal(err)
	}
	for _, flag := range []string{"--html", "--pprof", "--folded"} {
		command := exec.Command("pepcheck", "trace", flag, "p", "--", "./p")
		command.Dir = dir
		output, _ := command.CombinedOutput()
		matches(t, string(output), "will not write p: it is an input")
		after, _ := os.ReadFile(filepath.Join(dir, "p"))
		if files, _ := os.ReadDir(dir); len(files) != 1 || string(after) != script || command.ProcessState.ExitCode() != statusBadInput {
			t.Errorf("%s: %v, and the files are %v", flag, command.ProcessState, files)
		}
	}
}
