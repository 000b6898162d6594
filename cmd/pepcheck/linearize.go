package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/spf13/cobra"

	"pepcheck/explore"
	"pepcheck/explore/scenario"
	"pepcheck/internal/ir"
	"pepcheck/internal/outfile"
	"pepcheck/internal/source"
	"pepcheck/linearize"
	"pepcheck/reports/result"
	"pepcheck/sched"
)

// The greatest bounds of a scenario.
const (
	maxScenarioThreads = 8
	maxScenarioCalls   = 8
	maxScenarioValues  = 8
)

// A history's check outgrows many arrays. Collecting them sooner than other commands do
// took a stack of 300,000 calls from 850 MiB to 470.
const historyGCPercent = 75

type linearizeCommand struct {
	flags    *searchFlags
	out      *output
	scenario scenario.Options

	initial        string
	ignoreNilReads bool
}

func newLinearizeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "linearize HISTORY | FILE.pep --type T",
		Short: "Check that a recorded history, or a Pepper type, is linearizable",
		Long: `Check that the calls in a history can be put in one order that respects their
times and gives their results. HISTORY is JSON Lines, or Jepsen's EDN history or
log of a register; - reads standard input.

With --type, call the methods of a [Shared] struct from several threads, in every
combination and under every schedule, and check each history against the struct
itself, run one call at a time, or against a built-in model.`,
		Example: `  pepcheck linearize jobs.jsonl
  pepcheck linearize history.edn --html timeline.html
  pepcheck linearize stack.pep --type Stack
  pepcheck linearize ring.pep --type 'Ring<int>(2)' --model channel --threads 3`,
		Args: oneArgument("history or Pepper file"),
	}
	l := &linearizeCommand{flags: newSearchFlags(cmd), out: newOutput(cmd)}
	o, flags := &l.scenario, cmd.Flags()
	outputFlag(cmd, &l.out.html, "html", "also draw the failing calls in FILE, a self-contained page")
	flags.StringVar(&l.initial, "initial", "", "the first `VALUE` of a history's registers and counters")
	flags.BoolVar(&l.ignoreNilReads, "ignore-nil-reads", false, "let a register's read of nil pass in any state, as Knossos does")
	flags.StringVar(&o.Type, "type", "", "check the struct `T`, which may be followed by its constructor's arguments")
	flags.StringVar(&o.Model, "model", "", "check it as a channel, counter, map, queue, register, set or stack: `M`")
	flags.StringSliceVar(&o.Methods, "methods", nil, "call only the methods in `LIST`, separated by commas")
	countFlag(cmd, &o.Threads, "threads", 2, maxScenarioThreads, "threads that call the type")
	countFlag(cmd, &o.Calls, "calls", 2, maxScenarioCalls, "calls that each thread makes")
	countFlag(cmd, &o.Values, "values", 2, maxScenarioValues, "values that each argument takes")
	exploreOnly := []string{"strategy", "seed", "all", "outcomes", "endless"}
	for _, name := range exploreOnly {
		_ = flags.MarkHidden(name)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if i := slices.IndexFunc(exploreOnly, flags.Changed); i >= 0 {
			return badInput(fmt.Errorf("--%s is a flag of explore, not of linearize", exploreOnly[i]))
		}
		if err := l.flags.prepare(cmd); err != nil {
			return err
		}
		switch {
		case o.Type != "" && (flags.Changed("initial") || l.ignoreNilReads):
			return badInput(errors.New("--initial and --ignore-nil-reads are for histories, not for --type"))
		case o.Type != "":
			return l.checkType(cmd, args[0])
		case strings.HasSuffix(args[0], ".pep") || slices.ContainsFunc([]string{"model", "methods", "threads", "calls", "values"}, flags.Changed):
			return badInput(errors.New("to check a Pepper type, name it with --type"))
		}
		return l.checkHistory(cmd, args[0])
	}
	return cmd
}

