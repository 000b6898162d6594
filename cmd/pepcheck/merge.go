package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"pepcheck/compiler"
	"pepcheck/explore"
	"pepcheck/reports"
)

const maxReport = 256 << 20

func newMergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge REPORT...",
		Short: "Join the JSON reports of shards into one verdict",
		Long: `Merge joins the reports that 'explore --shard' or 'test --shard' wrote with
--format json. It says verified only if each shard is there once and has covered
its part. Otherwise it names the shards that are missing, repeated or incomplete.
Reports of different programs or flags are rejected.`,
		Example: `  pepcheck explore big.pep --shard 0/2 --format json > 0.json
  pepcheck explore big.pep --shard 1/2 --format json > 1.json
  pepcheck merge 0.json 1.json`,
		Args: someArguments("report"),
	}
	out := newOutput(cmd, reports.SARIF, reports.JUnit).withViews().withCoverage()
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		var parts []explore.Part
		for _, path := range paths {
			text, err := readAtMost(path, maxReport)
			if err != nil {
				return badInput(err)
			}
			report, suite, err := reports.ReadShard(text)
			if errors.Is(err, reports.ErrEmpty) { // the merged report names the shard
				complain(cmd.ErrOrStderr(), fmt.Errorf("%s: %w", path, err))
				continue
			} else if err != nil {
				return badInput(fmt.Errorf("%s: %w", path, err))
			}
			parts = append(parts, explore.Part{Name: path, Report: report, Suite: suite})
		}
		if parts == nil {
			return badInput(errors.New("no shard has written a report"))
		}
		all, err := explore.Merge(parts)
		if err != nil {
			return badInput(err)
		} else if all.Suite != nil {
			all.Suite.Diagnostics = compiler.Distinct(all.Suite.Diagnostics)
			return out.showSuite(all.Suite)
		}
		all.Report.Diagnostics = compiler.Distinct(all.Report.Diagnostics)
		return out.show(all.Report)
	}
	return cmd
}
