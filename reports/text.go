package reports

import (
	"fmt"
	"slices"
	"strings"

	"pepcheck/internal/source"
	"pepcheck/reports/result"
	"pepcheck/sched"
)

const (
	maxLeadingWaits = 3  // places at which threads wait, shown before the causes
	maxWaits        = 8  // blocked threads shown in full before alike ones are only named
	maxGuarded      = 4  // locks, the last that it took, whose contents are shown for a thread that fails
	maxOutputLines  = 12 // of the program's output, in a finding or an outcome
)

func (p *printer) report(r *result.Report) {
	shown := unsettled(r)
	p.diagnostics(shown)
	p.paragraph()
	if len(r.Findings) != 1 || r.Verdict != result.Bug {
		answer, detail := verdictLine(r)
		p.wrapped(toneOf(r.Verdict).style.of(answer+": "), detail)
	}
	p.details(r)
	if r.Verdict != result.Bug { // at which a search stops, so its gaps say little
		p.coverage(r.Coverage)
	}
	if hidden := len(r.Diagnostics) - len(shown); hidden > 0 {
		p.line(faint.of("'pepcheck check' shows " + count(hidden, "static lock warning") + "."))
	}
}

// unsettled returns a report's diagnostics, less the static lock warnings if they
// only guess at what its search has found out.
func unsettled(r *result.Report) []source.Diagnostic {
	return slices.DeleteFunc(slices.Clone(r.Diagnostics), func(d source.Diagnostic) bool {
		return (r.Verdict == result.Verified || r.Verdict == result.Bug) && d.Severity == source.Warning && strings.HasPrefix(d.Code, "lock-")
	})
}

// details prints all that supports a report's verdict.
func (p *printer) details(r *result.Report) {
	p.files = sourcesOf(r)
	for i := range r.Findings {
		p.paragraph()
		p.finding(&r.Findings[i])
	}
	if r.Run != nil {
		p.listing(r.Run)
	}
	p.outcomes(r)
	if r.Verdict == result.Bug {
		p.paragraph()
		if work := effort(r.Stats); work != "" && !p.opts.Replay {
			p.line(faint.of("Searched " + strings.Join(nonEmpty(work, coverageTotals(r.Coverage)), ", and reached ") + "."))
		}
		if r.Reason != "" {
			p.wrapped(hint.of("note: "), r.Reason)
		}
	}
	for _, s := range grounds(r) {
		p.section(s)
	}
}

func (p *printer) section(s section) {
	if len(s.Items) > 0 {
		p.paragraph()
		p.line(strong.of(s.Heading + ":"))
		p.items(s.Items)
	}
}

func (p *printer) items(items []string) {
	for _, item := range items {
		p.wrapped(plain.of("  - "), item)
	}
}

// A section is a list under a heading.
type section struct {
	Heading string   `json:"heading"`
	Items   []string `json:"items"`
}

// grounds returns what a verdict rests on, and how far a search got without one.
func grounds(r *result.Report) []section {
	var sections []section
	add := func(heading string, items []string) {
		if len(items) > 0 {
			sections = append(sections, section{heading, items})
		}
	}
	covered := append(slices.Clone(r.Covered), nonEmpty(effort(r.Stats))...)
	switch {
	case toneOf(r.Verdict).passes && r.Verdict != result.Clean:
		add("Covered", covered)
	case r.Verdict == result.Inconclusive && r.Run == nil:
		add("No bug found in", covered)
	}
	add("Assumed", assumptions(r))
	if r.Verdict == result.Inconclusive {
		growth := make([]string, len(r.Growth))
		for i, g := range r.Growth {
			growth[i] = growing(g)
		}
		add("What makes the search large", growth)
	}
	add("What to try", r.Advice)
	return sections
}

func (p *printer) finding(f *result.Finding) {
	// Further lines of a message are indented, so that none can pass for one of ours.
	label := bad.of(kindName(f.Kind) + ": ")
	for line := range strings.SplitSeq(f.Message, "\n") {
		p.wrapped(label, line)
		label = plain.of(spaces(width(label.text)))
	}
	for _, fault := range f.Faults {
		p.wrapped(hint.of("  needs: "), fault)
	}
	if f.File != "" && (f.Kind != sched.Deadlock || len(f.Waits) == 0) {
		p.line(plain.of("  at " + place(f.Location)))
		p.sourceLine("  ", f.Location)
	}
	if last := len(f.Steps) - 1; last >= 0 && f.Steps[last].Op == "fail" {
		guarded := f.Steps[last].Guarded
		for _, g := range guarded[max(len(guarded)-maxGuarded, 0):] {
			p.wrapped(plain.of("  "), g.Object+" holds "+g.State)
		}
	}
	leading, others := f.Waits, []result.Wait(nil)
	if f.Causes != nil {
		leading, others = splitWaits(f.Waits)
	}
	crowded := len(f.Waits) > maxWaits
	p.paragraph()
	p.waits(leading, crowded)
	if p.causes(f.Causes); others != nil {
		p.paragraph()
		p.line(strong.of("Also waiting:"))
		p.waits(others, crowded)
	}
	if p.opts.Replay {
		p.listing(f.Run())
	} else {
		p.table(f)
		p.output(f.Output, maxOutputLines)
	}
	p.paragraph()
	for _, need := range f.Needs[min(len(f.Faults), len(f.Needs)):] {
		p.wrapped(hint.of("note: "), need)
	}
	if f.Schedule != "" && !p.opts.Replay {
		p.paragraph()
		p.line(strong.of("Replay it: "), plain.of(replayCommand(f.Schedule)))
	}
}

