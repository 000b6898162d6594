package main

import (
	"os"

	"github.com/spf13/cobra"

	"pepcheck/compiler/native"
	"pepcheck/sched/rt/history"
)

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run FILE [-- ARGS]",
		Short: "Build a program and run it on OS threads",
		Long: `Run builds a program as 'pepcheck build' does, and runs it. The input, the output
and the exit status are the program's; a panic gives status 134. PEP_SCHED picks
another scheduler, as for a built program.`,
		Example: `  pepcheck run bank.pep
  pepcheck run server.pep -- --port 8080
  pepcheck run pipeline.pep --history calls.jsonl
  pepcheck run tests/database_test.pep --test .
  PEP_SCHED=random:7 pepcheck run bank.pep`,
		Args:              programAndArguments,
		ValidArgsFunction: pepperFiles,
	}
	flags := newCompileFlags(cmd)
	var record string
	outputFlag(cmd, &record, "history", "record every channel call in FILE, for 'pepcheck linearize'; fastest if it ends in .pephist")
	tests := cmd.Flags().String("test", "", "in place of main, run once each [Test] function whose name matches `REGEXP`")
	cmd.MarkFlagsMutuallyExclusive("test", "history")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		scheduler := os.Getenv("PEP_SCHED")
		options := native.Options{Mode: native.Quick, ThreadsOnly: scheduler == "" || scheduler == "os"}
		if cmd.Flags().Changed("test") {
			return flags.runTests(cmd, args[0], *tests, options)
		}
		program, err := flags.compileOrComplain(cmd, args[0])
		if err != nil {
			return err
		}
		binary, err := flags.build(cmd, program, options)
		if err != nil {
			return err
		}
		args[0] = native.Host().Executable(args[0])
		if record != "" {
			if err := os.Setenv(history.Variable, record); err != nil {
				return err
			}
		}
		status, err := binary.Exec(args, os.Environ())
		if err != nil {
			return err
		}
		return exitStatus(status)
	}
	return cmd
}
