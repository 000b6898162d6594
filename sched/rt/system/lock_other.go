//go:build !(linux || darwin || freebsd)

package system

import "pepcheck/sched/rt/errno"

// FileLock fails: only a deterministic run has file locks on this system.
func FileLock(int64, int32, bool) int64 { return errno.NotSupported }
