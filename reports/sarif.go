package reports

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"pepcheck/internal/source"
	"pepcheck/reports/result"
)

// The part of SARIF 2.1.0 that pepcheck writes. The Go libraries for SARIF link
// a schema validator into every program that uses their types, so only the
// tests use one.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
		Properties summary       `json:"properties"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version,omitempty"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID string `json:"id"`
	}
	sarifResult struct {
		RuleID    string          `json:"ruleId"`
		Level     string          `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations"`
		Related   []sarifLocation `json:"relatedLocations,omitempty"`
		CodeFlows []sarifCodeFlow `json:"codeFlows,omitempty"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifLocation struct {
		ID       int            `json:"id,omitempty"` // keeps related locations distinct, as the schema demands
		Physical *sarifPhysical `json:"physicalLocation"`
		Message  *sarifText     `json:"message,omitempty"`
	}
	sarifPhysical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region sarifRegion `json:"region"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn,omitempty"`
		EndLine     int `json:"endLine,omitempty"`
		EndColumn   int `json:"endColumn,omitempty"`
	}
	sarifCodeFlow struct {
		ThreadFlows []sarifThreadFlow `json:"threadFlows"`
	}
	sarifThreadFlow struct {
		ID        string      `json:"id"`
		Locations []sarifStep `json:"locations"`
	}
	sarifStep struct {
		Location sarifLocation `json:"location"`
		Order    int           `json:"executionOrder"`
	}
)

// maxFlow is about the most steps in a code flow, and maxRelated the most related
// locations of a result. GitHub shows 1,000 of the former and refuses over 10,000.
const (
	maxFlow    = 900
	maxRelated = 100
)

// sarifOf gives every result a location, and every location a file and a line, since
// GitHub refuses a whole upload for one that has none. What has no place of its own
// gets that of the thing which it is part of.
func sarifOf(s *result.Suite, version string) sarifLog {
	whole := physical(result.Location{File: "."})
	if len(s.Tests) > 0 {
		whole = cmp.Or(physical(result.Location{File: s.Tests[0].File}), whole)
	}
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: sarifDiagnostics(s.Diagnostics, whole), Properties: summaryOf(s)}
	for _, t := range casesOf(s) {
		r, at := &t.Report, cmp.Or(physical(t.Location), whole)
		run.Results = append(run.Results, sarifDiagnostics(r.Diagnostics, at)...)
		for k := range r.Findings {
			run.Results = append(run.Results, sarifFinding(r, &r.Findings[k], at))
		}
		// Without a result these would look like proofs.
		if level := map[result.Verdict]string{result.Inconclusive: "warning", result.Bounded: "note"}[r.Verdict]; level != "" {
			_, detail := verdictLine(r)
			run.Results = append(run.Results, sarifResult{
				RuleID: string(r.Verdict), Level: level,
				Message: sarifVerdict(r, t.Name+" is "+string(r.Verdict)+": "+detail), Locations: []sarifLocation{{Physical: at}},
			})
		}
	}
	rules := []sarifRule{}
	for _, found := range run.Results {
		if rule := (sarifRule{found.RuleID}); !slices.Contains(rules, rule) {
			rules = append(rules, rule)
		}
	}
	run.Tool.Driver = sarifDriver{"pepcheck", version, rules}
	return sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}
}

func sarifDiagnostics(list []source.Diagnostic, within *sarifPhysical) []sarifResult {
	results := make([]sarifResult, len(list))
	for i, d := range list {
		r := sarifResult{
			RuleID: d.Code, Level: string(d.Severity),
			Message: sarifMessage(d.Message), Locations: []sarifLocation{{Physical: cmp.Or(physicalSpan(d.Span), within)}},
		}
		if r.RuleID == "" {
			r.RuleID = "compile"
		}
		for _, note := range d.Notes {
			r.relate(physicalSpan(note.Span), note.Message)
		}
		results[i] = r
	}
	return results
}

// sarifVerdict returns a message of some lines, and of what the report has assumed.
func sarifVerdict(r *result.Report, lines ...string) sarifText {
	if list := assumptions(r); len(list) > 0 {
		lines = append(lines, "Assumed: "+strings.Join(list, "; "))
	}
	return sarifMessage(strings.Join(lines, "\n"))
}

func sarifFinding(report *result.Report, f *result.Finding, within *sarifPhysical) sarifResult {
	text := append([]string{kindName(f.Kind) + ": " + f.Message}, f.Needs...)
	if f.Schedule != "" {
		text = append(text, "Replay it: "+replayCommand(f.Schedule))
	}
	r := sarifResult{
		RuleID: string(f.Kind), Level: "error",
		Message: sarifVerdict(report, text...), Locations: []sarifLocation{{Physical: cmp.Or(physical(f.Location), within)}},
	}

	var flows []sarifThreadFlow
	index := map[string]int{}
	add := func(thread string, at result.Location, order int, text string) {
		if _, seen := index[thread]; !seen {
			index[thread] = len(flows)
			flows = append(flows, sarifThreadFlow{ID: thread})
		}
		flow := &flows[index[thread]]
		flow.Locations = append(flow.Locations, sarifStep{r.annotated(physical(at), thread+": "+text), order})
	}
	for _, row := range rowsOf(f, maxFlow) {
		if s := &f.Steps[row.first]; row.hidden == 0 {
			add(s.Thread, s.Location, row.first+1, action(s)+remark(s))
		}
	}
	for i, w := range f.Waits {
		add(w.Thread, w.Location, len(f.Steps)+1+i, waiting(&w))
	}
	for _, w := range byRelevance(f.Waits) {
		for _, h := range w.Holds {
			r.relate(physical(h.Location), w.Thread+" "+holding(h))
		}
		r.relate(physical(w.Location), w.Thread+" "+waiting(&w))
	}
	if flows != nil {
		r.CodeFlows = []sarifCodeFlow{{flows}}
	}
	return r
}

func (r *sarifResult) relate(at *sarifPhysical, text string) {
	if len(r.Related) < maxRelated {
		related := r.annotated(at, text)
		related.ID = len(r.Related) + 1
		r.Related = append(r.Related, related)
	}
}

// sarifMessage keeps text from being read as a link, which SARIF writes [text](target).
func sarifMessage(text string) sarifText {
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return sarifText{text}
}

// annotated returns a further location of r, which is r's own if at is nil.
func (r *sarifResult) annotated(at *sarifPhysical, text string) sarifLocation {
	return sarifLocation{Physical: cmp.Or(at, r.Locations[0].Physical), Message: new(sarifMessage(text))}
}

func physical(at result.Location) *sarifPhysical {
	if at.File == "" {
		return nil
	}
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(at.File))}
	if filepath.IsAbs(at.File) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	p := &sarifPhysical{Region: sarifRegion{StartLine: max(at.Line, 1)}}
	p.Artifact.URI = uri.String()
	return p
}

func physicalSpan(span source.Span) *sarifPhysical {
	if !span.IsValid() {
		return nil
	}
	lineColumn := func(offset int32) (line, column int) {
		at := source.Span{File: span.File, Start: offset}.Position()
		before := span.File.Text[int(offset)-(at.Column-1) : offset]
		return at.Line, utf8.RuneCountInString(strings.TrimPrefix(before, "\uFEFF")) + 1
	}
	p := physical(result.Location{File: span.File.Path, Line: 1})
	if p != nil {
		p.Region.StartLine, p.Region.StartColumn = lineColumn(span.Start)
		p.Region.EndLine, p.Region.EndColumn = lineColumn(max(span.End, span.Start))
	}
	return p
}
