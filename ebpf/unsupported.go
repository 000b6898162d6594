//go:build !linux || !(amd64 || arm64)

package ebpf

import (
	"context"
	"errors"

	"pepcheck/reports/result"
)

// Trace is not available on this system.
func Trace(context.Context, Options) (*result.Contention, error) {
	return nil, &UnavailableError{errors.New("trace needs Linux on amd64 or arm64; build the program with --target linux/amd64, and trace it there")}
}
