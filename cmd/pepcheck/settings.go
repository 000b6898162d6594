package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/google/shlex"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"pepcheck/explore"
	"pepcheck/explore/suite"
	"pepcheck/internal/source"
)

// A goal is the search flags, with those that say what answer is wanted.
type goal struct {
	*searchFlags
	prove bool
	timed bool // the user gave --time
}

func newGoal(cmd *cobra.Command) *goal {
	g := &goal{searchFlags: newSearchFlags(cmd)}
	boundFlag(cmd, &g.search.Bound)
	cmd.MarkFlagsMutuallyExclusive("strategy", "bound")
	if cmd.Name() == "test" {
		g.proveFlag(cmd)
	}
	return g
}

func (g *goal) proveFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&g.prove, "prove", false, "only a proof passes")
	cmd.MarkFlagsMutuallyExclusive("prove", "bound")
}

// with returns the flags of cmd, and under them those of some comments, of which the later win.
func (g *goal) with(cmd *cobra.Command, settings suite.Settings) (*goal, []source.Diagnostic) {
	scratch := &cobra.Command{Use: cmd.Name()}
	scratch.Flags().Usage = func() {}
	own := newGoal(scratch)
	if scratch.Flags().Lookup("prove") == nil {
		own.proveFlag(scratch) // a file may have both tests and main
	}
	*own.searchFlags, own.prove, own.timed = *g.searchFlags, g.prove, cmd.Flags().Changed("time")
	if len(settings) == 0 {
		return own, nil
	}
	own.search.Config.Env = nil
	for _, setting := range settings {
		if err := own.apply(setting.Flags, scratch.Flags(), cmd.Flags()); err != nil {
			return nil, []source.Diagnostic{setting.Error(err.Error())}
		}
	}
	if own.search.Config.Env == nil {
		own.search.Config.Env = g.search.Config.Env
	} else {
		maps.Copy(own.search.Config.Env, g.search.Config.Env)
	}
	own.stdin = "" // it has been read, so nothing can fail
	_ = own.prepare(cmd)
	own.progress, own.search.Reads = g.progress, g.search.Reads
	return own, nil
}

// apply sets the flags of one comment, but for those on which the command line has a say.
func (g *goal) apply(text string, flags, commandLine *pflag.FlagSet) error {
	words, err := shlex.Split(text)
	if err != nil {
		return fmt.Errorf("a quote is not closed: %w", err)
	}
	rivals := map[string][]string{"bound": {"prove", "strategy"}, "prove": {"bound"}, "strategy": {"bound"}}
	var named []string
	err = flags.ParseAll(words, func(flag *pflag.Flag, value string) error {
		name := flag.Name
		named = append(named, name)
		switch clash := slices.IndexFunc(rivals[name], func(rival string) bool { return slices.Contains(named, rival) }); {
		case slices.Contains([]string{"include", "out", "stdin", "runtime"}, name):
			return fmt.Errorf("--%s names a file or folder, so only the command line can give it", name)
		case slices.Contains([]string{"define", "deny-warnings", "jobs", "max-memory"}, name):
			return fmt.Errorf("--%s is for the whole command, so only the command line can give it", name)
		case clash >= 0:
			return fmt.Errorf("--%s and --%s cannot be given together", rivals[name][clash], name)
		case name != "env" && commandLine.Changed(name) || slices.ContainsFunc(rivals[name], commandLine.Changed):
			return nil
		case name == "bound":
			g.prove = false
		case rivals[name] != nil:
			g.search.Bound = nil
		}
		g.timed = g.timed || name == "time"
		return flags.Set(name, value)
	})
	if errors.Is(err, pflag.ErrHelp) {
		return errors.New("unknown flag: --help")
	} else if err == nil && flags.NArg() > 0 {
		return fmt.Errorf("expected a flag such as --prove, not %q", flags.Arg(0))
	}
	return err
}

// forTest gives a test the budget and the verdicts that its goal allows.
func (g *goal) forTest() {
	if g.search.Settle = !g.prove; !g.prove && !g.timed {
		g.search.Work = explore.TestWork
	}
}
