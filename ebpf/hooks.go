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
)

// hooks are the programs of one way to see futex calls.
type hooks []string

var (
	// futexHooks run for futex calls alone, and cost other system calls half as much as
	// generalHooks do. They take Linux 5.15, BTF and tracefs.
	futexHooks = hooks{probe.BpfProgOnFutexEnter, probe.BpfProgOnFutexExit, probe.BpfProgOnExec}

	// generalHooks run for every system call.
	generalHooks = hooks{probe.BpfProgOnEnter, probe.BpfProgOnExit, probe.BpfProgOnExec}

	everyWay = []hooks{futexHooks, generalHooks} // the best first
)

// hook attaches a program to the tracepoint that its section names.
func hook(program *ebpf.Program, tracepoint string) (io.Closer, error) {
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
