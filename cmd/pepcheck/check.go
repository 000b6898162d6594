package main

import (
	"strings"

	"github.com/spf13/cobra"

	"pepcheck/compiler"
	"pepcheck/reports"
	"pepcheck/reports/result"
)

func newCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check PATH...",
		Short: "Report compile errors, thread-safety errors and lock-order warnings",
		Long: `Check compiles each Pepper file, and each one under a folder, without running it.

A comment '# pepcheck: ignore CODE' silences a warning on its line.`,
		Example: `  pepcheck check bank.pep
  pepcheck check src/ --deny-warnings --format sarif > pepcheck.sarif`,
		Args:              someArguments("file or folder"),
		ValidArgsFunction: pepperFiles,
	}
	flags := newCompileFlags(cmd)
	out := newOutput(cmd, reports.SARIF, reports.JUnit)
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		files, err := compiler.FindFiles(paths)
		if err != nil {
			return badInput(err)
		}
		defer prepareHeap(files)()
		report := result.Diagnosed(flags.judge(compiler.CheckAll(files, flags.options)))
		report.Program = strings.Join(paths, " ")
		return out.show(&report)
	}
	return cmd
}
