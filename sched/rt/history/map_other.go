//go:build !(linux || darwin || freebsd)

package history

import (
	"errors"
	"os"
)

var errSystem = errors.New("histories are recorded only on Linux, macOS and FreeBSD")

func claim(*os.File) error { return errSystem }

func mapPiece(*os.File, int64, int) ([]byte, error) { return nil, errSystem }
