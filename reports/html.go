package reports

import (
	_ "embed" // the page's style and script
	"encoding/json"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"pepcheck/internal/source"
	"pepcheck/reports/result"
)

var (
	//go:embed page/page.css
	pageStyle string
	//go:embed page/page.js
	pageScript string
	//go:embed page/graph.js
	graphScript string
	//go:embed page/causes.js
	causesScript string
	//go:embed page/diagnostics.js
	diagnosticsScript string
	//go:embed page/timeline.js
	timelineScript string
)

// The page is a fixed script and the data below, in which all wording is already chosen.
type (
	pageData struct {
		pageVerdict
		Single      bool                `json:"single"`
		Diagnostics []pageDiagnostic    `json:"diagnostics"`
		Assumed     []string            `json:"assumed"` // by any test
		Coverage    *pageCoverage       `json:"coverage"`
		Tests       []pageTest          `json:"tests"`
		Sources     map[string][]string `json:"sources"`
	}
	pageVerdict struct {
		Verdict result.Verdict `json:"verdict"`
		Tone    string         `json:"tone"`
		Answer  string         `json:"answer"`
		Detail  string         `json:"detail"`
	}
	pageTest struct {
		pageVerdict
		pagePlace
		Name            string           `json:"name"`
		Brief           string           `json:"brief"` // what its row adds to the verdict
		Remark          string           `json:"remark"`
		Diagnostics     []pageDiagnostic `json:"diagnostics"`
		Lists           []section        `json:"lists"`
		OutcomesHeading string           `json:"outcomesHeading"`
		Outcomes        []pageOutcome    `json:"outcomes"`
		Runs            []pageRun        `json:"runs"`
	}
	pageCoverage struct {
		Totals    string      `json:"totals"`
		Gaps      []string    `json:"gaps"`
		Unreached []pagePlace `json:"unreached"`
	}
	pageOutcome struct {
		Exit   int    `json:"exit"`
		Stdout string `json:"stdout"`
	}
	pagePlace struct {
		File string `json:"file,omitempty"`
		Line int    `json:"line,omitempty"`
	}
	// The items of a run are its steps, and then its waits.
	pageRun struct {
		Title   string      `json:"title"`
		Causes  []pageCause `json:"causes"`
		Notes   []pageNote  `json:"notes"`
		Faults  int         `json:"faults"` // how many of the first notes are about them
		Replay  string      `json:"replay"`
		Output  string      `json:"output"`
		Threads []string    `json:"threads"`
		Steps   []pageStep  `json:"steps"`
		Cycle   int         `json:"cycle"`
		Waits   []pageWait  `json:"waits"`
		Loops   []pageLoop  `json:"loops"`
		Cause   []int       `json:"cause"` // items, the most telling first
	}
	pageNote struct {
		Text string `json:"text"`
		Step int    `json:"step"` // from 1; 0 if there is none
	}
	// A pageLoop is the middle rounds of a loop.
	pageLoop struct {
		First int    `json:"first"`
		End   int    `json:"end"`
		Text  string `json:"text"`
	}
	pageStep struct {
		Thread int    `json:"thread"`
		Text   string `json:"text"`
		pagePlace
		Object   string           `json:"object,omitempty"`
		Contents []result.Guarded `json:"contents,omitempty"`
		Mark     string           `json:"mark,omitempty"` // "fail", or "odd" for a fault, or a step with a remark or a note
		Takes    bool             `json:"takes,omitempty"`
		Frees    bool             `json:"frees,omitempty"`
	}
	pageWait struct {
		Thread int    `json:"thread"`
		Text   string `json:"text"`
		Call   string `json:"call"`
		pagePlace
		Object   string           `json:"object"`
		For      []string         `json:"for"`
		Holds    []string         `json:"holds"`
		Contents []result.Guarded `json:"contents,omitempty"`
		InCycle  bool             `json:"inCycle"`
	}
)

// WriteHTML writes a suite as one page that needs no network.
func WriteHTML(w io.Writer, s *result.Suite) error {
	answer, detail := headline(s)
	page := pageData{
		pageVerdict: pageVerdictOf(s.Verdict, answer, detail), Single: s.Single, Tests: []pageTest{}, Sources: map[string][]string{},
		Diagnostics: pageDiagnosticsOf(s.Diagnostics, nil), Assumed: allVisible(anyAssumptions(s)),
	}
	for _, t := range testsOf(s) {
		page.Tests = append(page.Tests, pageTestOf(&t))
		for _, f := range t.Report.Files {
			if path := Visible(f.Path); page.Sources[path] == nil {
				page.Sources[path] = visibleLines(strings.ReplaceAll(strings.TrimPrefix(f.Text, "\uFEFF"), "\r\n", "\n"))
			}
		}
	}
	if s.Coverage != nil {
		page.Coverage = &pageCoverage{Totals: coverageTotals(s.Coverage), Gaps: allVisible(gaps(s.Coverage)), Unreached: []pagePlace{}}
		for _, at := range s.Coverage.Unreached() {
			page.Coverage.Unreached = append(page.Coverage.Unreached, pagePlaceOf(at))
		}
	}
	subject := "pepcheck"
	if s.Single {
		subject = page.Tests[0].Name
	}
	return writePage(w, subject+": "+answer, asText(func(p *printer) { p.suite(s) }), graphScript+causesScript+diagnosticsScript+timelineScript+pageScript, page)
}

// writePage writes a script with its data, and text for a browser that runs none.
func writePage[T pageData | flamePage](w io.Writer, title, text, script string, page T) error {
	data, err := json.Marshal(page) // escapes '<', so the data cannot end its element
	if err != nil {
		return err
	}
	body := fmt.Sprintf("<noscript><pre>%s</pre></noscript>\n<script id=\"data\" type=\"application/json\">%s</script>\n", html.EscapeString(text), data)
	return frame{title: title, body: body, style: pageStyle, script: script}.write(w)
}

