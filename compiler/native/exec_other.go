//go:build !unix

package native

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
)

// Exec runs the program with this process's standard streams, and returns its
// exit status. The first of args is the program's name.
func (b *Binary) Exec(args, env []string) (status int, err error) {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // the program gets it too, and decides
	cmd := &exec.Cmd{Path: b.Path, Args: args, Env: env, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	err = cmd.Run()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		return exit.ExitCode(), nil
	}
	return 0, err
}
