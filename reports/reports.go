// Package reports shows the values of package result: as text for a terminal,
// as JSON, SARIF and JUnit for scripts and CI, as a self-contained HTML page,
// and as a timeline for Perfetto.
//
// A view depends only on its value and its Options, and decides nothing: what
// is a bug, and what a proof assumed, is in the value. The views share their
// wording (phrases.go), so a step reads the same everywhere, and take their
// headline from the verdict that gives the exit status (verdict.go).
//
// Names, messages and output come from the user's program and may hold anything.
// Each view has one place where they become its own kind of text: printer.line
// for the terminal, an encoder for the other formats, and textContent in the page.
package reports

import (
	"fmt"
	"io"

	"pepcheck/internal/source"
	"pepcheck/reports/result"
)

// Format is a view that goes to standard output.
type Format string

// The formats.
const (
	Text  Format = "text"
	JSON  Format = "json"
	SARIF Format = "sarif"
	JUnit Format = "junit"
)

// Options adapt a view to where it is shown.
type Options struct {
	Color   bool
	Width   int    // of the terminal; 0 if there is none
	Replay  bool   // list every step with its source line, as for one chosen run
	Version string // of pepcheck, for the formats that name their producer
}

// Write shows a report in the given format.
func Write(w io.Writer, format Format, r *result.Report, opts Options) error {
	switch format {
	case Text:
		return writeText(w, opts, (*printer).report, r)
	case JSON:
		return encodeJSON(w, reportJSON(r))
	default:
		return WriteSuite(w, format, AsSuite(r), opts)
	}
}

// WriteSuite shows the results of tests in the given format.
func WriteSuite(w io.Writer, format Format, s *result.Suite, opts Options) error {
	switch format {
	case Text:
		return writeText(w, opts, (*printer).suite, s)
	case JSON:
		return encodeJSON(w, suiteJSON(s))
	case SARIF:
		return encodeJSON(w, sarifOf(s, opts.Version))
	case JUnit:
		return writeJUnit(w, s)
	}
	return fmt.Errorf("unknown format %q", format)
}

// AsSuite returns r as the only test of a suite, named after its program.
func AsSuite(r *result.Report) *result.Suite {
	name := r.Program
	if name == "" {
		name = "pepcheck"
	}
	return &result.Suite{
		Single:   true,
		Verdict:  r.Verdict,
		Coverage: r.Coverage,
		Seconds:  r.Stats.Seconds,
		Tests:    []result.Test{{Name: name, Location: result.Location{File: r.Program}, Report: *r}},
	}
}

// WriteDiagnostics shows diagnostics as text, with no verdict.
func WriteDiagnostics(w io.Writer, diagnostics []source.Diagnostic, opts Options) error {
	return writeText(w, opts, (*printer).diagnostics, diagnostics)
}

func writeText[T any](w io.Writer, opts Options, show func(*printer, T), value T) error {
	p := newPrinter(w, opts)
	show(p, value)
	return p.flush()
}
