// Pepcheck compiles, model checks and debugs concurrent Pepper programs.
//
// This package holds flags and wiring only. Each command has a file with a
// constructor, which newRoot lists. They share:
//
//   - output.go: --format, --html and --timeline, and a verdict's exit status;
//   - compile.go: -I, -D and --deny-warnings;
//   - search.go: the flags of a search, and running one;
//   - shard.go: --shard, and what shards must agree on;
//   - schedules.go: saving a schedule, and compiling the program of one;
//   - files.go: flags that name files to write, and what they may replace;
//   - flags.go: flags that check their own values;
//   - status.go: the errors by which a command picks its exit status;
//   - interrupt.go: a context that Ctrl-C ends.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"pepcheck/internal/crash"
)

// Nearly all that the compiler and the searches allocate stays alive, so collecting
// at Go's default rate finds little, and takes up to a third of the time. A search's
// memory budget still has garbage collected when it must.
const gcPercent = 400

func main() {
	crash.Handler = func(cause any, stack []byte) { os.Exit(internalError(os.Stderr, cause, stack)) }
	crash.OnFatal(statusFailure, "pepcheck: the machine refused more memory or threads; raise its limit, or lower --max-memory or --jobs\n",
		"pepcheck: internal error. This is a bug in pepcheck, not in your program; GOTRACEBACK=1 shows where\n")
	debug.SetGCPercent(gcPercent)
	os.Exit(execute(newRoot(), os.Args[1:]))
}

// taggedCommands are those that exist only under a build tag.
var taggedCommands []func() *cobra.Command

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "pepcheck",
		Short: "Find deadlocks and races in Pepper programs, or prove that there are none",
		Long: `pepcheck runs a concurrent Pepper program under every schedule of its threads.
It reports a deadlock, livelock, failed assertion or panic with the steps that
lead to it, or proves that there is none.

Exit status: 0 verified or clean, 1 bug found, 2 bad input or usage,
3 inconclusive, 4 a failure of pepcheck or of the machine.`,
		Example: `  pepcheck explore bank.pep
  pepcheck check src/`,
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		DisableAutoGenTag: true,
	}
	root.AddCommand(
		newLinearizeCommand(),
		newCheckCommand(),
		newExploreCommand(),
		newTestCommand(),
		newListCommand(),
		newMergeCommand(),
		newReplayCommand(),
		newDebugCommand(),
		newRunCommand(),
		newBuildCommand(),
		newTraceCommand(),
		newVersionCommand(),
	)
	for _, newCommand := range taggedCommands {
		root.AddCommand(newCommand())
	}
	return root
}

// execute runs a command line and returns its exit status.
func execute(root *cobra.Command, args []string) (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			status = internalError(root.ErrOrStderr(), cause, debug.Stack())
		}
	}()
	// Until a command runs, every error is cobra's complaint about the command line.
	running := false
	beforeEachRun(root, func() { running = true })
	root.SetArgs(args)
	cmd, err := root.ExecuteC()

	var exit exitStatus
	switch {
	case err == nil:
		return statusOK
	case errors.As(err, &exit):
		return int(exit)
	case !running:
		complain(cmd.ErrOrStderr(), err)
		_, _ = fmt.Fprintf(cmd.ErrOrStderr(), "Run '%s --help' for usage.\n", cmd.CommandPath())
		showRefusal(cmd, args, "usage", err)
		return statusBadInput
	case errors.As(err, new(inputError)):
		complain(cmd.ErrOrStderr(), err)
		showRefusal(cmd, args, "input", err)
		return statusBadInput
	}
	complain(cmd.ErrOrStderr(), err)
	return statusFailure
}

func beforeEachRun(cmd *cobra.Command, hook func()) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			hook()
			if err := checkOutputs(cmd, args); err != nil {
				return err
			}
			return run(cmd, args)
		}
	}
	for _, sub := range cmd.Commands() {
		beforeEachRun(sub, hook)
	}
}
