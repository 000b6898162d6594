package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/spf13/cobra"

	"pepcheck/explore/suite"
	"pepcheck/reports"
	"pepcheck/reports/result"
)

func newTestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test [PATH...]",
		Short: "Explore every [Test] function",
		Long: `Test explores each [Test] function as explore does a program's main. A folder,
by default the current one, stands for the Pepper files with tests under it.

A [ShouldPanic] test must panic in every schedule. --time applies to each test.`,
		Example: `  pepcheck test
  pepcheck test src/queue --run 'close|drain' --clock idle
  pepcheck test --format junit > tests.xml`,
		ValidArgsFunction: pepperFiles,
	}
	flags := newSearchFlags(cmd)
	out := newOutput(cmd, reports.SARIF, reports.JUnit).withViews()
	pattern := cmd.Flags().String("run", "", "explore only the tests whose names match `REGEXP`")
	var options suite.Options
	shardFlag(cmd, &options.Shard)
	cmd.RunE = func(cmd *cobra.Command, paths []string) (err error) {
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		if options.Match, err = regexp.Compile(*pattern); err != nil {
			return badInput(fmt.Errorf("--run: %w", err))
		}
		if err := flags.prepare(cmd); err != nil {
			return err
		}
		if len(paths) == 0 {
			paths = []string{"."}
		}
		options.Compile, options.Judge = flags.options, flags.judge
		options.Jobs, options.MaxMemory = flags.search.Jobs, flags.search.MaxMemory
		options.Explore = flags.exploreTest
		results, err := suite.Run(ctx, paths, options)
		if results == nil {
			return badInput(err)
		}
		if results.Shard != nil {
			flags.describeShard(results.Shard, cmd, nil)
		}
		if crash := new(suite.Crash); errors.As(err, &crash) {
			err = exitStatus(internalError(cmd.ErrOrStderr(), crash.Cause, crash.Stack))
		}
		return unsaved(err, out.showSuite(results))
	}
	return cmd
}

func (s *searchFlags) exploreTest(ctx context.Context, job suite.Job) (result.Report, error) {
	own := *s
	own.search.Jobs, own.search.Started = job.Cores, job.Started
	return own.explore(ctx, subject{program: job.Program, test: job.Name, suspects: job.Unit.Suspects})
}
