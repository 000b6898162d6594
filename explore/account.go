package explore

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"pepcheck/explore/search"
	"pepcheck/internal/ir"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// Assumptions lists what the runs of a program so far have taken as given.
func Assumptions(p *vm.Program, config sched.Config) []string {
	return assumptions(p, Options{Config: config})
}

// assumptions lists what the verdict takes as given, where the program can tell.
func assumptions(p *vm.Program, options Options) (list []string) {
	config := options.Config
	add := func(applies bool, format string, args ...any) {
		if applies {
			list = append(list, fmt.Sprintf(format, args...))
		}
	}
	add(config.Memory == sched.Sequential, "atomics are sequentially consistent, which Pepper's are not (--memory sc)")
	add(config.NoSpurious, "no wait ends spuriously, though in Pepper one may (--spurious=false)")
	list = append(list, timeAssumptions(p, config)...)
	add(reaches(p.Source, "spawn_local") || reaches(p.Source, "_start_job"),
		"if a shutdown wakes over 8 tasks of a worker, only the last 8 run in every order")
	add(reaches(p.Source, "_await_handshake"), "a worker notices its sockets in the order in which they became ready")
	add(reaches(p.Source, "_read_switch") && p.Uses(ir.AtomicLoad) && config.Memory != sched.Sequential,
		"a task from spawn sees a cancel at once, never a stale value")
	add(reaches(p.Source, "_enlist") && (reaches(p.Source, "_pass_on") || reaches(p.Source, "_wakes_spuriously")),
		"Pepper's runtime loses no wake that a Select or a Condition owes to a task")
	add(config.Endless, "the program is not meant to end (--endless)")
	add(p.Uses(ir.CPUs), "logical_cpus() is %d", config.CPUs)
	add(p.Uses(ir.ArgumentSize), "the arguments are %q", config.Args)
	list = append(list, p.Source.Assumptions...)
	list = append(list, drawAssumptions(p)...)
	return append(list, outsideAssumptions(p, config)...)
}

// reaches reports whether the program has the library function of this name.
func reaches(p *ir.Program, name string) bool {
	return slices.ContainsFunc(p.Funcs, func(f *ir.Func) bool { return f.Library && f.Short == name })
}

// covered says what a proof ranges over.
func covered(end *ending, options Options) []string {
	list := []string{"every schedule, with spurious wakeups"}
	joint := " and"
	if options.Config.NoSpurious {
		list[0], joint = "every schedule", ", with"
	}
	if stalls := coveredStalls(options.Config, end.summary); stalls != "" {
		list[0] += joint + " " + stalls
	}
	switch {
	case options.Config.Memory == sched.Sequential:
	case end.summary.Views:
		list = append(list, "every release/acquire behaviour, stale reads included")
	default:
		list = append(list, "every release/acquire behaviour: no stale read can make a difference")
	}
	list = slices.Concat(list, coveredLoosely(end.loosely), end.without.Covered())
	if options.Config.Endless {
		return append(list, "deadlocks, stuck threads, failed assertions and panics")
	}
	return append(list, "deadlocks, livelocks, failed assertions and panics")
}

func marks(coverage *vm.Coverage) (list []result.Mark) {
	if coverage != nil {
		for stretch := range coverage.All {
			for _, span := range stretch.Spans {
				list = append(list, result.Mark{Span: span, Entry: stretch.Entry, Ran: stretch.Ran.Load()})
			}
		}
	}
	return list
}

// explainEnd says why a search is incomplete, and what might help.
func explainEnd(report *result.Report, end *ending, options Options) {
	var limit *vm.Limit
	large := false
	switch {
	case errors.Is(end.err, errTime):
		report.Reason, large = fmt.Sprintf("the time budget of %s ran out", options.Time), true
		report.Advice = append(report.Advice, fmt.Sprintf("allow more time, such as --time %s", 10*options.Time))
	case errors.Is(end.err, search.ErrMemory):
		report.Reason, large = "the memory budget of "+humanize.IBytes(options.MaxMemory)+" ran out", true
		report.Advice = append(report.Advice, "allow more memory with --max-memory")
	case errors.Is(end.err, context.Canceled):
		report.Reason, large = "interrupted", true
	default:
		report.Reason = end.err.Error()
	}
	if errors.As(end.err, &limit) && large && limit.Long {
		report.Reason += "; " + limit.Error()
		report.Advice = append(report.Advice, "check that the code there ends, or give it less to do")
		return
	}
	if end.strategy == Sample {
		report.Reason += ", and sampling proves nothing"
		report.Advice = []string{"use --strategy auto for a proof"}
	}
	if !large || end.summary.Growth == nil {
		return
	}
	growth := end.summary.Growth()
	for _, g := range growth {
		at := g.Span.Position()
		report.Growth = append(report.Growth, result.Growth{
			Name: g.Subject(), Location: result.Location{File: at.Path, Line: at.Line, Column: at.Column}, Values: g.Values, Variables: g.Variables,
		})
	}
	report.Advice = append(report.Advice, shrinkAdvice(growth)...)
	if end.summary.Views {
		report.Advice = append(report.Advice, "try --memory sc first: stale reads multiply the states here")
	}
	if options.Outcomes {
		report.Advice = append(report.Advice, "leave out --outcomes, which makes each order of output a state of its own")
	}
}
