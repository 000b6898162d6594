package reports

import (
	"encoding/json"
	"io"
	"slices"

	"pepcheck/compiler/source"
	"pepcheck/result"
)

// JSONVersion is the version of the JSON form. Fields are added without changing it.
const JSONVersion = 1

type jsonReport struct {
	Version int    `json:"version,omitempty"`
	Name    string `json:"name,omitempty"` // of a test
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	result.Report
	Diagnostics []jsonDiagnostic `json:"diagnostics"`
}

type jsonSuite struct {
	Version     int              `json:"version"`
	Verdict     result.Verdict   `json:"verdict"`
	Diagnostics []jsonDiagnostic `json:"diagnostics"`
	Tests       []jsonReport     `json:"tests"`
	Seconds     float64          `json:"seconds"`
}

type jsonDiagnostic struct {
	Severity source.Severity `json:"severity"`
	Code     string          `json:"code"`
	jsonNote
	Fix   string     `json:"fix,omitempty"`
	Notes []jsonNote `json:"notes"`
}

type jsonNote struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
}

func encodeJSON[T jsonReport | jsonSuite | sarifLog | timeline](w io.Writer, value T) error {
	e := json.NewEncoder(w)
	e.SetEscapeHTML(false)
	e.SetIndent("", "  ")
	return e.Encode(value)
}

func reportJSON(r *result.Report) jsonReport {
	j := jsonReport{Version: JSONVersion, Report: *r, Diagnostics: diagnosticsJSON(r.Diagnostics)}
	j.Outcomes, j.Assumptions = orEmpty(r.Outcomes), orEmpty(r.Assumptions)
	j.Findings = orEmpty(slices.Clone(r.Findings))
	for i := range j.Findings {
		j.Findings[i].Steps = orEmpty(j.Findings[i].Steps)
	}
	if r.Run != nil {
		run := *r.Run
		run.Steps, j.Run = orEmpty(run.Steps), &run
	}
	return j
}

func suiteJSON(s *result.Suite) jsonSuite {
	tests := make([]jsonReport, len(s.Tests))
	for i, t := range s.Tests {
		j := reportJSON(&t.Report)
		j.Version, j.Name, j.File, j.Line = 0, t.Name, t.File, t.Line
		tests[i] = j
	}
	return jsonSuite{JSONVersion, s.Verdict, diagnosticsJSON(s.Diagnostics), tests, s.Seconds}
}

func diagnosticsJSON(list []source.Diagnostic) []jsonDiagnostic {
	note := func(span source.Span, message string) jsonNote {
		at := span.Position()
		return jsonNote{at.Path, at.Line, at.Column, message}
	}
	out := make([]jsonDiagnostic, len(list))
	for i, d := range list {
		notes := make([]jsonNote, len(d.Notes))
		for k, n := range d.Notes {
			notes[k] = note(n.Span, n.Message)
		}
		out[i] = jsonDiagnostic{d.Severity, d.Code, note(d.Span, d.Message), d.Fix, notes}
	}
	return out
}

// orEmpty makes a list encode as [] and never as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
