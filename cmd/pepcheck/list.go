package main

import (
	"io"

	"github.com/spf13/cobra"

	"pepcheck/compiler"
	"pepcheck/compiler/load"
	"pepcheck/compiler/syntax"
	"pepcheck/reports"
	"pepcheck/reports/result"
)

func newListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list [PATH...]",
		Short: "List main and [Test] functions",
		Long: `List says where the main and [Test] functions are. A folder, by default the
current one, stands for the Pepper files under it.

Files are only parsed, so a test is listed even if it does not compile, or if a
build option leaves it out.`,
		Example: `  pepcheck list
  pepcheck list src/queue --format json`,
		ValidArgsFunction: pepperFiles,
	}
	out := newOutput(cmd)
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			paths = []string{"."}
		}
		files, err := compiler.FindFiles(paths)
		if err != nil {
			return badInput(err)
		}
		var listing result.Listing
		for _, file := range files {
			mains, tests, err := load.EntryPoints(file)
			if err != nil {
				return badInput(err)
			}
			listing.Programs, listing.Tests = withEntryPoints(listing.Programs, mains), withEntryPoints(listing.Tests, tests)
		}
		return out.print(func(w io.Writer, _ reports.Options) error { return reports.WriteListing(w, out.format, listing) })
	}
	return cmd
}

func withEntryPoints(list []result.EntryPoint, names []syntax.Ident) []result.EntryPoint {
	for _, name := range names {
		at := name.At.Position()
		list = append(list, result.EntryPoint{Name: name.Text, Location: result.Location{File: at.Path, Line: at.Line, Column: at.Column}})
	}
	return list
}
