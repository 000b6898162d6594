package checker

import (
	"context"
	"errors"

	"pepcheck/compiler/ir"
	"pepcheck/result"
)

// Explore searches the program's schedules until it has a verdict, a budget runs
// out or ctx ends. An error from options.Save is returned beside the full report.
func Explore(_ context.Context, _ *ir.Program, _ Options) (result.Report, error) {
	return result.Report{}, errors.New("no search is linked in")
}
