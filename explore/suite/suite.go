// Package suite is the whole of `pepcheck test` but the search itself: it finds the
// [Test] functions under some paths, deals them to shards, shares the cores among
// them, and joins their verdicts.
//
// Tests run side by side, each as a program of its own, and are reported in source
// order. A file that does not compile makes the suite rejected, and a test that
// crashes pepcheck is inconclusive; neither keeps the others from running.
package suite

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"pepcheck/compiler"
	"pepcheck/explore"
	"pepcheck/explore/search"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/reports/result"
)

// Options are the settings of one run of a suite.
type Options struct {
	Compile   compiler.Options
	Match     *regexp.Regexp // the names of the tests to run; nil for all
	Shard     search.Shard   // unless it is zero, the result is one for explore.Merge
	Jobs      int            // cores, at least one
	MaxMemory uint64         // bytes, for compiling

	// Judge, if set, may make errors of a file's warnings.
	Judge func([]source.Diagnostic) []source.Diagnostic

	// Explore searches one test. It is called from several goroutines at once.
	Explore func(context.Context, Job) (result.Report, error)
}

// A Case is a [Test] function and the program that it is part of.
type Case struct {
	compiler.Test
	Unit     *compiler.Unit
	Settings Settings
}

// A Job is a test whose turn has come.
type Job struct {
	Case
	Program *ir.Program
	Cores   int
	Started time.Time // before it was lowered
}

// A Crash is a panic of ours in one test.
type Crash struct {
	Cause string
	Stack []byte
}

func (c *Crash) Error() string { return "internal error: " + c.Cause }

// Run explores the tests under paths. Without a result, the error says what is wrong
// with the paths or options.Match. Beside one, it joins each *Crash and each error
// of options.Explore.
func Run(ctx context.Context, paths []string, options Options) (*result.Suite, error) {
	started := time.Now()
	files, err := findFiles(paths)
	if err != nil {
		return nil, err
	}
	var cases []Case
	var diagnostics []source.Diagnostic
	untimed := explore.Options{Started: started, MaxMemory: options.MaxMemory} // a time budget is for each test
	if stopped := explore.Prepare(ctx, untimed, "compiling", func() { cases, diagnostics = compile(files, options) }); stopped != nil {
		return &result.Suite{Verdict: stopped.Verdict, Reason: stopped.Reason, Seconds: stopped.Stats.Seconds}, nil
	}
	s := &result.Suite{Verdict: result.Verified, Diagnostics: diagnostics}
	if source.HasErrors(diagnostics) {
		s.Verdict = result.Rejected
	} else if len(cases) == 0 {
		return nil, noTest(paths, options.Match)
	}
	if options.Shard.Count > 0 {
		cases, s.Shard = deal(cases, options.Shard)
	}
	s.Tests, err = runAll(ctx, cases, options)
	for i := range s.Tests {
		s.Verdict = result.Worst(s.Verdict, s.Tests[i].Report.Verdict)
	}
	if s.Shard != nil {
		asShard(s)
	}
	s.Seconds = time.Since(started).Seconds()
	return s, err
}

// runAll gives a test one core, and more when there are too few others left to use them.
func runAll(ctx context.Context, cases []Case, options Options) ([]result.Test, error) {
	results, failures := make([]result.Test, len(cases)), make([]error, len(cases))
	var next atomic.Int64
	var running sync.WaitGroup
	for range min(options.Jobs, len(cases)) {
		running.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(cases); i = int(next.Add(1)) - 1 {
				at := cases[i].Span.Position()
				results[i] = result.Test{Name: cases[i].Name, Location: result.Location{File: at.Path, Line: at.Line, Column: at.Column}}
				results[i].Report, failures[i] = runOne(ctx, Job{Case: cases[i], Cores: max(1, options.Jobs/(len(cases)-i))}, options)
			}
		})
	}
	running.Wait()
	return results, errors.Join(failures...)
}

func runOne(ctx context.Context, job Job, options Options) (report result.Report, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			report, err = result.Report{Verdict: result.Inconclusive, Reason: "internal error"}, &Crash{fmt.Sprint(cause), debug.Stack()}
		}
	}()
	if ctx.Err() != nil {
		return result.Report{Verdict: result.Inconclusive, Reason: "interrupted"}, nil
	}
	job.Started = time.Now()
	var diagnostics []source.Diagnostic
	if job.Program, diagnostics = job.Unit.Test(job.Test); job.Program == nil {
		return result.Diagnosed(diagnostics), nil
	}
	return options.Explore(ctx, job)
}
