package native

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	"pepcheck/explore"
	"pepcheck/reports/result"
	"pepcheck/sched"
)

// TestFaultsAreLinuxs makes calls fail for real, and holds that what the program then
// sees is something that one injected fault shows it, and that nothing else does.
func TestFaultsAreLinuxs(t *testing.T) {
	t.Parallel()
	s := compileFiles(t, "testdata/failing_calls.pep")[0]
	buildAll(t, Quick, s)
	for _, c := range []struct {
		name, calls string
		class       sched.Faults
		limit, env  string // for the shell's ulimit, and for the program
		peer        func(*testing.T) (address string, act func())
	}{
		{name: "refused", calls: "reads", class: sched.NetFaults, peer: refusingPeer},
		{name: "reset before reads", calls: "reads", class: sched.NetFaults, peer: resettingPeer},
		{name: "reset before writes", calls: "writes", class: sched.NetFaults, peer: resettingPeer},
		{name: "accept without descriptors", calls: "accept", class: sched.NetFaults, limit: "-n 32", env: "CROWD=1"},
		{name: "open without descriptors", calls: "create", class: sched.DiskFaults, limit: "-n 32", env: "CROWD=1"},
		{name: "room for half", calls: "overfill", class: sched.DiskFaults, limit: "-f 1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			script, act := `exec "$0" "$1"`, func() {}
			if c.limit != "" {
				script = "ulimit " + c.limit + " && " + script
			}
			if c.peer != nil {
				var address string
				address, act = c.peer(t)
				c.env = "ADDRESS=" + address
			}
			cmd := exec.CommandContext(t.Context(), "sh", "-c", script, s.binary.Path, c.calls)
			cmd.Env = append(cmd.Environ(), "PEP_SCHED=os", "FOLDER="+t.TempDir(), c.env)
			seen := result.Outcome{Stdout: outputAround(t, cmd, act)}
			t.Logf("%q", seen.Stdout)
			if with := s.outcomes(t, c.calls, c.class); !slices.Contains(with, seen) {
				t.Errorf("Linux gives %q, and a fault only %+v", seen.Stdout, with)
			}
			if slices.Contains(s.outcomes(t, c.calls, 0), seen) {
				t.Errorf("%q needs no fault", seen.Stdout)
			}
		})
	}
}

// outputAround runs cmd, and calls act between its first line of output and the end of its input.
func outputAround(t *testing.T, cmd *exec.Cmd, act func()) string {
	input, inErr := cmd.StdinPipe()
	pipe, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	output := bufio.NewReader(pipe)
	first, firstErr := output.ReadString('\n')
	act()
	closeErr := input.Close()
	rest, restErr := io.ReadAll(output)
	if err := errors.Join(firstErr, closeErr, restErr, cmd.Wait()); err != nil {
		t.Fatal(err)
	}
	return first + string(rest)
}

func (s *subject) outcomes(t *testing.T, calls string, class sched.Faults) []result.Outcome {
	config := configs[1]
	config.Args, config.Env = []string{"program", calls}, map[string]string{"FOLDER": t.TempDir()}
	config.Faults, config.MaxFaults = class, 1
	report, err := explore.Explore(t.Context(), s.program, explore.Options{Config: config, Strategy: explore.States, MaxMemory: 1 << 30, Jobs: 1, Outcomes: true})
	if err != nil || report.Verdict != result.Verified {
		t.Fatalf("explore gives %s, %+v (%v)", report.Verdict, report.Findings, err)
	}
	return report.Outcomes
}

// refusingPeer holds a port on which it does not listen.
func refusingPeer(t *testing.T) (string, func()) {
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Close(fd) })
	bindErr := syscall.Bind(fd, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}})
	bound, err := syscall.Getsockname(fd)
	if err = errors.Join(bindErr, err); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint("127.0.0.1:", bound.(*syscall.SockaddrInet4).Port), func() {}
}

// resettingPeer sends one byte, and then a reset.
func resettingPeer(t *testing.T) (string, func()) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().String(), func() {
		deadlineErr := listener.SetDeadline(time.Now().Add(time.Minute))
		conn, err := listener.AcceptTCP()
		if err = errors.Join(deadlineErr, err); err != nil {
			t.Fatal(err)
		}
		_, err = conn.Write([]byte("a"))
		if err = errors.Join(err, conn.SetLinger(0), conn.Close()); err != nil {
			t.Fatal(err)
		}
		time.Sleep(50 * time.Millisecond) // a busy kernel may deliver even to loopback a moment later
	}
}
