package main

import (
	"context"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"pepcheck/compiler/source"
	"pepcheck/linearize"
	"pepcheck/result"
)

type linearizeCommand struct {
	out       *output
	html      string
	time      time.Duration
	maxMemory uint64
}

func newLinearizeCommand() *cobra.Command {
	var l linearizeCommand
	cmd := &cobra.Command{
		Use:   "linearize HISTORY",
		Short: "Check that a recorded history of concurrent calls is linearizable",
		Long: `Check that the calls in a history can be put in one order that respects their
times and gives their results. HISTORY is JSON Lines, or Jepsen's EDN history or
log of a register; - reads standard input.`,
		Example: `  pepcheck linearize jobs.jsonl
  pepcheck linearize history.edn --html timeline.html`,
		Args: oneArgument("history"),
		RunE: func(cmd *cobra.Command, args []string) error { return l.checkHistory(cmd, args[0]) },
	}
	l.out = newOutput(cmd)
	cmd.Flags().StringVar(&l.html, "html", "", "also draw the failing calls in `FILE`, a self-contained page")
	durationFlag(cmd, &l.time, "time", time.Minute, "give up after this long")
	sizeFlag(cmd, &l.maxMemory, "max-memory", minMemory, "give up past this much memory (default half of what is available)")
	return cmd
}

func (l *linearizeCommand) checkHistory(cmd *cobra.Command, path string) error {
	began := time.Now()
	file, err := readHistory(cmd, path)
	if err != nil {
		return badInput(err)
	}
	history, diagnostics := linearize.Parse(file)
	if history == nil {
		report := result.Diagnosed(diagnostics)
		return l.out.show(&report)
	}
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, l.time)
	defer cancel()
	if l.maxMemory == 0 {
		l.maxMemory = defaultMaxMemory()
	}
	outcome := linearize.Check(ctx, history, l.maxMemory)
	report := outcome.Report(history)
	report.Diagnostics, report.Stats.Seconds = diagnostics, time.Since(began).Seconds()
	status := l.out.show(&report)
	if l.html != "" {
		if err := writeFile(l.html, func(w io.Writer) error { return outcome.WriteHTML(w, history) }); err != nil {
			return err
		}
	}
	return status
}

// readHistory reads no more of a file than it takes to tell that it is too large.
func readHistory(cmd *cobra.Command, path string) (*source.File, error) {
	var text strings.Builder
	in := cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		if info, err := file.Stat(); err == nil && info.Size() > linearize.MaxFileSize {
			return nil, linearize.ErrTooLarge
		} else if err == nil {
			text.Grow(int(info.Size()))
		}
		in = file
	}
	_, err := io.Copy(&text, io.LimitReader(in, linearize.MaxFileSize+1))
	return &source.File{Path: path, Text: text.String()}, err
}
