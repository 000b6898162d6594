//go:build amd64 || arm64

package states

// prefetch starts to load two cache lines, as a full bucket overflows into the next. The address need not be valid.
func prefetch(address uintptr)
