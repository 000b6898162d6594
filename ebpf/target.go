//go:build linux && (amd64 || arm64)

package ebpf

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"pepcheck/ebpf/procfs"
)

// grace is how long a command has to end by itself after SIGTERM.
const grace = 2 * time.Second

// attach starts to trace a process.
func (t *tracer) attach(pid int) (err error) {
	switch t.process, err = procfs.Open(pid); {
	case err != nil || t.process.Exited():
		return &TargetError{fmt.Errorf("there is no process %d", pid)}
	case t.process.PID == os.Getpid():
		return &TargetError{fmt.Errorf("process %d is this tracer", pid)}
	}
	first := t.image(0)
	first.look(t.process, t.process.Code())
	if t.kernel, err = load(t.ways, findMarks(t.process, first)); err != nil {
		return err
	}
	device, inode, err := t.process.Namespace()
	if err == nil {
		err = t.process.Readable()
	}
	if errors.Is(err, fs.ErrPermission) {
		return &UnavailableError{fmt.Errorf("not allowed to read process %d; run as root, or add CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH", pid)}
	} else if err != nil || !t.process.Is64Bit() {
		return &TargetError{fmt.Errorf("process %d is not running a 64-bit program", pid)}
	}
	if err := t.refresh(0); err != nil {
		return err
	}
	_, inner := t.process.Main().Identity()
	t.began = now()
	return t.aim(device, inode, inner, t.process.OutermostID())
}

// start runs a command, and holds it at its first instruction until it is traced.
func (t *tracer) start(command *exec.Cmd) (err error) {
	runtime.LockOSThread() // only the thread that started it can let it go
	defer runtime.UnlockOSThread()
	if command.SysProcAttr == nil {
		command.SysProcAttr = new(syscall.SysProcAttr)
	}
	command.SysProcAttr.Ptrace, command.WaitDelay = true, grace
	if err := command.Start(); err != nil {
		return &TargetError{err}
	}
	pid := command.Process.Pid
	if _, err = syscall.Wait4(pid, nil, 0, nil); err == nil {
		err = t.attach(pid)
	}
	if err == nil {
		err = syscall.PtraceDetach(pid)
	}
	if err != nil {
		_ = command.Process.Kill()
		_ = command.Wait()
	}
	return err
}

// end stops a command if it is still running, and returns how it ended unless
// that was well.
func end(command *exec.Cmd) error {
	_ = command.Process.Signal(syscall.SIGTERM)
	defer time.AfterFunc(grace, func() { _ = command.Process.Kill() }).Stop()
	if err := command.Wait(); errors.As(err, new(*exec.ExitError)) {
		return err
	}
	return nil
}
