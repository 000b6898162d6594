package main

import (
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pepcheck/compiler"
	"pepcheck/compiler/native"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched/prim"
)

// runTests builds each test of a file whose name matches, and runs it once. That is all
// that can be done with a test that calls C or starts a child process.
func (c *compileFlags) runTests(cmd *cobra.Command, path, pattern string, options native.Options) error {
	match, err := regexp.Compile(pattern)
	if err != nil {
		return badInput(fmt.Errorf("--test: %w", err))
	}
	c.options.Test = true
	unit, diagnostics := compiler.Check(path, c.options)
	if len(c.judge(diagnostics)) > 0 {
		showDiagnostics(cmd, diagnostics)
	}
	if source.HasErrors(diagnostics) {
		return exitStatus(statusBadInput)
	}
	tests := slices.DeleteFunc(unit.Tests, func(t compiler.Test) bool { return !match.MatchString(t.Name) })
	if len(tests) == 0 {
		return badInput(fmt.Errorf("no test in %s matches '%s'", path, pattern))
	}
	var outcome error
	for _, test := range tests {
		program, _ := unit.Test(test)
		options.Test = test.Name
		binary, err := c.build(cmd, program, options)
		if err != nil {
			return err
		}
		var stdout, stderr strings.Builder
		run := exec.CommandContext(cmd.Context(), binary.Path)
		run.Stdout, run.Stderr = &stdout, &stderr
		switch err := run.Run(); {
		case err != nil && !errors.As(err, new(*exec.ExitError)):
			return err
		case passed(test, run.ProcessState.ExitCode(), stderr.String()):
			_, _ = fmt.Fprintf(cmd.OutOrStdout(), "--- PASS: %s\n", test.Name)
		default:
			_, _ = fmt.Fprintf(cmd.OutOrStdout(), "--- FAIL: %s (%v)\n%s%s", test.Name, run.ProcessState, &stdout, &stderr)
			outcome = exitStatus(statusBug)
		}
	}
	return outcome
}

func passed(test compiler.Test, status int, stderr string) bool {
	if !test.ShouldPanic {
		return status == 0
	}
	_, message, found := strings.Cut(stderr, "panic: ")
	if !found { // an assertion has other words
		message = stderr
	}
	return status == prim.PanicStatus && strings.Contains(message, test.PanicText) && !strings.Contains(message, ir.NoPanic)
}
