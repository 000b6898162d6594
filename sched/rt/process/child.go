// Package process gives built programs their child processes, their signals and the
// facts of their machine. Each function is the intrinsic of that name in package ir.
package process

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"pepcheck/sched/rt/errno"
	"pepcheck/sched/rt/system"
)

type child struct {
	process *os.Process
	ended   chan struct{}
	ending  int64
}

// children holds, by id, those that have not been waited for.
var children sync.Map

// locate returns the absolute path of a program.
func locate(program string) (string, error) {
	path, err := exec.LookPath(program)
	if errors.Is(err, exec.ErrNotFound) {
		return "", syscall.ENOENT
	} else if err != nil && !errors.Is(err, exec.ErrDot) {
		return "", err
	}
	return filepath.Abs(path)
}

// ChildExec replaces this program with another, and returns only if it cannot.
func ChildExec(words, environment, folder []byte) int64 {
	arguments := items(words)
	path, err := locate(arguments[0])
	if err == nil && len(folder) > 0 {
		var here string
		if here, err = os.Getwd(); err == nil {
			err = os.Chdir(string(folder))
			defer func() { _ = os.Chdir(here) }()
		}
	}
	if err == nil {
		err = syscall.Exec(path, arguments, items(environment))
	}
	return errno.Of(err)
}

// ChildStart starts a program.
func ChildStart(words, environment, folder, streams []byte, pipes *[]byte) int64 {
	arguments := items(words)
	path, err := locate(arguments[0])
	if err != nil {
		return errno.Of(err)
	}
	theirs, ours := []*os.File{os.Stdin, os.Stdout, os.Stderr}, make([]*os.File, 3)
	for i, stream := range streams {
		switch {
		case stream == 'i' || err != nil:
			continue
		case stream == 'n':
			theirs[i], err = os.OpenFile(os.DevNull, os.O_RDWR, 0)
		case i == 0:
			theirs[i], ours[i], err = os.Pipe()
		default:
			ours[i], theirs[i], err = os.Pipe()
		}
		defer func() { _ = theirs[i].Close() }()
	}
	started := &child{ended: make(chan struct{})}
	if err == nil {
		started.process, err = os.StartProcess(path, arguments, &os.ProcAttr{Dir: string(folder), Env: items(environment), Files: theirs})
	}
	for _, pipe := range ours {
		handle := int64(errno.BadHandle)
		if err != nil {
			_ = pipe.Close()
		} else if pipe != nil {
			handle = system.Adopt(pipe)
		}
		*pipes = fmt.Appendf(*pipes, "%d ", handle)
	}
	if err != nil {
		return errno.Of(err)
	}
	id := int64(started.process.Pid)
	children.Store(id, started)
	go started.reap()
	return id
}

// items splits a text whose items each end in a zero byte. The result is never nil.
func items(text []byte) []string {
	all := strings.Split(string(text), "\x00")
	return all[:len(all)-1]
}

func (c *child) reap() {
	defer close(c.ended)
	state, err := c.process.Wait()
	if err != nil {
		c.ending = errno.Of(err)
	} else if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		c.ending = int64(status.Signal()) << 32
	} else {
		c.ending = int64(uint32(state.ExitCode()))
	}
}

func with(id int64, f func(*child) int64) int64 {
	if found, ok := children.Load(id); ok {
		return f(found.(*child))
	}
	return errno.BadHandle
}

// ChildWait returns how a child ended, and forgets it.
func ChildWait(id int64, waits bool) int64 {
	return with(id, func(c *child) int64 {
		select {
		case <-c.ended:
		default:
			if !waits {
				return errno.WouldBlock
			}
			<-c.ended
		}
		children.CompareAndDelete(id, c)
		return c.ending
	})
}

// ChildKill ends a child, unless it has ended.
func ChildKill(id int64) int64 {
	return with(id, func(c *child) int64 {
		if err := c.process.Kill(); !errors.Is(err, os.ErrProcessDone) {
			return errno.Of(err)
		}
		return 0
	})
}
