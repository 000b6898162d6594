package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"pepcheck/compiler"
	"pepcheck/explore"
	"pepcheck/explore/search"
	"pepcheck/internal/source"
	"pepcheck/reports"
	"pepcheck/reports/result"
)

func newTestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test [PATH...]",
		Short: "Explore every [Test] function",
		Long: `Test explores each [Test] function as explore does a program's main. A folder,
by default the current one, stands for the Pepper files with tests under it.

A [ShouldPanic] test must panic in every schedule. --time applies to each test.`,
		Example: `  pepcheck test
  pepcheck test src/queue --run 'close|drain' --clock idle
  pepcheck test --format junit > tests.xml`,
		ValidArgsFunction: pepperFiles,
	}
	flags := newSearchFlags(cmd)
	out := newOutput(cmd, reports.SARIF, reports.JUnit).withViews()
	pattern := cmd.Flags().String("run", "", "explore only the tests whose names match `REGEXP`")
	var shard search.Shard
	shardFlag(cmd, &shard)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		started := time.Now()
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		wanted, err := regexp.Compile(*pattern)
		if err != nil {
			return badInput(fmt.Errorf("--run: %w", err))
		}
		if err := flags.prepare(cmd); err != nil {
			return err
		}
		if len(paths) == 0 {
			paths = []string{"."}
		}
		files, err := findTestFiles(paths)
		if err != nil {
			return badInput(err)
		}
		var tests []testCase
		var diagnostics []source.Diagnostic
		untimed := explore.Options{Started: started, MaxMemory: flags.search.MaxMemory} // --time is for each test
		if stopped := explore.Prepare(ctx, untimed, "compiling", func() { tests, diagnostics = flags.compileTests(files, wanted) }); stopped != nil {
			return out.showSuite(&result.Suite{Verdict: stopped.Verdict, Reason: stopped.Reason, Seconds: stopped.Stats.Seconds})
		}
		suite := &result.Suite{Verdict: result.Verified, Diagnostics: diagnostics}
		switch {
		case source.HasErrors(diagnostics):
			suite.Verdict = result.Rejected
		case len(tests) == 0 && *pattern != "":
			return badInput(fmt.Errorf("no test in %s matches --run %s", strings.Join(paths, " "), *pattern))
		case len(tests) == 0:
			return badInput(fmt.Errorf("there is no [Test] function in %s", strings.Join(paths, " ")))
		}
		if shard.Count > 0 {
			tests, suite.Shard = dealTests(tests, shard)
			suite.Shard.Flags = flags.shardFlags(cmd, nil)
		}
		suite.Tests, err = flags.exploreTests(ctx, tests)
		for i := range suite.Tests {
			suite.Verdict = result.Worst(suite.Verdict, suite.Tests[i].Report.Verdict)
		}
		if suite.Shard != nil {
			suiteAsShard(suite)
		}
		suite.Seconds = time.Since(started).Seconds()
		return unsaved(err, out.showSuite(suite))
	}
	return cmd
}

// findTestFiles is findPepperFiles, less the files in folders that have no test.
// Each file comes once.
func findTestFiles(paths []string) ([]string, error) {
	files, err := findPepperFiles(paths)
	marksTest := regexp.MustCompile(`(?m)^\x{FEFF}?[ \t]*(\[[^\n]*\][ \t]*)?\[Test\b`)
	seen := map[string]bool{}
	return slices.DeleteFunc(files, func(file string) bool {
		absolute, _ := filepath.Abs(file)
		if seen[absolute] {
			return true
		}
		seen[absolute] = true
		// The compiler says what is wrong with a file that cannot be read.
		text, err := readAtMost(file, maxStdin)
		return err == nil && !marksTest.Match(text) && !slices.Contains(paths, file)
	}), err
}

// A testCase is a [Test] function and the program that it is part of.
type testCase struct {
	compiler.Test
	unit *compiler.Unit
}

// compileTests returns the wanted tests of the files that compile.
func (c *compileFlags) compileTests(files []string, wanted *regexp.Regexp) (tests []testCase, all []source.Diagnostic) {
	c.options.Test = true
	for _, file := range files {
		unit, diagnostics := compiler.Check(file, c.options)
		if all = append(all, c.judge(diagnostics)...); source.HasErrors(diagnostics) {
			continue
		}
		for _, test := range unit.Tests {
			// The tests of the files that it imports are theirs.
			if test.Span.File == unit.Files[0] && wanted.MatchString(test.Name) {
				tests = append(tests, testCase{test, unit})
			}
		}
	}
	return tests, compiler.Distinct(all)
}

// exploreTests explores tests side by side. A test has one core, and more when
// there are too few others left to use them.
func (s *searchFlags) exploreTests(ctx context.Context, tests []testCase) ([]result.Test, error) {
	results, failures := make([]result.Test, len(tests)), make([]error, len(tests))
	var next atomic.Int64
	var running sync.WaitGroup
	for range min(s.search.Jobs, len(tests)) {
		running.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(tests); i = int(next.Add(1)) - 1 {
				own := *s
				own.search.Jobs = max(1, s.search.Jobs/(len(tests)-i))
				results[i], failures[i] = own.exploreTest(ctx, tests[i])
			}
		})
	}
	running.Wait()
	return results, errors.Join(failures...)
}

func (s *searchFlags) exploreTest(ctx context.Context, test testCase) (done result.Test, err error) {
	at := test.Span.Position()
	done = result.Test{Name: test.Name, Location: result.Location{File: at.Path, Line: at.Line, Column: at.Column}}
	done.Report = result.Report{Verdict: result.Inconclusive, Reason: "interrupted"}
	defer func() {
		if cause := recover(); cause != nil {
			done.Report.Reason = "internal error"
			err = exitStatus(internalError(os.Stderr, cause, debug.Stack()))
		}
	}()
	if ctx.Err() != nil {
		return done, nil
	}
	s.search.Started = time.Now()
	program, diagnostics := test.unit.Test(test.Test)
	if program == nil {
		done.Report = result.Diagnosed(diagnostics)
		return done, nil
	}
	done.Report, err = s.explore(ctx, subject{program: program, test: test.Name, suspects: test.unit.Suspects})
	return done, err
}
