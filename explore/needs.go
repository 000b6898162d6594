package explore

import (
	"context"
	"slices"
	"strings"

	"pepcheck/explore/sample"
	"pepcheck/explore/search"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/trace"
)

// A surprise is something that a run may have without its bug needing it.
type surprise struct {
	remark  string // of the steps that have it
	exclude func(*sched.Config)
}

// The surprises, in the order in which a finding is rid of them.
var surprises = []surprise{
	{"spurious", func(c *sched.Config) { c.NoSpurious = true }},
	{"stale", func(c *sched.Config) { c.Memory = sched.Sequential }},
	{"timeout", func(c *sched.Config) { c.Clock, c.LongStalls, c.NoTimeouts = sched.AnyClock, false, true }},
}

// The work of the searches for the same bug without a surprise. A finding can ask for several, so
// each is short. They share more for covering, which alone can show that a surprise is needed.
const (
	glancingWork = 15_000_000
	coveringWork = 150_000_000

	mostCovered = 200 // steps; a program whose bug takes more is too large to cover so soon
)

// A telling is a run that shows a bug, the settings that it needs, and its finding.
type telling struct {
	run     sched.Run
	config  sched.Config
	finding result.Finding
}

func (t telling) has(s surprise) bool {
	return slices.ContainsFunc(t.finding.Steps, func(step result.Step) bool { return step.Remark == s.remark })
}

// A teller tells one bug in the plainest way that it can find.
type teller struct {
	task     *search.Task
	key      string
	options  Options
	tell     func(sched.Run, sched.Config) (telling, error) // shrinks and explains
	mayCover *bool                                          // until a search has used up coveringWork
}

// plainest returns a run of the bug with only the surprises that it needs, since shrinking changes
// too little to tell. Where a short search leaves that open, the finding does not claim a need.
func (t teller) plainest(ctx context.Context, best telling) telling {
	tried, open, excluded := map[string]bool{}, []string(nil), []surprise(nil)
	for {
		i := slices.IndexFunc(surprises, func(s surprise) bool { return !tried[s.remark] && best.has(s) })
		if i < 0 {
			break
		}
		s := surprises[i]
		tried[s.remark] = true
		if other, found, needed := t.without(ctx, best, append(excluded, s)); found {
			best, excluded = other, append(excluded, s)
		} else if !needed {
			open = append(open, s.remark)
		}
	}
	f := &best.finding
	for i, step := range f.NeedSteps {
		if rest, claims := strings.CutPrefix(f.Needs[i], "this needs "); claims && step > 0 && slices.Contains(open, f.Steps[step-1].Remark) {
			f.Needs[i] = "this run has, and the bug may need, " + rest
		}
	}
	return best
}

// without looks for the bug in the runs that have none of some surprises. If it finds none, needed
// says that there is none.
func (t teller) without(ctx context.Context, known telling, excluded []surprise) (other telling, found, needed bool) {
	task := t.task.Derive()
	task.All = true
	for _, s := range excluded {
		s.exclude(&task.Config)
	}
	if task.Config.NoTimeouts {
		// A run without stalls is one under every clock, and may do without timeouts by itself.
		idle := task.Derive()
		idle.All, idle.Config.Clock, idle.Config.NoTimeouts = true, sched.IdleClock, false
		if other, found, _ = t.find(ctx, idle, known); found && !slices.ContainsFunc(excluded, other.has) {
			return other, true, false
		} else if known.run.Cycle > 0 { // to leave out timeouts can make a trap of a cycle that is none
			return known, false, false
		}
	}
	other, found, needed = t.find(ctx, task, known)
	if task.Config.NoTimeouts && t.task.Config.Clock != sched.AnyClock { // its sleeps may stall for too long
		return known, false, needed
	}
	return other, found, needed
}

// find searches a task briefly for the bug that is known. If it finds none, absent says that there is none.
func (t teller) find(ctx context.Context, task *search.Task, known telling) (other telling, found, absent bool) {
	seen := func() bool { return task.Known(t.key) }
	complete := coverBriefly(ctx, task, t.options, glancingWork, seen) == nil
	if !complete && !seen() {
		_ = boundBriefly(ctx, task, t.options, glancingWork, seen)
	}
	if !complete && !seen() {
		_ = sampleBriefly(ctx, task, sample.Options{}, 2*glancingWork, seen)
	}
	if !complete && !seen() && *t.mayCover && len(known.run.Steps) <= mostCovered {
		complete = coverBriefly(ctx, task, t.options, coveringWork, seen) == nil
		*t.mayCover = complete || seen()
	}
	config := task.Config
	config.NoTimeouts = false
	for _, key := range task.Keys() {
		// Bystanders may be elsewhere in a hang that is the same.
		run := task.Run(key)
		if key != t.key && (seen() || run.Kind != known.run.Kind || run.Kind != sched.Deadlock && run.Kind != sched.Livelock) {
			continue
		}
		other, err := t.tell(run, config)
		if err != nil || key != t.key && other.finding.Location != known.finding.Location {
			continue
		}
		return t.restored(ctx, other), true, false
	}
	return known, false, complete && !seen()
}

// restored gives a run the settings that the user asked for, if it shows the same under those.
func (t teller) restored(ctx context.Context, plain telling) telling {
	options := vm.Options{Config: t.task.Config, MaxHeap: t.options.MaxMemory, Interrupt: ctx.Err}
	if finding, err := trace.ExplainLast(len(plain.finding.Steps), t.task.Program, options, plain.run); err == nil && plain.run.Cycle == 0 &&
		identify(finding) == identify(plain.finding) {
		plain.config = t.task.Config
	}
	return plain
}
