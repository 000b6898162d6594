package main

import (
	"github.com/spf13/cobra"

	"pepcheck/sched"
)

// faultFlags adds --faults and --max-faults.
func faultFlags(cmd *cobra.Command, config *sched.Config) {
	cmd.Flags().Var(faultsFlag{&config.Faults}, "faults", "what may fail: some of net, partition, disk and cancel, with commas between")
	_ = cmd.RegisterFlagCompletionFunc("faults", cobra.FixedCompletions([]string{"net", "partition", "disk", "cancel"}, cobra.ShellCompDirectiveNoFileComp))
	countFlag(cmd, &config.MaxFaults, "max-faults", 1, sched.MostFaults, "the most faults in one run")
}

// A faultsFlag shows its classes in one order, so that shards can compare them.
type faultsFlag struct{ *sched.Faults }

func (faultsFlag) Type() string { return "CLASSES" }

func (f faultsFlag) Set(text string) (err error) {
	*f.Faults, err = sched.ParseFaults(text)
	return err
}