// visibleBlock is Visible for text that keeps its line breaks.
func visibleBlock(text string) string { return strings.Join(visibleLines(text), "\n") }

func pageVerdictOf(v result.Verdict, answer, detail string) pageVerdict {
	return pageVerdict{v, toneOf(v).class, answer, visibleBlock(detail)}
}

func pageTestOf(t *result.Test) pageTest {
	r := &t.Report
	answer, detail := verdictLine(r)
	page := pageTest{
		pageVerdict: pageVerdictOf(r.Verdict, answer, detail), pagePlace: pagePlaceOf(t.Location), Name: Visible(t.Name),
		OutcomesHeading: outcomesHeading(r),
	}
	diagnostics := r.Diagnostics
	if r.Verdict != result.Bug { // where they may name the cause
		diagnostics = unsettled(r)
	}
	page.Diagnostics = pageDiagnosticsOf(diagnostics, r.WarningRuns)
	page.Brief = rowRemark(r, diagnostics)
	if work := effort(r.Stats); r.Verdict == result.Bug {
		page.Remark = Visible(strings.Join(nonEmpty(work, r.Reason), "; "))
	}
	for _, s := range grounds(r) {
		page.Lists = append(page.Lists, section{s.Heading, allVisible(s.Items)})
	}
	for _, o := range r.Outcomes {
		page.Outcomes = append(page.Outcomes, pageOutcome{o.Exit, visibleBlock(o.Stdout)})
	}
	for _, f := range runsOf(r) {
		run := pageRunOf(&f)
		run.Causes = pageCausesOf(&f, sourcesOf(r))
		page.Runs = append(page.Runs, run)
	}
	return page
}

// rowRemark says what is not to be missed of a test that is folded: its bound, and its warnings.
func rowRemark(r *result.Report, diagnostics []source.Diagnostic) string {
	var parts []string
	if r.Bound != nil {
		_, answer := testLine(r)
		_, reach, _ := strings.Cut(answer, ": ")
		parts = nonEmpty(reach)
	}
	if len(diagnostics) > 0 && r.Verdict != result.Rejected {
		parts = append(parts, count(len(diagnostics), "warning"))
	}
	return strings.Join(parts, "; ")
}

func pageRunOf(f *result.Finding) pageRun {
	threads, index := threadsOf(f)
	run := pageRun{
		Causes: []pageCause{}, Notes: []pageNote{}, Faults: len(f.Faults), Loops: []pageLoop{}, Output: visibleBlock(f.Output),
		Threads: allVisible(threads), Steps: make([]pageStep, len(f.Steps)), Cycle: f.Cycle, Waits: []pageWait{},
	}
	if f.Kind != "" {
		run.Title = visibleBlock(kindName(f.Kind) + ": " + f.Message)
	}
	if f.Schedule != "" {
		run.Replay = Visible(replayCommand(f.Schedule))
	}
	for i, need := range f.Needs {
		note := pageNote{Text: Visible(need)}
		if i < len(f.NeedSteps) {
			note.Step = f.NeedSteps[i]
		}
		run.Notes = append(run.Notes, note)
	}
	split := len(f.Steps) - f.Cycle
	rows := append(foldLoops(f.Steps, 0, split, screenful), foldLoops(f.Steps, split, len(f.Steps), screenful)...)
	for _, r := range rows {
		if r.hidden > 0 {
			run.Loops = append(run.Loops, pageLoop{r.first, r.end(), hiddenSteps(f.Steps, r)})
		}
	}
	run.Cause = cause(f, rows)
	for i := range f.Steps {
		s := &f.Steps[i]
		step := pageStep{
			Thread: index[s.Thread], Text: Visible(action(s) + remark(s)), pagePlace: pagePlaceOf(s.Location),
			Object: Visible(lockOf(s)), Takes: s.Takes, Frees: s.Frees,
		}
		for _, g := range s.Guarded {
			step.Contents = withContents(step.Contents, g.Object, g.State)
		}
		step.Contents = withContents(step.Contents, lockOf(s), s.State)
		if s.Op == "fail" {
			step.Mark = "fail"
		} else if s.Remark != "" || s.Op == "fault" || slices.Contains(f.NeedSteps, i+1) {
			step.Mark = "odd"
		}
		run.Steps[i] = step
	}
	for _, w := range byRelevance(f.Waits) {
		holds := make([]string, len(w.Holds))
		var contents []result.Guarded
		for k, h := range w.Holds {
			holds[k], contents = Visible(holding(h)), withContents(contents, h.Object, h.State)
		}
		run.Waits = append(run.Waits, pageWait{
			Thread: index[w.Thread], Text: Visible(waiting(&w)), Call: Visible(call(w.Op, w.Object, "")),
			pagePlace: pagePlaceOf(w.Location), Object: Visible(w.Object), For: allVisible(w.For), Holds: holds,
			Contents: contents, InCycle: w.InCycle,
		})
	}
	return run
}

func withContents(list []result.Guarded, object, state string) []result.Guarded {
	if state == "" {
		return list
	}
	return append(list, result.Guarded{Object: Visible(object), State: Visible(state)})
}

func pagePlaceOf(at result.Location) pagePlace { return pagePlace{Visible(at.File), at.Line} }

func allVisible(texts []string) []string {
	out := make([]string, len(texts))
	for i, text := range texts {
		out[i] = Visible(text)
	}
	return out
}

func visibleLines(text string) []string {
	return allVisible(strings.Split(untab(strings.TrimSuffix(text, "\n")), "\n"))
}
