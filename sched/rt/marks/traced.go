//go:build amd64 || arm64

package marks

func call(word, op, value, extra uintptr)

func returned(errno uintptr)
