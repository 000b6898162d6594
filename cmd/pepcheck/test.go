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

Each test gets a few seconds of counted work, so its verdict is the same on any
machine. It passes as verified, which is a proof, or as bounded: no run with up to
N deviations from a fixed schedule fails. --time gives each test that long instead.

A comment '# pepcheck: FLAGS' directly above a [Test] sets flags for that test, and
one before a file's first declaration for all in the file. The command line wins.
A [ShouldPanic] test must panic in every schedule.`,
		Example: `  pepcheck test
  pepcheck test src/queue --run 'close|drain' --clock idle
  pepcheck test --prove --time 10m
  pepcheck test --format junit > tests.xml`,
		ValidArgsFunction: pepperFiles,
	}
	flags := newGoal(cmd)
	out := newOutput(cmd, reports.SARIF, reports.JUnit).withViews().withCoverage()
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
		flags.search.Coverage = true
		options.Compile, options.Judge = flags.options, flags.judge
		options.Jobs, options.MaxMemory = flags.search.Jobs, flags.search.MaxMemory
		options.Explore = func(ctx context.Context, job suite.Job) (result.Report, error) {
			return flags.exploreTest(ctx, cmd, job)
		}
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

func (g *goal) exploreTest(ctx context.Context, cmd *cobra.Command, job suite.Job) (result.Report, error) {
	own, refused := g.with(cmd, job.Settings)
	if own == nil {
		return result.Diagnosed(refused), nil
	}
	own.forTest()
	own.search.Jobs, own.search.Started = job.Cores, job.Started
	return own.explore(ctx, subject{program: job.Program, test: job.Name, suspects: job.Unit.Suspects})
}
