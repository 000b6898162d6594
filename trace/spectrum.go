package trace

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"pepcheck/internal/source"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/bytecode"
)

// The fault is often in code that has no step of its own, such as a branch that drops a
// message. A passing run goes on to the end, so it comes to nearly every line at least
// as often as the failing run, which is cut short. The exceptions are the suspects.

const (
	mostLines    = 4
	spectrumWork = 100_000_000 // looks at a stretch of code
)

// A visit says how often some code ran, and after which step it last did.
type visit struct{ times, last int }

// visits takes a run's steps in a program that records the stretches of its code.
func visits(program *vm.Program, options vm.Options, steps []sched.Step) ([]visit, bool) {
	for _, stretch := range program.Stretches {
		stretch.Times = 0
	}
	world, err := vm.NewWorld(program, options)
	all := make([]visit, len(program.Stretches))
	for i := 0; err == nil && i < len(steps); i++ {
		err = world.Step(steps[i])
		for k, stretch := range program.Stretches {
			if stretch.Times > all[k].times {
				all[k] = visit{stretch.Times, i}
			}
		}
	}
	return all, err == nil
}

// A suspect is a stretch that some passing runs come to less often than the failing run.
type suspect struct {
	result.Location
	visit
	runs, most int     // how many of those there are, and the most times in one
	score      float64 // the sum of the shares of its visits that they lack
}

// frequentLines returns the lines that passing runs come to less often than the failing one.
func (n *narrator) frequentLines(ctx context.Context, options vm.Options, failing []sched.Step, passing [][]sched.Step, f *result.Finding) []result.CauseStep {
	if passing == nil {
		return nil
	}
	program, err := bytecode.Compile(n.world.Program().Source, vm.Variant{Coverage: &vm.Coverage{Counts: true}})
	if err != nil {
		return nil
	}
	program.Disk = n.world.Program().Disk
	work := spectrumWork
	count := func(steps []sched.Step) ([]visit, bool) {
		if work -= len(steps) * len(program.Stretches); work < 0 || ctx.Err() != nil {
			return nil, false
		}
		return visits(program, options, steps)
	}
	own, ok := count(failing)
	if !ok {
		return nil
	}
	suspects, compared := make([]suspect, len(own)), 0
	for _, steps := range passing {
		theirs, ok := count(steps)
		if !ok {
			break
		}
		compared++
		for k, v := range theirs {
			if s := &suspects[k]; v.times < own[k].times {
				s.runs, s.most, s.score = s.runs+1, max(s.most, v.times), s.score+1-float64(v.times)/float64(own[k].times)
			}
		}
	}
	for k, stretch := range program.Stretches {
		if suspects[k].Location, suspects[k].visit = location(stretch.Spans[0]), own[k]; stretch.Entry || isFrame(stretch.Spans[0]) {
			suspects[k].runs = 0
		}
	}
	suspects = slices.DeleteFunc(suspects, func(s suspect) bool { return s.runs == 0 || 4*s.runs < compared || isEnd(f, s.Location) })
	slices.SortStableFunc(suspects, func(a, b suspect) int {
		return cmp.Or(cmp.Compare(b.score, a.score), b.last-a.last, a.Compare(b.Location))
	})
	return n.suspectLines(suspects, f)
}

// isFrame reports whether code only steers a loop or cleans up after a block, which tells little.
func isFrame(span source.Span) bool {
	line := strings.TrimSpace(span.File.Line(span.Position().Line))
	return line == "}" || strings.HasSuffix(line, "{") && (strings.HasPrefix(line, "for (") || strings.HasPrefix(line, "while ("))
}

func sameLine(a, b result.Location) bool { return a.File == b.File && a.Line == b.Line }

// isEnd reports whether a line is one at which the run fails or waits, which is no news.
func isEnd(f *result.Finding, at result.Location) bool {
	return sameLine(f.Location, at) || slices.ContainsFunc(f.Waits, func(w result.Wait) bool { return sameLine(w.Location, at) })
}

// suspectLines returns the first few lines of some suspects, in the order of the source.
func (n *narrator) suspectLines(suspects []suspect, f *result.Finding) (lines []result.CauseStep) {
	for _, s := range suspects {
		if len(lines) == mostLines || 2*s.score < suspects[0].score {
			break
		}
		i := min(n.entryFrom(s.last+1), len(n.entries)) - 1
		if i >= 0 && !slices.ContainsFunc(lines, func(l result.CauseStep) bool { return sameLine(l.Location, s.Location) }) {
			line := result.CauseStep{Number: i + 1, Step: result.Step{Location: s.Location}, Times: s.times, TimesPassing: s.most}
			if e := &n.entries[i]; e.kernel == s.last && e.fiber == "" && e.step.Op != "spawn" { // otherwise another may have run it
				line.Thread = f.Steps[i].Thread
			}
			lines = append(lines, line)
		}
	}
	slices.SortFunc(lines, func(a, b result.CauseStep) int { return a.Compare(b.Location) })
	return lines
}
