package explore

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"pepcheck/explore/bounded"
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/search"
	"pepcheck/reports/result"
	"pepcheck/sched"
)

var errBound = errors.New("the bound was reached")

// A reach is how far the searches that prove nothing have got.
type reach struct {
	deals   []string // see bounded.Progress
	brief   bool     // see bounded.Schedule
	samples int64
	stopped error // what kept the bounded search from going on, if not a budget
}

func (r reach) bound() int { return len(r.deals) - 1 }

func (r reach) record(report *result.Report) {
	if report.Samples = r.samples; r.bound() >= 0 {
		report.Bound, report.Brief = new(r.bound()), r.brief
	}
}

// covered says what a bounded verdict ranges over.
func (r reach) covered(options Options) []string {
	kinds := []string{"another thread goes next"}
	if r.brief {
		kinds[0] = fmt.Sprintf("another thread takes up to %d steps (as the runs are long)", bounded.LongestVisit)
	}
	if options.Config.Memory != sched.Sequential && r.brief {
		kinds = append(kinds, fmt.Sprintf("a read is stale by fewer than %d writes", bounded.BriefWrites))
	} else if options.Config.Memory != sched.Sequential {
		kinds = append(kinds, "a read is stale")
	}
	if !options.Config.NoSpurious {
		kinds = append(kinds, "a wakeup is spurious")
	}
	if options.Config.Clock != sched.IdleClock {
		kinds = append(kinds, "time runs ahead")
	}
	list := []string{fmt.Sprintf("every run with at most %s from a fixed schedule, where %s",
		english.Plural(r.bound(), "deviation", ""), english.OxfordWordSeries(append(kinds, "a choice falls another way"), "or"))}
	if r.samples > 0 {
		list = append(list, humanize.Comma(r.samples)+" "+english.PluralWord(int(min(r.samples, 2)), "random run", ""))
	}
	if options.Config.Endless {
		return append(list, "deadlocks, failed assertions and panics in those runs, but not stuck threads")
	}
	return append(list, "deadlocks, livelocks, failed assertions and panics in those runs")
}

// settles reports whether the searches, having found no bug and no proof, did all that was asked.
func (e *ending) settles(options Options) bool {
	outgrown := func(budget error) bool { return errors.Is(e.err, budget) }
	return errors.Is(e.err, errBound) || options.Settle && options.Bound == nil && e.reach.bound() >= 1 && e.reach.stopped == nil &&
		slices.ContainsFunc([]error{errWork, errTime, search.ErrMemory, parts.ErrDeep}, outgrown)
}

// explainReach adds to explainEnd why there is no bounded verdict either.
func explainReach(report *result.Report, end *ending, options Options) {
	switch {
	case options.Bound != nil:
		if end.reach.bound() >= 0 {
			report.Advice = append(report.Advice, fmt.Sprintf("ask for less, such as --bound %d", end.reach.bound()))
		}
	case !options.Settle:
	case end.reach.stopped != nil:
		report.Reason = end.reach.stopped.Error()
	case errors.Is(end.err, errWork):
		report.Reason += " before the runs with 1 deviation were covered"
		report.Advice = append(report.Advice, "give the test less to do, or allow it more, such as with --time 5m")
	}
}
