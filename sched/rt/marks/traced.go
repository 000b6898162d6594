//go:build amd64 || arm64

package marks

func call(word, op, value, extra uintptr)

func returned(errno uintptr)

func goroutine() uintptr

//go:noescape
func callers(frames *[64]uintptr) int
