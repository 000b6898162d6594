//go:build !amd64 && !arm64

package marks

func call(_, _, _, _ uintptr) {}

func returned(uintptr) {}
