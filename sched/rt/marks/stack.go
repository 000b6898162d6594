package marks

// Goroutine returns the address of the caller's runtime.g, which stays the same while
// its stack moves; 0 on machines that cannot be traced.
func Goroutine() uintptr { return goroutine() }

// Callers fills frames with the return addresses on the caller's stack, and returns how
// many. It follows frame pointers, which is far quicker than runtime.Callers.
func Callers(frames *[64]uintptr) int { return callers(frames) }
