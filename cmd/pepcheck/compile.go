package main

import (
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"pepcheck/compiler"
	"pepcheck/compiler/load"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
)

// compileFlags are the flags of every command that compiles Pepper.
type compileFlags struct {
	options      compiler.Options
	denyWarnings bool
}

func newCompileFlags(cmd *cobra.Command) *compileFlags {
	c := &compileFlags{}
	if name := cmd.Name(); name == "explore" || name == "test" {
		c.define(load.CheckerOption, "1") // their schedules pass it on to replay and debug
	}
	cmd.Flags().StringArrayVarP(&c.options.Include, "include", "I", nil, "also look for modules in `DIR` (repeatable)")
	_ = cmd.MarkFlagDirname("include")
	pairsFlag(cmd, &c.options.Defines, "define", "D", "1", "set a build option; NAME alone sets it to 1 (repeatable)")
	cmd.Flags().Func("runtime", "compile the official library's modules from `DIR` (default: as the official tools find it)", func(folder string) error {
		absolute, err := filepath.Abs(folder)
		c.options.Runtime = folder
		c.define(load.RuntimeOption, absolute)
		return err
	})
	_ = cmd.MarkFlagDirname("runtime")
	cmd.Flags().Func("features", "turn on the project's features in `LIST`, with commas between (repeatable)", func(list string) error {
		c.define(load.FeaturesOption, strings.TrimPrefix(c.options.Defines[load.FeaturesOption]+","+list, ","))
		return nil
	})
	cmd.Flags().BoolFunc("no-default-features", "leave the project's 'default' feature off", func(text string) error {
		off, err := strconv.ParseBool(text)
		if delete(c.options.Defines, load.NoDefaultFeaturesOption); off {
			c.define(load.NoDefaultFeaturesOption, "1")
		}
		return err
	})
	cmd.Flags().BoolVar(&c.denyWarnings, "deny-warnings", false, "treat warnings as errors")
	return c
}

func (c *compileFlags) define(name, value string) {
	if c.options.Defines == nil {
		c.options.Defines = map[string]string{}
	}
	c.options.Defines[name] = value
}

// compile returns the program at path, or nil if a diagnostic rejects it.
func (c *compileFlags) compile(path string) (*ir.Program, []source.Diagnostic) {
	_, program, diagnostics := c.compileUnit(path)
	return program, diagnostics
}

// compileUnit is compile for a caller that also needs what the front end found.
func (c *compileFlags) compileUnit(path string) (*compiler.Unit, *ir.Program, []source.Diagnostic) {
	unit, diagnostics := compiler.Check(path, c.options)
	if source.HasErrors(c.judge(diagnostics)) {
		return nil, nil, diagnostics
	}
	if !unit.AsksChecker {
		delete(c.options.Defines, load.CheckerOption) // a schedule need not record it
	}
	if delete(c.options.Defines, load.RuntimeOption); unit.Runtime != nil {
		c.define(load.RuntimeOption, unit.Runtime.Record())
	}
	program, more := unit.Main()
	return unit, program, append(diagnostics, more...)
}

// judge turns warnings into errors, in place, if the user asked for that.
func (c *compileFlags) judge(diagnostics []source.Diagnostic) []source.Diagnostic {
	if c.denyWarnings {
		for i := range diagnostics {
			diagnostics[i].Severity = source.Error
		}
	}
	return diagnostics
}
