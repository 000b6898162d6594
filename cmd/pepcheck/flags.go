package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
)

// A checkedFlag is a flag whose text a function turns into its value or refuses.
type checkedFlag struct {
	kind string // stands for the value in the help
	text string
	set  func(string) error
}

func (f *checkedFlag) Type() string   { return f.kind }
func (f *checkedFlag) String() string { return f.text }

func (f *checkedFlag) Set(text string) error {
	f.text = text
	return f.set(text)
}

// choiceFlag adds a flag that takes one of a few words. The first is its default.
func choiceFlag[T ~string](cmd *cobra.Command, value *T, name, usage string, choices ...T) {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	*value = choices[0]
	cmd.Flags().Var(&checkedFlag{strings.Join(words, "|"), words[0], func(text string) error {
		if !slices.Contains(words, text) {
			return fmt.Errorf("expected %s", english.WordSeries(words, "or"))
		}
		*value = T(text)
		return nil
	}}, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

// countFlag adds a flag that takes a number from 1 to most. An initial value of 0 is not shown in the help.
// The name may end in a comma and a shorthand.
func countFlag(cmd *cobra.Command, value *int, name string, initial, most int, usage string) {
	*value = initial
	name, shorthand, _ := strings.Cut(name, ",")
	cmd.Flags().VarP(&checkedFlag{"N", strconv.Itoa(initial), func(text string) (err error) {
		if *value, err = strconv.Atoi(text); err != nil || *value < 1 || *value > most {
			return fmt.Errorf("expected a number from 1 to %d", most)
		}
		return nil
	}}, name, shorthand, usage)
}

// boundFlag adds --bound. Its value is nil until it is set.
func boundFlag(cmd *cobra.Command, bound **int) {
	const most = 1000
	cmd.Flags().Var(&checkedFlag{"N", "", func(text string) error {
		n, err := strconv.Atoi(text)
		if *bound = &n; err != nil || n < 0 || n > most {
			return fmt.Errorf("expected a number from 0 to %d", most)
		}
		return nil
	}}, "bound", "cover every run with at most N deviations from a fixed schedule, and stop")
}

// durationFlag adds a flag that takes a positive duration.
func durationFlag(cmd *cobra.Command, value *time.Duration, name string, initial time.Duration, usage string) {
	*value = initial
	cmd.Flags().Var(&checkedFlag{"DURATION", fmt.Sprintf("%gs", initial.Seconds()), func(text string) (err error) {
		if *value, err = time.ParseDuration(text); err != nil || *value <= 0 {
			return errors.New("expected a positive duration with a unit, such as 500ms, 30s or 2h")
		}
		return nil
	}}, name, usage)
}

// sizeFlag adds a flag that takes at least the given number of bytes. Its value is 0 until it is set.
func sizeFlag(cmd *cobra.Command, value *uint64, name string, least uint64, usage string) {
	cmd.Flags().Var(&checkedFlag{"SIZE", "", func(text string) (err error) {
		if *value, err = humanize.ParseBytes(text); err != nil || *value < least {
			return fmt.Errorf("expected a size of at least %s, such as 512MiB or 8GB", humanize.IBytes(least))
		}
		return nil
	}}, name, usage)
}

// pairsFlag adds a flag that may be repeated and takes NAME=VALUE. A NAME alone
// has the value bare, or is refused if bare is "".
func pairsFlag(cmd *cobra.Command, pairs *map[string]string, name, shorthand, bare, usage string) {
	cmd.Flags().VarP(&checkedFlag{"NAME=VALUE", "", func(text string) error {
		key, value, found := strings.Cut(text, "=")
		if key == "" || !found && bare == "" {
			return errors.New("expected NAME=VALUE")
		}
		if !found {
			value = bare
		}
		if *pairs == nil {
			*pairs = map[string]string{}
		}
		(*pairs)[key] = value
		return nil
	}}, name, shorthand, usage)
}

// oneArgument checks that a command has one argument, called what in the message.
func oneArgument(what string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("expected one %s, got %d", what, len(args))
		}
		return nil
	}
}

// someArguments checks that a command has at least one argument, called what in the message.
func someArguments(what string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("expected a %s", what)
		}
		return nil
	}
}

// programAndArguments checks the arguments of a command used as FILE [-- ARGS].
func programAndArguments(cmd *cobra.Command, args []string) error {
	own := args
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		own = args[:dash]
	}
	if len(own) > 1 {
		return fmt.Errorf("expected one Pepper file, got %d; the program's own arguments go after '--'", len(own))
	}
	return oneArgument("Pepper file")(cmd, own)
}

// pepperFiles makes a shell complete the names of Pepper files.
func pepperFiles(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return []cobra.Completion{"pep"}, cobra.ShellCompDirectiveFilterFileExt
}
