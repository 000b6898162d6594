package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"pepcheck/explore"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/reports"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/rt/given"
)

const (
	maxJobs  = 1024
	maxCPUs  = 1024
	maxStdin = 64 << 20
)

// searchFlags are the flags of every command that explores schedules.
type searchFlags struct {
	*compileFlags
	search   explore.Options
	out      string
	stdin    string
	spurious bool
	progress *reports.Progress
	stderr   io.Writer
}

func newSearchFlags(cmd *cobra.Command) *searchFlags {
	s := &searchFlags{compileFlags: newCompileFlags(cmd)}
	o, flags := &s.search, cmd.Flags()
	choiceFlag(cmd, &o.Strategy, "strategy", "how to search", explore.Auto, explore.States, explore.DPOR, explore.Sample)
	choiceFlag(cmd, &o.Config.Memory, "memory", "atomics are release/acquire, as in Pepper, or sequentially consistent",
		sched.ReleaseAcquire, sched.Sequential)
	clockFlag(cmd, &o.Config, defaultClock(cmd))
	flags.BoolVar(&s.spurious, "spurious", true, "a wait on a condition may end for no reason, as in Pepper")
	faultFlags(cmd, &o.Config)
	durationFlag(cmd, &o.Time, "time", time.Minute, "stop as inconclusive after this long")
	sizeFlag(cmd, &o.MaxMemory, "max-memory", minMemory, "stop as inconclusive at this much memory (default half of what is available)")
	countFlag(cmd, &o.Jobs, "jobs,j", 0, maxJobs, "cores to search on (default all)")
	flags.Uint64Var(&o.Seed, "seed", 1, "seed `N` of the random choices in sampling")
	countFlag(cmd, &o.Config.CPUs, "cpus", 2, maxCPUs, "what logical_cpus() answers")
	flags.BoolVar(&o.All, "all", false, "go on after a bug, and report each distinct one")
	flags.BoolVar(&o.Outcomes, "outcomes", false, "as --all, and list each distinct output and exit status")
	flags.BoolVar(&o.Config.Endless, "endless", false, "the program is not meant to end")
	flags.StringVar(&s.out, "out", ".pepcheck", "write schedules into `DIR`")
	_ = cmd.MarkFlagDirname("out")
	flags.StringVar(&s.stdin, "stdin", "", "the program's standard input is `FILE` (default empty)")
	pairsFlag(cmd, &o.Config.Env, "env", "", "", "set a variable in the program's environment (repeatable)")
	return s
}

// prepare fills in what the flags left to the machine. A command calls it once, before explore.
func (s *searchFlags) prepare(cmd *cobra.Command) (err error) {
	o := &s.search
	o.All, o.Config.NoSpurious = o.All || o.Outcomes, !s.spurious
	if o.Jobs == 0 {
		o.Jobs = runtime.GOMAXPROCS(0)
	}
	o.MaxMemory = memoryBudget(o.MaxMemory)
	if s.stdin != "" {
		if o.Config.Stdin, err = readAtMost(s.stdin, maxStdin); err != nil {
			return badInput(fmt.Errorf("--stdin: %w", err))
		}
	}
	s.progress, s.stderr, o.Reads = newProgress(cmd), cmd.ErrOrStderr(), new(given.Reads)
	return nil
}

// disclose says that a file holds things which the user may have meant for the program alone.
func (s *searchFlags) disclose(fileHolds string, things []string) {
	if len(things) > 0 {
		s.progress.Clear()
		complain(s.stderr, fmt.Errorf("note: %s %s, which the program read", fileHolds, english.WordSeries(things, "and")))
	}
}

func readAtMost(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, limit>>20)
	}
	return data, err
}

// A subject is a compiled program, ready to be explored.
type subject struct {
	program  *ir.Program
	test     string        // the [Test] function that stands for main, if any
	args     []string      // without the program's name
	suspects []source.Span // the unit's

	linearizable, scenario string // as in a schedule
}

// name returns what the program is called.
func (s subject) name() string {
	return strings.TrimSuffix(filepath.Base(s.program.Files[0].Path), ".pep")
}

// explore searches a subject's schedules. A report with a verdict is worth
// showing even beside an error, which then says that a schedule was not saved.
func (s *searchFlags) explore(ctx context.Context, sub subject) (result.Report, error) {
	path := sub.program.Files[0].Path
	o := s.search
	o.Config.Args = append([]string{sub.name()}, sub.args...)
	o.Suspects = sub.suspects
	o.Save = func(run sched.Run, config sched.Config) (string, error) {
		return s.saveSchedule(s.out, sub, config, run)
	}
	if s.progress != nil {
		label := strings.TrimSpace("exploring " + path + " " + sub.test)
		o.Progress = func(stats result.Stats) { s.progress.Update(label, stats) }
		defer s.progress.Clear()
	}

	report, err := explore.Explore(ctx, sub.program, o)
	report.Program, report.Files = path, sub.program.Files
	if source.HasErrors(s.judge(report.Diagnostics)) && report.Verdict != result.Bug {
		report.Verdict = result.Rejected
	}
	return report, err
}
