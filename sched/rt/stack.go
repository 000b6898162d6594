package rt

import "pepcheck/sched"

// StartDepth returns the depth from which to count t's calls, so that they reach
// sched.MaxDepth when they overflow a stack of this many bytes; 0 is the default.
// On OS threads a small stack grows instead.
func (t *Thread) StartDepth(depth int32, bytes uint64) int32 {
	used := sched.MaxDepth - sched.DepthOf(bytes)
	if bytes == 0 || t.actor == nil && used > 0 {
		return depth
	}
	return depth + used
}
