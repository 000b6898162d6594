package main

import (
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"syscall"

	"github.com/mattn/go-colorable"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"pepcheck/compiler/cover"
	"pepcheck/internal/outfile"
	"pepcheck/internal/source"
	"pepcheck/reports"
	"pepcheck/reports/result"
)

// An output is where and how a command shows its result.
type output struct {
	cmd      *cobra.Command
	format   reports.Format
	html     string
	timeline string
	lcov     string
	replay   bool // show every step with its source line
}

// newOutput gives cmd a --format flag for text, JSON and any further formats.
func newOutput(cmd *cobra.Command, further ...reports.Format) *output {
	o := &output{cmd: cmd}
	choiceFlag(cmd, &o.format, "format", "form of the result", append([]reports.Format{reports.Text, reports.JSON}, further...)...)
	return o
}

// withViews adds the flags that write views of a run to files.
func (o *output) withViews() *output {
	outputFlag(o.cmd, &o.html, "html", "also write the result to FILE as a self-contained page")
	outputFlag(o.cmd, &o.timeline, "timeline", "also write the steps to FILE in the Trace Event format, for Perfetto")
	return o
}

// withCoverage adds the flag that writes what the runs have reached to a file.
func (o *output) withCoverage() *output {
	outputFlag(o.cmd, &o.lcov, "coverage", "also write the lines, branches and functions that the runs reached to FILE, as LCOV")
	return o
}

// show prints a report and writes its views. It returns what the command should:
// the verdict's exit status, or why something could not be written.
func (o *output) show(r *result.Report) error {
	r.Coverage = r.Coverage.Add(cover.Of(r))
	r.Unreached = r.Coverage.Unreached()
	return o.emit(reports.AsSuite(r), func(w io.Writer, opts reports.Options) error {
		return reports.Write(w, o.format, r, opts)
	})
}

// showRejected is show for a program that did not compile.
func (o *output) showRejected(program string, diagnostics []source.Diagnostic) error {
	return o.show(&result.Report{Program: program, Verdict: result.Rejected, Diagnostics: diagnostics})
}

// showSuite is show for the results of tests.
func (o *output) showSuite(s *result.Suite) error {
	tests := make([]*result.Report, len(s.Tests))
	for i := range tests {
		tests[i] = &s.Tests[i].Report
	}
	s.Coverage = s.Coverage.Add(cover.Of(tests...))
	return o.emit(s, func(w io.Writer, opts reports.Options) error {
		return reports.WriteSuite(w, o.format, s, opts)
	})
}

// print writes a result to standard output.
func (o *output) print(write func(io.Writer, reports.Options) error) error {
	outliveReaders()
	w, opts := terminalOptions(o.cmd.OutOrStdout())
	opts.Replay = o.replay
	if err := write(w, opts); !errors.Is(err, syscall.EPIPE) {
		return err
	}
	return nil
}

// emit attempts every destination, so that one that fails loses no finding.
func (o *output) emit(s *result.Suite, write func(io.Writer, reports.Options) error) error {
	err := o.print(write)
	if o.html != "" {
		err = errors.Join(err, outfile.Write(o.html, outfile.Page, func(w io.Writer) error { return reports.WriteHTML(w, s) }))
	}
	if o.lcov != "" {
		err = errors.Join(err, outfile.Write(o.lcov, outfile.LCOV, func(w io.Writer) error { return reports.WriteLCOV(w, s.Coverage) }))
	}
	if o.timeline != "" {
		err = errors.Join(err, outfile.Write(o.timeline, outfile.Timeline, func(w io.Writer) error { return reports.WriteTimeline(w, s) }))
	}
	if err != nil {
		return err
	}
	return verdictStatus(s.Verdict)
}

// unsaved returns what a command should that has shown its result, after failing to save
// a schedule if err is not nil.
func unsaved(err, shown error) error {
	if err != nil && errors.As(shown, new(exitStatus)) {
		return err
	}
	return errors.Join(err, shown)
}

// showDiagnostics prints diagnostics on standard error, for commands whose
// standard output belongs to the user's program.
func showDiagnostics(cmd *cobra.Command, diagnostics []source.Diagnostic) {
	w, opts := terminalOptions(cmd.ErrOrStderr())
	_ = reports.WriteDiagnostics(w, diagnostics, opts)
}

// showRefusal gives a script that asked for a format a report in it, although the
// command did not get as far as one. Parsing may have stopped before --format.
func showRefusal(cmd *cobra.Command, args []string, code string, cause error) {
	lenient := pflag.NewFlagSet("", pflag.ContinueOnError)
	lenient.ParseErrorsAllowlist.UnknownFlags = true
	lenient.SetOutput(io.Discard)
	format := lenient.String("format", "", "")
	if cmd.Flags().Lookup("format") == nil || lenient.Parse(args) != nil {
		return
	}
	if f := reports.Format(*format); slices.Contains([]reports.Format{reports.JSON, reports.SARIF, reports.JUnit}, f) {
		r := result.Diagnosed([]source.Diagnostic{{Severity: source.Error, Code: code, Message: cause.Error()}})
		_ = reports.Write(cmd.OutOrStdout(), f, &r, reports.Options{Version: version()})
	}
}

// terminalOptions returns how to write text to w, and the writer to use.
func terminalOptions(w io.Writer) (io.Writer, reports.Options) {
	opts := reports.Options{Version: version()}
	if file, columns := terminal(w); file != nil {
		w, opts.Width, opts.Color = colorable.NewColorable(file), columns, os.Getenv("NO_COLOR") == ""
	}
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && columns > 0 {
		opts.Width = min(columns, 1000)
	}
	return w, opts
}

// terminal returns w and its width if it is a terminal that takes escape sequences.
func terminal(w io.Writer) (*os.File, int) {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil, 0
	}
	columns, _, err := term.GetSize(int(file.Fd()))
	if err != nil || columns <= 0 {
		columns = 80
	}
	return file, columns
}

// newProgress returns a progress line on standard error, or nil if that is not a terminal.
func newProgress(cmd *cobra.Command) *reports.Progress {
	file, columns := terminal(cmd.ErrOrStderr())
	if file == nil {
		return nil
	}
	return reports.NewProgress(colorable.NewColorable(file), columns)
}
