//go:build linux

package trace

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"pepcheck/bench/internal/harness"
	"pepcheck/compiler/native"
	"pepcheck/ebpf"
	"pepcheck/internal/ir"
	"pepcheck/reports/result"
)

// self returns the command that runs this program in another role.
func self(args ...string) *exec.Cmd {
	return exec.Command("/proc/self/exe", append([]string{"trace"}, args...)...)
}

// pepper returns the command that runs a Pepper program, as `pepcheck build` makes it.
func pepper(file string, args ...string) (*exec.Cmd, error) {
	return pepperWith(func(*ir.Program) {}, file, args...)
}

// pepperWith is pepper with a change to the program.
func pepperWith(change func(*ir.Program), file string, args ...string) (*exec.Cmd, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	program, err := harness.Compile(file, string(text))
	if err != nil {
		return nil, err
	}
	change(program)
	binary, err := native.Build(context.Background(), program, native.Options{Mode: native.Release})
	if err != nil {
		return nil, err
	}
	return exec.Command(binary.Path, args...), nil
}

// start runs a command, which ends with us at the latest, and returns its standard input and output.
func start(command *exec.Cmd) (io.Writer, *bufio.Reader, error) {
	command.Stderr, command.SysProcAttr = os.Stderr, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	in, err := command.StdinPipe()
	if err != nil {
		return nil, nil, err
	}
	out, err := command.StdoutPipe()
	if err != nil {
		return nil, nil, err
	}
	return in, bufio.NewReader(out), command.Start()
}

func stop(command *exec.Cmd) {
	_ = command.Process.Kill()
	_ = command.Wait()
}

// cpuTime returns how long the threads of a process have run; 0 is this one.
func cpuTime(pid int) time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(int32(^pid<<3|2), &t) // the clock that clock_getcpuclockid gives
	return time.Duration(t.Nano())
}

// serveTrace traces as `pepcheck trace --pid` does. It prints a line once it has
// begun, and unloads the probe before it exits when it gets one.
func serveTrace(pid int) {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		defer cancel()
		bufio.NewScanner(os.Stdin).Scan()
	}()
	begun := sync.OnceFunc(func() { fmt.Println() })
	if _, err := ebpf.Trace(ctx, ebpf.Options{PID: pid, Observe: func(*result.Contention) { begun() }}); err != nil {
		log.Fatal(err)
	}
}

// whileTracing takes a measurement while target is traced, or if that is nil, nothing is.
func whileTracing[T any](target *exec.Cmd, measure func(tracer *exec.Cmd) (T, error)) (result T, err error) {
	if target == nil {
		return measure(nil)
	}
	tracer := self("-tracer", strconv.Itoa(target.Process.Pid))
	in, out, err := start(tracer)
	if err != nil {
		return result, err
	}
	defer stop(tracer)
	if _, err := out.ReadByte(); err != nil {
		return result, fmt.Errorf("the tracer did not attach to %s", target.Path)
	}
	if result, err = measure(tracer); err != nil {
		return result, err
	}
	_, _ = fmt.Fprintln(in) // if it has ended, Wait says why
	return result, tracer.Wait()
}
