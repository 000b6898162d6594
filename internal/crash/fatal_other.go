//go:build !linux

package crash

// OnFatal does nothing on this system, where Go's fatal errors keep their status of 2.
func OnFatal(status int, starved, other string) {}
