//go:build !linux

package trace

import (
	"errors"
	"flag"
)

// Run is the subcommand.
func Run(*flag.FlagSet, []string) error { return errors.New("tracing needs Linux") }
