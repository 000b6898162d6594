//go:build !darwin

package target

import (
	"github.com/go-delve/delve/pkg/proc"
	"github.com/go-delve/delve/pkg/proc/native"
)

func launch(executable, stdout, stderr string) (*proc.TargetGroup, error) {
	return native.Launch([]string{executable}, "", 0, nil, "", "", proc.OutputRedirect{Path: stdout}, proc.OutputRedirect{Path: stderr})
}

func attach(pid int) (*proc.TargetGroup, error) { return native.Attach(pid, nil, nil) }
