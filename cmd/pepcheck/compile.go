package main

import (
	"github.com/spf13/cobra"

	"pepcheck/compiler"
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
	cmd.Flags().StringArrayVarP(&c.options.Include, "include", "I", nil, "also look for modules in `DIR` (repeatable)")
	_ = cmd.MarkFlagDirname("include")
	pairsFlag(cmd, &c.options.Defines, "define", "D", "1", "set a build option; NAME alone sets it to 1 (repeatable)")
	cmd.Flags().BoolVar(&c.denyWarnings, "deny-warnings", false, "treat warnings as errors")
	return c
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
