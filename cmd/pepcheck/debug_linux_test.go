package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

// A debugger is `pepcheck debug`, stopped at its first prompt.
type debugger struct {
	*exec.Cmd
	t       *testing.T
	in      io.WriteCloser
	out     *bufio.Reader
	child   string // the id of the program that it has started
	scratch string
}

func startDebugger(t *testing.T, terminal bool) *debugger {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute) // the first may have to build Go's own library
	t.Cleanup(cancel)
	d := &debugger{Cmd: exec.CommandContext(ctx, "pepcheck", "debug", "testdata/counting.pep"), t: t, scratch: t.TempDir()}
	d.Env = append(d.Environ(), "TMPDIR="+d.scratch)
	var err error
	if terminal {
		var file *os.File
		file, err = pty.Start(d.Cmd)
		d.in, d.out = file, bufio.NewReader(file)
	} else {
		d.in, _ = d.StdinPipe()
		out, _ := d.StdoutPipe()
		d.Stderr, d.out = d.Stdout, bufio.NewReader(out)
		err = d.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = d.in.Close(), d.Wait() })
	d.expect("| const count")
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", d.Process.Pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		d.child += strings.TrimSpace(string(children))
	}
	if _, err := os.Stat("/proc/" + d.child + "/exe"); err != nil {
		t.Fatalf("the debugger's children are %q: %v", d.child, err)
	}
	return d
}

func (d *debugger) send(text string) {
	if _, err := io.WriteString(d.in, text); err != nil {
		d.t.Fatal(err)
	}
}

func (d *debugger) expect(text string) {
	d.t.Helper()
	for seen := ""; !strings.HasSuffix(seen, text); {
		b, err := d.out.ReadByte()
		if err != nil && strings.Contains(seen, "ptrace") && os.Getenv("CI") != "true" {
			d.t.Skip(seen)
		} else if err != nil {
			d.t.Fatalf("no %q in:\n%s", text, seen)
		}
		seen += string([]byte{b})
	}
}

func (d *debugger) expectCleanEnd() {
	d.t.Helper()
	_, _ = io.Copy(io.Discard, d.out)
	if err := d.Wait(); err != nil {
		d.t.Error(err)
	}
	if _, err := os.Stat("/proc/" + d.child); !errors.Is(err, fs.ErrNotExist) {
		d.t.Errorf("process %s has outlived the debugger", d.child)
	}
	if left, _ := filepath.Glob(filepath.Join(d.scratch, "pepcheck-*")); len(left) > 0 {
		d.t.Errorf("the debugger has left %v", left)
	}
}

// slowRun keeps the debugger busy for minutes, at a millisecond for each condition.
const slowRun = "break 7 if rounds < 0\ncontinue\n"

func TestNothingOutlivesTheDebugger(t *testing.T) {
	signal := func(s os.Signal, commands, echo string) func(*debugger) {
		return func(d *debugger) {
			d.send(commands)
			d.expect(echo)
			_ = d.Process.Signal(s)
		}
	}
	for name, end := range map[string]func(*debugger){
		"quit":                 func(d *debugger) { d.send("quit\n") },
		"end of input":         func(d *debugger) { _ = d.in.Close() },
		"Ctrl-C at the prompt": signal(os.Interrupt, "", ""),
		"Ctrl-C while running": signal(os.Interrupt, slowRun, "(pepcheck) continue"),
		"SIGTERM":              signal(syscall.SIGTERM, slowRun, "(pepcheck) continue"),
	} {
		t.Run(name, func(t *testing.T) {
			d := startDebugger(t, false)
			end(d)
			d.expectCleanEnd()
		})
	}
}

func TestDebuggerOnATerminal(t *testing.T) {
	d := startDebugger(t, true)
	for _, exchange := range [][2]string{
		{"got\t3\r", "before step 3 of"},
		{"print rou\t + 40\r", "42\r\n"},
		{"next\r", "rounds++"},
		{"\x1b[A\r", "count.fetch_add"}, // the arrow up
		{"break 7 if rounds < 0\r", "breakpoint 1"},
		{"continue\r", "continue\r\n"},
	} {
		d.expect("(pepcheck) ")
		d.send(exchange[0])
		d.expect(exchange[1])
	}
	_ = d.Process.Signal(os.Interrupt)
	d.expect("paused")
	d.expect("(pepcheck) ")
	d.send("\x03")
	d.expectCleanEnd()
}
