//go:build !amd64 && !arm64

package marks

func call(_, _, _, _ uintptr) {}

func returned(uintptr) {}

func goroutine() uintptr { return 0 }

func callers(*[64]uintptr) int { return 0 }
