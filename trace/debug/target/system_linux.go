package target

import (
	"debug/buildinfo"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// recognise spares a process that is plainly not ours from being stopped at all.
func recognise(pid int) error {
	executable, err := os.Open(fmt.Sprintf("/proc/%d/exe", pid))
	if errors.Is(err, fs.ErrNotExist) {
		return os.ErrProcessDone
	} else if err != nil {
		return err
	}
	defer func() { _ = executable.Close() }()
	info, err := buildinfo.Read(executable)
	if err != nil || !slices.ContainsFunc(info.Deps, func(m *debug.Module) bool { return strings.HasPrefix(Runtime, m.Path+"/") }) {
		return ErrForeign
	}
	if file, err := elf.NewFile(executable); err != nil || file.Section(".debug_info") == nil {
		return ErrForeign
	}
	return nil
}

// explain adds what to change, if err is a refusal of ptrace. The pid is 0 for a launch.
func explain(err error, pid int) error {
	if !errors.Is(err, syscall.EPERM) && (pid == 0 || !errors.Is(err, syscall.EACCES)) {
		return err
	}
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope")
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return fmt.Errorf("%w\n%s", err, remedy(strings.TrimSpace(string(scope)), string(status), os.Geteuid()))
}

// remedy takes Yama's setting and, unless we start the process, its status file.
func remedy(scope, status string, user int) string {
	fields := map[string]string{}
	for line := range strings.Lines(status) {
		if words := strings.Fields(line); len(words) > 1 {
			fields[words[0]] = words[1]
		}
	}
	switch tracer, owner := fields["TracerPid:"], fields["Uid:"]; {
	case tracer != "" && tracer != "0":
		return "Process " + tracer + " is already tracing it; end that debugger first."
	case scope == "3":
		return "kernel.yama.ptrace_scope is 3, which forbids ptrace until the machine starts with a lower value."
	case user != 0 && owner != "" && owner != strconv.Itoa(user):
		return "It belongs to another user; run pepcheck as that user, or with sudo."
	case user != 0 && (scope == "2" || scope == "1" && status != ""):
		return "kernel.yama.ptrace_scope is " + scope + "; run pepcheck with sudo, or 'sudo sysctl kernel.yama.ptrace_scope=0'."
	}
	return "The debugger needs ptrace. In a container, add --cap-add=SYS_PTRACE and --security-opt seccomp=unconfined."
}

// futexAddress returns the first argument of a thread's system call, or 0.
func futexAddress(pid, thread int) uint64 {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%d/syscall", pid, thread))
	if words := strings.Fields(string(text)); len(words) > 3 { // outside a call there are 3
		address, _ := strconv.ParseUint(words[1], 0, 64)
		return address
	}
	return 0
}
