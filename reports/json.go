package reports

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"pepcheck/internal/source"
	"pepcheck/reports/result"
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
	Sources     jsonSources      `json:"sources,omitempty"`

	ShardRuns map[string]*result.Run `json:"warning_runs,omitempty"` // WarningRuns, which only merge needs
}

type jsonSuite struct {
	Version     int               `json:"version"`
	Verdict     result.Verdict    `json:"verdict"`
	Diagnostics []jsonDiagnostic  `json:"diagnostics"`
	Assumptions []string          `json:"assumptions"` // of any test
	Tests       []jsonReport      `json:"tests"`
	Coverage    result.Coverage   `json:"coverage,omitempty"`
	Unreached   []result.Location `json:"unreached,omitempty"`
	Seconds     float64           `json:"seconds"`
	Reason      string            `json:"reason,omitempty"`
	Shard       *result.Shard     `json:"shard,omitempty"`
	Sources     jsonSources       `json:"sources,omitempty"`
}

type jsonDiagnostic struct {
	Severity source.Severity `json:"severity"`
	Code     string          `json:"code"`
	jsonNote
	Fix      string     `json:"fix,omitempty"`
	Notes    []jsonNote `json:"notes"`
	Schedule string     `json:"schedule,omitempty"`
}

type jsonNote struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Length  int    `json:"length,omitempty"`
	Message string `json:"message"`
}

// encodeJSON also escapes the control characters that JSON allows as they are,
// because JSON is often printed to a terminal.
func encodeJSON[T jsonReport | jsonSuite | jsonListing | jsonContention | sarifLog | timeline](w io.Writer, value T) error {
	var encoded bytes.Buffer
	e := json.NewEncoder(&encoded)
	e.SetEscapeHTML(false)
	e.SetIndent("", "  ")
	if err := e.Encode(value); err != nil {
		return err
	}
	out := bufio.NewWriter(w) // Flush reports the first error
	for text := encoded.Bytes(); ; {
		i := bytes.IndexFunc(text, func(r rune) bool { return r > '~' && r <= 0xFFFF && invisible(r) })
		if i < 0 {
			_, _ = out.Write(text)
			return out.Flush()
		}
		r, size := utf8.DecodeRune(text[i:])
		_, _ = fmt.Fprintf(out, `%s\u%04x`, text[:i], r)
		text = text[i+size:]
	}
}

func reportJSON(r *result.Report) jsonReport {
	j := jsonReport{Version: JSONVersion, Report: *r, Diagnostics: diagnosticsJSON(r.Diagnostics)}
	j.Outcomes, j.Assumptions = orEmpty(r.Outcomes), orEmpty(r.Assumptions)
	j.Findings = orEmpty(slices.Clone(r.Findings))
	for i := range j.Findings {
		j.Findings[i].Steps = orEmpty(j.Findings[i].Steps)
	}
	if j.Sources = shardSources(AsSuite(r), r.Shard); r.Shard != nil {
		j.ShardRuns = r.WarningRuns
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
		if s.Shard != nil {
			j.ShardRuns = t.Report.WarningRuns
		}
		tests[i] = j
	}
	return jsonSuite{JSONVersion, s.Verdict, diagnosticsJSON(s.Diagnostics), anyAssumptions(s), tests,
		s.Coverage, s.Coverage.Unreached(), s.Seconds, s.Reason, s.Shard, shardSources(s, s.Shard)}
}

func diagnosticsJSON(list []source.Diagnostic) []jsonDiagnostic {
	note := func(span source.Span, message string) jsonNote {
		at := span.Position()
		return jsonNote{at.Path, at.Line, at.Column, int(span.End - span.Start), message}
	}
	out := make([]jsonDiagnostic, len(list))
	for i, d := range list {
		notes := make([]jsonNote, len(d.Notes))
		for k, n := range d.Notes {
			notes[k] = note(n.Span, n.Message)
		}
		out[i] = jsonDiagnostic{d.Severity, d.Code, note(d.Span, d.Message), d.Fix, notes, d.Schedule}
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
