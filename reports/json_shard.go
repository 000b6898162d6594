package reports

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"pepcheck/internal/source"
	"pepcheck/reports/result"
)

// jsonSources is the text of files, by path. A shard's report carries those that
// it refers to, so that the merged report can show their lines on any machine.
type jsonSources map[string]string

func (s jsonSources) add(files []*source.File, diagnostics []source.Diagnostic) {
	files = slices.Clone(files)
	for _, d := range diagnostics {
		files = append(files, d.Span.File)
		for _, note := range d.Notes {
			files = append(files, note.Span.File)
		}
	}
	for _, file := range files {
		if file != nil {
			s[file.Path] = file.Text
		}
	}
}

// shardSources returns what the report of s must carry, which is nothing unless it is a shard's.
func shardSources(s *result.Suite, shard *result.Shard) jsonSources {
	if shard == nil {
		return nil
	}
	all := jsonSources{}
	all.add(nil, s.Diagnostics)
	for i := range s.Tests {
		all.add(s.Tests[i].Report.Files, s.Tests[i].Report.Diagnostics)
	}
	return all
}

// ErrEmpty says that there is nothing to read, as when a shard was killed.
var ErrEmpty = errors.New("the file is empty")

// ReadShard reads the JSON that a shard wrote: either explore's report or test's suite.
func ReadShard(text []byte) (*result.Report, *result.Suite, error) {
	if text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF"))); len(text) == 0 {
		return nil, nil, ErrEmpty
	} else if !utf8.Valid(text) {
		return nil, nil, errors.New("the report is not in UTF-8, as pepcheck wrote it; Windows PowerShell's > saves UTF-16")
	}
	var j struct {
		jsonReport
		Tests   []jsonReport `json:"tests"`
		Seconds float64      `json:"seconds"`
	}
	switch err := json.Unmarshal(text, &j); {
	case err != nil:
		return nil, nil, fmt.Errorf("not a report of --format json: %w", err)
	case j.Version != JSONVersion:
		return nil, nil, fmt.Errorf("the report has version %d, and this pepcheck reads version %d", j.Version, JSONVersion)
	case j.Shard == nil && j.Verdict == result.Rejected && len(j.Diagnostics) > 0:
		return nil, nil, fmt.Errorf("the shard's input was rejected: %s", j.Diagnostics[0].Message)
	case j.Shard == nil:
		return nil, nil, errors.New("the report was not made with --shard")
	}
	files := sources{}
	for path, text := range j.Sources {
		files[path] = &source.File{Path: path, Text: text}
	}
	whole, err := j.restore(files)
	if err != nil || j.Tests == nil {
		return &whole, nil, err
	}
	suite := &result.Suite{Verdict: j.Verdict, Diagnostics: whole.Diagnostics, Coverage: whole.Coverage, Seconds: j.Seconds, Shard: j.Shard}
	for _, t := range j.Tests {
		report, err := t.restore(files)
		if err != nil {
			return nil, nil, err
		}
		if suite.Tests == nil { // for the suite's coverage
			report.Files = append(report.Files, whole.Files...)
		}
		suite.Tests = append(suite.Tests, result.Test{Name: t.Name, Location: result.Location{File: t.File, Line: t.Line}, Report: report})
	}
	return nil, suite, nil
}

// restore undoes reportJSON, and checks what the views take for granted.
func (j *jsonReport) restore(files sources) (result.Report, error) {
	r := j.Report
	if !slices.Contains([]result.Verdict{result.Verified, result.Bounded, result.Bug, result.Inconclusive, result.Rejected}, r.Verdict) {
		return r, fmt.Errorf("a search cannot have the verdict %q", r.Verdict)
	}
	if r.Bound == nil && r.Verdict == result.Bounded || r.Bound != nil && *r.Bound < 0 {
		return r, errors.New("a bounded report must have a bound of at least 0")
	}
	for _, run := range j.ShardRuns {
		if run == nil || run.Cycle < 0 || run.Cycle > len(run.Steps) {
			return r, errors.New("the run of a warning is missing, or shorter than its cycle")
		}
	}
	r.Run, r.Files, r.WarningRuns = nil, files.shownWith(&r), j.ShardRuns
	for _, f := range r.Findings {
		if f.Cycle < 0 || f.Cycle > len(f.Steps) {
			return r, fmt.Errorf("a finding has a cycle of %d steps in a run of %d", f.Cycle, len(f.Steps))
		}
		if slices.ContainsFunc(decidingSteps(&f), func(i int) bool { return i >= len(f.Steps) }) {
			return r, fmt.Errorf("a cause has a step that is not in its run of %d", len(f.Steps))
		}
		if slices.ContainsFunc(f.NeedSteps, func(step int) bool { return step < 0 || step > len(f.Steps) }) {
			return r, fmt.Errorf("a finding needs the steps %v of a run of %d", f.NeedSteps, len(f.Steps))
		}
	}
	for _, d := range j.Diagnostics {
		restored := source.Diagnostic{Severity: d.Severity, Code: d.Code, Span: files.span(d.jsonNote), Message: d.Message, Fix: d.Fix, Schedule: d.Schedule}
		for _, note := range d.Notes {
			restored.Notes = append(restored.Notes, source.Note{Span: files.span(note), Message: note.Message})
		}
		r.Diagnostics = append(r.Diagnostics, restored)
	}
	return r, nil
}

// shownWith returns the program's entry file, the files of its coverage, and those that its bugs pass through.
func (s sources) shownWith(r *result.Report) (files []*source.File) {
	add := func(path string) {
		if file := s[path]; file != nil && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	add(r.Program)
	for _, f := range r.Coverage {
		add(f.File)
	}
	for _, f := range r.Findings {
		add(f.File)
		for _, step := range f.Steps {
			add(step.File)
		}
		for _, wait := range f.Waits {
			add(wait.File)
		}
		for _, c := range f.Causes {
			for i := range c.Steps {
				_, _, at := causeText(c.Kind, &c.Steps[i])
				add(at.File)
			}
		}
	}
	return files
}

// span returns where a note is, or nowhere if the files have no such place.
func (s sources) span(note jsonNote) source.Span {
	if file := s[note.File]; file != nil {
		return file.SpanAt(note.Line, note.Column, note.Length)
	}
	return source.Span{}
}
