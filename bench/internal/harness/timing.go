package harness

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"
)

// A Cost is what a command used, with all that it started and waited for. The zero
// value is that of a command not run.
type Cost struct {
	Wall, CPU time.Duration // CPU is user and system time
	Peak      int64         // resident bytes; 0 where the system does not say
	TimedOut  bool          // then the rest is zero
}

// Least returns the lesser of each figure, or the one cost that was measured at all.
// A command that timed out once has timed out.
func (c Cost) Least(other Cost) Cost {
	switch {
	case c.TimedOut || other.TimedOut:
		return Cost{TimedOut: true}
	case c == Cost{} || other == Cost{}:
		return cmp.Or(c, other)
	}
	return Cost{Wall: min(c.Wall, other.Wall), CPU: min(c.CPU, other.CPU), Peak: min(c.Peak, other.Peak)}
}

// CostOf returns the cost of a process that has ended.
func CostOf(state *os.ProcessState, wall time.Duration) Cost {
	return Cost{Wall: wall, CPU: state.UserTime() + state.SystemTime(), Peak: peak(state)}
}

// A Command is a process to time.
type Command struct {
	Args     []string // the program first
	Folder   string
	Env      []string      // besides ours
	Stdout   io.Writer     // nil discards it
	Merged   bool          // standard error goes to Stdout too
	Limit    time.Duration // when to kill it; 0 for never
	Statuses []int         // that it may exit with; nil for only 0
}

// Time runs the command once. Passing the limit is no error.
func (c Command) Time() (Cost, error) {
	ctx := context.Background()
	if c.Limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.Limit)
		defer cancel()
	}
	if c.Statuses == nil {
		c.Statuses = []int{0}
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.Folder, c.Stdout, &stderr, time.Second
	cmd.Env = append(cmd.Environ(), c.Env...)
	if c.Merged {
		cmd.Stderr = c.Stdout
	}
	start := time.Now()
	err := cmd.Run()
	switch wall, state := time.Since(start), cmd.ProcessState; {
	case ctx.Err() != nil:
		return Cost{TimedOut: true}, nil
	case state == nil:
		return Cost{}, err
	case !slices.Contains(c.Statuses, state.ExitCode()):
		return Cost{}, fmt.Errorf("%s: %s, where %v was expected\n%s", cmd, state, c.Statuses, &stderr)
	default:
		return CostOf(state, wall), nil
	}
}

// Output is Time, and also returns what the command printed. So does its error.
func (c Command) Output() (Cost, string, error) {
	var stdout bytes.Buffer
	c.Stdout = &stdout
	cost, err := c.Time()
	if err != nil {
		err = fmt.Errorf("%w%s", err, &stdout)
	}
	return cost, stdout.String(), err
}

// InTurns takes each measurement so many times, and returns the least cost of each.
// They take turns, so that a change in the machine's load falls on all of them. One
// that times out is not taken again.
func InTurns(runs int, measurements ...func() (Cost, error)) ([]Cost, error) {
	least := make([]Cost, len(measurements))
	for range runs {
		for i, measure := range measurements {
			if least[i].TimedOut {
				continue
			}
			cost, err := measure()
			if err != nil {
				return nil, err
			}
			least[i] = least[i].Least(cost)
		}
	}
	return least, nil
}
