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
  PEP_SCHED=random:7 pepcheck run bank.pep`,
		Args:              programAndArguments,
		ValidArgsFunction: pepperFiles,
	}
	flags := newCompileFlags(cmd)
	var record string
	outputFlag(cmd, &record, "history", "record every channel call in FILE, for 'pepcheck linearize'; fastest if it ends in .pephist")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		program, err := flags.compileOrComplain(cmd, args[0])
		if err != nil {
			return err
		}
		scheduler := os.Getenv("PEP_SCHED")
		binary, err := flags.build(cmd, program, native.Options{Mode: native.Quick, ThreadsOnly: scheduler == "" || scheduler == "os"})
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
