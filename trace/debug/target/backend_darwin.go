package target

import (
	"github.com/go-delve/delve/pkg/proc"
	"github.com/go-delve/delve/pkg/proc/gdbserial"
)

// On macOS, Delve works through the debugserver of Xcode's command line tools.

func launch(executable, stdout, stderr string) (*proc.TargetGroup, error) {
	return gdbserial.LLDBLaunch([]string{executable}, "", 0, nil, "", [3]string{"", stdout, stderr})
}

func attach(pid int) (*proc.TargetGroup, error) { return gdbserial.LLDBAttach(pid, "", nil, nil) }
