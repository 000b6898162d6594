//go:build !linux

package states

func allocate[T bucket](n int) ([]T, error) { return make([]T, n), nil }
func discard[T bucket]([]T)                 {}
func free[T bucket]([]T)                    {}
