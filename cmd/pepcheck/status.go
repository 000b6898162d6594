package main

import (
	"fmt"
	"io"
	"strings"

	"pepcheck/reports"
	"pepcheck/reports/result"
)

// The exit statuses. A command's error gives statusFailure, unless it is an
// exitStatus or comes from badInput.
const (
	statusOK           = 0
	statusBug          = 1
	statusBadInput     = 2
	statusInconclusive = 3
	statusFailure      = 4
)

// An exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// verdictStatus returns the error that gives a verdict's exit status, which is nil for 0.
func verdictStatus(v result.Verdict) error {
	switch v {
	case result.Verified, result.Bounded, result.Clean:
		return nil
	case result.Bug:
		return exitStatus(statusBug)
	case result.Rejected:
		return exitStatus(statusBadInput)
	case result.Inconclusive:
		return exitStatus(statusInconclusive)
	}
	return fmt.Errorf("internal error: a report has the verdict %q", v)
}

type inputError struct{ error }

func (e inputError) Unwrap() error { return e.error }

// badInput marks err as the user's to fix. It is printed, gives statusBadInput,
// and becomes a rejected report if a format other than text was asked for.
func badInput(err error) error { return inputError{err} }

// complain prints an error, which may quote the user's text.
func complain(stderr io.Writer, err error) {
	outliveReaders()
	lines := strings.Split(strings.TrimRight(err.Error(), "\n"), "\n")
	for i, line := range lines {
		lines[i] = reports.Visible(strings.ReplaceAll(line, "\t", "  "))
	}
	_, _ = fmt.Fprintln(stderr, "pepcheck:", strings.Join(lines, "\n"))
}

// internalError reports a panic: a broken invariant of ours.
func internalError(stderr io.Writer, cause any, stack []byte) int {
	complain(stderr, fmt.Errorf("internal error: %v\nThis is a bug in pepcheck %s, not in your program.\n\n%s", cause, version(), stack))
	return statusFailure
}