func (l *linearizeCommand) checkType(cmd *cobra.Command, path string) error {
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	o := l.scenario
	o.Compile, o.Search = l.flags.options, l.flags.search
	o.Search.Config.Args = []string{"scenario"}
	o.Save = func(program *ir.Program, linearizable, harness string, run sched.Run) (string, error) {
		return l.flags.saveSchedule(l.flags.out, subject{program: program, linearizable: linearizable, scenario: harness}, o.Search.Config, run)
	}
	if progress := l.flags.progress; progress != nil {
		o.Search.Progress = func(stats result.Stats) { progress.Update("checking "+o.Type, stats) }
	}
	report, err := scenario.Check(ctx, path, o)
	if l.flags.progress != nil {
		l.flags.progress.Clear()
	}
	if report.Verdict == "" {
		return err
	}
	if source.HasErrors(l.flags.judge(report.Diagnostics)) && report.Verdict != result.Bug {
		report.Verdict = result.Rejected
	}
	return unsaved(err, l.out.show(&report))
}

// watched makes a compiled program log its calls on a type, if one is named. The
// program is nil if it was, or if a further diagnostic rejects it.
func watched(program *ir.Program, diagnostics []source.Diagnostic, linearizable string) (*ir.Program, []source.Diagnostic) {
	if program != nil && linearizable != "" {
		if err := scenario.Watch(program, linearizable); err != nil {
			return nil, append(diagnostics, scenario.Diagnostic(err))
		}
	}
	return program, diagnostics
}

func (l *linearizeCommand) checkHistory(cmd *cobra.Command, path string) error {
	began := time.Now()
	defer debug.SetGCPercent(debug.SetGCPercent(historyGCPercent))
	var file *source.File
	var err error
	untimed := explore.Options{Started: began, MaxMemory: l.flags.search.MaxMemory} // a pipe is as slow as its writer
	if stopped := explore.Prepare(cmd.Context(), untimed, "reading the history", func() { file, err = readHistory(cmd, path) }); stopped != nil {
		return l.out.show(stopped)
	} else if err != nil {
		return badInput(err)
	}
	var history *linearize.History
	var diagnostics []source.Diagnostic
	l.flags.search.Started = time.Now()
	if stopped := explore.Prepare(cmd.Context(), l.flags.search, "parsing the history", func() { history, diagnostics = linearize.Parse(file) }); stopped != nil {
		return l.out.show(stopped)
	} else if history == nil {
		report := result.Diagnosed(diagnostics)
		return l.out.show(&report)
	}
	if cmd.Flags().Changed("initial") {
		if err := history.StartAt(l.initial); err != nil {
			return badInput(fmt.Errorf("--initial: %w", err))
		}
	}
	if l.ignoreNilReads {
		history.IgnoreNilReads()
	}
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	ctx, cancel := context.WithDeadline(ctx, l.flags.search.Started.Add(l.flags.search.Time))
	defer cancel()
	outcome := linearize.Check(ctx, history, l.flags.search.MaxLiveHeap())
	report := outcome.Report(history)
	report.Diagnostics, report.Stats.Seconds = diagnostics, time.Since(began).Seconds()
	page := l.out.html // a timeline of calls, not the page of steps that show would write
	l.out.html = ""
	status := l.out.show(&report)
	if page != "" {
		if err := outfile.Write(page, outfile.Page, func(w io.Writer) error { return outcome.WriteHTML(w, history, &report) }); err != nil {
			return err
		}
	}
	return status
}

// readHistory reads no more of a file than it takes to tell that it is too large.
func readHistory(cmd *cobra.Command, path string) (*source.File, error) {
	in, size := cmd.InOrStdin(), int64(0)
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		if info, err := file.Stat(); err == nil {
			size = info.Size()
		}
		in = file
	}
	in = io.LimitReader(in, linearize.MaxFileSize+1)
	if size > linearize.MaxFileSize {
		return nil, linearize.ErrTooLarge
	} else if size == 0 { // a builder that doubles would pass the memory budget in one leap
		data, err := io.ReadAll(in)
		return &source.File{Path: path, Text: unsafe.String(unsafe.SliceData(data), len(data))}, err
	}
	var text strings.Builder
	text.Grow(int(size))
	_, err := io.Copy(&text, in)
	return &source.File{Path: path, Text: text.String()}, err
}
