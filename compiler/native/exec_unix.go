//go:build unix

package native

import (
	"fmt"
	"syscall"
)

// Exec runs the program in place of this process, so that its signals, process id
// and exit status are its own. It returns only with an error. The first of args
// is the program's name.
func (b *Binary) Exec(args, env []string) (status int, err error) {
	return 0, fmt.Errorf("cannot run %s: %w", b.Path, syscall.Exec(b.Path, args, env))
}
