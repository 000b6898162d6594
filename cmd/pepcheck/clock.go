package main

import (
	"github.com/spf13/cobra"

	"pepcheck/sched"
)

// clockFlag adds --clock. Under test, a test's own expectations are by default judged under short
// stalls and all else under any; a clock that the user gives is the only one.
func clockFlag(cmd *cobra.Command, config *sched.Config, initial sched.Clock) {
	usage := "how far time may run ahead of a thread that could run"
	if config.Clock = initial; initial == sched.TestClock {
		config.LongStalls, usage = true, usage+"; if not given, code under test must be safe beyond it too"
	}
	cmd.Flags().Var(&checkedFlag{"any|idle|DURATION", string(initial), func(text string) (err error) {
		config.LongStalls = false
		config.Clock, err = sched.ParseClock(text)
		return err
	}}, "clock", usage)
	examples := []string{string(sched.AnyClock), string(sched.IdleClock), string(sched.TestClock)}
	_ = cmd.RegisterFlagCompletionFunc("clock", cobra.FixedCompletions(examples, cobra.ShellCompDirectiveNoFileComp))
}

// defaultClock returns the clock of a command that searches.
func defaultClock(cmd *cobra.Command) sched.Clock {
	if cmd.Name() == "test" {
		return sched.TestClock
	}
	return sched.AnyClock
}
