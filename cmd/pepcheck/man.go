//go:build manpages

package main

import (
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"
)

// The libraries that write manual pages cost 0.5 ms at every start, so only the
// release script builds with them.
func init() { taggedCommands = append(taggedCommands, newManCommand) }

func newManCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "man DIR",
		Short:  "Write the manual pages into a folder",
		Hidden: true,
		Args:   oneArgument("folder"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := os.MkdirAll(args[0], 0o777); err != nil {
				return err
			}
			describeValues(cmd.Root())
			return doc.GenManTree(cmd.Root(), &doc.GenManHeader{Source: "pepcheck " + version(), Manual: "pepcheck manual"}, args[0])
		},
	}
}

// describeValues makes the pages show what each flag takes, as --help does, where
// cobra would show its default.
func describeValues(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		kind, usage := pflag.UnquoteUsage(f)
		if kind == "" { // a switch
			return
		}
		if !slices.Contains([]string{"", "0", "[]"}, f.DefValue) {
			usage += " (default " + f.DefValue + ")"
		}
		f.DefValue, f.Usage = kind, usage
	})
	for _, sub := range cmd.Commands() {
		describeValues(sub)
	}
}
