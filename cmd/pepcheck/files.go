package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"pepcheck/internal/outfile"
)

// outputKinds says what each flag that names a file to write puts there.
var outputKinds = map[string]outfile.Kind{
	"html": outfile.Page, "timeline": outfile.Timeline, "pprof": outfile.Profile, "folded": outfile.Folded,
	"history": outfile.History, "output": outfile.Executable, "emit-go": outfile.Go, "coverage": outfile.LCOV,
}

// inputFlags are the flags that name a file to read.
var inputFlags = []string{"stdin", "program"}

// An outputPath is the value of a flag that names a file to write.
type outputPath struct {
	*checkedFlag
	kind outfile.Kind
}

// outputFlag adds a flag that names a file to write, which checkOutputs then guards.
// The name is one of outputKinds, and may end in a comma and a shorthand.
func outputFlag(cmd *cobra.Command, path *string, name, usage string) {
	name, shorthand, _ := strings.Cut(name, ",")
	kind, known := outputKinds[name]
	if !known {
		panic("--" + name + " writes no known kind of file")
	}
	cmd.Flags().VarP(outputPath{&checkedFlag{"FILE", "", func(text string) error {
		if *path = text; strings.HasSuffix(text, ".pep") {
			return errors.New("expected the name of a file to write, not of a Pepper file")
		}
		return nil
	}}, kind}, name, shorthand, usage)
}

// checkOutputs refuses a command line that would cost the user a file, or whose work
// would be lost for want of a place. It runs before every command. Each argument counts
// as an input, also those for the user's program.
func checkOutputs(cmd *cobra.Command, args []string) (err error) {
	inputs := slices.Clone(args)
	var outputs []*pflag.Flag
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if slices.Contains(inputFlags, f.Name) {
			inputs = append(inputs, f.Value.String())
		} else if path, is := f.Value.(outputPath); is && path.text != "" {
			outputs = append(outputs, f)
		}
	})
	for i, f := range outputs {
		path := f.Value.(outputPath)
		if err := outfile.Check(path.text, path.kind, inputs...); err != nil {
			return badInput(fmt.Errorf("--%s: %w", f.Name, err))
		}
		for _, earlier := range outputs[:i] {
			if outfile.Same(path.text, earlier.Value.String()) {
				return badInput(fmt.Errorf("--%s and --%s both name %s", earlier.Name, f.Name, path.text))
			}
		}
	}
	return nil
}
