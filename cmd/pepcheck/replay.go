package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"pepcheck/compiler/native"
	"pepcheck/explore"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/schedule"
	"pepcheck/sched/vm"
	"pepcheck/trace"
)

type replayCommand struct {
	cmd     *cobra.Command
	flags   *compileFlags
	out     *output
	program string
	native  bool
}

func newReplayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay SCHEDULE",
		Short: "Run one schedule again, step by step",
		Long: `Replay runs a program along a schedule that explore or test saved, and lists the
steps with their source lines and the program's output.

A schedule survives edits that leave the synchronisation alone. After any other,
replay names the first step that differs. A schedule that no longer fails is
inconclusive: only explore can prove a fix.`,
		Example: `  pepcheck replay .pepcheck/bank-deadlock-5d41402a.schedule
  pepcheck replay bug.schedule --program bank_fixed.pep
  pepcheck replay bug.schedule --native`,
		Args:              oneArgument("schedule"),
		ValidArgsFunction: cobra.FixedCompletions([]cobra.Completion{schedule.Extension[1:]}, cobra.ShellCompDirectiveFilterFileExt),
	}
	r := &replayCommand{cmd: cmd, flags: newCompileFlags(cmd), out: newOutput(cmd).withViews()}
	r.out.replay = true
	cmd.Flags().StringVar(&r.program, "program", "", "use `FILE` instead of the program that the schedule names")
	_ = cmd.MarkFlagFilename("program", "pep")
	cmd.Flags().BoolVar(&r.native, "native", false, "replay in the built program instead of the checker (needs Go)")
	cmd.RunE = func(_ *cobra.Command, args []string) error { return r.run(args[0]) }
	return cmd
}

func (r *replayCommand) run(path string) error {
	s, err := schedule.ReadFile(path)
	if err != nil {
		return badInput(err)
	}
	ctx, stop := interruptible(r.cmd.Context())
	defer stop()
	program, diagnostics := r.flags.compileScheduled(path, s, r.program)
	if program == nil {
		return r.out.showRejected(r.program, diagnostics)
	}
	began := time.Now()
	report, err := r.replay(ctx, program, s)
	if errors.As(err, new(*vm.Limit)) || err != nil && ctx.Err() != nil {
		report = &result.Report{Program: program.Files[0].Path, Verdict: result.Inconclusive, Reason: err.Error()}
	} else if err != nil {
		return err
	}
	for i := range report.Findings {
		report.Findings[i].Schedule = path
	}
	if source.HasErrors(r.flags.judge(report.Diagnostics)) && report.Verdict != result.Bug {
		report.Verdict = result.Rejected
	}
	report.Stats.Seconds = time.Since(began).Seconds()
	return r.out.show(report)
}

func (r *replayCommand) replay(ctx context.Context, program *ir.Program, s *schedule.Schedule) (*result.Report, error) {
	machine, err := vm.Compile(program)
	if err != nil {
		return nil, err
	}
	replayed, err := trace.Replay(ctx, machine, s)
	if err != nil {
		return nil, err
	}
	replayed.Report.Assumptions = explore.Assumptions(machine, s.Config)
	if !r.native {
		return &replayed.Report, nil
	}

	// A built program follows a schedule to the letter, so after an edit it gets the checker's reading.
	if s.Hash != trace.SourceHash(program) && !replayed.Diverged {
		s.Run, s.Hints = replayed.Run, nil
	}
	binary, err := r.flags.build(r.cmd, program, native.Options{Mode: native.Quick, Test: s.Test})
	if err != nil {
		return nil, err
	}
	ran, err := binary.Replay(ctx, s)
	if err != nil {
		return nil, err
	}
	return nativeReport(replayed, ran), nil
}

// nativeReport gives the built program's verdict and output. The steps are as the
// checker tells them, where the two agree on how the run ends.
func nativeReport(replayed *trace.Replayed, ran *native.Run) *result.Report {
	checked := replayed.Report
	report, found := checked, ran.Finding()
	if replayed.Run.Kind == sched.NotLinearizable && slices.Equal(ran.Log, replayed.Log) {
		// A built program does not judge its calls, but these had the same results.
		found = &result.Finding{Kind: sched.NotLinearizable, Output: string(ran.Stdout)}
	}
	switch {
	case found == nil && checked.Run != nil:
		report.Run.Output = string(ran.Stdout)
	case found == nil:
		report.Verdict, report.Findings = result.Inconclusive, nil
		report.Run = &result.Run{Output: string(ran.Stdout)}
		report.Reason = "the built program shows no bug, although the checker does"
		if ran.Divergence != nil {
			report.Reason += ": " + ran.Divergence.String()
		}
	case len(checked.Findings) == 1 && replayed.Run.Kind == found.Kind:
		report.Findings[0].Output, report.Reason = found.Output, "the built program followed these steps to the same end"
	default:
		report.Verdict, report.Findings, report.Run = result.Bug, []result.Finding{*found}, nil
		report.Reason = "the built program shows this bug, although the checker does not"
	}
	return &report
}
