package main

import (
	"cmp"
	"context"
	"errors"
	"math"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"pepcheck/compiler/native"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/reports"
	"pepcheck/sched"
	"pepcheck/sched/schedule"
	"pepcheck/sched/vm"
	"pepcheck/trace/debug"
	"pepcheck/trace/debug/console"
	"pepcheck/trace/debug/dap"
	"pepcheck/trace/debug/target"
)

type debugCommand struct {
	cmd    *cobra.Command
	flags  *compileFlags
	target dap.Target
	config sched.Config // of a program without a schedule
	dap    bool
}

func newDebugCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "debug SCHEDULE|FILE [-- ARGS]",
		Short: "Step forwards and backwards through one run of the built program",
		Long: `Debug builds a program and runs it in a source-level debugger, along a schedule.
Given a program instead, its threads take turns, and 'switch' picks who goes next.
Commands come from the terminal or a pipe; 'help' lists them. It needs Go.`,
		Example: `  pepcheck debug .pepcheck/bank-deadlock-5d41402a.schedule
  printf 'continue\nlocks\n' | pepcheck debug bug.schedule
  pepcheck debug bank.pep
  pepcheck debug bank_test.pep --test transfers
  pepcheck debug --pid 4242
  pepcheck debug --dap`,
		ValidArgsFunction: cobra.FixedCompletions([]cobra.Completion{schedule.Extension[1:], "pep"}, cobra.ShellCompDirectiveFilterFileExt),
	}
	d := &debugCommand{cmd: cmd, flags: newCompileFlags(cmd), config: sched.Config{Memory: sched.ReleaseAcquire}}
	cmd.Flags().StringVar(&d.target.Program, "program", "", "use `FILE` instead of the program that the schedule names")
	_ = cmd.MarkFlagFilename("program", "pep")
	cmd.Flags().StringVar(&d.target.Test, "test", "", "run the file's [Test] function `NAME` instead of its main")
	countFlag(cmd, (*int)(&d.target.Pid), "pid", 0, math.MaxInt32, "attach to this running program, which 'pepcheck build' made")
	cmd.Flags().BoolVar(&d.dap, "dap", false, "serve an editor on standard input and output")
	clockFlag(cmd, &d.config, sched.IdleClock)
	countFlag(cmd, &d.config.CPUs, "cpus", 2, maxCPUs, "without a schedule: what logical_cpus() answers")
	cmd.Args = d.readArguments
	cmd.RunE = func(*cobra.Command, []string) error { return d.run() }
	return cmd
}

func (d *debugCommand) readArguments(cmd *cobra.Command, args []string) error {
	switch {
	case d.target.Test != "" && (len(args) == 0 || !strings.HasSuffix(args[0], ".pep")):
		return errors.New("--test goes with a Pepper file; a schedule names its own test")
	case len(args) == 0 && (d.dap || d.target.Pid != 0):
		return nil
	case d.target.Pid != 0:
		return errors.New("--pid takes the place of a schedule or a program")
	case len(args) > 0 && strings.HasSuffix(args[0], ".pep"):
		d.target.Program, d.target.Args = args[0], args[1:]
		return programAndArguments(cmd, args)
	}
	if len(args) == 1 {
		d.target.Schedule = args[0]
	}
	return oneArgument("schedule or Pepper file")(cmd, args)
}

func (d *debugCommand) run() error {
	// Each of these would otherwise end us before we had ended the program.
	ctx, stop := signal.NotifyContext(d.cmd.Context(), syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	starting, started := signal.NotifyContext(ctx, os.Interrupt)
	defer started()
	if d.dap {
		return dap.Serve(starting, d.cmd.InOrStdin(), d.cmd.OutOrStdout(), d.open)
	}

	session, first, err := d.open(starting, dap.Target{})
	if rejected := (rejection{}); errors.As(err, &rejected) {
		showDiagnostics(d.cmd, rejected)
		return exitStatus(statusBadInput)
	} else if err != nil {
		return err
	}
	c := console.New(session, d.cmd.OutOrStdout())
	if err = c.Show(first, nil); err == nil {
		err = c.Run(ctx, d.cmd.InOrStdin(), interrupts)
	}
	return errors.Join(err, session.Close())
}

// A rejection is the diagnostics of a program that does not compile.
type rejection []source.Diagnostic

func (r rejection) Error() string {
	var text strings.Builder
	_ = reports.WriteDiagnostics(&text, r, reports.Options{})
	return text.String()
}

// open starts a session on what an editor asks for, or else on the command line's target.
func (d *debugCommand) open(ctx context.Context, t dap.Target) (*debug.Session, debug.Stop, error) {
	if t.Pid == 0 && t.Schedule == "" && t.Program == "" {
		t = d.target
	}
	if t.Pid != 0 {
		session, first, err := debug.Attach(int(t.Pid))
		if errors.Is(err, target.ErrForeign) || errors.Is(err, os.ErrProcessDone) {
			err = badInput(err)
		}
		return session, first, err
	}
	flags := *d.flags
	program, s, err := d.load(&flags, t)
	if err != nil {
		return nil, debug.Stop{}, err
	}
	subject := debug.Subject{Schedule: s, Path: t.Schedule}
	if subject.Program, err = vm.Compile(program); err != nil {
		return nil, debug.Stop{}, err
	}
	if subject.Binary, err = flags.build(d.cmd, program, native.Options{Mode: native.Debug, Test: s.Test}); err != nil {
		return nil, debug.Stop{}, err
	}
	return debug.Open(ctx, subject)
}

// load compiles a target, and returns it with its schedule, or with one that has no steps.
func (d *debugCommand) load(flags *compileFlags, t dap.Target) (program *ir.Program, s *schedule.Schedule, err error) {
	var diagnostics []source.Diagnostic
	switch {
	case t.Schedule != "":
		if s, err = schedule.ReadFile(t.Schedule); err != nil {
			return nil, nil, badInput(err)
		}
		program, diagnostics = flags.compileScheduled(t.Schedule, s, cmp.Or(t.Program, d.target.Program))
	case t.Program != "":
		s = &schedule.Schedule{Config: d.config, Test: t.Test}
		if program, diagnostics = flags.compileScheduled("", s, t.Program); program != nil {
			s.Config.Args = append([]string{subject{program: program}.name()}, t.Args...)
		}
	default:
		return nil, nil, errors.New(`the configuration needs a "schedule", a "program" or a "processId"`)
	}
	if program == nil {
		return nil, nil, rejection(diagnostics)
	}
	s.Program, s.Include, s.Defines = program.Files[0].Path, flags.options.Include, schedule.JoinDefines(flags.options.Defines)
	return program, s, nil
}
