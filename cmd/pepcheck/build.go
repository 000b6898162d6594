package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"pepcheck/compiler/native"
	"pepcheck/internal/ir"
	"pepcheck/internal/outfile"
)

func newBuildCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "build FILE",
		Short: "Compile a program into an executable",
		Long: `Build compiles a program into one executable that needs nothing else. It takes
the Go toolchain, but no network.

The variable PEP_SCHED picks the executable's scheduler when it starts:

  os               OS threads, the default
  random:SEED      one thread at a time, in an order that the seed decides; a
                   deadlock is reported, and a failing run writes its schedule
  replay:SCHEDULE  the steps of a schedule, from explore or from a random run

With PEP_HISTORY=FILE it records every channel call, for 'pepcheck linearize':
as JSON Lines, or faster and in binary if FILE ends in .pephist.`,
		Example: `  pepcheck build server.pep -o server
  pepcheck build server.pep --target linux/arm64 -o server-arm64
  PEP_SCHED=random:7 ./server`,
		Args:              oneArgument("Pepper file"),
		ValidArgsFunction: pepperFiles,
	}
	flags := newCompileFlags(cmd)
	options := native.Options{Target: native.Host()}
	var output, goFile string
	outputFlag(cmd, &output, "output,o", "write the executable to FILE (default: the program's name)")
	debug := cmd.Flags().Bool("debug", false, "keep every variable and call, for a debugger")
	outputFlag(cmd, &goFile, "emit-go", "also write the generated Go to FILE")
	cmd.Flags().Var(&checkedFlag{"GOOS/GOARCH", "", func(text string) (err error) {
		options.Target, err = native.ParseTarget(text)
		return err
	}}, "target", "build for another system, such as linux/arm64 or windows/amd64")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *debug {
			options.Mode = native.Debug
		}
		if output == "" {
			if err := cmd.Flags().Set("output", options.Target.Executable(args[0])); err != nil {
				return badInput(err)
			} else if err := checkOutputs(cmd, args); err != nil {
				return err
			}
		}
		program, err := flags.compileOrComplain(cmd, args[0])
		if err != nil {
			return err
		}
		binary, err := flags.build(cmd, program, options)
		if err != nil {
			return err
		}
		if goFile != "" {
			err = outfile.WriteBytes(goFile, outfile.Go, binary.Go.Source)
		}
		return errors.Join(err, binary.Install(output))
	}
	return cmd
}

// compileOrComplain compiles for a command that prints no report.
func (c *compileFlags) compileOrComplain(cmd *cobra.Command, path string) (*ir.Program, error) {
	program, diagnostics := c.compile(path)
	if len(diagnostics) > 0 {
		showDiagnostics(cmd, diagnostics)
	}
	if program == nil {
		return nil, exitStatus(statusBadInput)
	}
	return program, nil
}

// build builds a program that was compiled with these flags.
func (c *compileFlags) build(cmd *cobra.Command, program *ir.Program, options native.Options) (*native.Binary, error) {
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	options.Include, options.Defines = c.options.Include, c.options.Defines
	if file, _ := terminal(cmd.ErrOrStderr()); file != nil {
		options.Slow = func() { _, _ = fmt.Fprintln(file, "pepcheck: compiling the runtime; later builds will be quicker") }
	}
	binary, err := native.Build(ctx, program, options)
	if errors.As(err, new(*native.TargetError)) {
		err = badInput(err)
	}
	return binary, err
}