func (p *printer) sourceLine(indent string, at result.Location) {
	if code := p.files.code(at); code != "" {
		margin := fmt.Sprintf("%s%5d | ", indent, at.Line)
		room := maxExcerpt
		if p.wrap {
			room = p.room() - len(margin)
		}
		p.line(faint.of(margin), plain.of(clip(code, room)))
	}
}

// byRelevance orders blocked threads from cause to effect: the cycle, those that
// wait for no thread in particular, and those that wait for the former.
func byRelevance(waits []result.Wait) []result.Wait {
	rank := func(w result.Wait) int {
		switch {
		case w.InCycle:
			return 0
		case len(w.For) == 0:
			return 1
		case w.Op != "join":
			return 2
		}
		return 3
	}
	return slices.SortedStableFunc(slices.Values(waits), func(a, b result.Wait) int { return rank(a) - rank(b) })
}

// splitWaits divides blocked threads into those that come before the causes, and those that would
// push the causes off the first screen. Those that wait at one line stay together.
func splitWaits(waits []result.Wait) (leading, others []result.Wait) {
	places := map[result.Location]bool{}
	for _, w := range byRelevance(waits) {
		if w.InCycle || places[w.Location] || len(places) < maxLeadingWaits {
			leading, places[w.Location] = append(leading, w), true
		} else {
			others = append(others, w)
		}
	}
	return leading, others
}

// waits prints some blocked threads. If there is a crowd, it only names the later ones that wait at one line.
func (p *printer) waits(waits []result.Wait, crowded bool) {
	type site struct {
		result.Location
		inCycle bool
	}
	var shown []*result.Wait
	seen, alike := map[site]int{}, map[site][]string{}
	column := 0
	for _, w := range byRelevance(waits) {
		at := site{w.Location, w.InCycle}
		if seen[at]++; crowded && (seen[at] > 2 || seen[at] > 1 && !w.InCycle) {
			alike[at] = append(alike[at], w.Thread)
			continue
		}
		shown = append(shown, &w)
		column = max(column, width(w.Thread)+4)
	}
	for _, w := range shown {
		label := strong.of(padRight("  "+w.Thread, column))
		for _, h := range w.Holds {
			p.wrapped(label, holding(h))
			label = plain.of(spaces(column))
		}
		p.wrapped(label, waiting(w))
		p.sourceLine(spaces(column), w.Location)
	}
	for _, w := range shown {
		at := site{w.Location, w.InCycle}
		if names := alike[at]; names != nil {
			p.wrapped(plain.of("  "), fmt.Sprintf("Also waiting at %s: %s", place(w.Location), series(names)))
			delete(alike, at)
		}
	}
}

// output prints what the program printed, or its last lines if it has more than limit.
func (p *printer) output(text string, limit int) {
	if text == "" {
		return
	}
	p.paragraph()
	p.line(strong.of("Output:"))
	p.quoted("  ", text, limit)
}

func (p *printer) quoted(indent, text string, limit int) {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	if skipped := len(lines) - limit; skipped > 1 {
		p.line(faint.of(indent + "... " + count(skipped, "earlier line")))
		lines = lines[skipped:]
	}
	for _, line := range lines {
		p.line(faint.of(indent+"| "), plain.of(untab(line)))
	}
}

func (p *printer) outcomes(r *result.Report) {
	if len(r.Outcomes) == 0 || r.Run != nil {
		return
	}
	p.paragraph()
	p.line(strong.of(outcomesHeading(r) + ":"))
	for _, o := range r.Outcomes {
		if o.Stdout == "" {
			p.line(plain.of(fmt.Sprintf("  exit %d, no output", o.Exit)))
			continue
		}
		p.line(plain.of(fmt.Sprintf("  exit %d", o.Exit)))
		p.quoted("    ", o.Stdout, len(o.Stdout)) // outcomes may differ in any line
	}
}

// suite prints a line for each test, and the details of those that did not pass. What
// nearly all that passed have assumed is said once.
func (p *printer) suite(s *result.Suite) {
	if s.Single {
		p.report(&s.Tests[0].Report)
		return
	}
	p.diagnostics(s.Diagnostics)
	p.paragraph()
	shared := sharedAssumptions(s)
	isShared := func(a string) bool {
		return slices.ContainsFunc(shared, func(s section) bool { return slices.Contains(s.Items, a) })
	}
	const widestName = 40 // that others are padded to
	var statuses, names, answers int
	for i := range s.Tests {
		status, answer := testLine(&s.Tests[i].Report)
		statuses, names, answers = max(statuses, len(status)), max(names, min(width(s.Tests[i].Name), widestName)), max(answers, width(answer))
	}
	for _, t := range testsOf(s) {
		r, tone := &t.Report, toneOf(t.Report.Verdict)
		status, answer := testLine(r)
		p.line(tone.style.of(padRight(status, statuses)), plain.of("  "+padRight(t.Name, names)+"  "+padRight(answer, answers)+"  "+duration(r.Stats.Seconds)))
		p.indent, p.started = "    ", false
		if tone.passes {
			p.diagnostics(r.Diagnostics)
			p.outcomes(r)
			p.section(section{"Assumed", slices.DeleteFunc(slices.Clone(r.Assumptions), isShared)})
		} else {
			p.report(r)
		}
		if p.indent = ""; p.started {
			p.paragraph()
		}
		p.started = true
	}
	for _, assumed := range shared {
		p.section(assumed)
		p.paragraph()
	}
	if s.Coverage != nil {
		p.coverage(s.Coverage)
		p.paragraph()
	}
	tone := toneOf(s.Verdict)
	p.line(tone.style.of(tone.status), plain.of(": "+suiteSummary(s)))
}
