package target

import (
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"
)

func TestRemedy(t *testing.T) {
	const own = "Name:\ta\nTracerPid:\t0\nUid:\t1000\t1000\n"
	for _, c := range []struct {
		scope, status string
		user          int
		want          string
	}{
		{"1", own, 1000, "sysctl kernel.yama.ptrace_scope=0"},
		{"2", "", 1000, "sysctl kernel.yama.ptrace_scope=0"},
		{"3", "", 0, "until the machine starts"},
		{"1", "", 1000, "--cap-add=SYS_PTRACE"}, // Yama lets a parent trace its child
		{"", own, 0, "--cap-add=SYS_PTRACE"},
		{"0", own, 1001, "another user"},
		{"0", "TracerPid:\t77\n", 0, "Process 77 is already tracing"},
	} {
		if got := remedy(c.scope, c.status, c.user); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestOnlyARefusalGetsARemedy(t *testing.T) {
	if err := explain(fmt.Errorf("fork/exec: %w", syscall.EPERM), 0); !errors.Is(err, syscall.EPERM) || !strings.Contains(err.Error(), "ptrace") {
		t.Errorf("got %v", err)
	}
	if err := explain(syscall.ENOMEM, 0); err != syscall.ENOMEM {
		t.Errorf("got %v", err)
	}
}
