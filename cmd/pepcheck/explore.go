package main

import (
	"time"

	"github.com/spf13/cobra"

	"pepcheck/compiler"
	"pepcheck/explore"
	"pepcheck/explore/suite"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/reports"
	"pepcheck/trace"
)

func newExploreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explore FILE [-- ARGS]",
		Short: "Search a program's schedules for a bug, or prove that there is none",
		Long: `Explore runs a program under every schedule of its threads, and looks for
deadlocks, livelocks, failed assertions and panics. The verdict is a bug, with a
schedule that replays it; verified, which is a proof; or inconclusive, when a
budget ran out or you pressed Ctrl-C. With --bound N it covers only the runs with
up to N deviations from a fixed schedule, and the verdict is bounded.

The program writes no real file and opens no real socket.`,
		Example: `  pepcheck explore bank.pep
  pepcheck explore server.pep --endless --time 10m -- --workers 2
  pepcheck explore queue.pep --all --html report.html`,
		Args:              programAndArguments,
		ValidArgsFunction: pepperFiles,
	}
	flags := newGoal(cmd)
	out := newOutput(cmd, reports.SARIF, reports.JUnit).withViews().withCoverage()
	shardFlag(cmd, &flags.search.Shard)
	linearizable := cmd.Flags().String("linearizable", "", "also check that the calls on a type are linearizable: `TYPE[=MODEL]`")
	cmd.MarkFlagsMutuallyExclusive("linearizable", "outcomes")
	cmd.MarkFlagsMutuallyExclusive("linearizable", "shard")
	cmd.MarkFlagsMutuallyExclusive("linearizable", "bound")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		flags.search.Started = time.Now()
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		if err := flags.prepare(cmd); err != nil {
			return err
		}
		flags.search.Coverage = true
		var unit *compiler.Unit
		var program *ir.Program
		var diagnostics []source.Diagnostic
		if stopped := explore.Prepare(ctx, flags.search, "compiling", func() {
			unit, program, diagnostics = flags.compileUnit(args[0])
			program, diagnostics = watched(program, diagnostics, *linearizable)
		}); stopped != nil {
			stopped.Program = args[0]
			return out.show(stopped)
		} else if program == nil {
			return out.showRejected(args[0], diagnostics)
		}
		settings, refused := suite.ReadSettings(unit.Files[0])
		own, more := flags.with(cmd, settings.For(source.Span{}))
		if refused = append(refused, more...); refused != nil {
			return out.showRejected(args[0], append(diagnostics, refused...))
		}
		report, err := own.explore(ctx, subject{program: program, args: args[1:], suspects: unit.Suspects, linearizable: *linearizable})
		if report.Verdict == "" {
			return err
		}
		if report.Shard != nil {
			report.Shard.Program = trace.SourceHash(program)
			own.describeShard(report.Shard, cmd, args[1:])
		}
		report.Diagnostics = append(diagnostics, report.Diagnostics...)
		return unsaved(err, out.show(&report))
	}
	return cmd
}
