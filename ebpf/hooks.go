//go:build linux && (amd64 || arm64)

package ebpf

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/link"
	"golang.org/x/sys/unix"

	"pepcheck/ebpf/probe"
	"pepcheck/ebpf/procfs"
	"pepcheck/sched/rt/marks"
)

// hooks are the programs of one way to see futex calls.
type hooks []string

var (
	// markHooks run for the futex calls of a program that we built, and leave all other
	// system calls alone. They take uprobes and CAP_SYS_ADMIN.
	markHooks = hooks{probe.BpfProgOnMarkCall, probe.BpfProgOnMarkReturn}

	// futexHooks run for futex and mmap calls alone, and cost other system calls half as much as
	// generalHooks do. They take Linux 5.15, BTF and tracefs.
	futexHooks = hooks{probe.BpfProgOnFutexEnter, probe.BpfProgOnFutexExit, probe.BpfProgOnMmapExit, probe.BpfProgOnExec}

	// generalHooks run for every system call.
	generalHooks = hooks{probe.BpfProgOnEnter, probe.BpfProgOnExit, probe.BpfProgOnExec}

	everyWay = []hooks{markHooks, futexHooks, generalHooks} // the best first
)

// markOf names the function that each of markHooks is for.
var markOf = map[string]string{probe.BpfProgOnMarkCall: marks.CallFunction, probe.BpfProgOnMarkReturn: marks.ReturnFunction}

// A marked is a process, and where in its executable each of markHooks goes.
type marked struct {
	process *procfs.Process
	offsets map[string]uint64 // empty unless we built the program
}

func findMarks(process *procfs.Process, m *image) marked {
	found := marked{process, map[string]uint64{}}
	for program, function := range markOf {
		if mark := m.GoFunction(function); mark.Size > 0 {
			found.offsets[program] = m.FileOffset(mark.Start)
		}
	}
	return found
}

// lacks reports whether a program is for a mark that the process does not have.
func (m marked) lacks(program string) bool { return markOf[program] != "" && m.offsets[program] == 0 }

// hook attaches a program to its mark, or else to the tracepoint that its section names.
func hook(program *ebpf.Program, spec *ebpf.ProgramSpec, target marked) (io.Closer, error) {
	if offset := target.offsets[spec.Name]; offset != 0 {
		executable, err := link.OpenExecutable(target.process.Executable())
		if err != nil {
			return nil, err
		}
		return executable.Uprobe(spec.Name, program, &link.UprobeOptions{Address: offset, PID: target.process.PID})
	}
	_, tracepoint, _ := strings.Cut(spec.SectionName, "/")
	if program.Type() == ebpf.RawTracepoint {
		return link.AttachRawTracepoint(link.RawTracepointOptions{Name: tracepoint, Program: program})
	}
	// link.Tracepoint would do, but only where tracefs is mounted, unlike in most containers.
	id, err := tracepointID(tracepoint)
	if err != nil {
		return nil, err
	}
	// The program runs on every CPU, although the event is for one and is disabled.
	// Enabled, it would also count each call there.
	attributes := unix.PerfEventAttr{Type: unix.PERF_TYPE_TRACEPOINT, Config: id, Bits: unix.PerfBitDisabled}
	attributes.Size = uint32(unsafe.Sizeof(attributes))
	fd, err := unix.PerfEventOpen(&attributes, -1, 0, -1, unix.PERF_FLAG_FD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	event := os.NewFile(uintptr(fd), tracepoint)
	if err := unix.IoctlSetInt(fd, unix.PERF_EVENT_IOC_SET_BPF, program.FD()); err != nil {
		_ = event.Close()
		return nil, err
	}
	return event, nil
}

func tracepointID(tracepoint string) (uint64, error) {
	path := "/events/" + tracepoint + "/id"
	text, err := os.ReadFile("/sys/kernel/tracing" + path)
	if err != nil {
		text, err = readUnmounted("tracefs", path)
	}
	if err != nil {
		return 0, err
	}
	return strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64)
}

// readUnmounted reads a file through a read-only mount that is attached nowhere,
// which no other process sees, and which ends here.
func readUnmounted(filesystem, path string) ([]byte, error) {
	context, err := unix.Fsopen(filesystem, unix.FSOPEN_CLOEXEC)
	if err != nil {
		return nil, err
	}
	defer func() { _ = unix.Close(context) }()
	if err := unix.FsconfigCreate(context); err != nil {
		return nil, err
	}
	root, err := unix.Fsmount(context, unix.FSMOUNT_CLOEXEC, unix.MOUNT_ATTR_RDONLY)
	if err != nil {
		return nil, err
	}
	defer func() { _ = unix.Close(root) }()
	return os.ReadFile(fmt.Sprint("/proc/self/fd/", root, path))
}
